"""Records in any container: keyed JSON, YAML, Markdown and Parquet."""

import gzip
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kb_builder.io import limits
from kb_builder.io.reading import Reading
from kb_builder.io.streams import Source
from kb_builder.io.yaml_values import yaml_values
from spacy_primal.errors import PrimalError

PAIRS = {"oar": "A pole with a blade", "keel": "A ship's spine, in 木"}
ROWS = [{"term": term, "definition": definition} for term, definition in PAIRS.items()]
BY_TERM = {term: {"definition": text} for term, text in PAIRS.items()}
CONTAINERS = {
    "a list": ROWS,
    "by term": PAIRS,
    "by term, with records": {term: {"definition": text, "source": "x"} for term, text in PAIRS.items()},
    "by term, with lists": {term: [{"definition": text}] for term, text in PAIRS.items()},
    "by id": dict(zip("ab", ROWS, strict=True)),
    "under a key": {"nautical": ROWS},
    "beside metadata": {"name": "Boats", "description": "Their parts", "version": 2, "parts": ROWS},
    "by term, beside metadata": {"title": "Boats", "terms": PAIRS},
    "by id, under keys": {"glossary": {"title": "Boats", "description": "x", "terms": dict(enumerate(ROWS))}},
    "by letter": {"O": ROWS[:1], "K": ROWS[1:]},
    "by language": [{"slug": row["term"], "en": row} for row in ROWS],
    "one in each item": [{term: text} for term, text in PAIRS.items()],
    "with senses": {"n": 2, "all": [{"term": term, "definitions": [{"text": text}]} for term, text in PAIRS.items()]},
    "with a rare key": {row["term"]: {"name": row["term"], "plain_meaning": row["definition"]} for row in ROWS},
    "by column, in lists": {name: [row[name] for row in ROWS] for name in ROWS[0]},
    "as columns and data": {"columns": list(ROWS[0]), "index": [0, 1], "data": [list(pair) for pair in PAIRS.items()]},
    "in groups": [{"name": "Boats", "description": "Their parts", "terms": [row]} for row in ROWS],
    "in groups in groups": {"title": "Boats", "sections": [{"letter": "O", "entries": [{"terms": ROWS}]}]},
    "in keyed groups": {name: {"description": "Parts", "terms": [row]} for name, row in zip("OK", ROWS, strict=True)},
    "in a group's definitions": [{"name": "Boats", "definitions": ROWS}],
    "as a tree": [ROWS[0] | {"children": ROWS[1:]}],
    "as a tree with one root": ROWS[0] | {"children": ROWS[1:]},
    "beside a list of tags": {"tags": [{"name": "sail", "description": "On sailing"}], "terms": ROWS},
    "by term, beside a version": {"$schema": "https://example.org/schema", "version": "1.2", **PAIRS},
    "by term, beside a title": {"title": "Boats", "description": "Their parts"} | BY_TERM,
    "by term, beside defaults": {"meta": {"title": "Boats", "description": "x"}, "_defaults": {"lang": "en"}} | BY_TERM,
    "by term, under any key": {"title": "Boats", "version": "2", "nautical": PAIRS},
    "by term, with senses": {term: {"senses": [{"gloss": text}]} for term, text in PAIRS.items()},
    "by part of speech": [{"word": t, "meanings": [{"definitions": [{"text": d}]}]} for t, d in PAIRS.items()],
    "by column": {name: {str(at): row[name] for at, row in enumerate(ROWS)} for name in ROWS[0]},
}
WRITERS = [
    json.dumps,
    lambda value: json.dumps(value, indent=2, ensure_ascii=False),
    lambda value: "# Boats\n---\n" + yaml.safe_dump(value, allow_unicode=True),
]


def pairs(found):
    return {entry.expression: sense.description for entry in found.entries for sense in entry.senses}


@pytest.mark.parametrize("shape", CONTAINERS)
@pytest.mark.parametrize("write", WRITERS, ids=["json", "indented", "yaml"])
def test_every_container_gives_the_same_senses(grouped, file, shape, write):
    assert pairs(grouped(file(write(CONTAINERS[shape])))) == PAIRS


def test_a_key_is_the_id_of_a_record_that_has_a_term_and_metadata_is_named(grouped, file):
    found = grouped(file(json.dumps({"version": "2", "terms": CONTAINERS["by id"]})))
    assert found.senses("keel", "id") == ["b"] and 'source: "version"' in found.text


def test_a_key_that_is_the_terms_acronym_is_an_alias(grouped, file):
    record = {"name": "steam ship", "definition": "A vessel"}
    assert grouped(file(json.dumps({"SS": record, "XY": record}))).expressions == {"steam ship", "SS"}


def test_an_acronym_need_not_start_as_its_term_does(grouped, file):
    record = {"name": "extensible markup language", "definition": "A syntax"}
    assert grouped(file(json.dumps({"XML": record, "B7": record}))).expressions == {record["name"], "XML"}


def test_sections_are_read_and_may_be_languages(grouped, file):
    german = {"Ruder": "Eine Stange", "Kiel": "Ein Balken"}
    assert pairs(grouped(file(json.dumps({"Parts": PAIRS, "Teile": german})))) == PAIRS | german
    assert grouped(file(json.dumps({"en": PAIRS, "de": german}))).senses("Kiel", lang="de") == ["Ein Balken"]
    with pytest.raises(PrimalError, match="found no description"):
        grouped(file(json.dumps({term: {"sinn": text, "quelle": "Ein Buch"} for term, text in german.items()})))


@pytest.mark.parametrize(
    "more",
    [
        {"children": [{"name": "Ann"}]},
        {"items": [{"name": "blade", "description": "A flat end"}]},
        {"data": {"source": "A book"}},
        {"words": {"en": 3}},
    ],
)
def test_a_records_own_nested_data_gives_no_senses(grouped, jsonl, more):
    assert pairs(grouped(jsonl([{"name": term, "description": text} | more for term, text in PAIRS.items()]))) == PAIRS


def test_a_label_beside_a_records_senses_is_kept(grouped, file):
    text = "- term: bow\n  primal: {}\n  senses:\n  - id: a\n    gloss: A knot\n  - id: b\n    gloss: A weapon\n"
    assert [entry.labels for entry in grouped(file(text.format("b"))).entries] == [("b",)]
    with pytest.raises(PrimalError, match="marked as primal, and lists several"):
        grouped(file(text.format("yes")))


def test_nulls_in_lists_and_nan_are_nothing(grouped, parquet):
    found = grouped(parquet([{"term": "bow", "definitions": ["A knot", None, "A weapon"], "synonyms": [None, "arc"]}]))
    assert found.senses("arc") == ["A knot", "A weapon"]
    nan = float("nan")
    assert pairs(grouped(parquet([{"term": "bow", "definition": nan, "aliases": nan}]))) == {"bow": ""}


def test_metadata_is_not_taken_for_terms_where_the_descriptions_key_is_unknown(grouped, file):
    with pytest.raises(PrimalError, match='found no description among "term", "sinn"'):
        grouped(file(json.dumps({"version": "2", "parts": [{"term": "oar", "sinn": "A pole"}]})))


@pytest.mark.parametrize("text", ["# Boats\roar: A pole\r", "# Boats\r\r|term|gloss|\r|-|-|\r|oar|A pole|\r"])
def test_a_comment_ends_at_a_carriage_return(grouped, file, text):
    assert grouped(file(text)).senses("oar") == ["A pole"]


@pytest.mark.parametrize(
    ("terms", "definition"),
    [
        (["name", "oar", "keel"], "A text"),
        (["version", "tags", "oar"], "A text"),
        (["version", "meta", "oar"], {"definition": "A text"}),
        (["term", "definition", *(f"word{n}" for n in range(30))], "A text"),
        (["lemma", "sense", "token", "corpus", "parser"], "A thing in linguistics"),
    ],
)
def test_a_glossary_may_define_words_that_are_usual_headers(grouped, file, terms, definition):
    glossary = dict.fromkeys(terms, definition)
    for value in (glossary, {"terms": glossary}):
        assert grouped(file(json.dumps(value))).expressions == set(terms)


@pytest.mark.parametrize("text", ['{"bow": "A front",\n "bow": "A knot"}', "bow: A front\nbow: A knot"])
def test_a_repeated_key_is_another_sense(grouped, file, text):
    assert grouped(file(text)).senses("bow") == ["A front", "A knot"]


def test_a_record_may_lack_its_description_unless_all_may_have_it_under_another_key(grouped, jsonl):
    records = [{"concept_id": "C1", "canonical_name": "oar", "aliases": ["scull"]}, {"term": "keel", "sinn": "x"}]
    assert grouped(jsonl(records[:1])).senses("scull", "id") == ["C1"]
    with pytest.raises(PrimalError, match='line 2: found no description among "term", "sinn"'):
        grouped(jsonl(records), skip_bad=True)
    assert pairs(grouped(jsonl(records), aliases=False, columns={"description": "sinn"})) == {"oar": "", "keel": "x"}
    assert pairs(grouped(jsonl(records), aliases=False, columns={"description": ""})) == {"oar": "", "keel": ""}


def test_a_bad_record_in_a_container_is_named_by_its_keys(grouped, file):
    path = file(json.dumps({"terms": [*ROWS, {"term": "", "definition": "x"}, 7]}))
    with pytest.raises(PrimalError, match=r'line 1, at \["terms"\]\[2\]: the expression'):
        grouped(path)
    assert grouped(path, skip_bad=True).summary.rejected == 2


def test_yaml_scalars_stay_text(grouped, file):
    terms = ["no", "1.10", "007", "null", "2001-01-01", "on"]
    listed = "".join(f"- term: {term}\n  definition: 1.50\n  aliases: null\n  id: ~\n" for term in terms)
    for text in (listed, "".join(f"{term}: 1.50\n" for term in terms)):
        assert pairs(grouped(file(text))) == dict.fromkeys(terms, "1.50")


def test_yaml_anchors_are_followed_and_tags_run_nothing(grouped, file):
    text = "- &a {term: oar, definition: !!python/name:os.getcwd A pole, lang: en}\n- <<: *a\n  term: scull\n"
    assert grouped(file(text)).senses("scull", lang="en") == ["A pole"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: b\nc: d: e\n", "line 2: broken YAML"),
        ("a: " + "[" * 100_000, "nesting depth|limit of 256 levels"),
        ("a: " + "[" * 300 + "]" * 300, "limit of 256 levels"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(300)), "limit of 256 levels"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "limit of 64 MB"),
        ("a: &a [*a]", "names no earlier value"),
    ],
    ids=range(6),
)
def test_broken_yaml_and_yaml_beyond_the_limits_is_refused(grouped, file, text, message):
    with pytest.raises(PrimalError, match=message):
        grouped(file(text), skip_bad=True)


TEXTS = st.text("a: -#'\"\n苹1.~", min_size=1) | st.sampled_from(["no", "null", "1.10"])


@given(st.dictionaries(TEXTS, TEXTS | st.lists(TEXTS | st.dictionaries(TEXTS, TEXTS, max_size=2), max_size=3)))
def test_yaml_gives_back_what_was_dumped(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "dumped"
    path.write_text(yaml.safe_dump(value, allow_unicode=True), "utf-8")
    assert list(yaml_values(Source(path, "utf-8"), Reading())) == [(1, value, True)]


MARKDOWN = """---
title: Boats
---
Some words, in order.

| Author | Year |
| --- | --- |
| Ann | 2001 |

| Term | Definition | Aliases |
|:--|--:|---|
| **oar** | A [pole](http://a.example) with `a_b`, as in List<T> | scull<br>sweep \\| paddle |

```
| Term | Definition |
| --- | --- |
| code | An example |
```

Abbreviation | Meaning
--- | ---
"SS" | a *steam* ship &amp; more
"""


def test_all_usable_tables_of_a_markdown_file_are_read_as_plain_text(grouped, file):
    found = grouped(file(MARKDOWN), aliases=False)
    assert pairs(found) == {"oar": "A pole with a_b, as in List<T>", '"SS"': "a steam ship & more"}
    assert "paddle" in found.senses("oar", "aliases")[0] and found.summary.left_out["rows of other tables"] == 1
    with pytest.raises(PrimalError, match='line 6: found no expression and no description among "Author"'):
        grouped(file(MARKDOWN.partition("| Term")[0]))


def test_no_row_of_a_markdown_table_is_lost(grouped, file):
    table = "| Term | Aliases | Definition |\n|-|-|-|\n| oar | | A pole[^1] |\n\n## K\n\n| keel | spine |\n"
    assert pairs(grouped(file(table), aliases=False)) == {"oar": "A pole", "keel": ""}
    with pytest.raises(PrimalError, match=r"line 9: .* has 1.\nKeep each row on one line"):
        grouped(file(table + "| bow | | The front\nof a boat |\n"))


def test_a_markdown_table_inside_a_cell_leaves_a_csv_file_one(grouped, file):
    assert grouped(file('term,definition\noar,"Sizes:\n\n|a|b|\n|-|-|\n|1|2|"\n')).expressions == {"oar"}


def test_parquet_is_read_plain_or_compressed_and_within_the_limit(grouped, file, parquet, monkeypatch):
    path = parquet([row | {"id": at, "aliases": None, "types": ["part"]} for at, row in enumerate(ROWS, 7)])
    for source in (path, file(gzip.compress(path.read_bytes()))):
        found = grouped(source)
        assert pairs(found) == PAIRS and found.senses("keel", "id") == ["8"]
    with pytest.raises(PrimalError, match="cut short or damaged"):
        grouped(file(path.read_bytes()[:-9]))
    monkeypatch.setattr(limits, "RECORD_BYTES", 2**10)
    with pytest.raises(PrimalError, match="row 3: the record is longer"):
        grouped(parquet([*ROWS, {"term": "a", "definition": "b" * 2**10}]))
