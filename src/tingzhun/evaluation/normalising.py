"""The form in which texts are compared: simplified, numbers as read, lower case, no marks."""

import re
import unicodedata

from tingzhun.language.script import to_script
from tingzhun.language.spoken_form import DIGIT_NAMES, number_readings
from tingzhun.language.tokens import NUMBER

_YEAR_OR_CODE = re.compile(r"\d{4}(?=年)|\d{11,}")
# Digits cannot show which of these was said, so scoring does not tell them apart.
_SAME_NUMERAL = str.maketrans("〇幺两", "零一二")


def normalise(text: str) -> str:
    text = to_script(unicodedata.normalize("NFKC", text), "simplified")
    text = _YEAR_OR_CODE.sub(lambda number: number[0].translate(DIGIT_NAMES), text)
    text = re.sub(NUMBER, lambda number: number_readings(number[0])[0], text)
    return "".join(filter(str.isalnum, text.lower().translate(_SAME_NUMERAL)))
