"""The `document` record: a text and its spans, read from JSON Lines or plain text."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

from kb_builder.io.json_records import decode_json, json_texts
from kb_builder.io.streams import Source
from spacy_primal.errors import BadRecord
from spacy_primal.languages import language_tag


class Span(Struct, kw_only=True):
    """A range of a document's text, in Unicode code points."""

    start: int
    end: int
    expression: str | None = None
    """What to look up in place of the text."""
    id: str | UnsetType | None = UNSET
    """The sense. None says that no sense of the KB fits; UNSET, that nothing is known."""
    confidence: float | None = None
    extra: dict[str, Any] = {}
    """The record's other keys."""

    def to_dict(self) -> dict[str, Any]:
        """The span as JSON values."""
        record: dict[str, Any] = {"start": self.start, "end": self.end}
        if self.expression is not None:
            record["expression"] = self.expression
        if self.id is not UNSET:
            record["id"] = self.id
        if self.confidence is not None:
            record["confidence"] = self.confidence
        return record | self.extra


class Document(Struct, kw_only=True):
    """A text. Without `spans`, its mentions are yet to be found."""

    text: str
    spans: list[Span] | None = None
    extra: dict[str, Any] = {}
    """The record's other keys."""
    place: str = "a document"
    """Where it was read, for messages."""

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
_SPAN_KEYS = (*_SpanRecord.__struct_fields__, "confidence")


def read_documents(path: Path, encoding: str | None = None) -> Iterator[Document]:
    """Stream a file of JSON Lines, a JSON array, or plain text with a document on each line."""
    source = Source(path, encoding)
    if {".jsonl", ".json", ".ndjson"} & set(path.suffixes) or re.match(r'[\s\[]*\{\s*"', source.head_text):
        for number, record in json_texts(source):
            yield _document(f"{source.name}, line {number}", record)
    else:
        for place, line in source.placed_lines():
            yield Document(text=line.rstrip("\r\n"), place=place)


def _document(place: str, line: str | bytes) -> Document:
    record, whole = decode_json(place, line, _TYPED), decode_json(place, line, _WHOLE)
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
