"""The digits of one spoken number. What has no single value, such as 三四十, has none."""

import re

NUMERALS = "零〇一幺二两三四五六七八九十百千万亿"
DIGIT = "[零〇一幺二三四五六七八九]"

_DIGITS = str.maketrans("零〇一幺二两三四五六七八九", "0011223456789")
_ONE_TO_NINE = "[一二两三四五六七八九]"
_SCALES = {"亿": 10**8, "万": 10**4, "千": 1000, "百": 100, "十": 10}
_UNDER_A_HUNDRED = "(?:[一二三四五六七八九]?十[一二三四五六七八九]?)"
_UNDER_A_THOUSAND = f"(?:{_ONE_TO_NINE}百(?:零{_ONE_TO_NINE}|{_UNDER_A_HUNDRED})?)"
_GROUP = (
    f"(?:{_ONE_TO_NINE}千(?:{_UNDER_A_THOUSAND}|零{_UNDER_A_HUNDRED}|零{_ONE_TO_NINE})?"
    f"|{_UNDER_A_THOUSAND}|{_UNDER_A_HUNDRED}|{_ONE_TO_NINE})"
)
_LOWER = f"(?:零{_GROUP}|(?=.千){_GROUP})"
_CARDINAL = re.compile(
    # 六亿二千 is left out, since it is short for 六亿二千万.
    f"{_GROUP}(?:亿(?:{_LOWER}万{_LOWER}?|零{_GROUP})?|万{_LOWER}?)?"
    # As in 三百五.
    f"|(?:{_GROUP}万)?(?:{_ONE_TO_NINE}千)?(?:{_ONE_TO_NINE}百)?(?<=[百千万]){_ONE_TO_NINE}"
)


def digit_string(spoken: str) -> str | None:
    """Return the digits of a number that is read one by one."""
    return spoken.translate(_DIGITS) if re.fullmatch(f"{DIGIT}+", spoken) else None


def cardinal(spoken: str) -> int | None:
    if spoken in ("零", "〇"):
        return 0
    if not _CARDINAL.fullmatch(spoken):
        return None
    if shortened := re.fullmatch(f"(.*([百千万]))({_ONE_TO_NINE})", spoken):
        return _value(shortened[1]) + _SCALES[shortened[2]] // 10 * _value(shortened[3])
    return _value(spoken)


def _value(spoken: str) -> int:
    for name, scale in _SCALES.items():
        if name in spoken:
            count, _, rest = spoken.partition(name)
            return (_value(count) or 1) * scale + _value(rest)
    return int(spoken.translate(_DIGITS) or 0)


def quantity(spoken: str) -> str | None:
    """Return a cardinal or a decimal in digits. Large sums keep 万 and 亿, as people write them."""
    whole, point, fraction = spoken.partition("点")
    if point:
        bare = fraction.rstrip("万亿")
        value, decimals = cardinal(whole), digit_string(bare)
        return (
            None if value is None or not decimals else f"{value}.{decimals}{fraction[len(bare) :]}"
        )
    if whole.endswith("万亿"):
        return f"{value}万亿" if (value := cardinal(whole[:-2])) else None
    return None if (value := cardinal(whole)) is None else _large_sum(value)


def any_digits(spoken: str) -> str | None:
    """Return the digits of a number in whatever way it is read."""
    if percentage := re.fullmatch("百分之(.+)", spoken):
        sign, size = "-" * percentage[1].startswith("负"), percentage[1].removeprefix("负")
        digits = "100" if size == "百" else quantity(size)
        return digits and f"{sign}{digits}%"
    if spoken.startswith("负"):
        digits = any_digits(spoken[1:])
        return digits and f"-{digits}"
    parts = [digit_string(part) or quantity(part) for part in spoken.split("点")]
    return quantity(spoken) or (".".join(filter(None, parts)) if all(parts) else None)


def _large_sum(value: int) -> str:
    hundred_millions, rest = divmod(value, 10**8)
    if hundred_millions and rest % 10**6 == 0:
        return f"{value / 10**8:.2f}".rstrip("0").rstrip(".") + "亿"
    if hundred_millions and rest % 10**4 == 0:
        return f"{hundred_millions}亿{rest // 10**4}万"
    if not hundred_millions and value and value % (10**4 if value < 10**5 else 10**3) == 0:
        return f"{value / 10**4:.1f}".removesuffix(".0") + "万"
    return str(value)
