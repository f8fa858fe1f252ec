"""The file of `primal serve --corrections`: JSON Lines, in which every line is a labelled document.

A text has one line, with a span for each corrected link, which `--mentions` reads. A mark of a primal sense is a line
whose text is the expression. It has no spans, and has the key `primal`, which `--labels` reads.
"""

import threading
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

from kb_builder.io.json_records import decode_json, json_lines
from kb_builder.io.streams import HEAD_BYTES, Source
from kb_builder.sources.review_sheet.reader import Mark
from spacy_primal._files.outputs import replacing_file
from spacy_primal.entries import Sense, entry_key
from spacy_primal.errors import BadRecord, PrimalError
from spacy_primal.languages import language_tag


class _Span(Struct):
    start: int
    end: int
    id: str | int | UnsetType | None = UNSET


class _Line(Struct):
    text: str
    spans: list[_Span]
    lang: str | None = None
    primal: str | UnsetType | None = UNSET
    description: str = ""

    def is_text(self, text: str) -> bool:
        return self.primal is UNSET and self.text == text

    def is_mark(self, expression: str, lang: str | None) -> bool:
        return self.primal is not UNSET and entry_key(self.lang, self.text) == entry_key(lang, expression)


_LINE = msgspec.json.Decoder(_Line, strict=False)  # as documents are read: an offset may be 5.0 or "5"
Record = dict[str, Any]


def is_corrections(source: Source) -> bool:
    """Whether a file is empty, or begins with a labelled document and not with an entry."""
    first = source.head_text.lstrip().partition("\n")[0]
    is_cut = len(source.head) == HEAD_BYTES and first.startswith('{"text":')  # its spans may lie beyond the head
    return not first or (first.startswith("{") and '"senses"' not in first and (is_cut or '"spans"' in first))


def primal_marks(source: Source, default_lang: str | None) -> Iterator[Mark]:
    """The marks of primal senses in a file of corrections."""
    for number, text in json_lines(source):
        line = decode_json(place := f"{source.name}, line {number}", text, _LINE)
        if line.primal is not UNSET:
            senses = () if line.primal is None else (Sense(id=line.primal, description=line.description),)
            yield Mark(language_tag(line.lang) or default_lang, line.text, senses, place, line.lang)


class CorrectionsFile:
    """Reads the file at each call and replaces it whole, so it may be edited meanwhile, and a kill leaves it sound.

    Raises:
        PrimalError: The file has another suffix, or holds something else than labelled documents.
    """

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".jsonl":
            raise PrimalError(f"Corrections are JSON Lines, and {path} is not named so.\nEnd the name with .jsonl.")
        self.path = path.absolute()
        self._lock = threading.Lock()
        self._change(lambda line: False, lambda record: None)  # a fault should show now, not at the first correction

    def _lines(self) -> list[tuple[bytes, _Line]]:
        """Each line as it is saved, and as it is read."""
        content = self.path.read_bytes().removeprefix(BOM_UTF8) if self.path.exists() else b""
        numbered = [(number, line) for number, line in enumerate(content.splitlines(), 1) if line.strip()]
        try:
            return [(line, decode_json(f"{self.path}, line {number}", line, _LINE)) for number, line in numbered]
        except BadRecord as error:
            repair = "It must hold labelled documents in UTF-8. Repair it, or give `corrections=` a new file."
            raise PrimalError(f"{error.place}: {error.problem}\n{repair}") from error

    def _change(self, is_wanted: Callable[[_Line], bool], changed: Callable[[Record], Record | None]) -> None:
        """Replace the last wanted line by `changed` of it, or add `changed({})`. None removes the line."""
        with self._lock, replacing_file(self.path) as draft:
            lines = self._lines()
            saved = [text for text, _ in lines]
            at = max((at for at, (_, line) in enumerate(lines) if is_wanted(line)), default=len(lines))
            record = changed(msgspec.json.decode(saved[at]) if at < len(saved) else {})
            saved[at : at + 1] = [] if record is None else [msgspec.json.encode(record)]
            draft.write_bytes(b"".join(text + b"\n" for text in saved))

    def links(self, text: str) -> dict[tuple[int, int], str | None]:
        """The saved id of each corrected place in a text. None is no link."""
        spans = (span for _, line in self._lines() if line.is_text(text) for span in line.spans)
        return {(s.start, s.end): None if s.id is None else str(s.id) for s in spans if s.id is not UNSET}

    def primal(self, expression: str, lang: str | None) -> str | UnsetType | None:
        """The id that is marked as an entry's primal sense; None for no primal meaning; UNSET if there is no mark."""
        return next((line.primal for _, line in reversed(self._lines()) if line.is_mark(expression, lang)), UNSET)

    def save_link(
        self, text: str, lang: str | None, start: int, end: int, expression: str, id_: str | UnsetType | None
    ) -> None:
        """Save the link of a place in a text. None is no link, and UNSET takes the correction back."""

        def changed(record: Record) -> Record | None:
            spans = [span for span in record.get("spans", ()) if _offsets(span) != (start, end)]
            if id_ is not UNSET:
                spans.append({"start": start, "end": end, "expression": expression, "id": id_})
            spans.sort(key=_offsets)
            is_ours = record.keys() <= {"text", "lang", "spans"}
            return None if is_ours and not spans else _document(text, lang) | record | {"spans": spans}

        self._change(lambda line: line.is_text(text), changed)

    def save_primal(self, expression: str, lang: str | None, sense: Sense | UnsetType | None) -> None:
        """Save an entry's primal sense. None says that it has none, and UNSET takes the mark back."""
        record: Record | None = _document(expression, lang) | {"spans": [], "primal": None}
        if isinstance(sense, Sense):  # the description shows a later build whether the id still means this sense
            record = _document(expression, lang) | {"spans": [], "primal": sense.id, "description": sense.description}
        self._change(lambda line: line.is_mark(expression, lang), lambda _: None if sense is UNSET else record)


def _offsets(span: Record) -> tuple[float, float]:
    return float(span["start"]), float(span["end"])


def _document(text: str, lang: str | None) -> Record:
    return {"text": text, "lang": lang} if lang else {"text": text}
