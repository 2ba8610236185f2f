"""`tingzhun train`, and the sounds that it makes to learn from."""

from importlib.util import find_spec

import numpy as np
import pytest
from sounds import RATE, TEXTS, bare, path_of

from tingzhun import Recognizer
from tingzhun.training.augmentation import change_speed, change_tempo, telephone

TONE = np.sin(2 * np.pi * 200 * np.arange(RATE) / RATE).astype(np.float32)


def pitch(sound):
    return np.abs(np.fft.rfft(sound)).argmax() * RATE / len(sound)


@pytest.mark.skipif(find_spec("torch") is None, reason="needs the train extra")
def test_a_model_trained_on_two_sentences_recognises_them(tingzhun, tmp_path):
    names = ["profit", "weather"]
    rows = "".join(f"{path_of(name)}\t{TEXTS[name]}\n" for name in names * 4)
    (tmp_path / "set.tsv").write_text(f"path\ttext\n{rows}", "utf-8")
    command = "train", tmp_path / "set.tsv", "--output-dir", tmp_path / "model", "--epochs", 60
    command += "--whisper", "small"
    assert tingzhun(*command).status == 0
    trained = Recognizer(mode="fast", phone_model=tmp_path / "model")
    assert bare(trained.transcribe(path_of("profit")).text) == bare(TEXTS["profit"])
    assert bare(trained.transcribe(path_of("travel")).text) != bare(TEXTS["travel"])
    assert "--overwrite" in tingzhun(*command).err


def test_speed_raises_the_pitch_and_tempo_does_not():
    for change, hertz in ((change_speed, 250), (change_tempo, 200)):
        changed = change(TONE, 1.25)
        assert len(changed) == pytest.approx(0.8 * RATE, rel=0.05)
        assert pitch(changed) == pytest.approx(hertz, abs=3)


def test_the_telephone_keeps_only_its_band():
    spectrum = np.abs(np.fft.rfft(telephone(np.random.default_rng(0).standard_normal(RATE))))
    assert spectrum[500:3000].mean() > 100 * max(spectrum[:200].mean(), spectrum[4000:].mean())
