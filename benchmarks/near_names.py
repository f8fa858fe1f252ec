"""What near names cost a pipeline with a recognizer, where the KB has a million names and lacks most entities.

spaCy's default `ner` runs untrained, for its cost. The entities are then Wikipedia's links, or jieba's proper names.
"""

import random
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import msgspec
import rjieba
import spacy
from spacy.tokens import Doc
from spacy.util import filter_spans

from benchmarks.linking_sets import CACHE
from benchmarks.measure import SHARED, cpu_seconds, print_table
from kb_builder.io.streams import Source
from spacy_primal import KnowledgeBase, RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb
from spacy_primal.linking.mentions.near import NearFinder
from spacy_primal.text import expression_key

NAMES, ARTICLES = 1_000_000, 300


def articles(lang: str) -> list[dict]:
    path = min((SHARED / "data" / "training" / f"{lang}-wikipedia").glob("articles*"))
    return [msgspec.json.decode(line) for _, line in Source(path).placed_lines()]


def million_names(lang: str, others: list[dict]) -> Path:
    """The names of other articles, and names that are spliced from two of those, so that they begin as real ones do."""
    path, rng = CACHE / f"million-names-{lang}.kb", random.Random(0)
    if not path.exists():
        titles = [link["id"] for a in others for link in a.get("spans", ())] or [a["title"] for a in others]
        real = list(dict.fromkeys(expression_key(title.partition(" (")[0]) for title in titles))
        names = set(rng.sample(real, len(real) // 4))
        while len(names) < NAMES:
            first, second = rng.sample(real, 2)
            names.add(expression_key(first[: len(first) // 2 + 1] + second[len(second) // 2 :]))
        senses = ((RankedSense(id=str(n), description="A name", rank=1, score=1, prior=1),) for n in range(NAMES))
        entries = (
            RankedEntry(expression=name, has_primal=1, senses=own)
            for name, own in zip(sorted(names), senses, strict=True)
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        write_kb(path, entries, KbInfo())
    return path


def with_entities(doc: Doc, article: dict) -> Doc:
    places, start = [(link["start"], link["end"]) for link in article.get("spans", ())], 0
    for word, tag in () if "spans" in article else rjieba.tag(doc.text):
        if tag[:2] in ("nr", "ns", "nt", "nz"):
            places.append((start, start + len(word)))
        start += len(word)
    doc.ents = filter_spans(filter(None, (doc.char_span(*place, "NAME") for place in places)))
    return doc


def linking_job(kb: Path, lang: str, own: list[dict]) -> tuple[Callable[[], object], list[Doc]]:
    """A new pipe's run over the articles' entities, and the documents that it annotates."""
    nlp = spacy.blank(lang)
    pipe = nlp.add_pipe("primal_meaning", config={"kb": str(kb), "mentions": "ents"})
    pipe.linker  # noqa: B018
    docs = [with_entities(nlp.make_doc(article["text"]), article) for article in own]
    return lambda: list(pipe.pipe(docs)), docs


def row(lang: str) -> list[str]:
    found = articles(lang)
    own, kb = found[:ARTICLES], million_names(lang, found[ARTICLES:])
    recognizer = spacy.blank(lang)
    recognizer.add_pipe("ner").add_label("NAME")
    recognizer.initialize()
    ner = cpu_seconds(lambda: list(recognizer.pipe(article["text"] for article in own)))
    with patch.object(NearFinder, "at", lambda *_: None):
        exact = min(cpu_seconds(linking_job(kb, lang, own)[0]) for _ in range(2))
    job, docs = linking_job(kb, lang, own)
    near = cpu_seconds(job)
    spans = [span for doc in docs for span in doc.spans["primal"]]
    lacking = [span.text for span in spans if not span._.senses or "near" in span._.senses[0]]
    with KnowledgeBase.open(kb) as store:
        suggesting = cpu_seconds(lambda: list(map(store.near_names, islice(lacking, 100)))) / 100
    return [
        lang,
        f"{len(lacking) / len(spans):.0%} of {len(spans):,}",
        f"{ner + exact:.2f} s",
        f"{ner + near:.2f} s ({(ner + near) / (ner + exact):.2f}×)",
        f"{1000 * (near - exact) / len(lacking):.2f} ms",
        f"{1000 * suggesting:.1f} ms",
    ]


def main() -> None:
    head = ["", "Entities that the KB lacks", "Exact names only", "With near names", "For each", "`kb.near_names`"]
    print_table([head, row("en"), row("zh")])


if __name__ == "__main__":
    main()
