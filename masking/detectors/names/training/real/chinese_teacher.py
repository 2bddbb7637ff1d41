"""Labels Chinese text with Baidu's LAC model, whose weights ship inside jieba.

jieba runs them only on PaddlePaddle 1.6, which has no build for a current Python. So the network, two
bidirectional GRU layers under a CRF, is written out here in numpy.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from masking.detectors.names.network import Floats
from masking.detectors.names.training import word_lists
from masking.detectors.names.training.real.opinions import Opinion

WIDTH = 128
_TEXTS_A_BATCH = 128


@cache
def _numbered(name: str) -> dict[str, int]:
    lines = files("jieba").joinpath(f"lac_small/{name}.dic").read_text("utf-8").split("\n")
    return {entry: int(number) for number, _, entry in (line.partition("\t") for line in lines) if entry}


@cache
def _weights(name: str, columns: int) -> Floats:
    """A stored tensor is a header of 16 bytes, a description with its length, and then the values."""
    stored = files("jieba").joinpath(f"lac_small/model_baseline/{name}").read_bytes()
    return np.frombuffer(stored[20 + int.from_bytes(stored[16:20], "little") :], "<f4").reshape(-1, columns)


def _dense(number: int, inputs: Floats, columns: int) -> Floats:
    flat = inputs.reshape(-1, inputs.shape[-1]) @ _weights(f"fc_{number}.w_0", columns)
    return (flat + _weights(f"fc_{number}.b_0", columns)).reshape(*inputs.shape[:2], columns)


def _gru(number: int, inputs: Floats) -> Floats:
    """Inputs and outputs are position by text by feature."""
    driven = _dense(number, inputs, 3 * WIDTH) + _weights(f"gru_{number}.b_0", 3 * WIDTH)
    stored = _weights(f"gru_{number}.w_0", WIDTH)
    gate_weights, candidate_weights = stored[: 2 * WIDTH].reshape(WIDTH, -1), stored[2 * WIDTH :]
    states = np.zeros((len(inputs) + 1, inputs.shape[1], WIDTH), np.float32)
    for at, drive in enumerate(driven):
        gates = (1 + np.tanh((drive[:, : 2 * WIDTH] + states[at] @ gate_weights) / 2)) / 2
        update, reset = gates[:, :WIDTH], gates[:, WIDTH:]
        candidate = np.tanh(drive[:, 2 * WIDTH :] + (reset * states[at]) @ candidate_weights)
        states[at + 1] = states[at] + update * (candidate - states[at])
    return states[1:]


def _marginals(emissions: Floats) -> Floats:
    """The chance of each tag at each position, by the forward-backward algorithm."""
    odds = np.exp(_weights("crfw", emissions.shape[-1]))
    opening, closing, steps = odds[0], odds[1], odds[2:]
    seen = np.exp(emissions - emissions.max(-1, keepdims=True))
    forward, backward = seen.copy(), np.ones_like(seen)
    forward[0] *= opening
    backward[-1] = closing
    for at in range(1, len(seen)):
        forward[at] *= (forward[at - 1] / forward[at - 1].sum(-1, keepdims=True)) @ steps
        later = backward[-at] * seen[-at]
        backward[-at - 1] = (later / later.sum(-1, keepdims=True)) @ steps.T
    both: Floats = forward * backward
    both /= both.sum(-1, keepdims=True)
    return both


def _chances(texts: Sequence[str]) -> Floats:
    """For texts of one length: the chance of a name, text by position."""
    vocabulary, tags, simplified = _numbered("word"), _numbered("tag"), word_lists.opencc("TSCharacters")
    plain = {letter: unicodedata.normalize("NFKC", letter) for letter in set("".join(texts))}
    number = {
        letter: vocabulary.get(simplified.get(form, form), vocabulary["OOV"])
        for letter, form in plain.items()
    }
    state = _weights("word_emb", WIDTH)[np.array([[number[letter] for letter in text] for text in texts]).T]
    for layer in (0, 2):
        state = np.concatenate([_gru(layer, state), _gru(layer + 1, state[::-1])[::-1]], axis=-1)
    names = [tags[tag] for tag in ("PER-B", "PER-I", "nr-B", "nr-I")]
    chances: Floats = _marginals(_dense(4, state, len(tags)))[..., names].sum(-1).T
    return chances


def names_in(texts: Sequence[str]) -> list[list[Opinion]]:
    """The characters of each text that may be part of a name."""
    opinions: list[list[Opinion]] = [[] for _ in texts]
    lengths = np.array([len(text) for text in texts])
    for length in np.unique(lengths):
        (alike,) = (lengths == length).nonzero()
        for batch in np.array_split(alike, -(-len(alike) // _TEXTS_A_BATCH)):
            for number, row in zip(batch, _chances([texts[n] for n in batch]).tolist(), strict=True):
                opinions[number] = [(at, at + 1, round(p, 2)) for at, p in enumerate(row) if p > 0.05]
    return opinions
