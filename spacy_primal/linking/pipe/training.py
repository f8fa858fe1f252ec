"""Teaching a pipe: the labels of its training examples go to a copy of its KB."""

import logging
from collections.abc import Iterable
from pathlib import Path

from spacy.training import Example

from spacy_primal._compute.progress import Progress
from spacy_primal._wording.quantities import shorten
from spacy_primal.kb.format import FORMAT_VERSION
from spacy_primal.kb.labels import revising
from spacy_primal.kb.writer import copy_kb, write_kb
from spacy_primal.linking.learning.learn import inherited, learn
from spacy_primal.linking.learning.texts import LabelledTexts, labelled_doc
from spacy_primal.linking.pipe.resources import Resources

_LOG = logging.getLogger("spacy_primal")
_STALE_SHARE = 0.05


class _Logged(Progress):
    def note(self, message: str) -> None:
        _LOG.warning(message)


class Training:
    """Collects a pipe's labelled texts, and learns from all of them at once.

    Args:
        start: The pipe's resources before any training. Their files are never changed.
        lang: The pipeline's language.
        complete: Whether the examples have all of their mentions marked.
    """

    def __init__(self, start: Resources, lang: str | None, *, complete: bool = False) -> None:
        self._start, self._lang, self._complete = start, lang, complete
        self._texts = LabelledTexts()
        self._unlearned, self._has_spans = 0, False
        self._resources = start

    def add(self, examples: Iterable[Example]) -> None:
        """Take the labels of the examples' gold documents. Those that were seen before change nothing."""
        for example in examples:
            gold = example.reference
            text = labelled_doc(gold, self._lang, f'the text "{shorten(gold.text, 30)}"', complete=self._complete)
            self._unlearned += self._texts.add(text)
            self._has_spans |= bool(text.unjudged)

    @property
    def lacks_ids(self) -> bool:
        """Whether the examples so far have spans, and none of them has a `kb_id`."""
        return self._has_spans and not any(text.labels for text in self._texts)

    @property
    def is_stale(self) -> bool:
        """Whether enough is new to learn again before more is linked. After every batch, it would be quadratic."""
        return self._unlearned > _STALE_SHARE * len(self._texts)

    def resources(self) -> Resources:
        """The pipe's resources, with a KB that has learned from all texts so far."""
        if self._unlearned:
            self._resources, self._unlearned = self._start.with_temporary_kb(self._write), 0
        return self._resources

    def _write(self, path: Path) -> None:
        kb = self._start.kb
        if kb.format_version == FORMAT_VERSION:
            copy_kb(kb, path)
        else:
            write_kb(path, kb, kb.info)
        if earlier := inherited(kb, _Logged()):
            with revising(path) as revision:
                revision.forget(earlier)
        _LOG.warning("\n".join(learn(path, list(self._texts), earlier).lines()))
