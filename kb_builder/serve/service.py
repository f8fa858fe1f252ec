"""What every route needs: the settings, the KB, a request's body, and a thread on which to work."""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import msgspec
from fastapi import HTTPException, Request, Response

from kb_builder.rdf.iris import Iris
from kb_builder.report.pages import Templates
from kb_builder.review.corrections import CorrectionsFile
from kb_builder.serve.access import Access
from kb_builder.serve.live_kb import LiveKb, LoadedKb
from spacy_primal.errors import BadRecord

T = TypeVar("T")

REQUEST = "The request"
"""What messages call a request's body, in the place of a file's name."""

_ARTICLE_BYTES = 100_000

# The other site's page could otherwise load an answer as a script or a picture, and learn whether it is a miss.
_NOT_EMBEDDED = {"x-content-type-options": "nosniff", "cross-origin-resource-policy": "same-origin"}


@dataclass
class Service:
    """The state that the routes share."""

    live: LiveKb
    access: Access
    corrections: CorrectionsFile | None
    iris: Iris
    lang: str | None
    max_megabytes: float
    is_quick: bool
    """Whether the context model links a sentence in about a millisecond or less."""
    templates: Templates = field(default_factory=partial(Templates, __package__))
    # Each kind of work waits in a queue of its own, so that a short job never stands behind a long one. Python runs
    # one thread at a time, so more threads would only hold more documents in memory.
    _short: ThreadPoolExecutor = field(default_factory=partial(ThreadPoolExecutor, 2))
    _long: ThreadPoolExecutor = field(default_factory=partial(ThreadPoolExecutor, 1))
    _scans: ThreadPoolExecutor = field(default_factory=partial(ThreadPoolExecutor, 1))

    async def loaded(self) -> LoadedKb:
        """The newest KB. After a rebuild, requests wait until it is loaded."""
        if self.live.has_changed():
            await asyncio.to_thread(self.live.refresh)
        return self.live.loaded

    async def run(self, job: Callable[[LoadedKb], T], size: int = 0) -> T:
        """Do a job with the newest KB, in a thread. `size` is that of the text that it links, in bytes."""
        loaded = await self.loaded()
        return await asyncio.wrap_future((self._long if size > _ARTICLE_BYTES else self._short).submit(job, loaded))

    async def scan(self, job: Callable[[LoadedKb], T]) -> T:
        """Do a job that may read the whole KB, through `LoadedKb.scanned`."""
        return await asyncio.wrap_future(self._scans.submit(job, await self.loaded()))

    async def body(self, request: Request) -> bytes:
        """A request's body. One that is too large is refused before it is read, or as soon as that shows."""
        most = self.max_megabytes * 1e6
        stated = request.headers.get("content-length", "")
        chunks, size = [], 0
        if not (stated.isdecimal() and float(stated) > most):
            async for chunk in request.stream():
                chunks.append(chunk)
                if (size := size + len(chunk)) > most:
                    break
            else:
                return b"".join(chunks)
        raise HTTPException(
            413,
            f"The request is larger than the limit of {self.max_megabytes:g} MB.\n"
            "Send it in parts, or start the service with a higher --max-megabytes (`max_megabytes=` in Python).",
        )

    def page(self, template: str, framed_by: list[str], **values: object) -> Response:
        """An HTML page, which only the origins `framed_by` may show in a frame."""
        policy = {"content-security-policy": "frame-ancestors " + (" ".join(framed_by) or "'none'")}
        return Response(self.templates.page(template, **values), 200, _NOT_EMBEDDED | policy, "text/html")


def answer(content: bytes, media_type: str, status: int = 200) -> Response:
    """A response that no other web site can embed."""
    return Response(content, status, _NOT_EMBEDDED, media_type)


def json_answer(value: object, status: int = 200) -> Response:
    """A value as JSON, spelled as the commands write it."""
    return answer(msgspec.json.encode(value), "application/json", status)


def text_of(body: bytes) -> str:
    """A body in any form of Unicode, without its byte order mark."""
    try:
        return body.decode(json.detect_encoding(body))
    except UnicodeDecodeError as error:
        raise BadRecord(REQUEST, f"byte {error.start} is not UTF-8.", "Send it as UTF-8, uncompressed.") from error
