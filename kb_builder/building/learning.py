"""Labelled mentions in a build: keeping what the old KB learned, measuring what labels gain, and learning them."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from kb_builder.io.documents import Document
from kb_builder.io.options import ReadOptions
from kb_builder.io.streams import HEAD_BYTES, Source
from kb_builder.linking.figures import marked_figures, unmarked_figures
from kb_builder.linking.labelled import as_document, labelled_documents, labelled_texts
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._wording.quantities import counted
from spacy_primal.errors import PrimalError
from spacy_primal.kb.labels import Learned, learned_in
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.learning.learn import Outcome, inherited, learn
from spacy_primal.linking.learning.texts import LabelledText
from spacy_primal.linking.learning.unused import Unused
from spacy_primal.linking.linker import Linker

_HELD_OUT_EVERY = 5
_MOST_HELD_OUT = 2000


class HeldOut(NamedTuple):
    """How a KB did on a fifth of the labelled texts, before and after it learned from the other four."""

    labels: int
    accuracy_before: float
    accuracy_after: float
    f1_before: float | None
    """That of the links in the bare text of the complete ones, if there are any. So is the next."""
    f1_after: float | None


@dataclass(frozen=True)
class LearningSummary(Outcome):
    """What a build learned from labelled mentions.

    Attributes:
        labels: The number of the given labels that it used.
        left_alone: The number of matches that complete documents did not mark.
        kept: The number of labels that an update kept from the old KB, beside those.
        names: The number of senses that the KB has gained, each an entity under a new name.
        has_weights: Whether the signals' weights are fitted to the domain.
        unused: The labels that it could not use. `unused.counts` has their numbers, by the reason.
        held_out: The number of `labels` in a fifth of the texts, with `accuracy_before` and `accuracy_after` learning
            from the others, and `f1_before` and `f1_after` for complete documents. It is None for under five texts.
    """

    held_out: HeldOut | None

    def lines(self) -> list[str]:
        """The account, for a person to read."""
        lines = super().lines()
        if held := self.held_out:
            figures = f"accuracy {held.accuracy_before:.1%} before and {held.accuracy_after:.1%} after"
            if held.f1_before is not None and held.f1_after is not None:
                figures += f", and F1 in unmarked text {held.f1_before:.1%} before and {held.f1_after:.1%} after"
            lines.insert(1, f"On {counted(held.labels, 'label')} held out for a trial: {figures}.")
        elif self.labels:
            lines.insert(1, "The labelled texts are too few to hold some out and measure the accuracy.")
        return lines


def _read(files: Iterable[Path], kb: KnowledgeBase | None, options: ReadOptions, unused: Unused) -> list[LabelledText]:
    """The named encoding may be meant for the sources alone, so it applies only to a file that is not Unicode."""
    return labelled_texts(
        document
        for file in files
        for encoding in [options.encoding if options.encoding and file.is_file() and not _is_unicode(file) else None]
        for document in labelled_documents([file], kb, encoding, unused, skip_bad=options.skip_bad)
    )


def _is_unicode(file: Path) -> bool:
    try:
        with Source(file) as source, source.text() as text:
            while text.read(HEAD_BYTES):
                pass
    except PrimalError:
        return False
    return True


def check_mentions(files: Sequence[Path], options: ReadOptions) -> None:
    """Raise now for a bad document, and not after hours of ranking. A pipe can be read only once, so it waits."""
    _read(filter(Path.is_file, files), None, options, Unused())


def learned_by_old_kb(
    old: Path, files: Sequence[Path], options: ReadOptions, *, keep: bool, progress: Progress
) -> Learned | None:
    """With `keep`, what the KB at `old` has learned. Otherwise None, with a note of the labels that the files lack."""
    try:
        kb = KnowledgeBase.open(old)
    except PrimalError:  # taking over its marks says so
        return None
    with kb:
        try:
            learned = inherited(kb, progress) if keep else learned_in(kb)
        except PrimalError as error:
            if keep:
                repair = "Copy it again, or build it without `update=True` and with `mentions=`."
                raise PrimalError(f"{str(error).splitlines()[0]}\n{repair}") from error
            return None
        if keep or learned is None:
            return learned
        given = {text.hash for text in _read(filter(Path.is_file, files), kb, options, Unused())}
    if lost := sum(label.text_hash not in given for label in learned.labels):
        progress.note(
            f"{old} has learned from {counted(lost, 'labelled mention')}, which this build does not keep. "
            "`update=True` keeps them, and `mentions=` learns them again."
        )
    return None


def learn_in_draft(
    draft: Path,
    files: Sequence[Path],
    options: ReadOptions,
    earlier: Learned | None,
    progress: Progress,
) -> LearningSummary:
    """Teach a finished draft the labels in the files, on top of what an `earlier` KB learned."""
    unused = Unused()
    with KnowledgeBase.open(draft) as kb:
        texts = _read(files, kb, options, unused)
    if files and not texts:
        progress.note(f'No span in {", ".join(map(str, files))} has an "id". Raw text goes to `adapt=`.')
    held_out = _trial(draft, texts, earlier, progress)
    return LearningSummary(**vars(learn(draft, texts, earlier, unused, progress)), held_out=held_out)


def _trial(draft: Path, texts: Sequence[LabelledText], earlier: Learned | None, progress: Progress) -> HeldOut | None:
    """Let a copy of the KB learn from most of the texts, and link the others as a user would.

    "Before" has the earlier labels of other texts than those given, so that the figures show what these add.
    """
    in_no_order = sorted(texts, key=lambda text: text.hash)
    held = in_no_order[_HELD_OUT_EVERY - 1 :: _HELD_OUT_EVERY][:_MOST_HELD_OUT]
    if not (labels := sum(len(text.labels) for text in held)):
        return None
    documents, held_texts = list(map(as_document, held)), {text.text for text in held}
    if earlier:
        hashes = {text.hash for text in texts}
        earlier = replace(earlier, labels=[label for label in earlier.labels if label.text_hash not in hashes])
    others = [text for text in texts if text.text not in held_texts]
    accuracy_before, f1_before = _scores(draft, [], earlier, documents, SILENT)
    accuracy_after, f1_after = _scores(draft, others, earlier, documents, progress)
    return HeldOut(labels, accuracy_before, accuracy_after, f1_before, f1_after)


def _scores(
    draft: Path,
    texts: Sequence[LabelledText],
    earlier: Learned | None,
    documents: Sequence[Document],
    progress: Progress,
) -> tuple[float, float | None]:
    """The accuracy and the F1 on the documents, of a copy of the draft that has learned from the rest."""
    with tempfile.TemporaryDirectory(prefix="spacy-primal-") as folder:
        path = draft
        if texts or (earlier and earlier.labels):
            path = Path(shutil.copyfile(draft, Path(folder) / "trial.kb"))
            learn(path, texts, earlier, progress=progress)
        with KnowledgeBase.open(path) as kb:
            linker, complete = Linker(kb), [document for document in documents if document.extra["complete"]]
            return marked_figures(documents, linker)["accuracy"], unmarked_figures(complete, linker)["link_f"]
