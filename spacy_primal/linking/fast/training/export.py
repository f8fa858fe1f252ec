"""From a trainer's tensors to the file that a pipeline loads."""

from hashlib import sha256
from pathlib import Path

import numpy as np
import safetensors.numpy
import torch
from marisa_trie import Trie
from torch import Tensor

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.embeddings.pieces import quantize
from spacy_primal.linking.fast.networks import (
    FORMAT_VERSION,
    ContextWeights,
    DescriptionWeights,
    WordWeights,
    pieces_fingerprint,
)
from spacy_primal.linking.fast.shapes import TOPIC
from spacy_primal.linking.fast.spelling import EDGE
from spacy_primal.linking.fast.training.loop import Trainer
from spacy_primal.linking.fast.training.towers import WordTable

COMMON_TOPICS = 4
_ORDINARY_SHARE = 1e-6
"""A rarer word is most often a name."""


def _arrays(*tensors: Tensor) -> list[FloatArray]:
    return [np.ascontiguousarray(tensor.detach().numpy()) for tensor in tensors]


def _words(trainer: Trainer) -> WordWeights:
    vocabulary, towers = trainer.vocabulary, trainer.towers
    forms = vocabulary.forms[: vocabulary.known]
    trie = Trie(forms)
    order = np.argsort([trie[form] for form in forms])
    own = torch.cat([trainer.topics[order], trainer.roles[order]], dim=1)
    (vectors,) = _arrays(own + torch.cat(trainer.shared(torch.from_numpy(order)), dim=1))
    vectors[trie[EDGE], :TOPIC] = 0
    hidden, hidden_bias, outputs, outputs_bias = towers.words.parameters()
    counts = vocabulary.counts.clip(1, vocabulary.counts[2])  # the edge, which fills up descriptions, is no word
    return WordWeights(
        np.frombuffer(trie.tobytes(), np.uint8),
        *quantize(vectors),
        (1 - np.log(counts[order]) / np.log(counts.max())).astype(np.float32),
        np.array([counts.max(), counts.sum()], np.float32),
        np.array([trainer.scale], np.float32),
        *_arrays(hidden.T, hidden_bias, outputs.T, outputs_bias),
        *_arrays(towers.capital, towers.context.distance.weight[0], towers.context.distance.bias),
    )


def _common_topics(trainer: Trainer) -> Tensor:
    """The principal directions of the topics of the trained words, each read as a description."""
    counts = trainer.vocabulary.counts[: trainer.vocabulary.known]
    forms = torch.from_numpy(np.flatnonzero(counts >= _ORDINARY_SHARE * counts[2:].sum()))
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        shared = trainer.shared(forms)
        table = WordTable(trainer.topics[forms] + shared.topics, trainer.roles[forms] + shared.roles)
        topics = trainer.towers.description(table, torch.arange(1, len(forms))[:, None])[0]
    directions: Tensor = torch.linalg.eigh(topics.T @ topics).eigenvectors.flip(1)[:, :COMMON_TOPICS].T
    signs: Tensor = (directions @ topics.mean(dim=0)).sign()
    return directions * signs[:, None]


def _description(trainer: Trainer) -> DescriptionWeights:
    tower = trainer.towers.description
    heads = (tower.topic, tower.fit, tower.traits)
    return DescriptionWeights(
        *_arrays(tower.filters.weight.T, tower.positions, tower.gates.weight.T, tower.gates.bias),
        *_arrays(tower.hidden.weight.T, tower.hidden.bias),
        *_arrays(torch.cat([head.weight for head in heads]).T, torch.cat([head.bias for head in heads])),
        *_arrays(_common_topics(trainer)),
    )


def _context(trainer: Trainer) -> ContextWeights:
    tower, (fit_scale, near_scale, _) = trainer.towers.context, trainer.towers.log_scales.exp()
    return ContextWeights(
        *_arrays(torch.cat([tower.neighbours.weight, tower.near.weight], dim=1).T, tower.cases),
        *_arrays(fit_scale * tower.fit.weight.T, fit_scale * tower.fit.bias, near_scale[None]),
    )


def save_networks(trainer: Trainer, pieces: bytes, path: Path) -> None:
    """Write what `load_networks` reads. `pieces` is the file of the piece embeddings that training started from."""
    parts = {
        "words": _words(trainer)._asdict(),
        "description": _description(trainer)._asdict(),
        "context": _context(trainer)._asdict(),
    }
    arrays = {f"{part}.{name}": array for part, weights in parts.items() for name, array in weights.items()}
    about = {
        "format_version": str(FORMAT_VERSION),
        "pieces": pieces_fingerprint(pieces),
        "fingerprint": sha256(safetensors.numpy.save(arrays) + pieces).hexdigest()[:16],
    }
    path.write_bytes(safetensors.numpy.save(arrays, about))
