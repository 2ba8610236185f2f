"""Models with the interfaces of sherpa-onnx's exports, which say one thing whatever they hear."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

FEATURES = 560


def write_sherpa_model(folder, text, *, sense_voice, lacking=None):
    tags = ["<|zh|>", "<|NEUTRAL|>", "<|Speech|>", "<|withitn|>"] * sense_voice
    tokens = ["<blank>", "<s>", "</s>", *tags, *dict.fromkeys(text)]
    said = [tokens.index(each) for each in (*tags, *text)]
    said = [n for token in said for n in (token, 0)] if sense_voice else [*said, 2]
    outputs = {"logits": np.eye(len(tokens), dtype=np.float32)[said][None]}
    names = ["x_length", "language", "text_norm"] if sense_voice else ["x_length"]
    stated = {"vocab_size": len(tokens), "lfr_window_size": 7, "lfr_window_shift": 6}
    stated |= {"neg_mean": ",".join("0" * FEATURES), "inv_stddev": ",".join("1" * FEATURES)}
    if sense_voice:
        # Its length is taken from the sound's, so the rest is blank.
        blank = np.eye(len(tokens), dtype=np.float32)[[0] * 400][None]
        outputs["logits"] = np.concatenate([outputs["logits"], blank], axis=1)
        stated |= {"normalize_samples": 0, "with_itn": 14, "without_itn": 15}
        stated |= {
            f"lang_{name}": n for n, name in enumerate(("auto", "zh", "en", "ja", "ko", "yue"))
        }
    else:
        outputs["token_num"] = np.array([len(said)], np.int32)
    graph = helper.make_graph(
        [
            helper.make_node("Constant", [], [name], value=numpy_helper.from_array(value))
            for name, value in outputs.items()
        ],
        "tiny",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [None, None, FEATURES])]
        + [helper.make_tensor_value_info(name, TensorProto.INT32, [None]) for name in names],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    helper.set_model_props(
        model, {name: str(value) for name, value in stated.items() if name != lacking}
    )
    folder.mkdir(exist_ok=True)
    onnx.save(model, folder / "model.int8.onnx")
    (folder / "tokens.txt").write_text("".join(f"{t} {n}\n" for n, t in enumerate(tokens)), "utf-8")
    return folder
