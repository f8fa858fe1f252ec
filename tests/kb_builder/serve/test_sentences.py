import asyncio

from kb_builder.io.documents import Document
from kb_builder.serve.live_kb import LiveKb
from kb_builder.serve.sentences import Sentences
from spacy_primal import Linker


def test_documents_that_arrive_together_get_their_own_answers_and_fail_alone(kb):
    sentences = Sentences(LiveKb(kb, Linker))

    async def together():
        futures = [sentences.linked(Document(text=text)) for text in ("Córdoba", "gone", None, "Australia")]
        futures.pop(1).cancel()
        return await asyncio.gather(*futures, return_exceptions=True)

    first, failed, last = asyncio.run(together())
    assert (first.spans[0].id, last.spans[0].id) == ("Q3", "Q4") and isinstance(failed, Exception)
