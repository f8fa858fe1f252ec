"""Real files of each format, against the counts that their own parsers give."""

import re

import pytest

MARKUP = re.compile(
    r"\{\{|\}\}|\[\[|\]\]|'''|</?[a-z]|&#?[a-z\d]+;|-\{|\}-|[(（]\s*[,;，；)）]|[,;，；:：]\s*[)）]|《》|__[A-Z]"
)


@pytest.mark.parametrize(
    ("pattern", "records", "used", "expression", "senses"),
    [
        ("mediawiki-xml/enwiki*", 206, 117, "Asia Minor", 2),
        ("mediawiki-xml/ltgwiki*", 2004, 1041, "Lītne", 2),
        ("mediawiki-xml/bgwiki*", 3, 1, "Григориански календар", 1),
        ("mediawiki-xml/zh*", 2, 2, "柏林", 1),
        ("wikiextractor/zh*", 1138, 692, "露臍上衣", 1),
        ("wikiextractor/simple*", 372, 346, "Hawaii", 2),
        ("wikiextractor/en*", 35, 34, "Anarchism", 1),
        ("wikidata-json/*", 1000, 534, "林堡省", 1),
        ("rdf/*_en.ttl.bz2", 98, 96, "KLM", 1),
        ("rdf/UAT*", 3461, 2275, "Planets", 2),
        ("rdf/yso*", 156, 130, "archaeology", 1),
        ("rdf/mwsa*", 2125, 2125, "run", 32),
        ("wiktionary-jsonl/*", 33, 29, "falcon", 5),
        ("wordnet-lmf/wn*", 1873, 1873, "day", 8),
        ("wordnet-lmf/mini*", 24, 24, "random sample", 2),
        ("baike/kb_data", 801, 801, "莎莎", 3),
        ("baike/cn*", 186, 186, '"1+8"时代广场', 1),
        ("csv/entities.csv", 3, 3, "Ralph Waldo Emerson", 1),
    ],
)
def test_every_record_is_found_and_no_markup_is_left(grouped, shared, pattern, records, used, expression, senses):
    found = grouped(*sorted((shared / "formats").glob(pattern)))
    assert (found.summary.records, found.summary.used.total()) == (records, used)
    assert len(found.entry(expression).senses) == senses
    assert [s.description for entry in found.entries for s in entry.senses if MARKUP.search(s.description)] == []


def test_a_chinese_page_under_an_english_header_is_chinese(grouped, shared):
    entry = grouped(shared / "formats/mediawiki-xml/zh-berlin.xml.bz2").entry("柏林")
    assert (entry.lang, entry.senses[0].iri) == ("zh", None)
    assert "十六个联邦州之一" in entry.senses[0].description
