"""A reply to being asked which of several names is meant."""

import re
from collections.abc import Sequence

from tingzhun.domain.knowledge import Knowledge
from tingzhun.language.numbers.values import cardinal
from tingzhun.language.tokens import to_script

_CHOICE = re.compile(
    "(?:嗯|呃|哦|就|是|对|在|我[说问]的是?|我要)*(.+?)(?:的|那[个家边]|这[个家]|[吧啊呀])*"
)
_ORDINAL = re.compile("第([一二三四五六七八九十]|[0-9]{1,2})[个家]?")
_MAX_LENGTH = 30


def pick(text: str, entities: Sequence[str], knowledge: Knowledge) -> str | None:
    """Return the one that a text such as 桂林的, 西湖店 or 第二个 singles out."""
    bare = "".join(filter(str.isalnum, to_script(text, "simplified")))
    if len(entities) < 2 or len(bare) > _MAX_LENGTH or not (choice := _CHOICE.fullmatch(bare)):
        return None
    if ordinal := _ORDINAL.fullmatch(said := choice[1]):
        number = cardinal(ordinal[1]) or int(ordinal[1])
        return entities[number - 1] if 0 < number <= len(entities) else None
    fitting = [
        each
        for each in entities
        if any(said in name for name in (each, *knowledge.ancestors([each])))
    ]
    return fitting[0] if len(fitting) == 1 and len(said) > 1 else None
