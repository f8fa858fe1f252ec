"""A loaded model: entries in, ranked entries out."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import msgspec
import numpy as np

from spacy_primal.blinding import Chunk, in_groups
from spacy_primal.devices import choose_device
from spacy_primal.entries import Entry, RankedEntry, Sense, derived_id
from spacy_primal.errors import PrimalError
from spacy_primal.model import Model
from spacy_primal.model_folder import load_model
from spacy_primal.outputs import StrPath
from spacy_primal.scorers.custom import import_scorer
from spacy_primal.scorers.protocol import Batch, FloatArray, Scorer
from spacy_primal.text import language_tag
from spacy_primal.verdict import Opinion, verdict

_VOTE_DIGITS = 3


class Ranker:
    """Ranks the senses of entries with one of a model's scorers, or with a user's own."""

    def __init__(self, model: Model, scorer: str | Scorer = "hybrid", encoder: str | None = None) -> None:
        self.model = model
        self.scorer_name = scorer if isinstance(scorer, str) else type(scorer).__name__
        self.scorer = self._named(scorer) if isinstance(scorer, str) else scorer

    @classmethod
    def load(
        cls,
        path: StrPath | None = None,
        *,
        scorer: str | Scorer = "hybrid",
        encoder: str | None = None,
        device: str | None = None,
    ) -> Self:
        """Load a model folder, or the bundled model. `device` defaults to a GPU if there is one."""
        return cls(load_model(path).to(choose_device(device)), scorer, encoder)

    def _named(self, name: str) -> Scorer:
        if ":" in name:
            return import_scorer(name)
        scorers = self.model.scorers
        if name not in scorers:
            raise PrimalError(f'There is no scorer "{name}".\nChoose from {", ".join(scorers)}, or give module:object.')
        return scorers[name]

    @property
    def fingerprint(self) -> str:
        """Identifies the weights behind the rankings."""
        return self.model.fingerprint

    def rank(
        self, expression: str, senses: Iterable[str | Sense | Mapping[str, Any]], lang: str | None = None
    ) -> RankedEntry:
        """Rank one expression's senses: descriptions, `Sense` objects, or dicts with their fields."""
        if isinstance(senses, str):
            raise PrimalError(f'The senses of "{expression}" are one string.\nPass a list of descriptions.')
        distinct = dict.fromkeys(_as_sense(sense, expression, lang) for sense in senses)
        return next(self.rank_entries([Entry(expression=expression, senses=tuple(distinct), lang=language_tag(lang))]))

    def rank_entries(self, entries: Iterable[Entry], *, use_evidence: bool = False) -> Iterator[RankedEntry]:
        """Stream ranked entries, in input order.

        By default these are predictions. `use_evidence` also applies the entries' labels, counts,
        derivations and order, as a build does.
        """
        for group in in_groups(entries):
            yield from self.rank_chunk(Chunk(group), use_evidence=use_evidence)

    def rank_chunk(self, chunk: Chunk, *, use_evidence: bool = False) -> list[RankedEntry]:
        """Rank a prepared group. Rankers on one model that are given the same chunk share their work."""
        opinions = self._opinions(chunk.batch)
        order_weight = self.model.calibration.order_weight if use_evidence else None
        ranked = []
        for entry, positions in zip(chunk.entries, chunk.positions, strict=True):
            if not entry.senses:
                raise PrimalError(f'"{entry.expression}" has no senses.\nGive it at least one.')
            if len(positions) > 1:
                opinion = next(opinions)
            else:  # with nothing to compare, only a lone sense is known to be primal
                opinion = Opinion([0.0] * len(positions), 1 / len(entry.senses) ** 2, {})
            settled = entry.ranking if use_evidence else None
            ranked.append(settled or verdict(entry, positions, opinion, order_weight))
        return ranked

    def _opinions(self, batch: Batch) -> Iterator[Opinion]:
        votes = {
            name: batch.split(batch.softmax(self._logits(name, member, batch)).round(_VOTE_DIGITS))
            for name, member in self.model.members.items()
        }
        for number, logits in enumerate(batch.split(self._logits(self.scorer_name, self.scorer, batch))):
            yield Opinion(logits, 1.0, {name: rows[number] for name, rows in votes.items()})

    def _logits(self, name: str, scorer: Scorer, batch: Batch) -> FloatArray:
        given = scorer.score(batch)
        try:
            scores = np.asarray(given, dtype=np.float64)
            usable = scores.shape == batch.owners.shape and np.isfinite(scores).all()
        except (TypeError, ValueError):
            usable = False
        if not usable:
            raise PrimalError(
                f'The scorer "{name}" did not give {len(batch.owners)} finite numbers for as many descriptions.\n'
                "Return one flat list for the whole batch, query after query."
            )
        return scores * self.model.calibration.scales.get(name, 1)


def _as_sense(given: str | Sense | Mapping[str, Any], expression: str, lang: str | None) -> Sense:
    if isinstance(given, Sense):
        return given
    try:
        fields = {"description": given} if isinstance(given, str) else dict(given)
        id_ = fields.get("id")
        id_ = derived_id(lang, expression, fields.get("description", "")) if id_ is None else str(id_)
        return msgspec.convert(fields | {"id": id_}, Sense)
    except (TypeError, ValueError) as error:
        raise PrimalError(
            f'A sense of "{expression}" is malformed: {error}.\nPass a description, or a dict that has one.'
        ) from error
