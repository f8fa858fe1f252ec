"""The routes of the Reconciliation Service API, version 0.2."""

from itertools import islice
from typing import Annotated, Any
from urllib.parse import parse_qs

import msgspec
from fastapi import FastAPI, HTTPException, Query, Request, Response

from kb_builder.io.json_records import decode_json
from kb_builder.rdf.iris import Iris, minted_entity
from kb_builder.rdf.notation import expand
from kb_builder.report.records import MOST_LISTED
from kb_builder.serve import schemas
from kb_builder.serve.link_routes import known_entity
from kb_builder.serve.live_kb import LoadedKb
from kb_builder.serve.reconciliation import ANY_TYPE, reconcile, suggest_entities, suggest_types
from kb_builder.serve.service import REQUEST, Service, json_answer, text_of
from spacy_primal import __version__
from spacy_primal._wording.quantities import shorten
from spacy_primal.errors import BadRecord
from spacy_primal.kb.related import EntitiesById
from spacy_primal.text import without_surrogates

MOST_QUERIES = 1000

_BATCH = msgspec.json.Decoder(dict[str, msgspec.Raw])
_QUERY = msgspec.json.Decoder(schemas.Query)
_EXAMPLE = '{"q0": {"query": "Jaguar", "properties": [{"pid": "context", "v": "Coventry, cars"}]}}'
_CONTEXT = schemas.Suggestion("context", "context", "Any column that tells what the name means")
_DEFAULT_TYPES = 10
_SAMPLED_ENTRIES = 50
_BYTES_FOR_A_QUERY = 1000
"""A query takes about as long as this much text, since a name that the KB lacks is searched for."""

Cursor = Annotated[int, Query(ge=0, le=10_000, description="The number of suggestions to skip.")]


def add_routes(app: FastAPI, service: Service) -> None:
    """Add /reconcile, and the routes that its manifest names."""
    field = {"type": "string", "contentMediaType": "application/json", "examples": [_EXAMPLE]}
    form = {"type": "object", "properties": {"queries": field}, "required": ["queries"]}
    posted = {"requestBody": {"required": True, "content": {"application/x-www-form-urlencoded": {"schema": form}}}}
    results = schemas.as_json(dict[str, schemas.Result], "The candidates of each query, by its key.")
    suggestions: dict[int | str, Any] = {200: schemas.as_json(schemas.Suggestions, "The suggestions.")}

    async def reconciled(queries: str) -> Response:
        batch = _batch(queries)
        return await service.run(lambda loaded: _results(loaded, batch), len(batch) * _BYTES_FOR_A_QUERY)

    @app.get("/reconcile", responses={200: schemas.as_json(dict[str, Any], "The manifest, or the candidates.")})
    async def manifest(request: Request, queries: str | None = None) -> Response:
        """The service's manifest. With `queries`, what a POST of them gives."""
        if queries is not None:
            return await reconciled(queries)
        endpoint = str(request.url.replace(query=""))
        return await service.scan(lambda loaded: json_answer(_manifest(loaded, endpoint, service.iris)))

    @app.post("/reconcile", openapi_extra=posted, responses={200: results})
    async def reconcile_names(request: Request) -> Response:
        """The candidates for a batch of queries. The values of a query's properties are its context."""
        match parse_qs(text_of(await service.body(request))).get("queries") or request.query_params.getlist("queries"):
            case [queries, *_]:
                return await reconciled(queries)
        raise BadRecord(REQUEST, 'it has no field "queries".', f"Send a URL-encoded form with queries={_EXAMPLE}.")

    @app.get("/reconcile/suggest/entity", responses=suggestions)
    async def suggest_entity(prefix: str, cursor: Cursor = 0) -> Response:
        """The entities with a name that begins with the prefix, or with the prefix as their id."""
        return json_answer(schemas.Suggestions(await service.scan(lambda kb: suggest_entities(kb, prefix, cursor))))

    @app.get("/reconcile/suggest/type", responses=suggestions)
    async def suggest_type(prefix: str, cursor: Cursor = 0) -> Response:
        """The types with an id or a name that begins with the prefix."""
        return json_answer(schemas.Suggestions(await service.scan(lambda kb: suggest_types(kb, prefix, cursor))))

    @app.get("/reconcile/suggest/property", responses=suggestions)
    async def suggest_property(prefix: str, cursor: Cursor = 0) -> Response:
        """The one property, `context`, whatever the prefix."""
        return json_answer(schemas.Suggestions([_CONTEXT][cursor:]))

    page = {"description": "A small page.", "content": {"text/html": {"schema": {"type": "string"}}}}

    @app.get("/reconcile/preview", response_class=Response, responses={200: page})
    async def preview(id: str) -> Response:
        """An entity, for a frame."""
        values = await service.run(lambda loaded: _preview(loaded, id, service.lang))
        return service.page("preview.html", service.access.framing_origins, **values)


def _batch(queries: str) -> dict[str, schemas.Query]:
    try:
        batch = decode_json('The field "queries"', queries, _BATCH)
        if len(batch) > MOST_QUERIES:
            raise HTTPException(413, f"The batch has more than {MOST_QUERIES:,} queries.\nSend it in parts.")
        return {key: decode_json(f'The query "{shorten(key, 40)}"', bytes(raw), _QUERY) for key, raw in batch.items()}
    except BadRecord as error:
        raise BadRecord(error.place, error.problem, f"Send JSON such as {_EXAMPLE}.") from error


def _results(loaded: LoadedKb, batch: dict[str, schemas.Query]) -> Response:
    return json_answer({key: schemas.Result(reconcile(loaded, query)) for key, query in batch.items()})


def _manifest(loaded: LoadedKb, endpoint: str, iris: Iris) -> dict[str, Any]:
    preview = f"{endpoint}/preview?id={{{{id}}}}"
    commonest = [schemas.Named(*each) for each in islice(loaded.type_names.items(), _DEFAULT_TYPES)]
    return {
        "versions": ["0.2"],
        "name": without_surrogates(f"{loaded.kb.path.name} (spacy-primal)"),
        "serviceVersion": __version__,
        "identifierSpace": _identifier_space(loaded, iris),
        "schemaSpace": expand("skos:Concept"),
        "defaultTypes": [ANY_TYPE, *commonest],
        "batchSize": MOST_QUERIES,
        "view": {"url": preview},
        "preview": {"url": preview, "width": 400, "height": 150},
        "suggest": {
            kind: {"service_url": endpoint, "service_path": f"/suggest/{kind}"}
            for kind in ("entity", "type", "property")
        },
    }


def _identifier_space(loaded: LoadedKb, iris: Iris) -> str:
    """What the source's IRIs have before the id, as Wikidata's do, or else where an export mints IRIs."""
    minted = minted_entity(iris.base, "0").removesuffix("0")
    spaces = {
        sense.iri.removesuffix(sense.id) if sense.iri and sense.iri.endswith(sense.id) else minted
        for entry in loaded.scanned.tables.sample(loaded.main_language, _SAMPLED_ENTRIES)
        for sense in entry.senses
    }
    return (len(spaces) == 1 and spaces.pop()) or minted


def _preview(loaded: LoadedKb, id_: str, lang: str | None) -> dict[str, Any]:
    entity = (lang and loaded.kb.entity(id_, lang)) or known_entity(loaded.kb, id_)
    types, broader = entity.types[:MOST_LISTED], entity.broader[:MOST_LISTED]
    related = EntitiesById(loaded.kb, types + broader)
    lists = {
        "Aliases": entity.aliases[:MOST_LISTED],
        "Types": [related.name(each, entity.lang) for each in types],
        "Broader": [related.name(each, entity.lang) for each in broader],
    }
    return {"entity": entity, "lists": lists}
