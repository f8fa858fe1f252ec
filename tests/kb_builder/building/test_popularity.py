"""A build weighs what a source shows of how well known its entities are, and names the measure where it decides."""

import json

import pytest
from rdflib import Graph, Namespace

from kb_builder import build, export
from spacy_primal import KnowledgeBase, Ranker

PRIMAL = Namespace("urn:spacy-primal:")
TOWNS = {"a": "A town in Ohio.", "b": "A town in Texas.", "c": "A town in Maine."}


class Indifferent:
    def score(self, batch):
        return [0] * len(batch.descriptions)


def lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def wikidata(sizes):
    return "items.json", lines(
        {
            "type": "item",
            "id": f"Q{number}",
            "labels": {"en": {"language": "en", "value": "Quince"}},
            "descriptions": {"en": {"language": "en", "value": TOWNS[key]}},
            "sitelinks": {f"w{n}wiki": {"site": f"w{n}wiki", "title": "Quince"} for n in range(size)} or [],
        }
        for number, (key, size) in enumerate(sizes.items(), 1)
    )


def mediawiki(sizes):
    """The pages' order is evidence too, so their lengths must differ widely to overrule it."""
    pages = (
        f"<page><title>Quince ({key})</title><ns>0</ns><revision><text>{TOWNS[key]}\n\n== More ==\n"
        f"{'It has a long street. ' * 10 * size}</text></revision></page>"
        for key, size in sizes.items()
    )
    return "dump.xml", f'<mediawiki xml:lang="en">{"".join(pages)}</mediawiki>'


def duel(sizes):
    return "kb_data", lines(
        {
            "subject_id": f"id-{key}",
            "subject": "Quince",
            "alias": [],
            "data": [{"predicate": "摘要", "object": TOWNS[key]}, *[{"predicate": "标签", "object": "镇"}] * size],
        }
        for key, size in sizes.items()
    )


def cn_dbpedia(sizes):
    """Each name's triples stand in two places."""
    facts = "".join(f"Quince（{key}）\t标签\t{n}\n" for key, size in sizes.items() for n in range(size))
    return "triples.txt", "".join(f"Quince（{key}）\tBaiduCARD\t{TOWNS[key]}\n" for key in sizes) + facts


def glossary(sizes):
    towns = [
        (f"Quince {key.upper()}ville", {"id": key, "description": TOWNS[key], "aliases": ["Quince"]}) for key in sizes
    ]
    others = [
        (f"{key}{n}", {"description": f"A road from Quince {key.upper()}ville to Quince Avillette."})
        for key, size in sizes.items()
        for n in range(size)
    ]
    return "entries.jsonl", lines({"expression": name, "senses": [sense]} for name, sense in towns + others)


@pytest.fixture
def built(ranker, tmp_path):
    def entry(name, text):
        (tmp_path / name).write_text(text, "utf-8")
        build(tmp_path / name, tmp_path / "out.kb", ranker=Ranker(ranker.model, Indifferent()))
        with KnowledgeBase.open(tmp_path / "out.kb") as kb:
            return kb.lookup("Quince")

    return entry


SOURCES = [
    (wikidata, "sitelinks"),
    (mediawiki, "length"),
    (duel, "facts"),
    (cn_dbpedia, "facts"),
    (glossary, "mentions"),
]


@pytest.mark.parametrize(("source", "basis"), SOURCES)
@pytest.mark.parametrize("order", ["abc", "cba"])
def test_the_measure_orders_ranks_and_priors_and_is_no_count(built, tmp_path, source, basis, order):
    sizes = dict(sorted(zip(order, (2000, 20, 0), strict=True)))
    entry = built(*source(sizes))
    assert ([sense.description for sense in entry.senses], entry.basis) == ([TOWNS[key] for key in order], basis)
    assert entry.senses[0].prior > entry.senses[1].prior > entry.senses[2].prior
    assert not any(sense.count for sense in entry.senses)
    export(tmp_path / "out.kb", tmp_path / "out.nt")
    graph = Graph().parse(tmp_path / "out.nt")
    assert (None, PRIMAL.basis, PRIMAL[basis.title()]) in graph
    assert not any(count.value for count in graph.objects(None, PRIMAL["count"]))


def test_equal_measures_decide_nothing(built):
    entry = built(*wikidata({"a": 9, "b": 9}))
    assert (entry.basis, [sense.score for sense in entry.senses]) == ("model", [0.5, 0.5])


def test_a_sense_that_is_far_better_known_makes_a_primal_meaning_likely(built):
    alike, one_famous = (built(*wikidata({"a": size, "b": 2, "c": 2})).has_primal for size in (3, 250))
    assert alike < 0.8 < 0.95 < one_famous


def test_mentions_never_lift_a_longer_name_above_the_expressions_own_sense(built):
    name, text = glossary({"a": 50, "b": 0})
    entry = built(name, text + lines([{"expression": "Quince", "senses": [{"id": "c", "description": TOWNS["c"]}]}]))
    scores = {sense.id: sense.score for sense in entry.senses}
    assert scores["c"] == scores["a"] > scores["b"]
