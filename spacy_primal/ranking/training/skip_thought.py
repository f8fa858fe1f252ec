"""Pretraining the Skip-Thought encoder by decoding each sentence's neighbours."""

from math import ceil

import numpy as np
import torch
from torch import Tensor, nn

from spacy_primal._compute.arrays import IntArray
from spacy_primal.ranking.layers.bilstm import LengthBuckets
from spacy_primal.ranking.layers.neural import Network
from spacy_primal.ranking.layers.vocabulary import PADDING, UNKNOWN, UnitIds
from spacy_primal.ranking.presets import Preset
from spacy_primal.ranking.scorers.skip_thought import SkipThought
from spacy_primal.ranking.training.corpus import Corpus
from spacy_primal.ranking.training.loop import Schedule, Task

_SENTENCES_IN_A_STEP = 64
_PASSES = 3
_MOST_HELD_OUT = 1000


class _Decoder(Network):
    """Writes a neighbouring sentence from a thought vector.

    A unit's logit is its fixed corpus embedding times the sum of the decoder's state and the thought. The
    thought can thus help only by pointing at the embeddings of the units around its sentence, which puts it
    in their space: equation 1 may compare the two.
    """

    def __init__(self, width: int, vocabulary_size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width)
        self.bias = nn.Parameter(torch.zeros(vocabulary_size))

    def forward(self, thoughts: Tensor, texts: UnitIds, embeddings: Tensor) -> Tensor:
        """The mean cross-entropy of the texts' units, with a softmax over only the units that occur in these texts."""
        expected = texts.padded(np.arange(len(texts.lengths)))
        previous = np.vstack([np.full_like(expected[:1], PADDING), expected[:-1]])
        states = self.lstm(nn.functional.embedding(self.tensor(previous), embeddings))[0] + thoughts
        scored = np.flatnonzero(expected > UNKNOWN)
        units, targets = map(self.tensor, np.unique(expected.flat[scored], return_inverse=True))
        outputs = embeddings[units] * embeddings.shape[1] ** -0.5
        logits = torch.addmm(self.bias[units], states.flatten(0, 1)[self.tensor(scored)], outputs.T)
        return nn.functional.cross_entropy(logits, targets, reduction="sum") / max(len(scored), 1)


def skip_thought_task(encoder: SkipThought, corpus: Corpus, preset: Preset, random: np.random.Generator) -> Task | None:
    """The pretraining task, or None if fewer than two sentences have a neighbour."""
    numbers = np.arange(len(corpus.documents))
    usable = random.permutation(numbers[(corpus.neighbours(numbers, -1) >= 0) | (corpus.neighbours(numbers, 1) >= 0)])
    if len(usable) < 2:
        return None
    held_out, training = np.split(usable, [min(_MOST_HELD_OUT, 1 + len(usable) // 20)])
    embeddings = encoder.space.embeddings
    decoders = nn.ModuleList(_Decoder(preset.embedding_size, len(embeddings)) for _ in range(2)).to(embeddings.device)

    def loss(sentences: IntArray) -> Tensor:
        thoughts = encoder.thoughts(LengthBuckets(corpus.sentences(sentences), encoder.device))
        losses = []
        for decoder, step in zip(decoders, (-1, 1), strict=True):
            neighbours = corpus.neighbours(sentences, step)
            if len(rows := np.flatnonzero(neighbours >= 0)):
                losses.append(decoder(thoughts[encoder.tensor(rows)], corpus.sentences(neighbours[rows]), embeddings))
        return torch.stack(losses).mean()

    def in_steps(sentences: IntArray) -> list[IntArray]:
        by_length = sentences[np.argsort(corpus.units.lengths[sentences], kind="stable")]
        return np.array_split(by_length, ceil(len(sentences) / _SENTENCES_IN_A_STEP))

    def batches(random: np.random.Generator) -> list[IntArray]:
        steps = in_steps(random.permutation(training)[: preset.pretraining_sentences])
        return [steps[i] for i in random.permutation(len(steps))]

    @torch.inference_mode()
    def quality() -> float:
        return -float(np.mean([loss(step).item() for step in in_steps(held_out)]))

    return Task(
        name="skip-thought",
        network=nn.ModuleList([encoder, decoders]),
        schedule=Schedule(epochs=min(_PASSES, preset.epochs), learning_rate=preset.learning_rate),
        batches=batches,
        loss=loss,
        quality=quality,
        measure="log-likelihood",
    )
