"""Error rates, and the second paper's measures of candidate columns."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

from rapidfuzz.distance import Levenshtein

_TOP = 10


@dataclass(frozen=True)
class Counts:
    """Sums over utterances, from which every measure follows."""

    utterances: int = 0
    right_utterances: int = 0
    characters: int = 0  # in the references
    errors: int = 0  # substitutions, deletions and insertions
    columns: int = 0
    candidates: int = 0
    first: int = 0  # reference characters that lead their column
    covered: int = 0  # those among its first ten candidates
    rank_sum: int = 0  # over the covered
    redundant: int = 0  # candidates below a right one

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def measures(self) -> dict[str, float]:
        ratios = {
            "cer": (self.errors, self.characters),
            "sentence_accuracy": (self.right_utterances, self.utterances),
            "one_best_accuracy": (self.first, self.characters),
            "ten_best_coverage": (self.covered, self.characters),
            "average_rank": (self.rank_sum, self.covered),
            "redundancy": (self.redundant, self.candidates),
            "columns_per_character": (self.columns, self.characters),
        }
        return {name: part / max(whole, 1) for name, (part, whole) in ratios.items()}


def count(reference: str, text: str, columns: Sequence[Sequence[str]] = ()) -> Counts:
    """Score one utterance, whose texts and candidates are already normalised."""
    errors = Levenshtein.distance(reference, text)
    ranks = [
        (columns[column].index(character) + 1, len(columns[column]))
        for character, column in _pair_up(reference, columns)
        if character in columns[column][:_TOP]
    ]
    return Counts(
        utterances=1,
        right_utterances=errors == 0,
        characters=len(reference),
        errors=errors,
        columns=len(columns),
        candidates=sum(map(len, columns)),
        first=sum(rank == 1 for rank, _ in ranks),
        covered=len(ranks),
        rank_sum=sum(rank for rank, _ in ranks),
        redundant=sum(size - rank for rank, size in ranks),
    )


def _pair_up(reference: str, columns: Sequence[Sequence[str]]) -> list[tuple[str, int]]:
    """Align by edit distance to the best candidates, so that the others cannot flatter coverage.

    An empty column between two matches takes part when the reference has characters to spare there.
    """
    spoken = [index for index, column in enumerate(columns) if column[0]]
    blocks = Levenshtein.opcodes(
        reference, [columns[index][0] for index in spoken]
    ).as_matching_blocks()
    pairs: list[tuple[str, int]] = []
    place = column = 0
    for block in blocks:
        matched = spoken[block.b : block.b + block.size]
        missed = reference[place : block.a]
        between = range(column, matched[0] if matched else len(columns))
        spare = len(missed) - sum(bool(columns[index][0]) for index in between)
        empty = [index for index in between if not columns[index][0]][: max(spare, 0)]
        pairs += zip(missed, (i for i in between if columns[i][0] or i in empty), strict=False)
        pairs += zip(reference[block.a :], matched, strict=False)
        place, column = block.a + block.size, matched[-1] + 1 if matched else column
    return pairs
