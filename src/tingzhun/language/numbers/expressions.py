"""A grammar of spoken number expressions, each of which gets digits as a whole or not at all.

A rule has a pattern, and a function that returns the digits for parts of its match. A function that
returns nothing leaves all of the match as it was spoken, and no other rule looks into it.
"""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from tingzhun.language.numbers.units import EXACT, EXACT_UNLESS_ONE, LATIN_UNIT, UNIT
from tingzhun.language.numbers.values import (
    DIGIT,
    NUMERALS,
    any_digits,
    cardinal,
    digit_string,
    quantity,
)

NumberSpan = tuple[int, int, str]  # start and stop among the characters, and the digits

_RUN = f"[{NUMERALS}]++"
# A 点 that is followed by 十 or 刻 belongs to a time of day.
_NUMBER = f"{_RUN}(?:点{DIGIT}++(?![十百千刻几])[万亿]*+)?"
_LINK = "(?:到|至|比|乘以?|除以|加上?|减去?|等于)"
_DAY_PART = "(?:凌晨|清晨|早上|早晨|上午|中午|下午|傍晚|晚上|夜里|半夜|[今明昨][早晚])"
_DAY = "(?:[今明昨后前每]天|(?:周|星期|礼拜).|[日号])"
_AFTER_AN_HOUR = "[到至前后见起开]|左右|[之以][前后]|出发|[上下][班课]|结束|准时"
_CODE = "(?:号码?|端口|编号|代码|验证码|密码|邮编|房间|电话|分机|拨打?|[车型]牌)[是为]?"
_PLACE = "[桥河湖江山岭沟湾村庄屯堡铺店镇街巷里坊门寺]|胡同|广场"
_GOES_ON = (
    "[的了是就都也还才在和跟或与吧吗呢啊呀嘛加减乘除比到至一]|左右|[以之][上下内外间前后]|而已|来着"
)
_MIN_DIGITS = 11  # a count below it is written in characters


@dataclass(frozen=True)
class Clause:
    """Text without punctuation, with what is known of how it was said."""

    text: str
    visible: str  # the same, but with _ for each numeral that belongs to a word
    pauses: Container[int] = ()  # the offsets before which the speaker paused
    in_digits: Container[int] = ()  # those of the characters that the proposer wrote as digits


class _Match:
    """A rule's match, and its surroundings."""

    def __init__(self, clause: Clause, found: re.Match[str]) -> None:
        self.clause, self.found = clause, found
        self.numbers = [name for name in found.re.groupindex if found[name]]

    def __getitem__(self, name: str) -> str:
        return self.found[name] or ""

    def follows(self, pattern: str) -> bool:
        start = self.found.start()
        return re.search(f"(?:{pattern})$", self.clause.text[max(start - 6, 0) : start]) is not None

    def precedes(self, pattern: str) -> bool:
        return re.compile(pattern).match(self.clause.text, self.found.end()) is not None

    @property
    def is_in_digits(self) -> bool:
        return all(n in self.clause.in_digits for n in range(*self.found.span()))

    def written(self, **digits: object) -> list[NumberSpan]:
        """Pair its groups with their digits. If one of them has none, then none gets any."""
        if any(digits[name] is None for name in self.numbers):
            return []
        return sorted((*self.found.span(name), str(digits[name])) for name in self.numbers)


_Rule = Callable[[_Match], Sequence[NumberSpan] | None]  # None passes to the later rules
_RULES: list[tuple[re.Pattern[str], _Rule]] = []


def find_numbers(clause: Clause) -> Iterator[NumberSpan]:
    """Yield the stretches of a clause that are written in digits."""
    place = 0
    while start := _START.search(clause.visible, place):
        place = start.end()
        for pattern, rule in _RULES:
            found = pattern.match(clause.visible, start.start())
            if found and (spans := rule(_Match(clause, found))) is not None:
                if not any(_is_broken(clause, *span) for span in spans):
                    yield from spans
                place = found.end()
                break


def _is_broken(clause: Clause, start: int, stop: int, digits: str) -> bool:
    """Return whether a pause may part two numbers. One that is read digit by digit has pauses."""
    has_pause = any(
        n in clause.pauses and n not in clause.in_digits for n in range(start + 1, stop)
    )
    return has_pause and re.search("[十百千万亿点]", clause.text[start:stop]) is not None


def _rule(pattern: str) -> Callable[[_Rule], _Rule]:
    def add(rule: _Rule) -> _Rule:
        _RULES.append((re.compile(pattern), rule))
        return rule

    return add


def _within(spoken: str, lowest: int, highest: int) -> int | None:
    value = cardinal(spoken)
    return value if value is not None and lowest <= value <= highest else None


def _is_large(spoken: str) -> bool:
    return "点" in spoken or (cardinal(spoken) or 0) >= _MIN_DIGITS


def _counts_up(digits: str) -> bool:
    """Return whether they are an estimate or a list, as 七八, 三五 and 一二三 are."""
    steps = {int(b) - int(a) for a, b in pairwise(digits)}
    is_pair = len(digits) == 2
    return "0" not in digits and (
        steps == {1} or digits == "35" or (not is_pair and steps in ({2}, {3}))
    )


@_rule(
    f"(?:[农阴]历|[腊正冬]月|大年)(?:[年月初]?{_RUN})+|(?:{_RUN}月)?初[一二三四五六七八九十](?![{NUMERALS}]|{UNIT})"
)
def _lunar_date(_: _Match) -> list[NumberSpan]:
    return []


@_rule(f"(?<![当最起年月期世])[初高大][一二三四]{_RUN}(?=班)")
def _school_class(_: _Match) -> list[NumberSpan]:
    """初三十五班 may be class 15 of the third year."""
    return []


@_rule(
    f"(?P<building>{_RUN})(?:号楼|号院|[栋幢座车])(?:(?P<stair>{_RUN})(?:单元|[门层楼]))?(?P<room>{_RUN})?(?![{NUMERALS}])"
)
def _building_or_seat(match: _Match) -> list[NumberSpan] | None:
    if not (match["stair"] or (match["room"] and match.precedes("[室号A-F]|$"))):
        return None
    return match.written(**{name: any_digits(match[name]) for name in match.numbers})


@_rule("(?:百分之)+(?=百分之)")
def _stutter(_: _Match) -> list[NumberSpan]:
    """百分之百分之五 has no 100% in it."""
    return []


@_rule(f"(?P<first>负?百分之负?{_NUMBER})(?:[到至](?P<second>(?:百分之)?{_NUMBER})(?!{UNIT}))?")
def _percentage(match: _Match) -> list[NumberSpan]:
    if match.precedes("几|来|点几"):
        return []
    first, second = match["first"], "百分之" + match["second"].removeprefix("百分之")
    if match["second"] and _shares_a_scale(first.partition("之")[2], second[3:]):
        return []
    return match.written(first=any_digits(first), second=any_digits(second))


@_rule(f"{_RUN}分之{_NUMBER}(?:[到至]{_NUMBER})?")
def _fraction(_: _Match) -> list[NumberSpan]:
    return []


@_rule(f"(?P<address>{_RUN}(?:点{_RUN}){{2,}}+)(?![点分半刻])")
def _address(match: _Match) -> list[NumberSpan]:
    return match.written(address=any_digits(match["address"]))


@_rule(f"(?P<name>[A-Za-z]+)(?P<number>{_RUN}(?:点{_RUN})*+(?:[A-Za-z](?![A-Za-z])(?:{_RUN})?)*+)")
def _model(match: _Match) -> list[NumberSpan] | None:
    """A4, H5N1, PM2.5, G102次, iPhone 15; but a count may just as well follow a Latin word."""
    name, parts = match["name"], re.split("([A-Za-z])", match["number"])
    is_code = len(parts[0]) > 2 and (digit_string(parts[0]) or "点" in parts[0])
    is_count = match.precedes(
        UNIT if len(name) > 1 else "[个位种类条份些样天年人]"
    ) or match.precedes("几")
    if not (is_code or parts[1:]) and (is_count or parts[0] in ("两", "一" * (len(name) > 1))):
        return None
    digits = [part if part.isascii() else any_digits(part) for part in parts]
    if None in digits:
        return None
    is_joined = len(name) == 1 or (name.isupper() and len(name) < 5)
    start = match.found.start("name" if is_joined else "number")
    return [(start, match.found.end(), name * is_joined + "".join(filter(None, digits)))]


@_rule(f"(?P<version>{_RUN}点{_RUN})")
def _version(match: _Match) -> list[NumberSpan] | None:
    is_version = match.follows("版本号?[是为]?") or match.precedes("版")
    return match.written(version=any_digits(match["version"])) if is_version else None


@_rule(
    f"(?:(?P<year>{DIGIT}{{2}}(?:{DIGIT}{{2}})?)年)?(?P<month>{_RUN})(?:[到至](?P<last>{_RUN}))?月"
    f"(?:(?P<day>{_RUN})(?:[日号]?[到至](?P<until>{_RUN}))?(?=[日号])|(?P<bare>{_RUN})(?!{UNIT}|点))?"
)
def _date(match: _Match) -> list[NumberSpan]:
    # 三月三 and 八月十五 may be feasts, and 一月一次 is once a month.
    is_feast = len(match["bare"]) == 1 or (match["bare"] == "十五" and not match["year"])
    if is_feast or (match.found[0] == "一月" and match.precedes(f"[一两]{UNIT}|一")):
        return []
    months = {name: _within(match[name], 1, 12) for name in ("month", "last")}
    days = {name: _within(match[name], 1, 31) for name in ("day", "until", "bare")}
    return match.written(year=digit_string(match["year"]), **months, **days)


@_rule(
    f"(?:差(?P<short>{_RUN})分钟?)?(?P<hour>{_RUN})(?:点半?[到至](?P<last>{_RUN})|[到至](?P<until>{_RUN}))?点"
    f"(?:[一三]刻|(?P<minute>[二三四五]?十[一二三四五六七八九]?|零[一二三四五六七八九](?=分)|[一二三四五六七八九](?=分钟?$|分[开到起]))"
    f"(?![{NUMERALS}几])(?:分(?P<second>{_RUN})秒)?)?"
)
def _time(match: _Match) -> list[NumberSpan] | None:
    hours = {name: _within(match[name], 0, 24) for name in ("hour", "last", "until")}
    is_announced = match.follows(_DAY_PART) or match["short"]
    minute, has_quarter = match["minute"], match.found[0].endswith("刻")
    is_decimal = len(minute) == 1 or (not (minute or has_quarter) and match.precedes(DIGIT))
    if (
        is_decimal
        and not is_announced
        and re.match(DIGIT, match.clause.visible[match.found.end("hour") + 1 :])
    ):
        return None
    if (hour := hours["hour"]) is None:
        return None
    if minute and match.precedes(f"(?![分点]|对|起){UNIT}"):  # 便宜一点五十块
        return []
    is_time = (
        is_announced
        or minute
        or has_quarter
        or match["last"]
        or match.precedes("[半钟整]|(?<!一点)多")
    )
    # 一点 is a little, and 三点 may be three points.
    is_likely = hour > 5 or (hour > 1 and (match.follows(_DAY) or match.precedes(_AFTER_AN_HOUR)))
    if not (is_time or (is_likely and not match.follows("[这那以有]|以[上下]"))):
        return []
    minutes = digit_string(minute) or cardinal(minute)
    rest = {name: _within(match[name], 0, 59) for name in ("second", "short")}
    return match.written(**hours, minute=minutes, **rest)


@_rule(f"(?:第{_RUN}(?:{UNIT}|[到至和])?+)+")
def _ordinals(match: _Match) -> list[NumberSpan]:
    found = list(re.compile(f"第({_RUN})").finditer(match.clause.visible, *match.found.span()))
    if match.precedes(f"几|(?<=[到至]){_RUN}"):
        return []
    return _all_or_none(found) if any(_is_large(each[1]) for each in found) else []


@_rule(
    f"(?P<whole>{_NUMBER})[块元](?P<tenths>{DIGIT}|两)(?:[毛角](?P<cents>{DIGIT})?|(?P<more>{DIGIT})?(?![{NUMERALS}]|{UNIT}))"
)
def _price(match: _Match) -> list[NumberSpan]:
    if match["more"]:
        first, _ = match.found.span("tenths")
        whole, rest = quantity(match["whole"]), digit_string(match["tenths"] + match["more"])
        return (
            [(*match.found.span("whole"), whole), (first, first + 2, rest)]
            if whole and rest
            else []
        )
    return match.written(**{name: quantity(match[name]) for name in match.numbers})


@_rule(f"(?P<whole>{_RUN})[米度](?P<rest>{DIGIT}{{1,2}})(?![{NUMERALS}]|{UNIT})")
def _height_or_fever(match: _Match) -> list[NumberSpan]:
    return match.written(whole=cardinal(match["whole"]), rest=digit_string(match["rest"]))


@_rule(f"(?P<larger>{_RUN})(?:个?小时|分钟?)零?(?P<smaller>{_RUN})(?=分钟?|秒)")
def _duration(match: _Match) -> list[NumberSpan] | None:
    if not any(_is_large(match[name]) for name in match.numbers):
        return []
    return match.written(larger=cardinal(match["larger"]), smaller=cardinal(match["smaller"]))


@_rule(f"{_NUMBER}(?:{UNIT}??{_LINK}(?:零下|负)?{_NUMBER})++")
def _range_or_sum(match: _Match) -> list[NumberSpan] | None:
    """Numbers that are linked: a range, a score or some arithmetic."""
    found = list(re.compile(f"({_NUMBER})").finditer(match.clause.visible, *match.found.span()))
    spoken = [each[1] for each in found]
    is_range = re.fullmatch(f"{_NUMBER}[到至]{_NUMBER}", match.found[0])
    if (
        match.precedes("[几来]")
        or match.follows("[几数]")
        or (is_range and _shares_a_scale(*spoken))
    ):
        return []
    is_exact = match.precedes(f"{EXACT}|{EXACT_UNLESS_ONE}") or match.follows("零下")
    is_long = any(len(digit_string(each) or "") > 3 for each in spoken)
    return _all_or_none(found) if is_exact or is_long or any(map(_is_large, spoken)) else []


def _shares_a_scale(first: str, second: str) -> bool:
    """Return whether the first is short for a larger number, as in 两到三千."""
    scaled = re.fullmatch("(.+?)[十百千][万亿]?", second)
    return bool(scaled and 0 < (cardinal(first) or 0) < (cardinal(scaled[1]) or 0))


def _all_or_none(found: Sequence[re.Match[str]]) -> list[NumberSpan]:
    digits = [quantity(each[1]) or (len(each[1]) > 3 and digit_string(each[1])) for each in found]
    spans = [(*each.span(1), own) for each, own in zip(found, digits, strict=True) if own]
    return spans if len(spans) == len(found) else []


@_rule(f"(?P<number>{_NUMBER})(?P<unit>{LATIN_UNIT})")
def _latin_measure(match: _Match) -> list[NumberSpan] | None:
    digits = quantity(match["number"]) or (len(match["number"]) > 2 and any_digits(match["number"]))
    return [(*match.found.span(), digits + match["unit"])] if digits else None


@_rule(f"(?P<code>{DIGIT}{{2,}}+)(?![{NUMERALS}])")
def _code(match: _Match) -> list[NumberSpan]:
    """Digits that are read one by one: a year, a telephone number, a room."""
    spoken = match["code"]
    digits = digit_string(spoken) or ""
    if match.follows(_CODE) or re.search("[零〇幺]", spoken):
        is_code = not (len(digits) == 2 and match.precedes(_PLACE))
    elif _counts_up(digits):
        is_code = match.precedes("年(出?生|毕业|入|[底初末春夏秋冬])") and len(digits) == 2
    elif len(digits) == 2:  # most others name a day: 五一, 三八
        is_code = match.precedes("[年后级届款]|号(?!召)") or match.is_in_digits
    else:
        # 七七八八 is an idiom, and 五一五一 and 一一一家 are stutters.
        is_repeat = re.fullmatch(r"(.)\1(.)\2|(..)\3", digits) or match.precedes("[个家位种天只]")
        is_code = not (
            is_repeat
            or _counts_up(re.sub(r"^(.)\1", r"\1", digits))
            or match.follows("周|星期|礼拜")
        )
    return match.written(code=digits) if is_code and not match.precedes("点?几") else []


@_rule(f"(?P<number>负?{_NUMBER})")
def _number(match: _Match) -> list[NumberSpan] | None:
    spoken = match["number"]
    if spoken.startswith("负") and match.follows(f"[{NUMERALS}胜]"):  # 三胜两负
        return None
    digits = any_digits(spoken) if quantity(spoken.lstrip("负")) else None
    is_estimate = match.precedes("几|来(?![着的了])|点几|(?<=[百千万])把") or match.follows(
        "几|数(?=十)|好几"
    )
    return match.written(number=digits) if not is_estimate and _wants_digits(match) else []


def _wants_digits(match: _Match) -> bool:
    spoken = match["number"]
    if "点" in spoken:
        return not (match.follows("[这那]") or match.precedes("点"))  # 十二点一点 is two hours
    if spoken.startswith("负") or match.follows("零下") or (cardinal(spoken) or 100) >= 100:
        return spoken not in "零〇" or match.follows("零下")
    if match.precedes(f".?(?:{_PLACE})") and not match.precedes("[个家座条间名位]"):  # 三元桥
        return False
    if match.precedes(f"届{_RUN}[中次]"):  # 十一届三中全会
        return False
    if len(spoken) > 1:  # without a unit, it may be part of a name: 十三香
        return match.precedes(f"{UNIT}|{_GOES_ON}|$") or match.is_in_digits
    if match.follows("周|星期|礼拜"):
        return False
    if match.precedes("元"):  # 三元 and 一元 also open words of science
        return match.precedes(f"元(?:{_GOES_ON}|[钱每起/]|人民币|$)") or match.is_in_digits
    if spoken == "十":  # 十分 is very
        return match.precedes(UNIT) and not match.precedes("分(?!钟)|[字手]")
    return match.precedes(EXACT) or (spoken != "一" and match.precedes(EXACT_UNLESS_ONE))


_START = re.compile(f"[{NUMERALS}负差第高农阴腊正冬大初]|[A-Za-z]+")
