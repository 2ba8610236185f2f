"""From a finished beam, which thinks in byte pieces, to probabilities for each character."""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache

import numpy as np

from tingzhun.acoustic.phone_model import Posteriors
from tingzhun.acoustic.whisper.beam_search import Beam
from tingzhun.acoustic.whisper.decoder import Node
from tingzhun.acoustic.whisper.vocabulary import SPELLED, Vocabulary, decode_tokens, read_piece
from tingzhun.core.evidence import ProposedToken
from tingzhun.language.lexicon import Lexicon
from tingzhun.language.tokens import is_han, split_marked, to_script

_MIN_PROBABILITY = 2e-6
_MIN_BLOCK = 1e-4
_MAX_ALTERNATIVES = 48

_Members = Callable[[bytes], list[tuple[float, str]]]  # a block's shares and characters


class Alternatives:
    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._vocabulary = vocabulary
        self._lexicon = lexicon
        # Whisper spells rarer characters in bytes. Two bytes leave a block of 64 characters open.
        self._blocks: dict[bytes, list[int]] = defaultdict(list)
        for reading in np.flatnonzero(lexicon.log_shares == 0).tolist():
            self._blocks[lexicon.characters[reading].encode()[:2]].append(reading)

    def proposal(self, beam: Beam, phones: Posteriors) -> tuple[ProposedToken, ...]:
        """Pool, for each place in the best text, all that any explored branch would put there."""
        best = split_marked(to_script(beam.best.text.decode(errors="ignore"), "simplified"))
        best_tokens = [token for token, _ in best]
        masses: dict[int, dict[str | bytes, float]] = defaultdict(lambda: defaultdict(float))
        leading: dict[int, float] = {}  # the leading branch's score at each step
        explored = {(node.parent, node.token) for node in beam.explored}
        for node in beam.explored:
            minimum = leading.setdefault(len(node.visible), node.score) + math.log(_MIN_PROBABILITY)
            tokens, pending = decode_tokens(node.text)
            if not _in_step(tokens, best_tokens):
                continue
            for token, score in zip(node.next_tokens, node.next_scores, strict=True):
                if node.score + score < minimum:
                    break
                characters, rest = read_piece(pending + self._vocabulary.pieces[token])
                mass = math.exp(node.score + score)
                for place, character in enumerate(characters, len(tokens)):
                    masses[place][character] += mass
                if rest in self._blocks and (node, token) not in explored:
                    masses[len(tokens) + len(characters)][rest] += mass
        members, spellings = self._block_members(phones), self._spellings(beam.best)
        return tuple(
            ProposedToken(
                token, _probabilities(token, masses[place], members), mark, spellings.get(place, 1)
            )
            for place, (token, mark) in enumerate(best)
        )

    def _spellings(self, node: Node) -> dict[int, float]:
        """Return each Latin word's probability of spelling, by its place in the node's text."""
        spellings: dict[int, float] = {}
        while node.text and node.parent:
            if self._vocabulary.has_letter(node.token):
                place = len(decode_tokens(node.text)[0]) - 1
                spellings[place] = spellings.get(place, 1) * math.exp(
                    node.score - node.parent.score
                )
            node = node.parent
        return spellings

    def _block_members(self, phones: Posteriors) -> _Members:
        """Share an open block among its characters, by how common and how audible they are."""
        lexicon = self._lexicon

        @cache
        def members(block: bytes) -> list[tuple[float, str]]:
            readings = np.array(self._blocks[block])
            audible = phones.presence[lexicon.syllables[readings]] + 0.003
            parts = np.exp(lexicon.log_characters[readings] / 2) * audible
            characters = lexicon.characters[readings].tolist()
            return sorted(
                zip((parts / parts.sum()).tolist(), characters, strict=True), reverse=True
            )

        return members


def _probabilities(
    token: str, masses: dict[str | bytes, float], members: _Members
) -> dict[str, float]:
    if (spelled := masses.pop(SPELLED, 0)) and not is_han(token):
        masses[token] = spelled
    total = sum(masses.values())
    shares: dict[str, float] = defaultdict(float)
    for key, mass in masses.items():
        if mass <= total * _MIN_PROBABILITY:
            continue
        if isinstance(key, str):
            shares[key] += mass / total
            continue
        for part, character in members(key) if mass > total * _MIN_BLOCK else ():
            if part * mass <= total * _MIN_PROBABILITY:
                break
            shares[character] += part * mass / total
    return dict(sorted(shares.items(), key=lambda share: -share[1])[:_MAX_ALTERNATIVES])


def _in_step(tokens: list[str], best: list[str]) -> bool:
    """Return whether a branch has neither gained nor lost a token against the best text."""
    recent = list(zip(tokens, best, strict=False))[-4:]
    return sum(own != other for own, other in recent) <= 2
