import pytest

from kb_builder.io import limits
from spacy_primal.errors import PrimalError


def entry(expression, *senses, **more):
    keys = ("id", "description")
    return {
        "expression": expression,
        "senses": [dict(zip(keys, s, strict=True)) if type(s) is tuple else s for s in senses],
        **more,
    }


def test_ids_that_restart_in_each_entry_are_sense_numbers(grouped, jsonl):
    aliased = {"id": 2, "description": "a firm", "aliases": ["AAPL"]}
    records = [entry("apple", (1, "a fruit"), aliased, primal=1, derivations=[[1, 2]]), entry("bank", (1, "a slope"))]
    found = grouped(jsonl(records))
    assert found.senses("apple", "id") + found.senses("bank", "id") == ["apple#1", "apple#2", "bank#1"]
    assert found.senses("AAPL", "id") == ["apple#2"]
    assert (found.entry("apple").labels, found.entry("apple").derivations) == (("apple#1",), (("apple#1", "apple#2"),))
    assert "sense numbers" in found.text


def test_an_entity_under_two_expressions_keeps_its_id(grouped, file):
    found = grouped(file("term,gloss,id\nNYC,a city,60\nGotham,a city,60\nBig Apple,,60\n"))
    assert {id_ for word in found.expressions for id_ in found.senses(word, "id")} == {"60"}


def test_two_senses_that_share_a_number_both_stay_and_labels_follow_them(grouped, jsonl):
    nouns, verbs = (
        jsonl([entry("bear", (1, "an animal"))], "n"),
        jsonl([entry("bear", {"id": 1, "description": "to carry", "aliases": ["tote"]}, primal=1)], "v"),
    )
    found = grouped(nouns, verbs, verbs)
    assert found.senses("bear") == ["an animal", "to carry"]
    assert found.senses("tote", "id") == found.senses("bear", "id")[1:]
    assert found.entry("bear").labels == (found.senses("bear", "id")[1],) != (found.senses("bear", "id")[0],)


def test_a_repeated_sense_counts_once_and_loses_nothing(grouped, jsonl, file):
    first = {"id": "Q312", "description": "a firm", "title": "Apple Inc.", "aliases": ["AAPL"], "count": 7}
    lines = jsonl([entry("apple", "a fruit", first)])
    rows = file("term,gloss,title,aliases,iri,count\napple,a firm,Apple Computer,Cupertino,urn:a,5\n")
    found = grouped(rows, lines, lines)
    firm, _ = found.entry("apple").senses
    assert (firm.id, firm.title, firm.iri, firm.count) == ("Q312", "Apple Computer", "urn:a", 12)
    assert set(firm.aliases) == {"AAPL", "Cupertino", "Apple Inc."}
    assert [found.senses(name, "id") for name in ("AAPL", "Cupertino")] == [["Q312"], ["Q312"]]


def test_equal_descriptions_of_different_entities_stay_apart(grouped, file):
    found = grouped(
        file("term,gloss,id,iri\nAsh,a village,A,\nAsh,a village,B,\nElm,a farm,,urn:1\nElm,a farm,,urn:2\n")
    )
    assert found.senses("Ash", "id") == ["A", "B"]
    assert found.senses("Elm", "iri") == ["urn:1", "urn:2"]


def test_an_entity_is_found_by_its_title(grouped, jsonl):
    path = jsonl([entry("apple", {"description": "a firm", "title": "Apple Inc.", "count": 9})])
    (sense,) = grouped(path).entry("Apple Inc.").senses
    assert (sense.description, sense.by_alias, sense.count) == ("a firm", True, None)
    assert grouped(path, aliases=False).expressions == {"apple"}


def test_spellings_fold_into_one_entry_and_languages_do_not(grouped, file):
    found = grouped(
        file("term,gloss,lang\nus,we,en\nUS,a country,en-GB\nUS,ein Land,de\n蘋果,水果,zh\n苹果,公司,中文\n")
    )
    assert found.senses("us", "spelling") == [None, "US"]
    assert found.senses("US", lang="de") == ["ein Land"]
    assert found.senses("蘋果", "spelling") == [None, "苹果"]


@pytest.mark.parametrize(("labelled", "ordered"), [(lambda n: 0, True), (lambda n: n % 2, False)])
def test_a_table_s_order_counts_only_if_its_labels_show_that_it_does(grouped, file, labelled, ordered):
    rows = [f"w{n},sense {at},{'x' * (at == labelled(n))}\n" for at in range(2) for n in range(30)]
    found = grouped(file("term,gloss,primal\n" + "".join(rows) + "new,one,\nnew,two,\n"))
    assert found.entry("new").ordered is ordered


def test_the_summary_accounts_for_every_record(grouped, file):
    text = "Glossary\nterm,gloss,alias\na,one,b\na,one,\nterm,gloss,alias\n,lost,\nc,,\n"
    found = grouped(file(text), skip_bad=True)
    summary = found.summary
    assert (summary.records, summary.used.total(), summary.left_out.total(), summary.rejected) == (6, 3, 2, 1)
    assert "They make 3 entries with 3 senses, 1 of them under an alias." in found.text
    assert "Repeated senses, counted once: 1." in found.text and "Senses with no description: 1." in found.text


@pytest.mark.parametrize(
    "text",
    [
        "term,gloss\nb,x\n" + "".join(f"a,{n}\n" for n in range(4)),
        '{"expression":"b","senses":["x"]}\n{"expression":"a","senses":["1","2","3","4"]}',
    ],
)
def test_an_entry_beyond_the_limit_is_refused_or_set_aside(grouped, file, monkeypatch, text):
    monkeypatch.setattr(limits, "SENSES", 3)
    with pytest.raises(PrimalError, match='"a" has more than the limit of 3 senses'):
        grouped(file(text))
    found = grouped(file(text), skip_bad=True)
    assert (found.expressions, found.summary.entries, found.summary.rejected) == ({"b"}, 1, 1)


@pytest.mark.parametrize("ids", ["Q60 Q60 Q89 Q7 Q8", "Q60 Q60", "60 60 89", "1 1 2 3 4", "nyc nyc apple bank elm"])
def test_one_id_on_two_rows_renames_nothing(grouped, file, ids):
    found = grouped(file("term,gloss,id\n" + "".join(f"w{n},sense {n},{id_}\n" for n, id_ in enumerate(ids.split()))))
    assert [entry.senses[0].id for entry in found.entries] == ids.split()
    assert "Ids that stay, though their descriptions differ between expressions: 1." in found.text


@pytest.mark.parametrize("ids", ["1 2", "a b", "sense_1 sense_2", "01 02", "1.1 1.2", "10 20", "101 102"])
def test_any_numbering_that_restarts_is_qualified(grouped, file, ids):
    rows = [f"w{n},sense {id_} of {n},{id_}\n" for n in range(12) for id_ in ids.split()]
    assert grouped(file("term,gloss,id\n" + "".join(rows))).senses("w3", "id") == [f"w3#{id_}" for id_ in ids.split()]


def test_entity_ids_stay_beside_sense_numbers(grouped, file):
    found = grouped(file("term,gloss,id\napple,a fruit,1\napple,a firm,Q312\nbank,a slope,1\nelm,a tree,Q9\n"))
    assert [s.id for entry in found.entries for s in entry.senses] == ["apple#1", "Q312", "bank#1", "Q9"]


def test_two_files_that_number_their_rows_share_no_id(grouped, file):
    files = [
        file("term,gloss,id\n" + "".join(f"{name}{n},sense {name}{n},{n}\n" for n in range(rows)), name)
        for name, rows in (("a", 90), ("b", 30))
    ]
    assert len({entry.senses[0].id for entry in grouped(*files).entries}) == 120


@pytest.mark.parametrize(
    ("rows", "are_numbers"),
    [
        ("bank,a,10 bank,b,20 bat,c,10 bat,d,20", True),
        ("bank,a,10 bank,b,20 bank,e,30 bat,d,20 bat,c,10 cat,f,10 dog,g,10 elm,h,10", True),
        ("bank,,1 bank,,2 bat,,1 bat,,2", True),
        ("bank,,10 bank,,20 bat,,10 bat,,20", True),
        ("bank,a,n1 bat,b,n1 run,c,v1 sit,d,v1", True),
        ("universe,a,Q1 cosmos,b,Q1 Earth,c,Q2 world,d,Q2 life,e,Q3", False),
        ("universe,a,1 cosmos,b,1 Earth,c,2 world,d,2", False),
        ("NYC,a,nyc Gotham,b,nyc Earth,c,earth world,d,earth", False),
        ("car,a,1 car,b,2 auto,a,1 auto,b,2", False),
        ("NYC,a,1 Gotham,,1 Manhattan,,1", False),
        ("a,,17 a,,28 b,,17 b,,28 c,,39 c,,45 d,,39 d,,45", False),
    ],
)
def test_ids_are_sense_numbers_only_if_entries_repeat_a_run_of_them(grouped, file, rows, are_numbers):
    found = grouped(file("term,gloss,id\n" + "\n".join(rows.split())))
    given = [row.split(",") for row in rows.split()]
    expected = {f"{term}#{id_}" if are_numbers else id_ for term, _, id_ in given}
    assert {sense.id for entry in found.entries for sense in entry.senses} == expected
