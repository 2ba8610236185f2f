"""A grammar's sentences as a word graph, with and without those that the facts deny."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tingzhun.core.errors import FormatError
from tingzhun.core.messages import Message
from tingzhun.domain.grammar import Grammar, GrammarState
from tingzhun.domain.knowledge import Knowledge, Named
from tingzhun.domain.names import Name, gather_names, key_of, kinds_of
from tingzhun.domain.pack import read_pack
from tingzhun.formats.jsgf import read_jsgf
from tingzhun.formats.lattices.drawing import WordArc
from tingzhun.language.lexicon import Lexicon

MAX_SENTENCES = 5000
_MAX_SENTENCE_WORDS = 100  # words


def pruning_graphs(folder: Path, grammar: Path) -> dict[str, list[WordArc]]:
    """Return a grammar's word graph before and after a pack's facts prune it, by their titles."""
    pack = read_pack(folder, Lexicon(), [])
    names, knowledge = gather_names(pack.terms), Knowledge(pack.facts)
    allowed = sentences(Grammar(read_jsgf(grammar), kinds_of(names.values())), names)
    kept = [sentence for sentence in allowed if not any(knowledge.false_claims(sentence))]
    return {
        f"{title}: {len(own)} paths": word_graph([word.text for word in each] for each in own)
        for title, own in (("Grammar", allowed), ("Pruned by the facts", kept))
    }


def sentences(grammar: Grammar, names: Mapping[str, Name]) -> list[tuple[Named, ...]]:
    found: dict[tuple[Named, ...], None] = {}
    waiting: list[tuple[GrammarState, tuple[Named, ...]]] = [
        (s, ()) for s in grammar.starts.values()
    ]
    while waiting:
        state, said = waiting.pop()
        for step in reversed(grammar.steps(state)):
            if step.following is None:
                found[said] = None
            else:
                words = _words(step.word, step.kind, names)
                waiting += [(step.following, (*said, word)) for word in words]
        if len(found) + len(waiting) > MAX_SENTENCES or len(said) > _MAX_SENTENCE_WORDS:
            raise FormatError(Message("too_many_sentences", maximum=MAX_SENTENCES))
    return list(found)


def word_graph(texts: Iterable[Sequence[str]]) -> list[WordArc]:
    """Return the smallest graph whose paths are just these. Nodes are numbered from the end."""
    tree: dict[str, Any] = {}
    for words in texts:
        branch = tree
        for word in (*words, ""):
            branch = branch.setdefault(word, {})
    nodes: dict[tuple[tuple[str, int], ...], int] = {}

    def number(branch: dict[str, Any]) -> int:
        if list(branch) == [""]:
            return number({})
        leaving = tuple((word, number(rest)) for word, rest in branch.items())
        return nodes.setdefault(tuple(sorted(leaving)), len(nodes))

    number(tree)
    return [(source, target, word) for arcs, source in nodes.items() for word, target in arcs]


def _words(word: str, kind: str | None, names: Mapping[str, Name]) -> Iterator[Named]:
    if kind is None:
        yield Named(word, name.entities if (name := names.get(key_of(word))) else ())
    else:
        own = (name for name in names.values() if kind in name.kinds and name.text in name.entities)
        yield from (Named(name.text, name.entities) for name in own)
