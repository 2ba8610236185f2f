"""Both shipped Whispers: their graphs, their heads, and how one is chosen."""

import json
import shutil
from importlib.util import find_spec

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from sounds import TEXTS, bare, path_of, speech

from tingzhun import ModelError, Recognizer, Workspace
from tingzhun.acoustic.heads import SHIPPED, shipped_head
from tingzhun.acoustic.whisper.encoder import Encoder, open_whisper
from tingzhun.acoustic.whisper.encoder_graphs import SAMPLES_PER_STATE
from tingzhun.core.options import WHISPERS


def mean_cosine(ours, theirs):
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    return ((ours * theirs).sum(axis=1) / lengths).mean()


@pytest.mark.skipif(find_spec("transformers") is None, reason="needs the benchmark extra")
@pytest.mark.filterwarnings("ignore")  # those of Transformers
@pytest.mark.parametrize("size", WHISPERS)
def test_cached_padding_gives_the_states_of_full_padding(size):
    import torch
    from tokenizers import Tokenizer
    from transformers import WhisperFeatureExtractor, WhisperModel

    checkpoint, samples = open_whisper(size), speech("travel")
    folder = checkpoint.file("config.json").parent
    model = WhisperModel.from_pretrained(folder, dtype=torch.float32)
    extractor = WhisperFeatureExtractor(feature_size=model.config.num_mel_bins)
    mel = extractor(samples * 0.07 / samples.std(), sampling_rate=16_000, return_tensors="pt")
    with torch.no_grad():
        theirs = model.encoder(mel.input_features).last_hidden_state[0].numpy()
    spoken = len(samples) // SAMPLES_PER_STATE
    ours = Encoder(checkpoint).encode(samples).encoding
    assert mean_cosine(ours.states[:spoken], theirs[:spoken]) > 0.9

    # The decoder must also read the same from the clusters as from the padding itself.
    tokenizer = Tokenizer.from_file(str(checkpoint.file("tokenizer.json")))
    text = "<|startoftranscript|><|zh|><|transcribe|><|notimestamps|>" + TEXTS["travel"]
    tokens = torch.tensor([tokenizer.encode(text, add_special_tokens=False).ids])
    repeated = ours.states.repeat(np.exp(ours.bias).round().astype(int), axis=0)
    with torch.no_grad():
        read = [
            model.decoder(tokens, encoder_hidden_states=torch.tensor(states)[None])[0][0].numpy()
            for states in (repeated, theirs)
        ]
    assert mean_cosine(*read) > 0.95


def test_the_default_is_turbo_but_small_in_fast_mode(turbo, monkeypatch):
    monkeypatch.delenv("TINGZHUN_WHISPER")
    assert turbo.acoustic_model.encoder.name == WHISPERS["turbo"]
    assert Recognizer(mode="fast").acoustic_model.encoder.name == WHISPERS["small"]


def test_a_phone_model_picks_its_own_whisper_and_refuses_another(tmp_path):
    folder = shutil.copytree(SHIPPED / "turbo/phone_model", tmp_path / "model")
    found = Recognizer(mode="fast", phone_model=folder)
    assert found.acoustic_model.encoder.name == WHISPERS["turbo"]
    assert bare(found.transcribe(path_of("profit")).text) == bare(TEXTS["profit"])
    with pytest.raises(ModelError, match=r"trained on openai/whisper-large-v3-turbo.*does not fit"):
        Recognizer(whisper="small", phone_model=folder)


def test_a_phone_model_that_names_no_whisper_is_smalls(tmp_path, monkeypatch):
    monkeypatch.delenv("TINGZHUN_WHISPER")
    tensors = load_file(SHIPPED / "small/phone_model/model.safetensors")
    del tensors["encoder_signature"]
    save_file(tensors, tmp_path / "model.safetensors")
    assert Recognizer(phone_model=tmp_path).transcribe(path_of("profit")).text == TEXTS["profit"]


def test_a_whisper_that_no_head_fits_is_an_error(tmp_path):
    with pytest.raises(ModelError, match="no shipped phone model fits openai/whisper-base"):
        Recognizer(whisper="openai/whisper-base")
    tensors = load_file(SHIPPED / "small/phone_model/model.safetensors")
    del tensors["encoder_signature"]
    tensors["project.weight"] = np.ascontiguousarray(tensors["project.weight"][:, :1024])
    save_file(tensors, tmp_path / "model.safetensors")
    own = Recognizer(mode="fast", whisper="openai/whisper-base", phone_model=tmp_path)
    with pytest.raises(ModelError, match="no speaker model fits"):
        own.transcribe(path_of("profit"), speakers=2)


def test_a_sharded_folder_finds_the_shipped_heads(tmp_path, monkeypatch):
    small = open_whisper("small")
    for name in ("config.json", "tokenizer.json"):
        shutil.copy(small.file(name), tmp_path)
    files = {name: f"{'encoder' in name}.safetensors" for name in small.tensor_files}
    for file in set(files.values()):
        own = {name: small.tensor(name).astype(np.float16) for name in files if files[name] == file}
        save_file(own, tmp_path / file)
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": files}))
    monkeypatch.setenv("TINGZHUN_CACHE", str(tmp_path / "cache"))
    encoder = Encoder(open_whisper(tmp_path))
    assert shipped_head("phone_model", encoder) == SHIPPED / "small/phone_model"


def test_a_larger_whisper_proposes_with_its_probabilities(recognizer):
    [heard] = recognizer.with_proposer("turbo").listen(path_of("manager"))
    assert bare("".join(each.text for each in heard.evidence.proposal)).endswith("介绍项目进度")
    assert not heard.evidence.is_text_only
    assert len(heard.evidence.proposal[3].probabilities) > 1


def test_stored_text_and_named_voices_outlast_a_change_of_whisper(workspace, turbo):
    before = workspace.utterances(1)
    workspace.edit.set_speaker(before[1], "主持人")
    workspace.edit.set_speaker(before[4], "主持人")
    with Workspace(workspace.folder, turbo) as reopened:
        assert [each.text for each in reopened.utterances(1)] == [each.text for each in before]
        draft = reopened.utterance(2)
        assert reopened.edit.pick(draft, 0, draft.columns[0].best).text == draft.text
        added = reopened.add(path_of("phone"), speakers="auto")
        assert [each.label for each in reopened.utterances(added.id)] == ["主持人"]
