"""A whole run of learning, which a build and `spacy train` share."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._wording.quantities import counted
from spacy_primal.kb.labels import Learned, StoredLabel, learned_in, revising
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.fast.label_signals import set_aside_message, usable
from spacy_primal.linking.fast.model import FastContext
from spacy_primal.linking.fast.senses import bundled_fingerprint
from spacy_primal.linking.fast.weights import bundled_weights
from spacy_primal.linking.learning.counts import counted_entries
from spacy_primal.linking.learning.examples import Example, examples_in
from spacy_primal.linking.learning.fitting import weight_shifts
from spacy_primal.linking.learning.names import NameCheck
from spacy_primal.linking.learning.texts import LabelledText
from spacy_primal.linking.learning.unused import Unused
from spacy_primal.linking.linker import Linker

_LABELS_FOR_WEIGHTS = 20_000
"""A few dozen weights gain nothing from more, so beyond these they are fitted to an even sample of the texts."""


@dataclass(frozen=True)
class Outcome:
    """What a run made of its labels.

    Attributes:
        labels: The number of the given labels that it used.
        left_alone: The number of matches that complete documents did not mark.
        kept: The number of labels that it kept from an earlier KB, beside those.
        names: The number of senses that the KB has gained, each an entity under a new name.
        has_weights: Whether the signals' weights are fitted to the domain.
        unused: The labels that it could not use.
    """

    labels: int
    left_alone: int
    kept: int
    names: int
    has_weights: bool
    unused: Unused

    def lines(self) -> list[str]:
        """The account, for a person to read."""
        sources = [counted(self.labels, "label")] if self.labels or not self.kept else []
        sources += [f"{counted(self.left_alone, 'mention')} that complete documents leave alone"] * (
            self.left_alone > 0
        )
        sources += [f"{counted(self.kept, 'label')} kept from before"] * (self.kept > 0)
        lines = [f"Learned from {', and '.join(sources)}. The KB has {counted(self.names, 'new name')}."]
        if self.labels and not self.has_weights:
            lines.append("The signals keep their usual weights: the labels are few, or nearly all are corrections.")
        if total := self.unused.counts.total():
            lines += [f"Could not use {counted(total, 'label')}:", *self.unused.lines()]
        return lines


def inherited(kb: KnowledgeBase, progress: Progress) -> Learned | None:
    """What a KB has learned, as far as another can take it over. `progress` is told of what is set aside."""
    if (learned := learned_in(kb)) is None:
        return None
    if learned.fingerprint != bundled_fingerprint():
        progress.note(set_aside_message(kb.path.name))
    return usable(learned, bundled_fingerprint())


def learn(
    path: Path,
    texts: Sequence[LabelledText],
    earlier: Learned | None = None,
    unused: Unused | None = None,
    progress: Progress = SILENT,
) -> Outcome:
    """Teach a KB that has learned nothing yet. The file is changed in place, so it must be a draft or a copy.

    Args:
        path: The KB.
        texts: The labelled texts, each once.
        earlier: What to build on, from `inherited`. The texts' labels override its own of the same places.
        unused: The labels that a reader has left out. Those that the KB cannot use are added.
        progress: Is told of the long steps.
    """
    kept = _not_overridden(earlier.labels, texts) if earlier else []
    earlier, unused = earlier if earlier and kept else Learned(), unused or Unused()
    with KnowledgeBase.open(path) as kb:
        check = NameCheck(Linker(kb), unused)
        check.take_stored(kept)
        texts = [check.checked(text) for text in progress.track(texts, "Checking labels", len(texts))]
    with revising(path) as revision:
        revision.add_names(check.new_names)

    labels, marked = list(kept), 0
    examples: list[Example] = []
    stride = sum(len(text.labels) for text in texts) // _LABELS_FOR_WEIGHTS + 1
    with KnowledgeBase.open(path) as kb:
        linker, model = Linker(kb, context="prior"), FastContext(kb, bundled_weights("fast"))
        for number, text in enumerate(progress.track(texts, "Learning", len(texts))):
            for example in examples_in(text, linker, model, unused):
                labels.append(example.label)
                marked += example.mention.is_marked
                if number % stride == 0:
                    examples.append(example)
        counts = list(counted_entries(kb, labels))

    given = len(labels) - len(kept)
    # The kept labels have no text to fit again, so their weights stay until the given labels outnumber them.
    is_outweighed = given >= min(earlier.fitted_on, len(kept))
    shifts = None
    if is_outweighed:
        shifts = weight_shifts(examples, labels, check.new_names, model.weights, earlier.weight_shifts)
    learned = Learned(
        labels=labels,
        counted=[before for before, _ in counts],
        weight_shifts=earlier.weight_shifts if shifts is None else shifts,
        fitted_on=earlier.fitted_on if shifts is None else given,
        fingerprint=bundled_fingerprint(),
    )
    if labels:
        with revising(path) as revision:
            revision.set_counts([after for _, after in counts])
            revision.store(learned)
    used = marked + check.needless
    return Outcome(used, given - marked, len(kept), len(check.new_names), learned.fitted_on > 0, unused)


def _not_overridden(labels: Sequence[StoredLabel], texts: Sequence[LabelledText]) -> list[StoredLabel]:
    by_hash = {text.hash: text for text in texts}
    return [
        label
        for label in labels
        if (text := by_hash.get(label.text_hash)) is None
        or not (text.complete or (at := (label.start, label.end)) in text.labels or at in text.retracted)
    ]
