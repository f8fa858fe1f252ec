"""Putting the routes together, and turning errors into answers."""

from functools import partial
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match

from kb_builder.serve import link_routes, page_routes, reconcile_routes, schemas
from kb_builder.serve.access import Guard
from kb_builder.serve.service import Service, json_answer
from spacy_primal import __version__
from spacy_primal.errors import BadRecord, PrimalError
from spacy_primal.text import without_surrogates


def application(service: Service) -> FastAPI:
    """The routes behind the guard. FastAPI's own pages of documentation are left out, since they need the network."""
    app = FastAPI(
        title="spacy-primal",
        description="Links text to a knowledge base, looks up its entries and entities, and reconciles names with it.",
        version=__version__,
        docs_url=None,
        redoc_url=None,
        responses=dict(schemas.PROBLEMS.items()),
        generate_unique_id_function=lambda route: route.name,
    )
    for routes in (link_routes, reconcile_routes, page_routes):
        routes.add_routes(app, service)
    for kind in (HTTPException, RequestValidationError, ClientDisconnect, PrimalError, OSError):
        app.add_exception_handler(kind, _problem)
    app.add_middleware(Guard, access=service.access)
    app.openapi = partial(_completed, app.openapi)  # type: ignore[method-assign]
    return app


def _completed(openapi: Any) -> dict[str, Any]:
    """FastAPI's description of the routes, with that of /link, and the schemas of the records."""
    described = openapi()
    paths = {"/link": {"post": link_routes.LINK_OPERATION}, **described["paths"]}
    return {**described, "paths": paths, "components": {"schemas": schemas.components()}}


async def _problem(request: Request, error: Exception) -> Response:
    """The answer to an error: its message as `detail`, with a 4xx status if the request is at fault."""
    status, detail = 400, str(error)
    if isinstance(error, HTTPException):
        status, detail = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        detail = " ".join(f'The parameter "{each["loc"][-1]}": {each["msg"].lower()}.' for each in error.errors())
    elif not isinstance(error, BadRecord | ClientDisconnect):  # a damaged KB, or a full disk
        status = 503
    headers = {}
    if status in (404, 405):
        routes = [route for route in request.app.routes if route.matches(request.scope)[0] != Match.NONE]
        if not routes:
            detail = "The service has no such route.\n/openapi.json describes those that it has."
        elif status == 405:  # Starlette would name only the methods of the path's first route
            headers["allow"] = ", ".join(sorted({method for route in routes for method in route.methods}))
            detail = f"This route does not take {request.method}.\nUse {headers['allow']}."
    response = json_answer(schemas.Problem(without_surrogates(detail)), status)
    response.headers.update(headers)
    return response
