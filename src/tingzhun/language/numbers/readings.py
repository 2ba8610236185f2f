"""The ways in which a number in digits may be read."""

import itertools
import re

DIGIT_NAMES = str.maketrans("0123456789", "零一二三四五六七八九")
_MAX_CARDINAL_DIGITS = 16
_MAX_READINGS = 24
# A sign's readings, with {} for the number that it is attached to.
_SIGNS = {
    "%": ("百分之{}", "{}"),
    "-": ("负{}", "零下{}", "{}"),
    "°C": ("{}度", "{}摄氏度"),
    "$": ("{}美元", "{}"),
    "¥": ("{}元", "{}块", "{}"),
}
_SEPARATORS = {
    ":": ("点", "比", ""),
    "-": ("到", "至", "比", "杠", ""),
    "/": ("", "月"),
    ".": ("点",),
}
_MINUTES = {"00": ["", "整"], "30": ["三十分", "半"]}


def number_readings(number: str) -> list[str]:
    """Return the readings of a match of `tokens.NUMBER`, the most usual first."""
    for sign, patterns in _SIGNS.items():
        bare = number.removesuffix(sign) if sign in ("%", "°C") else number.removeprefix(sign)
        if bare != number:
            return [p.format(reading) for p in patterns for reading in number_readings(bare)]
    parts = re.split(r"([:/-]|\.(?=\d+\.))", number.replace(",", ""))
    choices = [_SEPARATORS.get(part) or _plain_readings(part) for part in parts]
    readings = list(map("".join, itertools.islice(itertools.product(*choices), _MAX_READINGS)))
    match parts:
        case [numerator, "/", denominator]:
            readings.insert(
                0, f"{_plain_readings(denominator)[0]}分之{_plain_readings(numerator)[0]}"
            )
        case [hour, ":", minute] if minute.isdigit():
            minutes = _MINUTES.get(minute) or [f"{_plain_readings(minute)[0]}分"]
            readings += [
                f"{h}点{m}" for h in _plain_readings(hour.lstrip("0") or "0") for m in minutes
            ]
    return list(dict.fromkeys(readings))


def _plain_readings(number: str) -> list[str]:
    whole, point, fraction = number.partition(".")
    one_by_one = whole.translate(DIGIT_NAMES)
    readings = [one_by_one, one_by_one.replace("一", "幺")]
    if not whole.startswith("0") and len(whole) <= _MAX_CARDINAL_DIGITS:
        from cn2an import an2cn

        cardinal: str = an2cn(int(whole))
        shortened = re.sub("(?<=[百千万][一二三四五六七八九])[十百千]$", "", cardinal)  # 三百五
        with_liang = [
            re.sub("(?<!十)二(?=[百千万亿])|^二$", "两", each) for each in (cardinal, shortened)
        ]
        readings = [cardinal, *with_liang, *readings]
    tail = "点" * len(point) + fraction.translate(DIGIT_NAMES)
    return [reading + tail for reading in dict.fromkeys(readings)]
