"""Linking short documents on the event loop, together where their requests arrive together."""

import asyncio

from kb_builder.io.documents import Document
from kb_builder.linking.documents import link
from kb_builder.serve.live_kb import LiveKb


class Sentences:
    """Gathers the documents of one turn of the event loop. Nothing waits for company, and no answer depends on it.

    A batch shares the linker's set-up, and keeps its code in the processor's cache. That halves the time under load.
    """

    def __init__(self, live: LiveKb) -> None:
        self._live = live
        self._waiting: dict[asyncio.AbstractEventLoop, list[tuple[Document, asyncio.Future[Document]]]] = {}

    def linked(self, document: Document) -> asyncio.Future[Document]:
        """The document with its links, in the loop's next turn."""
        loop = asyncio.get_running_loop()
        if loop not in self._waiting:
            self._waiting[loop] = []
            loop.call_soon(self._link, loop)
        self._waiting[loop].append((document, future := loop.create_future()))
        return future

    def _link(self, loop: asyncio.AbstractEventLoop) -> None:
        self._answer([(document, future) for document, future in self._waiting.pop(loop) if not future.cancelled()])

    def _answer(self, batch: list[tuple[Document, asyncio.Future[Document]]]) -> None:
        try:
            linked = list(link([document for document, _ in batch], self._live.loaded.linker))
        except Exception as error:
            if len(batch) == 1:
                batch[0][1].set_exception(error)
            else:  # only the request that is at fault should fail
                for each in batch:
                    self._answer([each])
        else:
            for (_, future), document in zip(batch, linked, strict=True):
                future.set_result(document)
