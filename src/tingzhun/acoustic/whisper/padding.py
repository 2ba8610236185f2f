"""Whisper's padding, computed once so that every utterance can attend to it as a constant.

Whisper pads all audio to 30 s and depends on that: the large models keep states 30 times the usual
size at a few padding positions. So one sentence, the donor, is encoded with its full padding, and
the keys and values there are compressed by k-means. The donor must be speech. With the padding of
pure silence, the decoder writes its stock phrases for silence.
"""

from pathlib import Path

import numpy as np

from tingzhun.acoustic.whisper.conversion import (
    HEAD_DEPTH,
    cross_attention_keys,
    write_encoder_graphs,
)
from tingzhun.acoustic.whisper.encoder_graphs import (
    SAMPLES_PER_STATE,
    WINDOW_STATES,
    EncoderGraphs,
    standardised,
)
from tingzhun.audio.decoding import decode_whole
from tingzhun.core.units import Floats, Samples
from tingzhun.runtime.checkpoint import Checkpoint

DONOR = Path(__file__).with_name("padding_donor.opus")

_KEY_CLUSTERS = 64  # for each head of each layer
_STATE_CLUSTERS = 64  # for the decoder
_ROUNDS = 4
_GAP_STATES = 40  # after the donor's speech, in which the states still tell of it
_SIGNATURE = np.s_[:128:4, :32]  # of the donor's last states


def convert_encoder(checkpoint: Checkpoint, folder: Path) -> None:
    write_encoder_graphs(checkpoint, folder)
    donor = decode_whole(DONOR).mean(axis=1)
    padding = compute_padding(EncoderGraphs(folder), donor, cross_attention_keys(checkpoint))
    np.savez(folder / "padding.npz", allow_pickle=False, **padding)


def compute_padding(graphs: EncoderGraphs, donor: Samples, to_keys: Floats) -> dict[str, Floats]:
    """Return the compressed padding, in the shapes that `no_padding` states.

    The last states are clustered by the decoder's keys, which `to_keys` projects them to. Half its
    attention rests on six of them, which look like any other after the last layer norm.
    """
    start = len(donor) // SAMPLES_PER_STATE + _GAP_STATES
    layers = []
    for states, *heads in graphs.run(donor, WINDOW_STATES, no_padding(graphs)):  # noqa: B007
        for keys, values in zip(heads[::2], heads[1::2], strict=True):
            layers.append(_compress(keys[0].mT[:, start:], values[0, :, start:], _KEY_CLUSTERS))
    keys, values, bias = map(np.array, zip(*layers, strict=True))
    padding = states[None, start:]
    _, last, last_bias = _compress(padding @ to_keys.T, padding, _STATE_CLUSTERS)
    return {
        "keys": np.ascontiguousarray(keys.mT),
        "values": values,
        "bias": bias[:, :, None],
        "states": last[0],
        "state_bias": last_bias[0],
        "signature": standardised(states)[_SIGNATURE],
    }


def no_padding(graphs: EncoderGraphs) -> dict[str, Floats]:
    """Return a padding of no clusters, with which the graphs are Whisper's own encoder."""
    heads = graphs.layers, graphs.width // HEAD_DEPTH
    return {
        "keys": np.zeros((*heads, HEAD_DEPTH, 0), np.float32),  # [layer, head, depth, cluster]
        "values": np.zeros((*heads, 0, HEAD_DEPTH), np.float32),  # [layer, head, cluster, depth]
        "bias": np.zeros((*heads, 1, 0), np.float32),  # log of each cluster's size
    }


def _compress(keys: Floats, values: Floats, count: int) -> tuple[Floats, Floats, Floats]:
    """Cluster each head's keys [head, position, depth]. Return mean keys, mean values, log sizes.

    Starting from the farthest points gives the few huge states clusters of their own.
    """
    keys = np.ascontiguousarray(keys)
    heads, lengths = np.arange(len(keys)), (keys**2).sum(axis=2)

    def distances(centres: Floats) -> Floats:
        """Squared, as [head, position, centre]."""
        return np.asarray(lengths[..., None] - 2 * keys @ centres.mT + (centres**2).sum(2)[:, None])

    nearest, seeds = distances(keys.mean(axis=1, keepdims=True))[..., 0], []
    for _ in range(count):
        seeds.append(keys[heads, nearest.argmax(axis=1)])
        nearest = np.minimum(nearest, distances(seeds[-1][:, None])[..., 0])
    centres = np.stack(seeds, axis=1)
    for _ in range(_ROUNDS):
        members = np.eye(count, dtype=np.float32)[distances(centres).argmin(axis=2)].mT
        sizes = members.sum(axis=2, keepdims=True).clip(min=1e-9)
        centres = members @ keys / sizes
    return centres, members @ values / sizes, np.log(sizes[..., 0])
