"""Compiling word frequencies and pypinyin's readings into the lexicon's arrays.

The frequencies are a mixture of jieba's (news), wordfreq's (subtitles, Wikipedia and the web) and
those of written-down talk, so that a word that is common in any of them is common here.
"""

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from wordfreq import get_frequency_dict

from tingzhun.language.dictionary import jieba_dictionary
from tingzhun.language.lexicon import MAX_WORD_LENGTH, PARTICLES, trie_arrays
from tingzhun.language.pinyin import all_readings, parse_pinyin, read
from tingzhun.language.syllables import Syllable
from tingzhun.language.tokens import is_han, to_script

SPOKEN_WORDS_FILE = Path(__file__).with_name("spoken_words.txt")

_TOTAL_COUNT = 60_000_000  # that the mixture is scaled to, which is about jieba's own
_NEWS_SHARE, _MODERN_SHARE, _SPOKEN_SHARE = 0.35, 0.45, 0.2
_MIN_NEW_WORD_FREQUENCY = 2e-7  # for one that jieba lacks; rarer ones are mostly fragments
_UNIFIED_IDEOGRAPHS = range(0x4E00, 0x9FA6)
_MIN_WORD_COUNT = 3
# How often a reading is assumed to occur before any word is counted, as a share of the character.
_FIRST_READING_SHARE, _OTHER_READING_SHARE = 0.2, 0.002
_SPOKEN_WORDS = dict.fromkeys(PARTICLES + "幺哈", 20_000)  # minimum counts
_SPOKEN_READINGS = {
    "地": "de", "得": "dei3", "谁": "shei2", "这": "zhei4", "那": "nei4", "哪": "nei3", "哦": "ou4",
    "诶": "ei2", "啊": "a", "呃": "e", "嗯": "en",
}  # fmt: skip

Reading = tuple[Syllable, str]


def build_lexicon(folder: Path) -> None:
    lines = map(str.split, SPOKEN_WORDS_FILE.read_text("utf-8").splitlines())
    spoken = Counter({word: int(count) for word, count in lines})
    counts = _word_counts(spoken)
    spelled: dict[str, list[Reading]] = {}
    for word in counts:
        syllables = [syllable for syllable in read(word) if syllable]
        if len(syllables) == len(word):
            spelled[word] = list(zip(syllables, word, strict=True))
    character_counts, shares = _reading_shares(spelled, counts)
    readings = sorted(shares)
    total = sum(counts.values())
    in_talk, scale = Counter("".join(spoken.elements())), total / spoken.total()
    table = np.array(
        [
            (
                character, syllable.base, syllable.tone, np.log(shares[syllable, character]),
                np.log(character_counts[character] / total),
                np.log(counts.get(character, 1) / total),
                np.log(0.1 + 0.9 * scale * in_talk[character] / character_counts[character]),
            )
            for syllable, character in readings
        ],
        dtype=[
            ("character", "U1"), ("syllable", "i4"), ("tone", "i4"), ("log_share", "f4"),
            ("log_character", "f4"), ("log_word", "f4"), ("talk_odds", "f4"),
        ],
    )  # fmt: skip
    np.save(folder / "readings.npy", table)

    texts = sorted(spelled)
    np.save(folder / "texts.npy", np.array(texts))
    np.save(folder / "text_scores.npy", np.log([counts[t] / total for t in texts], dtype="f4"))

    number = {reading: index for index, reading in enumerate(readings)}
    by_syllables = {
        word: tuple(s.base for s, _ in spelled[word]) for word in texts if len(word) > 1
    }
    words = sorted(by_syllables, key=lambda word: (len(word), by_syllables[word]))
    rows = [
        [number[r] for r in spelled[word]] + [-1] * (MAX_WORD_LENGTH - len(word)) for word in words
    ]
    np.save(folder / "word_readings.npy", np.array(rows, "i4"))
    np.save(folder / "word_scores.npy", np.log([counts[w] / total for w in words], dtype="f4"))
    arrays = trie_arrays([by_syllables[word] for word in words])
    for name, array in zip(("syllables", "children", "words"), arrays, strict=True):
        np.save(folder / f"trie_{name}.npy", array)


def _word_counts(spoken: Counter[str]) -> Counter[str]:
    news = _jieba_counts()
    mixed: dict[str, float] = defaultdict(float)
    sources = (news, _NEWS_SHARE), (_modern_counts(news), _MODERN_SHARE), (spoken, _SPOKEN_SHARE)
    for counts, share in sources:
        scale = share * _TOTAL_COUNT / counts.total()
        for word, count in counts.items():
            mixed[word] += scale * count
    rounded = Counter({word: max(round(count), 1) for word, count in mixed.items()})
    return rounded | Counter(_SPOKEN_WORDS)


def _modern_counts(news: Counter[str]) -> Counter[str]:
    """Return wordfreq's counts, less what it has simplified wrongly (接著, 计画)."""
    frequencies = get_frequency_dict("zh", "large")
    commonest: dict[tuple[Syllable | None, ...], str] = {}
    counts: Counter[str] = Counter()
    for word, frequency in frequencies.items():  # the commonest first
        if not is_han(word) or len(word) > MAX_WORD_LENGTH or "著" in word:
            continue
        is_common = frequency >= _MIN_NEW_WORD_FREQUENCY
        homophone = commonest.setdefault(tuple(read(word)), word) if is_common else word
        is_misspelt = len(word) > 1 and len(set(homophone) - set(word)) == 1
        if word in news or (is_common and not is_misspelt):
            counts[to_script(word, "simplified")] += round(frequency * _TOTAL_COUNT)
    return counts


def _jieba_counts() -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in jieba_dictionary().splitlines():
        word, count, _ = line.split()
        if is_han(word) and len(word) <= MAX_WORD_LENGTH and int(count) >= _MIN_WORD_COUNT:
            counts[to_script(word, "simplified")] += int(count)
    return counts


def _reading_shares(
    spelled: dict[str, list[Reading]], counts: dict[str, int]
) -> tuple[Counter[str], dict[Reading, float]]:
    """Return each character's count, and each reading's share relative to the commonest."""
    occurrences: Counter[str] = Counter()
    heard: dict[str, dict[Syllable, float]] = defaultdict(lambda: defaultdict(float))
    for word, readings in spelled.items():
        for syllable, character in readings:
            occurrences[character] += counts[word]
            heard[character][syllable] += counts[word]
    for character in map(chr, _UNIFIED_IDEOGRAPHS):
        # Rare characters make names, so all of GB 2312 is in. Traditional forms are not.
        if character.encode("gb2312", "ignore") and to_script(character, "simplified") == character:
            occurrences[character] += 1
    shares = {}
    for character, count in occurrences.items():
        weights = heard[character]
        for rank, syllable in enumerate(all_readings(character)):
            weights[syllable] += count * (_OTHER_READING_SHARE if rank else _FIRST_READING_SHARE)
        if spoken := parse_pinyin(_SPOKEN_READINGS.get(character, "")):
            weights[spoken] += count * _FIRST_READING_SHARE
        for syllable, weight in weights.items():
            shares[syllable, character] = weight / max(weights.values())
    return occurrences, shares
