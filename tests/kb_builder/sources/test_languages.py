"""Language codes in sources, in options, and in the files that the first release wrote."""

import pytest

from kb_builder.io.reading import StrictReading
from kb_builder.io.streams import Source
from kb_builder.sources.review_sheet.reader import open_sheet, read_marks
from spacy_primal.errors import PrimalError


def test_spellings_of_one_language_make_one_entry(grouped, file):
    found = grouped(file("term,gloss,lang\nbank,a slope,eng\nbank,a firm,en\n苹果,水果,cmn-Hans\n"))
    assert [(entry.lang, len(entry.senses)) for entry in found.entries] == [("en", 2), ("zh-Hans", 1)]


@pytest.mark.parametrize(
    "text",
    [
        "term,gloss,lang\nりんご,果物,JP\n",
        '[{"term": "りんご", "gloss": "果物", "lang": "JP"}]',
        '{"expression": "りんご", "senses": ["果物"], "lang": "JP"}\n',
    ],
)
def test_a_record_with_a_country_for_its_language_is_refused(grouped, file, text):
    with pytest.raises(PrimalError, match=r'(?s)(row 2|line 1): "JP" is no language code.*such as ja'):
        grouped(file(text))


@pytest.mark.parametrize(("lang", "advice"), [("en,CN", "such as zh."), ("zz", "such as en"), ("en,", "such as en")])
def test_the_option_must_name_languages(grouped, file, lang, advice):
    with pytest.raises(PrimalError, match=f"(?s)is no language code.*{advice}"):
        grouped(file("term,gloss\nbank,a slope\n"), lang=lang)


def test_a_wordnet_in_mandarin_is_chinese(grouped, file):
    path = file(
        '<LexicalResource><Lexicon id="w" language="cmn-Hans"><LexicalEntry id="e">'
        '<Lemma writtenForm="河" partOfSpeech="n"/><Sense id="s" synset="y"/></LexicalEntry>'
        '<Synset id="y"><Definition>水道</Definition></Synset></Lexicon></LexicalResource>'
    )
    assert grouped(path, lang="zh").senses("河", lang="zh-Hans") == ["水道"]


def test_a_stray_tag_does_not_stop_a_dump(grouped, file):
    path = file('<urn:a> <http://www.w3.org/2000/01/rdf-schema#label> "river"@eng, "kawa"@jp, "rvr"@zz .\n')
    assert {(e.expression, e.lang) for e in grouped(path).entries} == {("river", "en"), ("kawa", "ja"), ("rvr", "zz")}


def test_an_export_that_holds_a_wrong_code_still_builds(grouped, jsonl):
    senses = [{"id": "a", "description": "水果", "rank": 1, "score": 1.0, "prior": 1.0}]
    line = {"export_version": 1, "expression": "苹果", "has_primal": 1.0, "senses": senses}
    found = grouped(jsonl([line | {"lang": code} for code in ("cn", "zz")]))
    assert [(entry.lang, entry.ranking.primal.id) for entry in found.entries] == [("zh", "a"), ("zz", "a")]


def marks_of(path):
    with Source(path) as source:
        reading = StrictReading()
        return list(read_marks(open_sheet(source, reading), reading))


@pytest.mark.parametrize(
    ("key", "description"),
    [
        ("v1:eng:bank:13a4e9e64cf4c1d1", "damaged by a spreadsheet"),
        ("v1:eng:shore:13a4e9e64cf4c1d1", "a slope"),
        ("v1:en:bank:bank%23Q2", "a firm"),
    ],
)
def test_a_mark_finds_a_sense_whose_id_the_first_release_spelled_otherwise(grouped, file, key, description):
    found = grouped(file("term,gloss,aliases,id\nbank,a slope,shore,\nbank,a firm,shore,Q2\n"), lang="eng")
    (mark,) = marks_of(file(f"primal,description,review_key\nx,{description},{key}\n", "sheet.csv"))
    entry = found.entry(mark.expression, mark.lang)
    assert mark.current_id(mark.senses[0], entry) == entry.senses[description == "a firm"].id


def test_a_sheet_opens_though_two_of_its_entries_have_become_one(file):
    (mark,) = marks_of(file("primal,review_key\nx,v1:en:bank:A\nx,v1:eng:bank:B\n"))
    assert mark.senses[0].id == "A"


@pytest.mark.parametrize(("code", "term", "rival"), [("KR", "은행", "ko"), ("TW", "銀行", "zh")])
def test_a_country_s_code_is_refused_where_the_text_is_not_in_that_language(grouped, file, jsonl, code, term, rival):
    for path in (
        file(f"term,gloss,lang\n{term},{term},{code}\n", "table"),
        jsonl([{"expression": term, "senses": [term], "lang": code}]),
    ):
        with pytest.raises(PrimalError, match=f"the language {code.lower()}, but .* speaks {rival}"):
            grouped(path)


@pytest.mark.parametrize(
    ("code", "term"),
    [
        *(
            (code, "bank")
            for code in ["EN", "DE", "FR", "ZH", "ES", "GL", "CY", "CA", "SV", "ET", "CS", "XH", "kr", "uk"]
        ),
        ("UK", "берег"),
        ("BE", "бераг"),
        ("AR", "بنك"),
    ],
)
def test_a_code_that_is_likely_a_language_s_is_read_as_that(grouped, file, code, term):
    assert grouped(file(f"term,gloss,lang\n{term},x,{code}\n")).entry(term).lang == code.lower()
