"""A layer for each accent and each gender in a manifest. This part needs no PyTorch."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from safetensors.numpy import save
from tqdm import tqdm

from tingzhun.acoustic.alignment import decode_syllables
from tingzhun.acoustic.phone_model import group_name
from tingzhun.audio.decoding import decode_whole
from tingzhun.core.units import Floats
from tingzhun.formats.tables.manifests import Entry
from tingzhun.learning.layers import fit_layer
from tingzhun.learning.lessons import Lesson, place_text
from tingzhun.recognizer import Recognizer
from tingzhun.search.pipeline import Searcher
from tingzhun.training.augmentation import change_speed, change_tempo
from tingzhun.training.clips import spread

_CLIPS = 160  # for each group
_FEMALE, _MALE = group_name("gender", "female"), group_name("gender", "male")
_OWN_SPEEDS, _RAISED_SPEEDS = (0.92, 1.08), (1.15, 1.3)
_RIDGE = 150.0  # more than for one speaker, as a group has less in common

logger = logging.getLogger(__name__)


def by_group(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        for trait, value in (("accent", entry.accent), ("gender", entry.gender)):
            if value:
                groups[group_name(trait, value)].append(entry)
    return dict(sorted(groups.items()))


def fit_groups(
    recognizer: Recognizer, entries: Sequence[Entry], held_out: Sequence[Entry] | None, seed: int
) -> bytes:
    """Fit the layers, as a safetensors file. With `held_out`, keep those that help there."""
    phone_model = recognizer.searcher.phone_model
    groups, tests = by_group(entries), by_group(held_out or ())
    general = phone_model.group_layer(None, None)
    layers = {}
    for name, own in groups.items():
        random = np.random.default_rng([seed, *name.encode()])
        clips = [(entry, _OWN_SPEEDS) for entry in spread(own, random)][:_CLIPS]
        if name == _FEMALE:  # corpora are short of women, so men's voices are raised
            men = spread(groups.get(_MALE, []), random)
            clips += [(entry, _RAISED_SPEEDS) for entry in men[: _CLIPS - len(clips)]]
        lessons = [
            lesson
            for entry, speeds in tqdm(clips, name, leave=False, disable=None)
            for lesson in _lessons(recognizer, entry, random.uniform(*speeds))
        ]
        if not lessons:
            continue
        layer = fit_layer(lessons, phone_model, general, _RIDGE)
        outcome = f"{name}: {min(len(own), _CLIPS)} recordings of its own, {len(clips)} in all"
        if held_out is None:
            layers[name] = layer
        else:
            trial = [one for entry in tests.get(name, ()) for one in _lessons(recognizer, entry, 1)]
            before, after = (unit_errors(trial, recognizer.searcher, x) for x in (general, layer))
            layers |= {name: layer} if after < before else {}
            outcome += f"; held-out unit errors {before} to {after}, "
            outcome += "kept" if name in layers else "left out"
        logger.info(outcome)
    tensors = {name: layer.astype(np.float16) for name, layer in layers.items()}
    return save(tensors, {"phone_model": phone_model.fingerprint})


def unit_errors(lessons: Iterable[Lesson], searcher: Searcher, layer: Floats) -> int:
    errors = 0
    for lesson in lessons:
        phones = searcher.phone_model.posteriors(lesson.evidence.hidden, layer)
        heard = decode_syllables(phones, searcher.lexicon.real_syllables)
        units = (
            [u for each in own if each for u in each.units] for own in (heard, lesson.syllables)
        )
        errors += Levenshtein.distance(*units)
    return errors


def _lessons(recognizer: Recognizer, entry: Entry, speed: float) -> Iterator[Lesson]:
    """Yield lessons from the recording at another pitch, as the model knows the original."""
    samples = decode_whole(entry.path).mean(axis=1)
    if speed != 1:
        samples = change_tempo(change_speed(samples, speed), 1 / speed)
    heard = [each.evidence for each in recognizer.listen(samples)]
    lessons = place_text(entry.text, heard, recognizer.searcher)
    return (lesson for lesson in lessons if lesson.is_whole and all(lesson.syllables or [None]))
