"""The routes that do what `primal link` and `primal lookup` do."""

import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import msgspec
from fastapi import FastAPI, HTTPException, Query, Request, Response

from kb_builder.io.documents import Document, documents_of
from kb_builder.io.json_records import decode_json, starts_as_json
from kb_builder.linking.documents import link
from kb_builder.rdf.iris import Iris
from kb_builder.rdf.nif import read_nif, write_nif
from kb_builder.serve import schemas
from kb_builder.serve.live_kb import LoadedKb
from kb_builder.serve.sentences import Sentences
from kb_builder.serve.service import REQUEST, Service, answer, json_answer, text_of
from spacy_primal._wording.quantities import shorten
from spacy_primal.entries import Entity
from spacy_primal.errors import BadRecord, PrimalError
from spacy_primal.kb.store import KnowledgeBase

_JSON_LINES = ("application/x-ndjson", "application/jsonl")
_ANY_JSON = msgspec.json.Decoder()
_TEXT = {"schema": {"type": "string"}}
_NIF_EXAMPLE = """@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .
<http://example.org/text#char=0,24> a nif:Context ; nif:isString "The jaguar is a big cat." .
"""

_SENTENCE_BYTES = 1000
"""So little is linked in less time than it takes to hand it to a thread and back."""

LINK_OPERATION = {
    "operationId": "link",
    "summary": "Link",
    "description": "Link a document, or an array of them. As `application/x-ndjson`, JSON Lines are taken and given.",
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {
                "schema": schemas.schema(schemas.Document | str | list[schemas.Document | str]),
                "example": {"text": "The jaguar is a big cat."},
            },
            "text/plain": _TEXT,
        },
    },
    "responses": {
        "200": schemas.as_json(schemas.LinkedDocument | list[schemas.LinkedDocument], "What `primal link` writes."),
        **schemas.PROBLEMS,
    },
}
"""OpenAPI's description of /link. It is a plain route, since FastAPI's own takes a third as long as linking does."""

Lang = Annotated[str | None, Query(description="Chooses among languages.")]


def add_routes(app: FastAPI, service: Service) -> None:
    """Add /link, /lookup, /entity and /nif."""
    turtle = {"required": True, "content": {"text/turtle": _TEXT | {"example": _NIF_EXAMPLE}}}
    sentences = Sentences(service.live)

    async def link_documents(request: Request) -> Response:
        body = await service.body(request)
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if service.is_quick and len(body) <= _SENTENCE_BYTES and media_type not in _JSON_LINES:
            given = _given(text_of(body), media_type)
            if not isinstance(given, list):
                await service.loaded()
                return json_answer((await sentences.linked(_document(REQUEST, given))).to_dict())
        return await service.run(lambda loaded: _linked(loaded, text_of(body), media_type), len(body))

    app.add_route("/link", link_documents, ["POST"])

    @app.get("/lookup", responses={200: schemas.as_json(schemas.Entry, "What `primal lookup --json` prints.")})
    async def lookup(
        expression: Annotated[str, Query(description="In any case, width or Chinese script.")],
        lang: Lang = None,
        explain: Annotated[bool, Query(description="Add each model's vote.")] = False,
    ) -> Response:
        """An expression's senses, best first. A miss has status 404."""
        return await service.run(lambda loaded: json_answer(_entry(loaded.kb, expression, lang or None, explain)))

    @app.get("/entity", responses={200: schemas.as_json(Entity, "What `primal lookup --id --json` prints.")})
    async def entity(id: str, lang: Lang = None) -> Response:
        """The entity with an id. A miss has status 404."""
        return await service.run(lambda loaded: json_answer(known_entity(loaded.kb, id, lang or None).to_dict()))

    @app.post(
        "/nif",
        openapi_extra={"requestBody": turtle},
        response_class=Response,
        responses={200: {"description": "NIF with links.", "content": {"text/turtle": _TEXT}}},
    )
    async def link_nif(request: Request) -> Response:
        """Link the texts of a NIF corpus in Turtle: its mentions, or if it has none, those that are found."""
        body = await service.body(request)
        linked = await service.run(lambda loaded: _linked_nif(loaded, body, service.iris), len(body))
        return answer(linked, "text/turtle")


def _linked(loaded: LoadedKb, text: str, media_type: str) -> Response:
    """The answer in the form of the request."""
    if media_type in _JSON_LINES:
        lines = ((f"{REQUEST}, line {n}", line) for n, line in enumerate(re.split("\r\n?|\n", text), 1) if line.strip())
        documents = (_document(place, decode_json(place, line, _ANY_JSON)) for place, line in lines)
        return answer(b"".join(line + b"\n" for line in _encoded(documents, loaded)), media_type)
    given = _given(text, media_type)
    if not isinstance(given, list):
        return answer(next(_encoded(iter([_document(REQUEST, given)]), loaded)), "application/json")
    documents = (_document(f"{REQUEST}, document {n}", each) for n, each in enumerate(given, 1))
    return answer(b"[" + b",".join(_encoded(documents, loaded)) + b"]", "application/json")


def _given(text: str, media_type: str) -> Any:
    """Plain text as it is, or else the value of JSON. That may have any media type: `curl -d` gives a wrong one."""
    if media_type == "text/plain" and not starts_as_json(text):
        return text
    try:
        return decode_json(REQUEST, text, _ANY_JSON)
    except BadRecord as error:
        repair = 'Send JSON such as {"text": "an apple"}, or give the Content-Type text/plain or application/x-ndjson.'
        raise BadRecord(REQUEST, error.problem, repair) from error


def _document(place: str, given: Any) -> Document:
    try:
        (document,) = documents_of([given])
    except BadRecord as error:
        raise BadRecord(place, error.problem, error.repair) from error
    return document


def _encoded(documents: Iterator[Document], loaded: LoadedKb) -> Iterator[bytes]:
    """Each linked document's JSON, which takes a tenth of the memory of its objects."""
    return (msgspec.json.encode(document.to_dict()) for document in link(documents, loaded.linker))


def _entry(kb: KnowledgeBase, expression: str, lang: str | None, explain: bool) -> dict[str, Any]:
    if entry := kb.lookup(expression, lang):
        return entry.to_dict(explain=explain)
    problem = f'The KB has no entry "{shorten(expression, 100)}"'
    if languages := [other.lang or "und" for other in kb.lookup_all(expression)]:
        raise HTTPException(404, f"{problem} in that language.\nTry lang={' or lang='.join(languages)}.")
    near = ", ".join(f'"{name}"' for name in kb.near_names(expression, lang))
    raise HTTPException(404, f"{problem}.\nDid you mean {near}?" if near else f"{problem}, and none like it.")


def known_entity(kb: KnowledgeBase, id_: str, lang: str | None = None) -> Entity:
    """The entity with an id, or else status 404."""
    if entity := kb.entity(id_, lang):
        return entity
    problem = f'The KB has no entity with the id "{shorten(id_, 100)}"{" in that language" if lang else ""}.'
    raise HTTPException(404, f"{problem}\nAn id must match exactly. /lookup gives those of an expression's senses.")


def _linked_nif(loaded: LoadedKb, body: bytes, iris: Iris) -> bytes:
    with TemporaryDirectory(prefix="spacy-primal-") as folder:
        given, linked = Path(folder, "request.ttl"), Path(folder, "linked.ttl")
        # The directive makes the reader take the body as Turtle and never unpack it, and keeps this path out of IRIs.
        given.write_bytes(f"@base <{iris.base}> . {text_of(body)}\n".encode())
        try:
            documents = list(read_nif(given, loaded.kb))
            write_nif(link(documents, loaded.linker), linked, loaded.kb, base=iris.base)
        except PrimalError as error:
            if str(given) not in str(error):
                raise
            problem = str(error).replace(str(given), REQUEST).rpartition("\n")[0]
            repair = error.repair if isinstance(error, BadRecord) else "Send NIF in Turtle."
            raise HTTPException(400, f"{problem}\n{repair}") from error
        return linked.read_bytes()
