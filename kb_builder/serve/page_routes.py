"""The page, and the routes that its scripts call. They are not part of the published API."""

import asyncio
from functools import partial
from typing import Annotated, Any, TypeVar

import msgspec
from fastapi import FastAPI, HTTPException, Request, Response
from msgspec import UNSET, Meta, Struct, UnsetType

from kb_builder.io.json_records import decode_json
from kb_builder.report.records import entry_record
from kb_builder.review.corrections import CorrectionsFile
from kb_builder.serve.live_kb import MOST_RESULTS, LoadedKb
from kb_builder.serve.mentions import MOST_SENSES, mention_records, reasons_record
from kb_builder.serve.service import REQUEST, Service, json_answer, text_of
from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.errors import BadRecord
from spacy_primal.kb.search import entry_number, near_entries, search_entries
from spacy_primal.kb.statistics import entry_with_certainty
from spacy_primal.kb.store import KnowledgeBase

T = TypeVar("T")

_Verdict = RankedSense | UnsetType | None

LONGEST_TEXT = 100_000
_CHANGED = "The KB may have been rebuilt: load the page again."


class _Text(Struct, kw_only=True):
    text: Annotated[str, Meta(max_length=LONGEST_TEXT)]
    lang: str | None = None


class _Place(_Text, kw_only=True):
    start: int
    end: int

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end <= len(self.text):
            raise ValueError("the span is empty or outside the text")


class _Choice(Struct, kw_only=True):
    """A sense of an entry, or None for none of them. Without an id, the correction is taken back."""

    expression: str
    lang: str
    id: str | UnsetType | None = UNSET


class _Correction(Struct, kw_only=True):
    """The link of a place in a text, or without a place, the entry's primal sense."""

    choice: _Choice
    place: _Place | None = None


def add_routes(app: FastAPI, service: Service) -> None:
    """Add / and the routes under /page."""
    get, post = partial(app.get, include_in_schema=False), partial(app.post, include_in_schema=False)
    corrections = service.corrections

    async def read(request: Request, kind: type[T]) -> T:
        return decode_json(REQUEST, text_of(await service.body(request)), msgspec.json.Decoder(kind))

    def primal_mark(expression: str, lang: str) -> dict[str, str | None]:
        mark = corrections.primal(expression, lang or None) if corrections else UNSET
        return {} if mark is UNSET else {"marked": mark}

    @get("/")
    async def page() -> Response:
        values = await service.scan(lambda loaded: loaded.totals) | {"most_senses": MOST_SENSES}
        file_name = corrections.path.name if corrections else ""
        return service.page("page.html", [], corrections=file_name, lang=service.lang, longest=LONGEST_TEXT, **values)

    @get("/page/search")
    async def search(query: str) -> Response:
        return await service.scan(lambda loaded: json_answer(_search(loaded, query)))

    @get("/page/entry")
    async def entry(name: str, lang: str) -> Response:
        def record(loaded: LoadedKb) -> dict[str, Any] | None:
            if (number := entry_number(loaded.scanned, name, lang)) is None:
                return None
            found, certainty = entry_with_certainty(loaded.scanned, number)
            return entry_record(loaded.scanned, found, certainty, MOST_SENSES) | primal_mark(found.expression, lang)

        return json_answer(await service.scan(record))

    @post("/page/mentions")
    async def mentions(request: Request) -> Response:
        given = await read(request, _Text)

        def records(loaded: LoadedKb) -> list[dict[str, Any]]:
            found = mention_records(loaded, given.text, given.lang)
            saved = corrections.links(given.text) if corrections else {}
            for record in found:
                if (place := (record["start"], record["end"])) in saved:
                    record["corrected"] = saved[place]
            return found

        return json_answer(await service.run(records))

    @post("/page/reasons")
    async def reasons(request: Request) -> Response:
        place = await read(request, _Place)

        def record(loaded: LoadedKb) -> dict[str, Any]:
            if found := reasons_record(loaded, place.text, place.lang, place.start, place.end):
                return found | primal_mark(found["name"], found["lang"])
            raise HTTPException(404, f"There is no mention at that place.\n{_CHANGED}")

        return json_answer(await service.run(record))

    @post("/page/corrections")
    async def correct(request: Request) -> Response:
        if corrections is None:
            raise HTTPException(403, "Nothing can be saved.\nStart the service with --corrections FILE.")
        _check_own_page(request, service)
        correction = await read(request, _Correction)
        entry, sense = await service.run(lambda loaded: _chosen(loaded.kb, correction.choice))
        await asyncio.to_thread(_save, corrections, correction, entry, sense, service.lang)
        return json_answer(None)


def _search(loaded: LoadedKb, query: str) -> dict[str, Any]:
    """The entries for the page's list. Those for no query have the two senses that Totals shows."""
    kb = loaded.scanned
    numbers = search_entries(kb, query, MOST_RESULTS, inside=True) if query else loaded.doubts
    named = kb.entity(query) if query and kb.format_version > 1 else None  # format 1 would first index its ids
    if named and (number := entry_number(kb, named.name, named.lang or "")) and number not in numbers:
        numbers = [number, *numbers]
    is_near = bool(query) and not numbers
    if is_near:
        numbers = near_entries(kb, query)
    entries = [entry_record(kb, *entry_with_certainty(kb, number), 0 if query else 2) for number in numbers]
    return {"entries": entries, "near": is_near, "more": len(numbers) >= MOST_RESULTS}


def _check_own_page(request: Request, service: Service) -> None:
    """Other origins may read, but not write. A browser sends JSON for one only with `Origin`, and a form never does."""
    origin, host = request.headers.get("origin"), request.headers.get("host", "").lower()
    if origin is not None and not service.access.is_own(origin, host):
        raise HTTPException(403, "Only the service's own page may save corrections.\nMake them there.")
    if not request.headers.get("content-type", "").startswith("application/json"):
        raise HTTPException(415, "A correction is JSON.\nGive the Content-Type application/json.")


def _chosen(kb: KnowledgeBase, choice: _Choice) -> tuple[RankedEntry, _Verdict]:
    if (entry := kb.lookup(choice.expression, choice.lang)) is None:
        raise BadRecord(REQUEST, "the KB has no such entry.", _CHANGED)
    if not isinstance(choice.id, str):
        return entry, choice.id
    for sense in entry.senses:
        if sense.id == choice.id:
            return entry, sense
    raise BadRecord(REQUEST, "the entry has no such sense.", _CHANGED)


def _save(
    file: CorrectionsFile, correction: _Correction, entry: RankedEntry, sense: _Verdict, default_lang: str | None
) -> None:
    if place := correction.place:
        file.save_link(
            place.text, place.lang or default_lang, place.start, place.end, entry.expression, correction.choice.id
        )
    else:
        file.save_primal(entry.expression, entry.lang, sense)
