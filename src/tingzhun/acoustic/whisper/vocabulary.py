"""The part of Whisper's vocabulary that Mandarin and English need, as bytes."""

import codecs
import json
import re
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tingzhun.language.tokens import is_han, split_marked, to_script
from tingzhun.runtime.checkpoint import Checkpoint

PROMPT = "以下是普通话的句子。"  # leads Whisper to simplified characters and to punctuation

_OPENING = "<|startoftranscript|> <|{}|> <|transcribe|> <|notimestamps|>"
# UTF-8 for ASCII, for general and full-width punctuation and for Han, possibly cut at either end.
# Brackets and music signs are left out: Whisper uses them for notes on what it hears.
_WANTED = re.compile(
    rb"[\x80-\xbf]{0,2}([A-Za-z0-9 .,?!:;%'/+&$-]|\xc2\xb7|\xe2\x84\x83"
    rb"|(\xe3\x80|\xef\xbc|[\xe4-\xe9][\x80-\xbf]?)[\x80-\xbf]?)*"
)
_CONTINUATIONS = bytes(range(0x80, 0xC0))  # the bytes of a character after its first
_LETTER = re.compile(rb"[A-Za-z]")
_COMMON_TOKENS = 1500  # Whisper numbers its tokens by frequency

SPELLED = "spelled"  # stands for any part of a Latin word or a number


@dataclass(frozen=True)
class Vocabulary:
    """Nine in ten tokens are pieces of rarer English words. They come last, from `rare` on."""

    pieces: list[bytes]  # [token]; empty for special tokens
    prompt: list[int]  # may be fed before the Mandarin opening
    mandarin: list[int]  # the opening of a transcript in that language
    english: list[int]
    end: int
    rare: int

    @staticmethod
    def load(folder: Path) -> "Vocabulary":
        saved = json.loads((folder / "vocabulary.json").read_bytes())
        return Vocabulary([piece.encode("latin-1") for piece in saved.pop("pieces")], **saved)

    def save(self, folder: Path) -> None:
        saved = asdict(self) | {"pieces": [piece.decode("latin-1") for piece in self.pieces]}
        (folder / "vocabulary.json").write_text(json.dumps(saved), encoding="ascii")

    def encode(self, text: str) -> list[int]:
        """Return the tokens of a text that has only characters and their marks."""
        return _encode(text, self._numbers)

    @cached_property
    def _numbers(self) -> dict[bytes, int]:
        """The common tokens, which keep the order of their merges."""
        return {piece: number for number, piece in enumerate(self.pieces[: self.rare]) if piece}

    def has_letter(self, token: int) -> bool:
        return _LETTER.search(self.pieces[token]) is not None

    @cached_property
    def may_follow(self) -> NDArray[np.bool_]:
        """[bytes that the last character lacks, token]: whether the text stays valid UTF-8."""
        lengths = np.array(list(map(len, self.pieces)))
        leading = lengths - [len(piece.lstrip(_CONTINUATIONS)) for piece in self.pieces]
        lacking = np.arange(3)[:, None]
        valid = (leading == lacking) | ((leading == lengths) & (lengths > 0) & (lengths < lacking))
        return np.asarray(valid)


def lacking_bytes(text: bytes) -> int:
    """Return how many bytes the last character still needs. None has more than three."""
    opened = text.rstrip(_CONTINUATIONS)
    size = 1 + (opened[-1:] >= b"\xc0") + (opened[-1:] >= b"\xe0")
    return max(size - 1 - (len(text) - len(opened)), 0)


def choose_vocabulary(checkpoint: Checkpoint) -> tuple[Vocabulary, list[int]]:
    """Return the tokens that are kept, and the checkpoint's number for each."""
    tokenizer = checkpoint.json("tokenizer.json")
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    end = special["<|endoftext|>"]
    byte_of = _byte_alphabet()
    pieces = {
        number: bytes(byte_of[sign] for sign in token)
        for token, number in tokenizer["model"]["vocab"].items()
        if number < end
    }
    prompt = _encode(f" {PROMPT}", {piece: number for number, piece in pieces.items()})
    openings = [
        [special["<|startofprev|>"], *prompt],
        *([special[name] for name in _OPENING.format(code).split()] for code in ("zh", "en")),
    ]
    wanted = {token for token, piece in pieces.items() if piece and _WANTED.fullmatch(piece)}
    rare = {token for token in wanted if token >= _COMMON_TOKENS and _LETTER.search(pieces[token])}
    common = sorted(wanted - rare | {end, *chain(*openings)})
    kept = common + sorted(rare)
    prompt, mandarin, english = ([kept.index(token) for token in each] for each in openings)
    texts = [pieces.get(token, b"") for token in kept]
    return Vocabulary(texts, prompt, mandarin, english, kept.index(end), len(common)), kept


def _encode(text: str, numbers: dict[bytes, int]) -> list[int]:
    """Encode by byte pairs. A token's number is also the rank of its merge."""
    parts = [bytes([byte]) for byte in text.encode()]
    while merges := [
        (numbers[left + right], place)
        for place, (left, right) in enumerate(pairwise(parts))
        if left + right in numbers
    ]:
        _, place = min(merges)
        parts[place : place + 2] = [parts[place] + parts[place + 1]]
    return [numbers[part] for part in parts if part in numbers]


def _byte_alphabet() -> dict[str, int]:
    """Map the signs of the tokenizer's file to bytes.

    Byte-level BPE spells visible bytes as themselves, and the others from U+0100 on.
    """
    hidden = [byte for byte in range(256) if not chr(byte).isprintable() or byte == ord(" ")]
    return {chr(256 + hidden.index(byte) if byte in hidden else byte): byte for byte in range(256)}


def decode_tokens(text: bytes) -> tuple[list[str], bytes]:
    """Return the whole tokens, simplified, and the bytes of an unfinished character."""
    whole, used = codecs.utf_8_decode(text, "ignore", False)
    return [token for token, _ in split_marked(to_script(whole, "simplified"))], text[used:]


@lru_cache(maxsize=50_000)
def read_piece(piece: bytes) -> tuple[list[str], bytes]:
    tokens, rest = decode_tokens(piece)
    return (tokens, rest) if all(map(is_han, tokens)) else ([SPELLED], b"")
