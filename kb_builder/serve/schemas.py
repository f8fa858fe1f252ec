"""The records that the routes take and give, and their description in OpenAPI.

Documents, entries and entities are read and written by the code of the commands, so their classes here only describe.
"""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from spacy_primal.entries import Entity

_REFERENCE = "#/components/schemas/{name}"


class Problem(Struct):
    """Why a request failed, and what to do."""

    detail: str


class NearName(Struct):
    """An expression that a misspelled name may stand for."""

    expression: str
    chance: float
    ids: list[str]


class Span(Struct):
    """A mention. Offsets count Unicode code points from 0, and the end is exclusive. Other keys pass through."""

    start: Annotated[int, Meta(ge=0)]
    end: Annotated[int, Meta(ge=1)]
    expression: str | int | None = None


class LinkedSpan(Span, kw_only=True):
    """A mention with its link. An id of null says that no sense of the KB fits."""

    id: str | None
    confidence: float
    near_names: list[NearName] | UnsetType = UNSET


class Document(Struct):
    """A text. Without `spans`, its mentions are found. Other keys pass through, and `lang` is also read."""

    text: str
    spans: list[Span] | None = None


class LinkedDocument(Struct):
    """A text with its mentions and their links."""

    text: str
    spans: list[LinkedSpan]


class Sense(Struct):
    """An entity under one expression. It also has what the source gave, such as `name`, `aliases` and `iri`."""

    id: str
    description: str
    rank: int
    score: float
    prior: float
    derived_from: str | None


class Entry(Struct):
    """An expression's senses, the likeliest primal one first."""

    expression: str
    lang: str | None
    has_primal: float
    senses: list[Sense]


class ReconciledValue(Struct):
    """The value of a cell that has been reconciled itself."""

    id: str
    name: str = ""


Value = str | float | int | bool | ReconciledValue | None


class Property(Struct):
    """Another column of the row. Its values are context, whatever its `pid`."""

    pid: str
    v: Value | list[Value]


class Query(Struct):
    """A name to reconcile."""

    query: str = ""
    type: str | list[str] | None = None
    type_strict: Literal["any", "should", "all"] = "any"
    limit: Annotated[float, Meta(gt=0)] = 10
    properties: list[Property] = []


class Named(Struct):
    """A type or a property."""

    id: str
    name: str


class Feature(Struct):
    """A part of a candidate's score."""

    id: str
    value: float | bool


class Candidate(Struct):
    """An entity that a name may mean. The score is the probability of that, in per cent."""

    id: str
    name: str
    description: str
    type: list[Named]
    score: float
    features: list[Feature]
    match: bool


class Result(Struct):
    """A query's candidates, best first."""

    result: list[Candidate]


class Suggestion(Named, omit_defaults=True):
    """An entity, a type or a property that completes a prefix."""

    description: str = ""
    notable: list[Named] = []


class Suggestions(Struct):
    """A page of suggestions."""

    result: list[Suggestion]


def schema(type_: object) -> dict[str, Any]:
    """The JSON Schema of a type, which refers to the records in `components`."""
    return msgspec.json.schema_components([type_], ref_template=_REFERENCE)[0][0]


def components() -> dict[str, Any]:
    """The JSON Schema of each record, by its name."""
    records = [Problem, Document, LinkedDocument, Entry, Entity, Result, Suggestions]
    return msgspec.json.schema_components(records, ref_template=_REFERENCE)[1]


def as_json(type_: object, description: str) -> dict[str, Any]:
    """OpenAPI's description of a body of JSON."""
    return {"description": description, "content": {"application/json": {"schema": schema(type_)}}}


PROBLEMS = {
    "4XX": as_json(Problem, "The request is refused, or the KB lacks what it asks for."),
    "503": as_json(Problem, "The KB is damaged, or a file cannot be written."),
}
