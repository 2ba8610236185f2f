"""The dates, times and counts in a question."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta

from tingzhun.core.replies import Slot
from tingzhun.language.numbers.values import cardinal

_NUMBER = "(?:(?<![0-9])[0-9]{1,6}|[零一二两三四五六七八九十百千]{1,7})"
_DAYS_AHEAD = {
    "大后天": 3,
    "后天": 2,
    "明天": 1,
    "明儿": 1,
    "明早": 1,
    "明晚": 1,
    "昨天": -1,
    "前天": -2,
    "今天": 0,
    "今晚": 0,
}
_DATE = re.compile(
    f"{'|'.join(_DAYS_AHEAD)}"
    "|(?P<weeks>下{0,2}|上{1,2})(?:这|本)?个?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天末1-7])"
    f"|(?:(?P<year>[0-9]{{4}})[年/-])?(?P<month>{_NUMBER})(?(year)[月/-]|月)"
    f"(?P<day>{_NUMBER})(?![0-9个位张人])[号日]?"
    f"|(?P<days>{_NUMBER})天[以之]?后|(?:[下这本]个?月)?{_NUMBER}[号日](?![线楼门口路院馆游])"
    "|国庆节?|春节|元旦|五一(?![0-9一二三四五六七八九十])|中秋节?|端午节?|清明节?|[寒暑]假"
)
_PERIODS = "凌晨|早上|早晨|(?<![周期拜])一早|上午|中午|下午|傍晚|晚上|夜里"
_TIME = re.compile(
    f"(?P<period>{_PERIODS})?(?P<hour>{_NUMBER})"
    f"(?:[点:：](?![儿点])(?P<minute>半|[一三]刻|{_NUMBER}(?![个位张人]))?(?P<closed>[分钟])?)"
    f"|{_PERIODS}"
)
_PEOPLE = "大人|成人|成年人|小孩|孩子|儿童|小朋友|老人|老年人|学生|人"
_COUNT = re.compile(
    f"(?<!第)(?P<count>{_NUMBER})(?:[个位名口]?(?P<who>{_PEOPLE})|(?P<what>[张间位]|(?<=家.)口)|(?P<size>大|小)(?={_NUMBER}小)"
    f"|(?<=大.)(?P<small>小))|(?P<few>[俩仨])(?P<pair>{_PEOPLE})?"
)
_KINDS = {"张": "票", "间": "房间", "位": "人", "大": "大人", "小": "小孩"}
_HALF_A_DAY_LATER = {
    "中午": range(1, 3),
    **dict.fromkeys(("下午", "傍晚"), range(1, 12)),
    **dict.fromkeys(("晚上", "夜里"), range(5, 13)),
    "凌晨": range(12, 13),
}
_FRACTIONS = {"半": 30, "一刻": 15, "三刻": 45}
_FOR_EACH = re.compile("(?:多少钱?|几块钱?)$")


def details(text: str, today: date) -> list[Slot]:
    found = [*_dates(text, today), *_times(text), *_counts(text)]
    return [slot for _, slot in sorted(found, key=lambda each: each[0])]


def _dates(text: str, today: date) -> Iterator[tuple[int, Slot]]:
    for said in _DATE.finditer(text):
        day = _day(said, today)
        yield said.start(), Slot("date", said[0], value=day.isoformat() if day else None)


def _day(said: re.Match[str], today: date) -> date | None:
    """Return the day that is meant: the next of its name, unless a week is given."""
    if said[0] in _DAYS_AHEAD:
        return today + timedelta(_DAYS_AHEAD[said[0]])
    if said["weekday"] and said["weekday"] != "末":
        ahead = (_value(said["weekday"]) or 7) - today.isoweekday()
        has_week = said["weeks"] or said[0][0] in "这本"
        weeks = said["weeks"].count("下") - said["weeks"].count("上")
        return today + timedelta(ahead + 7 * weeks if has_week else ahead % 7)
    if days := _value(said["days"]):
        return today + timedelta(days)
    for year in [int(said["year"])] if said["year"] else (today.year, today.year + 1):
        with suppress(ValueError):
            day = date(year, _value(said["month"]) or 0, _value(said["day"]) or 0)
            if day >= today or said["year"]:
                return day
    return None


def _times(text: str) -> Iterator[tuple[int, Slot]]:
    for said in _TIME.finditer(text):
        if not said["hour"]:
            yield said.start(), Slot("time", said[0])
            continue
        hour, minute = (
            _value(said["hour"]),
            _FRACTIONS.get(said["minute"]) or _value(said["minute"]),
        )
        # As in 快一点, and in a rating of 四点五分.
        is_other = said[0] == "一点" or (said["closed"] and re.fullmatch(".", said["minute"] or ""))
        if hour is None or hour > 24 or (minute or 0) > 59 or is_other:
            continue
        period = said["period"] or "晚上" * text[: said.start()].endswith("晚")
        hour = (hour + 12 * (hour in _HALF_A_DAY_LATER.get(period, ()))) % 24
        yield said.start(), Slot("time", said[0], value=f"{hour:02}:{minute or 0:02}")


def _counts(text: str) -> Iterator[tuple[int, Slot]]:
    for said in _COUNT.finditer(text):
        count = "俩仨".index(said["few"]) + 2 if said["few"] else _value(said["count"])
        kind = said["who"] or said["pair"] or _KINDS.get(said[0][-1], "人")
        if not _FOR_EACH.search(text[: said.start()]):
            yield said.start(), Slot("count", said[0], kind, value=count)


def _value(number: str | None) -> int | None:
    if not number:
        return None
    return int(number) if number.isdecimal() else cardinal(number.removeprefix("零") or number)
