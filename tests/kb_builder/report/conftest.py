import shutil

import pytest

from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb


@pytest.fixture(scope="session")
def ranked():
    """Make a ranked entry from senses given as (id, description, score, other fields)."""

    def make(expression, *senses, lang="en", has_primal=1.0, **fields):
        senses = senses or [(expression, f"What {expression} means.", 1.0, {})]
        made = tuple(
            RankedSense(**{"id": id_, "description": text, "rank": rank, "score": score, "prior": score} | more)
            for rank, (id_, text, score, more) in enumerate(senses, 1)
        )
        return RankedEntry(expression=expression, lang=lang, has_primal=has_primal, senses=made, **fields)

    return make


@pytest.fixture
def make_kb(tmp_path):
    def make(entries, name="test.kb"):
        write_kb(tmp_path / name, entries, KbInfo(sources=("entries.jsonl",), scorer="hybrid", model="f00d"))
        return tmp_path / name

    return make


@pytest.fixture
def kb(make_kb, ranked):
    return make_kb(
        [
            ranked(
                "apple",
                ("Q89", "The fruit of a tree.", 0.8, {"prior": 0.5, "votes": {"pattern": 0.7, "relation": 0.1}}),
                (
                    "Q312",
                    "A computer maker.",
                    0.15,
                    {"derived_from": "Q89", "votes": {"pattern": 0.2, "relation": 0.6}},
                ),
                ("Q9", "A film about the maker.", 0.04, {"derived_from": "Q312", "title": "Apple (film)"}),
                ("Q10", "A singer's surname.", 0.01, {}),
            ),
            ranked("apple", ("F1", "Une marque.", 1.0, {}), lang="fr"),
            ranked("苹果", ("水果", "一种水果。", 0.55, {}), ("公司", "一家公司。", 0.45, {}), lang="zh"),
            ranked("Newton", ("N1", "A village.", 0.5, {}), ("N2", "Another village.", 0.5, {}), has_primal=0.3),
            ranked("Straße", ("S1", "Ein Weg.", 1.0, {}), ("S2", "Ein Film.", 0.0, {}), lang="de", basis="label"),
            ranked("apple pie"),
        ]
    )


@pytest.fixture
def countries(make_kb, ranked):
    """A KB in which an entity has every field, and stands under an alias and in a second language."""
    fields = {"name": "Germany", "iri": "https://kb.test/Q183", "types": ("Q6256", "Q7"), "broader": ("Q46",)}
    return make_kb(
        [
            ranked("country", ("Q6256", "A state.", 1.0, {})),
            ranked("Europe", ("Q46", "A continent.", 1.0, {})),
            ranked("FRG", ("Q183", "A country.", 1.0, fields | {"by_alias": True})),
            ranked("Germany", ("Q183", "A country.", 1.0, fields | {"aliases": ("FRG", "Deutschland")})),
            ranked("德国", ("Q183", "一个国家。", 1.0, {}), lang="zh"),
        ]
    )


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Open a file. A script error, or a request for anything but the file, fails the test."""
    faults, pages = [], []

    def open_file(path, **options):
        page = browser.new_page(**options)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield open_file
    for page in pages:
        page.close()
    assert faults == []
