"""A text's links depend on the text and the KB alone."""

import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spacy_primal.linking import linker

DOCUMENTS = sorted((Path(__file__).parents[3] / "assets" / "documents").glob("*.jsonl"))
BEAR = "In the final scene a man appears and the bear takes a step back."
TEXTS = [BEAR, "celery", "", *(json.loads(line)["text"] for f in DOCUMENTS for line in f.read_bytes().splitlines())]


def results(docs):
    return [[(s.start_char, s.end_char, s.kb_id_, s._.confidence) for s in doc.spans["primal"]] for doc in docs]


def assert_same(found, expected):
    assert [[link[:3] for link in doc] for doc in found] == [[link[:3] for link in doc] for doc in expected]
    confidences = ([link[3] for doc in docs for link in doc] for docs in (found, expected))
    assert next(confidences) == pytest.approx(next(confidences), abs=1e-5)


@pytest.fixture(scope="module")
def fresh(pipeline):
    """The pipeline with the starter KB, having forgotten every text."""
    nlp = pipeline(lang="xx")

    def forget():
        vars(nlp.get_pipe("primal_meaning")).pop("linker", None)
        return nlp

    return forget


@settings(max_examples=40)
@given(st.lists(st.sampled_from(TEXTS), min_size=2, max_size=12), st.integers(1, 12))
@example(["celery", BEAR], 2)
def test_order_batches_and_threads_change_nothing(fresh, texts, batch_size):
    alone = [results([fresh()(text)])[0] for text in texts]
    assert_same(results(fresh().pipe(texts, batch_size=batch_size)), alone)
    assert_same(results(map(fresh(), texts[::-1]))[::-1], alone)
    with ThreadPoolExecutor(4) as pool:
        assert_same(results(pool.map(fresh(), texts)), alone)


def test_a_text_that_is_scored_in_parts_gets_the_same_links(pipeline, apple_kb, monkeypatch):
    texts = ["Apple sells laptops and software to a bank. " * 3 + "an apple by the river bank", "an apple pie"]
    whole = results(pipeline(apple_kb).pipe(texts))
    monkeypatch.setattr(linker, "_SENSES_AT_ONCE", 5)
    assert_same(results(pipeline(apple_kb).pipe(texts)), whole)


def test_memory_and_a_saved_document_do_not_grow_as_mentions_times_senses(pipeline, kb_of, ranked):
    senses = [{"id": f"s{n}", "description": f"A village in district {n}.", "prior": 1 / 2000} for n in range(2000)]
    nlp = pipeline(kb_of(ranked("Newport", *senses)))
    nlp("Newport")
    peaks, sizes = [], []
    for mentions in (20, 200):
        tracemalloc.start()
        doc = nlp("They drove on to Newport. " * mentions)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        sizes.append(len(doc.to_bytes()))
        assert [len(span._.senses) for span in doc.spans["primal"]] == [2000] * mentions
    assert peaks[1] < 2 * peaks[0] and sizes[1] < 3 * sizes[0]
