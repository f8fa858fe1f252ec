"""A build weighs what a source shows of how well known its entities are, and names the measure where it decides."""

import json

import pytest
from rdflib import Graph, Namespace

from kb_builder import build, export
from spacy_primal import Entry, KnowledgeBase, Ranker, Sense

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


def test_a_measure_is_named_where_it_only_makes_the_models_choice_primal(ranker):
    towns = [f"Quince is an unincorporated community in {place}, United States." for place in ("Ohio", "Texas")]
    alone = ranker.rank("Quince", towns, "en")
    senses = (
        Sense(id=sense.id, description=sense.description, popularity=(("sitelinks", size),))
        for sense, size in zip(alone.senses, (250, 2), strict=True)
    )
    (weighed,) = ranker.rank_entries([Entry(expression="Quince", lang="en", senses=tuple(senses))], use_evidence=True)
    assert alone.primal is None
    assert (weighed.primal.id, weighed.basis) == (alone.senses[0].id, "sitelinks")


@pytest.mark.parametrize("source", [source for source, _ in SOURCES])
def test_an_update_and_an_export_give_what_a_fresh_build_does(built, ranker, tmp_path, source):
    built(*source({"a": 2000, "b": 20, "c": 0}))
    export(tmp_path / "out.kb", tmp_path / "out.csv")
    build(tmp_path / "out.csv", tmp_path / "again.kb", ranker=ranker)
    first, again = (KnowledgeBase.open(tmp_path / name).lookup("Quince") for name in ("out.kb", "again.kb"))
    assert (again.basis, [s.id for s in again.senses]) == (first.basis, [s.id for s in first.senses])

    results = []
    for sizes, kb in (((200, 0, 0), "updated.kb"), ((0, 0, 200), "updated.kb"), ((0, 0, 200), "fresh.kb")):
        name, text = source(dict(zip("abc", sizes, strict=True)))
        (tmp_path / name).write_text(text, "utf-8")
        build(tmp_path / name, tmp_path / kb, update=(tmp_path / kb).exists())
        with KnowledgeBase.open(tmp_path / kb) as opened:
            results.append([(sense.id, round(sense.prior, 5)) for sense in opened.lookup("Quince").senses])
    assert results[0] != results[1] == results[2]


@pytest.mark.parametrize(
    ("label", "alias", "scores_are_even"),
    [("quince", "QUINCE", True), ("quince", "Quince", True), ("quince", "quince", False), ("Quince", "QUINCE", False)],
)
def test_an_alias_with_capitals_gains_nothing_over_an_ordinary_word(built, label, alias, scores_are_even):
    name, text = wikidata({"a": 5, "b": 300})
    obscure, famous = map(json.loads, text.splitlines())
    obscure["labels"]["en"]["value"], famous["labels"]["en"]["value"] = label, "Republic of Q"
    famous["aliases"] = {"en": [{"language": "en", "value": alias}]}
    scores = {sense.id: sense.score for sense in built(name, lines([obscure, famous])).senses}
    assert scores["Q2"] == 0.5 if scores_are_even else scores["Q2"] > 0.99


def test_mentions_never_lift_a_longer_name_above_the_expressions_own_sense(built):
    name, text = glossary({"a": 50, "b": 0})
    entry = built(name, text + lines([{"expression": "Quince", "senses": [{"id": "c", "description": TOWNS["c"]}]}]))
    scores = {sense.id: sense.score for sense in entry.senses}
    assert scores["c"] == scores["a"] > scores["b"]
