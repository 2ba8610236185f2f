"""Numbers in both directions: spoken numerals to digits, and digits to their readings.

cn2an gives the values. It would also write 一起 as 1起, so whether a run of numerals is a number
at all is decided here, from the words that it lies in and the words around it.
"""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence

_DIGIT_WORDS = "零〇一幺二两三四五六七八九"
NUMERALS = f"{_DIGIT_WORDS}十百千万亿"

_DIGIT = "[零〇一幺二三四五六七八九]"
_NUMERAL = f"[{NUMERALS}]"
_DIGITS = str.maketrans(_DIGIT_WORDS, "0011223456789")
# The second 点 of 三点二十分 or 三点五十 is a time of day, not a decimal point.
_NUMBER = re.compile(
    rf"(?P<sign>百分之|负)?(?P<whole>{_NUMERAL}+)"
    rf"(?:点(?P<fraction>{_DIGIT}++)(?![十百刻]|(?<=零.)分)(?P<scale>[万亿]*))?"
)
_UNIT = re.compile(
    "年代?|月份?|[日号岁元块毛角米克斤吨升度倍届次个人名位家条张件台辆层楼页期章级天周秒点时分路]"
    "|多|余|[美欧日港]元|公[里斤顷]|千[米克瓦]|[厘毫][米升克]|平方(?:公里|米)?|分钟|小时|世纪|周[年岁]"
)
# A single numeral is a digit only before one of these: 3月, 5公里, but 三个人.
_EXACT_UNIT = re.compile(
    "[月号元米吨]|[美欧日港]元|公[里斤顷]|千[米克瓦]|[厘毫][米升克]|平方|摄氏度"
)
# 一点 and 一块 are mostly not numbers. A lone letter is as in 5G.
_EXACT_UNLESS_ONE = re.compile(
    rf"点(?:半|钟|整|{_NUMERAL}{{2}})|块(?:钱|{_DIGIT})|岁|分钟|[A-Za-z](?![A-Za-z])"
)
_TIMES_OF_DAY = ("凌晨", "早上", "上午", "中午", "下午", "晚上")
_SET_PHRASE = re.compile(
    "十分(?!钟)|十足|十字|三十而立|十万火急|十万八千里|十八般|三十六计|[五十]一(?=黄金|假|长假|期间)"
)
_NOT_A_DECIMAL = re.compile("一点一[点滴]|(?<=[这那第])一点")

NumberSpan = tuple[int, int, str]  # start and stop among the characters, and the digits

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


def find_numbers(words: Sequence[str], is_numeral: Callable[[str], bool]) -> Iterator[NumberSpan]:
    """Yield the numbers among a clause's words, which have no punctuation."""
    text = "".join(words)
    # Names, idioms and ordinary words keep their characters, so hide them from the pattern.
    visible = "".join(word if _may_count(word, is_numeral) else "_" * len(word) for word in words)
    last_end = None
    for match in _NUMBER.finditer(visible):
        start, end = match.span()
        joined = last_end == start - 1 and text[start - 1] in "年月点块比"
        digits = _digits(match)
        if digits and _is_number(match, text, joined):
            yield start, end, digits
            last_end = end


def _may_count(word: str, is_numeral: Callable[[str], bool]) -> bool:
    if len(word) == 1 or word in ("百分之", "零点"):
        return True
    number = _NUMBER.match(word.removeprefix("第").removeprefix("点"))
    if number is None:
        return False
    rest = number.string[number.end() :]
    if not rest:
        return word not in ("万一", "一一", "万万", "一五一十")
    return bool(_UNIT.fullmatch(rest.removeprefix("多") or rest)) or (
        is_numeral(word) and len(number[0]) > 1 and len(rest) == 1
    )


def _is_number(match: re.Match[str], text: str, joined: bool) -> bool:
    """Return whether a match is written in digits.

    `joined` marks the later part of a date, a time or a price whose first part has digits.
    """
    whole, before, after = match["whole"], text[: match.start()], text[match.end() :]
    if match["sign"] == "百分之" or match["fraction"]:
        return not _NOT_A_DECIMAL.match(text, match.start())
    if (before[-1:] + whole).startswith(("几十", "数十")) or after.startswith(("几", "来", "分之")):
        return False
    if before.endswith(("分之", "星期", "礼拜", "周", "初", "正月", "腊月")):
        return False
    if joined:
        return text[match.start() - 1] != "块" or len(whole) <= 2
    if _SET_PHRASE.match(text, match.start()):
        return False
    if re.fullmatch(f"{_DIGIT}{{2}}", whole):  # 七八 is an estimate, but 零八年 is a year
        return whole[0] in "零九" and after.startswith("年")
    return len(whole) > 1 or _single_is_number(whole, before, after)


def _single_is_number(numeral: str, before: str, after: str) -> bool:
    """Return whether one numeral gets a digit: a measure does, a small count (三个人) not."""
    if _EXACT_UNIT.match(after) or before.endswith("零下"):
        return True
    if after.startswith("点") and before.endswith(_TIMES_OF_DAY):
        return True
    if numeral == "十" and _UNIT.match(after):
        return True
    return numeral != "一" and bool(_EXACT_UNLESS_ONE.match(after))


def _digits(match: re.Match[str]) -> str | None:
    """Return the digits, or None for what has no single value, such as 三四十 or 千万."""
    whole, scale = match["whole"], match["scale"] or ""
    if re.fullmatch(f"{_DIGIT}+|两", whole):
        digits = whole.translate(_DIGITS)
    elif match["sign"] == "百分之" and whole == "百":
        digits = "100"
    elif re.search("^[百千万亿]|[一二两三四五六七八九]{2}|幺", whole):
        return None
    else:
        from cn2an import cn2an

        # Round sums keep 万 and 亿, as people write them.
        if round_sum := re.fullmatch("([^万亿]+)(万亿|万|亿)", whole):
            whole, scale = round_sum.groups()
        try:
            digits = str(cn2an(whole.replace("〇", "零"), "normal"))
        except (ValueError, KeyError):  # cn2an raises the second for 一亿五
            return None
    if match["fraction"]:
        digits += "." + match["fraction"].translate(_DIGITS)
    return {"百分之": "{}%", "负": "-{}"}.get(match["sign"], "{}").format(digits + scale)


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
