"""What a reader works with: the options, the summary and the rejects file."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from kb_builder.io.options import ReadOptions, language_advice
from kb_builder.io.summary import SourceSummary
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal.errors import BadRecord
from spacy_primal.languages import base_language, is_language, language_tag, rival_language

_REJECTS_VERSION = 1
_LANGUAGE_NAMES = {
    **dict.fromkeys(["english", "英文", "英语", "英語"], "en"),
    **dict.fromkeys(["chinese", "中文", "汉语", "漢語"], "zh"),
    **dict.fromkeys(["german", "deutsch"], "de"),
}


class Reading:
    """The options and the running counts of one pass over some sources, as a format's reader gets them.

    Attributes:
        options: How the user asked for the sources to be read.
        summary: The account that is shown when the pass ends.
        used: Counts records by what they gave, as in `reading.used["rows, as senses"] += 1`.
        left_out: Counts records that gave nothing, by the reason.
        default_lang: The language of records that state none.
        jobs: The most worker processes that may read files at once.
        progress: Is told how far the reading has come.
    """

    def __init__(
        self,
        options: ReadOptions | None = None,
        summary: SourceSummary | None = None,
        jobs: int = 1,
        progress: Progress = SILENT,
    ) -> None:
        self.jobs = jobs
        self.progress = progress
        self.options = options = options or ReadOptions()
        self.summary = summary = summary or SourceSummary()
        self.used = summary.used
        self.left_out = summary.left_out
        self.default_lang = options.default_lang
        self._chosen = {base_language(tag) for tag in options.languages}

    def reject(self, error: BadRecord, record: str | bytes | Iterable[object] = "") -> None:
        """Stop at a bad record, or with `skip_bad` write it to the rejects file and return.

        Args:
            error: The record's place, its problem and the repair.
            record: The record's text or cells, for the rejects file.

        Raises:
            BadRecord: Unless `skip_bad` is set.
        """
        if not self.options.skip_bad:
            repair = f"{error.repair.removesuffix('.')}, or pass `skip_bad=True` to set such records aside."
            raise BadRecord(error.place, error.problem, repair) from error.__cause__
        if isinstance(record, bytes):
            record = record.decode(errors="backslashreplace")
        line = {
            "format_version": _REJECTS_VERSION,
            "place": error.place,
            "problem": error.problem,
            "record": record.rstrip("\r\n") if isinstance(record, str) else list(record),
        }
        with self._rejects_file() as file:
            file.write(json.dumps(line, ensure_ascii=False).encode() + b"\n")
        self.summary.rejected += 1

    def add(self, summary: SourceSummary) -> None:
        """Take over the counts, notes and rejected records of a reading in another process.

        Args:
            summary: That reading's account.
        """
        self.used.update(summary.used)
        self.left_out.update(summary.left_out)
        self.summary.remarks.update(summary.remarks)
        self.summary.notes += summary.notes
        self.summary.rejected += summary.rejected
        if summary.rejects:
            with summary.rejects.open("rb") as theirs, self._rejects_file() as file:
                shutil.copyfileobj(theirs, file)

    def _rejects_file(self) -> IO[bytes]:
        path = Path(self.options.rejects)
        path.parent.mkdir(parents=True, exist_ok=True)
        mode, self.summary.rejects = "ab" if self.summary.rejects == path else "wb", path
        return path.open(mode)

    def language(self, stated: str | None) -> str | None:
        """The tag for the code that an export or a review sheet holds. Raises `Fault` unless it has a tag's form.

        Those files repeat the code of a KB, which may be one that `checked_language` refuses.
        """
        if not stated or stated == "und":
            return self.default_lang
        tag = language_tag(stated) or _LANGUAGE_NAMES.get(stated.casefold())
        if tag is None:
            raise _no_language(stated)
        return tag

    def checked_language(self, stated: str | None, expression: str = "") -> str | None:
        """The tag for the language that a user's record states. Raises `Fault` if that is none, or is in doubt.

        Args:
            stated: The record's language code.
            expression: The record's expression, whose script may show that a code is meant as a country's.
        """
        if stated and not is_language(stated) and language_tag(stated):
            raise _no_language(stated)
        if stated and stated.isupper() and (rival := rival_language(stated, expression)):
            raise Fault(
                f'"{stated}" is the language {stated.lower()}, but the text suggests a country that speaks {rival}.',
                f"Write {rival} or {stated.lower()}, in lower case.",
            )
        return self.language(stated)

    def wants(self, lang: str | None) -> bool:
        """Whether to take this language from a multilingual source.

        Args:
            lang: A record's language code. A record with none is always taken.
        """
        return not self._chosen or lang is None or base_language(lang) in self._chosen


class StrictReading(Reading):
    """For marks and documents, which are never set aside: the error does not offer `skip_bad=True`."""

    def reject(self, error: BadRecord, record: object = "") -> None:
        """Stop at a bad record."""
        raise error


class Fault(Exception):
    """What is wrong with a record, raised where its place is not known. Spelling out every place would be slow."""

    def __init__(self, problem: str, repair: str) -> None:
        super().__init__(problem, repair)

    def at(self, place: str) -> BadRecord:
        """The error to show."""
        return BadRecord(place, *self.args)


class ColumnFault(Fault):
    """A fault that puts other rows in doubt too, so that setting its own row aside would not do."""

    def at(self, place: str) -> BadRecord:
        """Stop the run, with `skip_bad` too."""
        raise super().at(place) from None


def _no_language(stated: str) -> Fault:
    return Fault(f'"{stated}" is no language code.', language_advice(stated))
