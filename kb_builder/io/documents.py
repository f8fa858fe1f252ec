"""The `document` record: a text and its spans, from JSON Lines, plain text or Python's values."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

from kb_builder.io import limits
from kb_builder.io.binary_formats import binary_format
from kb_builder.io.encodings import text_encoding
from kb_builder.io.json_records import decode_json, json_texts, starts_as_json
from kb_builder.io.results import result_stream
from kb_builder.io.streams import Source, is_too_long, too_long
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._files.paths import StrPath
from spacy_primal.errors import BadRecord, PrimalError
from spacy_primal.languages import language_tag


class Span(Struct, kw_only=True, omit_defaults=True, gc=False):
    """A mention in a document, and its link.

    Attributes:
        start: The offset of its first character, in Unicode code points from 0.
        end: The offset after its last character.
        expression: What is looked up in place of the text. Linking fills in the expression of the entry that it found.
        id: The sense. None says that no sense of the KB fits. It is `msgspec.UNSET` until it is labelled or linked.
        confidence: The probability that the likeliest sense is the one meant. Linking fills it in.
        near_names: Where the KB lacks the name, those that linking found near it, best first. Each has its
            `expression`, the `chance` that it is meant, and the `ids` of its senses. `expression` is not filled in.
        extra: The record's other keys, which pass through. Linking also reads `label`.
    """

    start: int
    end: int
    expression: str | None = None
    id: str | UnsetType | None = UNSET
    confidence: float | None = None
    near_names: tuple[dict[str, Any], ...] = ()
    extra: dict[str, Any] = {}

    @property
    def label(self) -> str | None:
        """What a recognizer took the span for, such as PERSON, if the record states it. It is evidence for a sense."""
        stated = self.extra.get("label")
        return stated if isinstance(stated, str) else None

    def to_dict(self) -> dict[str, Any]:
        """The span as JSON values."""
        record: dict[str, Any] = {"start": self.start, "end": self.end}
        if self.expression is not None:
            record["expression"] = self.expression
        if self.id is not UNSET:
            record["id"] = self.id
        if self.confidence is not None:
            record["confidence"] = self.confidence
        if self.near_names:
            record["near_names"] = list(self.near_names)
        return record | self.extra


class Document(Struct, kw_only=True):
    """A text and its mentions, as `link` takes and gives it.

    Attributes:
        text: The whole text.
        spans: Its mentions. None says that they are yet to be found; a linked document always has a list.
        extra: The record's other keys, such as `id` and `lang`, which pass through.
        place: Where it was read, for messages.

    Raises:
        PrimalError: A span is empty or outside the text.
    """

    text: str
    spans: list[Span] | None = None
    extra: dict[str, Any] = {}
    place: str = "a document"

    def __post_init__(self) -> None:
        for span in self.spans or ():
            if not 0 <= span.start < span.end <= len(self.text):
                fault = "is empty" if span.end <= span.start else f"is outside its text of {len(self.text)} characters"
                repair = "Count offsets in Unicode code points from 0, not in bytes; the end is exclusive."
                raise BadRecord(self.place, f"the span from {span.start} to {span.end} {fault}.", repair)

    @property
    def lang(self) -> str | None:
        """The text's language tag, if the record states one."""
        stated = self.extra.get("lang")
        return language_tag(stated) if isinstance(stated, str) else None

    def to_dict(self) -> dict[str, Any]:
        """The `document` record of the JSON Lines formats."""
        spans = {} if self.spans is None else {"spans": [span.to_dict() for span in self.spans]}
        return {"text": self.text, **self.extra, **spans}


Text = str | Mapping[str, Any] | Document
Texts = Text | Iterable[Text]


class _SpanRecord(Struct):
    start: int
    end: int
    expression: str | int | None = None
    id: str | int | UnsetType | None = UNSET


class _DocumentRecord(Struct):
    text: str
    spans: list[_SpanRecord] | None = None


_TYPED = msgspec.json.Decoder(_DocumentRecord, strict=False)  # pandas and spreadsheets write 5 as 5.0 or "5"
_WHOLE = msgspec.json.Decoder(dict[str, Any])
_SPAN_KEYS = (*_SpanRecord.__struct_fields__, "confidence", "near_names")


def read_documents(
    path: Path,
    encoding: str | None = None,
    split: str = "line",
    progress: Progress = SILENT,
    *,
    among_others: bool = False,
    set_aside: Callable[[BadRecord], None] | None = None,
) -> Iterator[Document]:
    """Stream a file of JSON Lines, a JSON array, or plain text.

    Args:
        path: The file.
        encoding: By default, that of plain text is guessed as a table's is.
        split: What a document is in plain text: one of `SPLITS`. Each gets its `file` and first `line` as keys.
        progress: Is told of a guessed encoding.
        among_others: Other files are read too, so a JSON record also gets those keys, unless it has one of them.
        set_aside: Is given the error of a bad JSON record, which then does not stop the reading.
    """
    source = Source(path, encoding)
    if name := binary_format(source):
        source.release()
        raise PrimalError(f"{source.name} is {name}.\nGive its text as a plain text file, or as JSON Lines.")
    file = os.fsencode(path).decode(errors="backslashreplace")
    if {".jsonl", ".json", ".ndjson"} & set(path.suffixes) or starts_as_json(source.head_text):
        for number, record in json_texts(source):
            place = f"{source.name}, line {number}"
            try:
                document = _document(place, decode_json(place, record, _TYPED), decode_json(place, record, _WHOLE))
            except BadRecord as error:
                if set_aside is None:
                    raise
                set_aside(error)
                continue
            if among_others and "file" not in document.extra and "line" not in document.extra:
                document.extra |= {"file": file, "line": number}
            yield document
        return
    with source.text(text_encoding(source, progress.note)) as stream:
        for number, text in SPLITS[split](source, stream):
            yield Document(text=text, extra={"file": file, "line": number}, place=f"{source.name}, line {number}")


def _lines(source: Source, stream: IO[str]) -> Iterator[tuple[int, str]]:
    return ((number, line.rstrip("\n")) for number, line in source.lines(stream))


def _paragraphs(source: Source, stream: IO[str]) -> Iterator[tuple[int, str]]:
    """Each run of lines between blank ones, with its line breaks."""
    start = size = 0
    lines: list[str] = []
    for number, line in _lines(source, stream):
        if number != start + len(lines):
            if lines:
                yield start, "\n".join(lines)
            start, size, lines = number, 0, []
        lines.append(line)
        if (size := size + len(line) + 1) > limits.RECORD_BYTES:
            raise too_long(f"{source.name}, line {start}")
    if lines:
        yield start, "\n".join(lines)


def _whole_file(source: Source, stream: IO[str]) -> Iterator[tuple[int, str]]:
    if is_too_long(text := stream.read(limits.RECORD_BYTES)):
        raise too_long(source.name)
    if text.strip():
        yield 1, text


SPLITS = {"line": _lines, "paragraph": _paragraphs, "file": _whole_file}
"""By name, the ways to cut plain text into documents. Each gives a text after the number of its first line."""


def documents_of(texts: Texts) -> Iterator[Document]:
    """Stream a program's strings, dicts and documents as documents. It may also give just one."""
    for index, given in enumerate([texts] if isinstance(texts, str | Mapping | Document) else texts):
        place = f"texts[{index}]"
        if isinstance(given, Document):
            yield given
        elif isinstance(given, str):
            yield Document(text=given, place=place)
        else:
            try:
                record = msgspec.convert(given, _DocumentRecord, strict=False)
            except msgspec.ValidationError as error:
                raise BadRecord(place, f"{error}.", 'Give a string, or a dict such as {"text": "an apple"}.') from error
            yield _document(place, record, dict(given))


def write_documents(documents: Iterable[Document], output: StrPath) -> None:
    """Stream documents into a file of JSON Lines, or to standard output for `-`."""
    with result_stream(output) as stream:
        for document in documents:
            try:
                line = msgspec.json.encode(document.to_dict())
            except (TypeError, UnicodeError) as error:
                raise BadRecord(document.place, f"{error}.", "Give only values that JSON can hold.") from error
            stream.write(line + b"\n")


def _document(place: str, record: _DocumentRecord, whole: dict[str, Any]) -> Document:
    """The document that a checked record gives, with the other keys of the whole record."""
    del whole["text"]
    given = whole.pop("spans", None)
    spans = None if record.spans is None else list(map(_span, record.spans, given))
    return Document(text=record.text, spans=spans, extra=whole, place=place)


def _span(record: _SpanRecord, whole: dict[str, Any]) -> Span:
    return Span(
        start=record.start,
        end=record.end,
        expression=None if record.expression in (None, "") else str(record.expression),
        id=str(record.id) if isinstance(record.id, int) else record.id,
        extra={key: value for key, value in whole.items() if key not in _SPAN_KEYS},
    )
