"""The semantic space's accuracy on the linking dev sets, with uniform priors.

python -m benchmarks.space_accuracy FOLDER   (the folder that benchmarks.spaces filled)
"""

import sys
import zlib
from itertools import pairwise, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from benchmarks.linking_sets import SENSE_SETS
from benchmarks.measure import print_table
from benchmarks.spaces import DATA, VARIANTS
from kb_builder.grouping.entries import group
from kb_builder.io.documents import read_documents
from kb_builder.io.options import ReadOptions
from kb_builder.io.summary import SourceSummary
from kb_builder.linking.documents import read_passage
from kb_builder.linking.figures import marked_figures
from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.evaluation.table import with_interval
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.kb.writer import write_kb
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.space.forms import Improved
from spacy_primal.linking.space.model import SpaceModel

SETS = sorted(SENSE_SETS, reverse=True)  # Chinese first
DECAYS, OVERLAPS, SHARPNESSES = (0.5, 1.0), (0.0, 0.6, 1.2, 2.4), (4, 8, 12, 16, 24)
FOLDS = 5


class Outcome(NamedTuple):
    """What the space made of one mention."""

    fold: int
    similarities: np.ndarray
    gold: int

    @property
    def right(self) -> bool:
        return int(self.similarities.argmax()) == self.gold


def uniform_kb(name: str, folder: Path) -> Path:
    """A KB of a linking set in which all the senses of an entry are equally likely."""
    entries = (
        RankedEntry(
            expression=entry.expression,
            lang=entry.lang,
            has_primal=0.0,
            senses=tuple(
                RankedSense(id=sense.id, description=sense.description, rank=rank, score=share, prior=share)
                for rank, sense in enumerate(entry.senses, 1)
            ),
        )
        for entry in group(DATA / f"linking/{name}/kb.jsonl.gz", ReadOptions(), SourceSummary(), aliases=False)
        for share in [1 / len(entry.senses)]
    )
    write_kb(path := folder / f"{name}.kb", entries, KbInfo())
    return path


class DevSet:
    """A set's documents and uniform KB."""

    def __init__(self, name: str, folder: Path) -> None:
        self.documents = list(read_documents(DATA / f"linking/{name}/dev.jsonl.gz"))
        self._kb = KnowledgeBase.open(uniform_kb(name, folder))
        self._lang, self._folder = name[:2], folder

    def linker(self, variant: str) -> Linker:
        return Linker(self._kb, context="semantic-space", space=self._folder / f"{self._lang}-{variant}")

    def outcomes(self, variant: str, form: Improved | None = None) -> list[Outcome]:
        """With `form`, its settings take the place of the saved ones when mentions are linked."""
        model = (linker := self.linker(variant)).model
        assert isinstance(model, SpaceModel)
        model.space = replace(model.space, form=form or model.space.form)
        return [
            Outcome(
                zlib.crc32(mention.candidates.key.encode()) % FOLDS,
                next(model.similarities([replace(passage, mentions=[mention])]), np.zeros(1)),
                [sense.id for sense in mention.candidates.entry.senses].index(span.id),
            )
            for document in self.documents
            for passage, mentions in [read_passage(linker, document)]
            for span, mention in zip(document.spans or (), mentions, strict=True)
            if mention is not None
        ]


def percent(values: list[bool] | list[float]) -> str:
    return f"{100 * np.mean(values):.1f}" if values else ""


def accuracy_rows(sets: list[DevSet]) -> list[list[str]]:
    rows = [["Space", *SETS]]
    rows.append(["Chance", *(percent([1 / len(o.similarities) for o in dev.outcomes("published")]) for dev in sets)])
    for variant in VARIANTS:
        rows.append(
            [variant, *(with_interval(marked_figures(d.documents, d.linker(variant)), "accuracy") for d in sets)]
        )
    return rows


def distance_rows(sets: list[DevSet], variant: str) -> list[list[str]]:
    """The paper's Table 3: accuracy by the distance of the nearest sense, in fifths of the mentions."""
    outcomes = [outcome for dev in sets for outcome in dev.outcomes(variant) if len(outcome.similarities) > 1]
    decided = sorted((o for o in outcomes if o.similarities.any()), key=lambda o: -o.similarities.max())
    groups = {
        f"{1 - part[0].similarities.max():.2f} to {1 - part[-1].similarities.max():.2f}": part
        for start, end in pairwise(np.linspace(0, len(decided), 6).astype(int))
        for part in [decided[start:end]]
    } | {"The prior decided": [o for o in outcomes if not o.similarities.any()]}
    return [[f"Smallest distance, {variant}", "Mentions", "Accuracy", "Chance"]] + [
        [name, f"{len(part):,}", percent([o.right for o in part]), percent([1 / len(o.similarities) for o in part])]
        for name, part in groups.items()
    ]


def cross_validation_rows(sets: list[DevSet]) -> list[list[str]]:
    """Each fold of the expressions is linked with the settings that did best on the others, over all sets."""
    forms = [Improved(decay=decay, overlap=overlap) for decay, overlap in product(DECAYS, OVERLAPS)]
    found = {form: [dev.outcomes("improved", form) for dev in sets] for form in forms}

    def accuracy_without(form: Improved, fold: int) -> float:
        return float(np.mean([np.mean([o.right for o in own if o.fold != fold]) for own in found[form]]))

    best = [max(forms, key=lambda form: accuracy_without(form, fold)) for fold in range(FOLDS)]
    held_out = (
        [o.right for fold, form in enumerate(best) for o in found[form][at] if o.fold == fold]
        for at in range(len(sets))
    )
    return [
        ["Settings", *SETS],
        *(
            [f"decay {f.decay}, overlap {f.overlap}", *(percent([o.right for o in own]) for own in found[f])]
            for f in forms
        ),
        ["Cross-validated", *map(percent, held_out)],
    ]


def sharpness_rows(sets: list[DevSet]) -> list[list[str]]:
    """The log loss of the gold sense, by which the factor from similarity to log-likelihood is chosen."""

    def loss(outcomes: list[Outcome], sharpness: float) -> str:
        logits = ((o.similarities - o.similarities[o.gold]) * sharpness for o in outcomes)
        return f"{np.mean([np.logaddexp.reduce(each) for each in logits]):.3f}"

    found = [dev.outcomes("improved") for dev in sets]
    return [["Sharpness", *SETS], *([str(s), *(loss(own, s) for own in found)] for s in (0, *SHARPNESSES))]


def main() -> None:
    sets = [DevSet(name, Path(sys.argv[1])) for name in SETS]
    print_table(accuracy_rows(sets))
    for variant in ("published-726", "improved"):
        print_table(distance_rows(sets[:3], variant))
    print_table(cross_validation_rows(sets))
    print_table(sharpness_rows(sets))


if __name__ == "__main__":
    main()
