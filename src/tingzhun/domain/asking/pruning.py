"""One turn's word graph, with and without the readings that the facts deny."""

from collections.abc import Mapping, Sequence
from itertools import islice, product

from tingzhun.domain.asking.asker import Asker
from tingzhun.domain.knowledge import Named
from tingzhun.domain.word_graph import word_graph
from tingzhun.formats.lattices.drawing import WordArc
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import to_script

MAX_READINGS = 10

_MARGIN = 3.0  # log odds, within which a reading is drawn although its names are nothing new
_MAX_LENGTH = 40  # characters that are drawn


def readings_of(text: str, asker: Asker, lexicon: Lexicon) -> list[str]:
    """Return a typed text, and what it might have been if it were spoken."""
    words = _words(to_script(text, "simplified"), asker, lexicon)
    options = (asker.gazetteer.sounding_like(each.text) for each in words)
    return ["".join(each) for each in islice(product(*options), MAX_READINGS)]


def worth_drawing(scores: Mapping[str, float], asker: Asker) -> list[str]:
    """Keep the heard texts that are likely, and the likeliest for each other choice of names."""
    best, kept = max(scores.values(), default=0), []
    seen: list[list[tuple[str, ...]]] = []
    for text, score in scores.items():
        names = [each.entities for each in asker.gazetteer.find(text) if each.entities]
        if score > best - _MARGIN or (names not in seen and len(names) >= len(seen[0])):
            kept.append(text)
            seen.append(names)
    return kept[:MAX_READINGS]


def graphs_of(readings: Sequence[str], asker: Asker, lexicon: Lexicon) -> list[list[WordArc]]:
    """Return the graphs before and after pruning. The first reading was said, and so stays."""
    sentences = [_words(each, asker, lexicon) for each in readings]
    kept = [each for each in sentences[1:] if not any(asker.answers.knowledge.false_claims(each))]
    return [
        word_graph([word.text for word in each] for each in own)
        for own in (sentences, [sentences[0], *kept])
    ]


def _words(text: str, asker: Asker, lexicon: Lexicon) -> list[Named]:
    text = "".join(filter(str.isalnum, text))[:_MAX_LENGTH]
    words, last = list[Named](), 0

    def add_plain(plain: str) -> None:
        words.extend(Named(plain[w.start : w.stop], ()) for w in lexicon.segment([*plain]))

    for span, name, entities, _ in asker.gazetteer.find(text):
        add_plain(text[last : span.start])
        words.append(Named(name, entities))
        last = span.stop
    add_plain(text[last:])
    return words
