"""From example questions to patterns, and the phrases that they are made of."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tingzhun.core.terms import Term
from tingzhun.domain.asking.intents import common_wordings
from tingzhun.domain.names import Name, find_names
from tingzhun.domain.pack import Pack
from tingzhun.domain.questions import SLOT, Pattern, slot_sign
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import HAN

ANY_KIND = "名称"
# For a type that has an answer, but no example.
PLAIN_QUESTIONS = (
    f"<{ANY_KIND}>的{{}}是什么",
    f"<{ANY_KIND}>的{{}}是多少",
    f"查一下<{ANY_KIND}>的{{}}",
    "{}呢",
)

_MARKED_SLOT = re.compile(r"[<{]([^<>{}]+)[>}]")
_MAX_PHRASE_LENGTH = 8


def make_patterns(
    pack: Pack, names: dict[str, Name], kinds: Sequence[str], lexicon: Lexicon
) -> list[Pattern]:
    """Turn the examples' names into slots."""
    taught = {example.type for example in pack.examples}
    untaught = (rule.type for rule in pack.answers if rule.type not in taught)
    plain = [(text.format(label), label) for label in untaught for text in PLAIN_QUESTIONS]
    patterns = (
        Pattern(_with_slots(text, names, kinds, lexicon), label)
        for text, label in (*pack.examples, *plain)
    )
    return [pattern for pattern in dict.fromkeys(patterns) if pattern.text]


def phrases_of(patterns: Sequence[Pattern], lexicon: Lexicon) -> list[Term]:
    """Return every run of words between slots: an n-gram model that search can put on arcs.

    A pack with types is a question service, and so is also asked in the common wordings.
    """
    texts = [text for text, _ in patterns]
    if any(label for _, label in patterns):
        texts += common_wordings()
    counts = Counter(phrase for text in texts for phrase in _phrases(text, lexicon))
    # A library tempers weights by a square root, which these true counts do not need.
    return [Term(phrase, weight=count**2) for phrase, count in counts.items()]


def _with_slots(text: str, names: dict[str, Name], kinds: Sequence[str], lexicon: Lexicon) -> str:
    parts = [*_MARKED_SLOT.sub(lambda slot: slot_sign(slot[1], kinds), text)]
    for span, name in find_names("".join(parts), names, lexicon):
        parts[span.start : span.stop] = [slot_sign(name.kinds[0], kinds), *[""] * (len(span) - 1)]
    return "".join(each for each in parts if each.isalnum() or SLOT.match(each)).lower()


def _phrases(pattern: str, lexicon: Lexicon) -> Iterator[str]:
    for piece in re.findall(f"[{HAN}]+", pattern):
        edges = [0, *(word.stop for word in lexicon.segment(list(piece)))]
        yield from (piece[a:b] for a in edges for b in edges if 2 <= b - a <= _MAX_PHRASE_LENGTH)
