"""A loaded model: entries in, ranked entries out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from scipy.special import expit

from spacy_primal._compute.arrays import FloatArray
from spacy_primal._compute.devices import choose_device
from spacy_primal._files.paths import StrPath
from spacy_primal.embeddings.sentence_encoder import ENCODER_SCORER, SentenceEncoder
from spacy_primal.entries import Entry, RankedEntry, Sense, derived_id
from spacy_primal.errors import PrimalError
from spacy_primal.languages import language_tag
from spacy_primal.ranking.blinding import BlindedEntries, entry_batches
from spacy_primal.ranking.evidence import Weighed, weigh_evidence
from spacy_primal.ranking.model import Model
from spacy_primal.ranking.model_folder import load_model
from spacy_primal.ranking.prediction import Prediction, make_ranked_entry
from spacy_primal.ranking.protocol import Batch, Scorer
from spacy_primal.ranking.registry import find_scorer
from spacy_primal.registry import BuiltInScorer

_VOTE_DIGITS = 3


class Ranker:
    """Ranks the senses of entries with one of a model's scorers, or with a user's own. `Ranker.load` makes one.

    Args:
        model: Loaded weights, such as another ranker's `model`.
        scorer: As for `load`.
        encoder: As for `load`.

    Attributes:
        model: The weights. Whatever the scorer, they give `has_primal`, the derivations and the votes.
        scorer: The object that scores the descriptions.
        scorer_name: The name that was given for it, or else that of its class.
        fingerprint: Identifies the weights behind the rankings.
    """

    def __init__(self, model: Model, scorer: str | Scorer = "hybrid", encoder: str | None = None) -> None:
        self.model = model
        self.scorer_name = scorer if isinstance(scorer, str) else type(scorer).__name__
        self.fingerprint = model.fingerprint
        self._scale = 1.0
        found = find_scorer(scorer) if isinstance(scorer, str) else scorer
        if isinstance(found, BuiltInScorer):
            self._scale = model.calibration.scales.get(found.name, 1)
            found = self._built_in(found.name, encoder)
        elif isinstance(found, type) or not isinstance(found, Scorer):
            raise PrimalError(
                f"{found!r} is not a scorer.\nGive a name, or an instance of a class with a method score(batch)."
            )
        self.scorer: Scorer = found

    @classmethod
    def load(
        cls,
        path: StrPath | None = None,
        *,
        scorer: str | Scorer = "hybrid",
        encoder: str | None = None,
        device: str | None = None,
    ) -> Self:
        """Load a model, and choose its scorer.

        Args:
            path: A folder that `train` wrote. The default is the bundled model.
            scorer: `hybrid`, `paper-hybrid`, `pattern`, `relation`, `skip-thought`, `umfs-we`,
                `sentence-transformers`, a name that another package has registered, `module:object`, or a `Scorer`.
            encoder: The hub name or folder of the encoder of `sentence-transformers`.
            device: `cpu`, `cuda` or `cuda:N`. The default is a GPU if there is one.

        Raises:
            PrimalError: The folder holds no model, or the scorer, the encoder or the device cannot be found.
        """
        check_encoder_is_used(encoder, [scorer])
        return cls(load_model(path).to(choose_device(device)), scorer, encoder)

    def _built_in(self, name: str, encoder: str | None) -> Scorer:
        if name != ENCODER_SCORER:
            return self.model.scorers[name]
        heads = self.model.calibration.heads
        loaded = SentenceEncoder(encoder or (heads[-1].encoder if heads else None), str(self.model.device))
        self.fingerprint += f"+{Path(loaded.name).name}"
        return self.model.encoder_scorer(loaded.name, loaded.encode)

    def rank(
        self, expression: str, senses: Iterable[str | Sense | Mapping[str, Any]], lang: str | None = None
    ) -> RankedEntry:
        """Rank one expression's senses. For many expressions, `rank_entries` is several times as fast.

        Args:
            expression: The word or name that has the senses.
            senses: Descriptions, `Sense` objects, or dicts with their fields, in any order. A sense with no id gets
                one that is derived from its description.
            lang: The language's code, such as `en` or `zh`.

        Returns:
            The entry, with the likeliest primal sense first.

        Raises:
            PrimalError: A sense is malformed, or two have the same id.
        """
        if isinstance(senses, str):
            raise PrimalError(f'The senses of "{expression}" are one string.\nPass a list of descriptions.')
        if isinstance(senses, Mapping):
            raise PrimalError(
                f'The senses of "{expression}" are one dict, whose keys would be taken for descriptions.\n'
                'Pass a list such as [{"id": "Q89", "description": "The fruit of ..."}].'
            )
        distinct = dict.fromkeys(_as_sense(sense, expression, lang) for sense in senses)
        if len({sense.id for sense in distinct}) < len(distinct):
            raise PrimalError(f'Two senses of "{expression}" have the same id.\nGive each its own id.')
        return next(self.rank_entries([Entry(expression=expression, senses=tuple(distinct), lang=language_tag(lang))]))

    def rank_entries(self, entries: Iterable[Entry], *, use_evidence: bool = False) -> Iterator[RankedEntry]:
        """Rank a stream of entries, a batch at a time.

        Args:
            entries: Any number of entries, such as those that `kb_builder.read` gives.
            use_evidence: Also apply the entries' labels, counts, derivations and order, as a build does. Without it,
                the rankings are predictions from the descriptions alone.

        Yields:
            Each entry, ranked, in the order given.
        """
        for group in entry_batches(entries):
            kept = [entry.ranking if use_evidence else None for entry in group]
            blinded = BlindedEntries([entry for entry, ranking in zip(group, kept, strict=True) if ranking is None])
            ranked = iter(self.rank_blinded(blinded, use_evidence=use_evidence))
            yield from [ranking or next(ranked) for ranking in kept]

    def rank_blinded(self, blinded: BlindedEntries, *, use_evidence: bool = False) -> list[RankedEntry]:
        """Rank a prepared group. Rankers on one model that are given the same `blinded` share their work."""
        predictions = self._predictions(blinded, use_evidence)
        return [
            make_ranked_entry(
                entry,
                next(predictions) if len(positions) > 1 else Prediction.without_model(entry, positions),
                use_evidence=use_evidence,
            )
            for entry, positions in zip(blinded.entries, blinded.positions, strict=True)
        ]

    def _predictions(self, blinded: BlindedEntries, use_evidence: bool) -> Iterator[Prediction]:
        model, calibration, batch = self.model, self.model.calibration, blinded.batch
        logits = _scores(self.scorer_name, self.scorer, batch) * self._scale
        presence = model.presence_signals(batch) @ calibration.presence
        if use_evidence:
            weighed = weigh_evidence(blinded, logits, presence, calibration.with_order)
        else:
            weighed = Weighed.without_evidence(batch, logits, presence)
        order, scores = batch.order(weighed.logits), batch.softmax(weighed.logits)
        has_primal = expit(weighed.presence).tolist()
        renown = batch.softmax(calibration.fame_in_priors * model.fame.score(batch) + weighed.popularity)
        parents = np.full(len(order), -1)
        if calibration.derivation_threshold is not None:
            tree, confidence = model.derivation.tree(batch, model.relation, order, batch.softmax(logits))
            parents = np.where(confidence >= calibration.derivation_threshold, tree, -1)
        members = model.members
        shares = np.column_stack(
            [batch.softmax(member.score(batch) * calibration.scales.get(name, 1)) for name, member in members.items()]
        )
        columns = (blinded.flat_positions[order], scores[order], renown[order], parents)
        by_query = zip(*map(batch.split, (*columns, shares[order].round(_VOTE_DIGITS))), strict=True)
        for query, (positions, own_scores, own_renown, own_parents, own_shares) in enumerate(by_query):
            yield Prediction(
                positions=positions,
                scores=own_scores,
                renown=own_renown,
                parents=own_parents,
                votes=[dict(zip(members, row, strict=True)) for row in own_shares],
                has_primal=has_primal[query],
                reason=weighed.reasons[query],
            )


def _scores(name: str, scorer: Scorer, batch: Batch) -> FloatArray:
    """The scorer's numbers for the batch, checked."""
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
    return scores


def check_encoder_is_used(
    encoder: str | None, scorers: Sequence[object], repair: str = f'`scorer="{ENCODER_SCORER}"`'
) -> None:
    """Refuse an encoder that none of the scorers would use, since the results would silently not be its own.

    Args:
        encoder: The encoder that the caller was given, if any.
        scorers: The scorers that it was given.
        repair: How the caller's arguments would name the scorer that uses an encoder.
    """
    if encoder is not None and ENCODER_SCORER not in scorers:
        raise PrimalError(f"Only the scorer {ENCODER_SCORER} uses an encoder.\nAdd {repair}, or leave out `encoder=`.")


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
