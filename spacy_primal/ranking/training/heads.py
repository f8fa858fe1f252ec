"""Fitting a head on a sentence encoder's vectors."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.embeddings.sentence_encoder import SentenceEncoder
from spacy_primal.ranking.layers.readout import Head
from spacy_primal.ranking.model import HeadConfig, Model
from spacy_primal.ranking.scorers.encoder_head import EncoderHead
from spacy_primal.ranking.training.calibration import fit_fusion
from spacy_primal.ranking.training.data import TrainingData
from spacy_primal.ranking.training.loop import Schedule, Trainer
from spacy_primal.ranking.training.supervised import ranking_task

_TEXTS_AT_ONCE = 2048


class _StoredVectors:
    """Stands in for the encoder during training: every text is encoded once, into a memory-mapped temporary file."""

    def __init__(self, encoder: SentenceEncoder, data: TrainingData, trainer: Trainer) -> None:
        examples = data.examples
        queries = (e.query for e in trainer.progress.track(examples, "Encoding", len(examples)) if e.gold)
        texts = (text for query in queries for text in (query.expression, *query.descriptions))
        hashes = []
        with tempfile.TemporaryFile() as file:
            while part := list(islice(texts, _TEXTS_AT_ONCE)):
                file.write(encoder.encode(part).astype(np.float16).tobytes())
                hashes.append(np.fromiter(map(hash, part), np.int64))
            file.flush()
            every = np.concatenate(hashes)
            self._vectors = np.memmap(file, np.float16, "r").reshape(len(every), -1)
        self._hashes, self._rows = np.unique(every, return_index=True)
        self.width: int = self._vectors.shape[1]

    def __call__(self, texts: Sequence[str]) -> FloatArray:
        rows = self._rows[self._hashes.searchsorted(np.fromiter(map(hash, texts), np.int64))]
        return np.asarray(self._vectors[rows], dtype=np.float32)


def fit_head(model: Model, encoder: SentenceEncoder, schedule: Schedule, data: TrainingData, trainer: Trainer) -> None:
    """Train the model's head for this encoder, a new one if it has none, and fit its weight beside the hybrid.

    The head becomes the last of the model's heads, which makes its encoder the model's default.
    """
    vectors = _StoredVectors(encoder, data, trainer)
    configs = model.calibration.heads
    trainer.random("head")
    config, head = HeadConfig(encoder=encoder.name, width=vectors.width), Head(vectors.width)
    place = next((place for place, known in enumerate(configs) if known.encoder == encoder.name), None)
    if place is not None:
        config = configs.pop(place)
        head.load_state_dict(model.heads.pop(place).state_dict())
    scorer = EncoderHead(vectors, head, model.extractor).to(model.device)
    trainer.fit(replace(ranking_task("head", scorer, schedule, data), pretrained=place is not None))
    config.fusion = fit_fusion({"hybrid": model.scorers["hybrid"], "head": scorer}, config.fusion, data.validation)
    configs.append(config)
    model.heads.append(head)
