import gzip
import json
from collections import Counter
from random import Random

import pytest

from bundle.data import ASSETS, permitted_entries
from bundle.made_examples import title_examples, wiktionary_examples, written_examples
from bundle.pages import Page, chinese_pages, english_pages
from bundle.shortening import short_label
from kb_builder import read


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))


def test_expressions_of_evaluation_sets_and_chainnet_labels_are_dropped(tmp_path):
    def entry(name):
        return {"expression": name, "senses": [{"id": "a", "description": "x"}], "primal": "a"}

    write(tmp_path / "ranking/en-chainnet/train.jsonl.gz", *map(entry, ["kept", "Dev", "苹果", "span"]))
    write(tmp_path / "ranking/en-wiki/dev.jsonl.gz", entry("dev"))
    write(tmp_path / "ranking/zh-dict/unlabelled.jsonl.gz", entry("蘋果"))
    write(tmp_path / "linking/en-news/dev.jsonl.gz", {"text": "a Span", "spans": [{"start": 2, "end": 6}]})
    assert [(e.expression, e.labels) for e in permitted_entries(tmp_path, "en-chainnet")] == [("kept", None)]


def test_they_are_dropped_from_pages_dictionaries_and_written_entries_too(tmp_path):
    senses = [{"id": "a", "description": "x"}, {"id": "b", "description": "y"}]
    write(tmp_path / "ranking/de-wiki/unlabelled.jsonl.gz", {"expression": "dev"}, {"expression": "曹操"})
    write(tmp_path / "linking/en-news/dev.jsonl.gz", {"text": ""})
    titles, training = ["Kept", "Dev (film)", "曹操"], tmp_path / "training"
    write(training / "en-wikipedia/descriptions.jsonl.gz", *({"id": t, "description": "x", "links": 1} for t in titles))
    write(training / "zh-wikipedia/articles.jsonl.gz", *({"title": title, "text": "Kept"} for title in titles))
    write(training / "en-wiktionary/kb.jsonl.gz", *({"expression": e, "senses": senses} for e in ("kept", "DEV")))
    assert english_pages(tmp_path) == [Page("Kept", "", "x", 1, "en")]
    assert chinese_pages(tmp_path) == [Page("Kept", "", "Kept", 2, "zh")]
    assert [example.query.expression for example in wiktionary_examples(tmp_path)] == ["kept"]
    written = {example.query.expression for example in written_examples(tmp_path, "zh-labels")}
    assert ("关羽" in written, "曹操" in written) == (True, False)


def test_a_title_is_set_against_longer_names_unless_they_are_far_better_known():
    known = {"Quince": 5, "Quince Hill": 0, "Peter Quince": 500, "Quincentenary": 0}
    pages = [Page(name, "", f"{name} is a thing.", references, "en") for name, references in known.items()]
    (example,) = title_examples(pages, 1000, Random(0))
    assert sorted(example.query.descriptions) == ["Quince Hill is a thing.", "Quince is a thing."]
    assert example.query.descriptions[example.gold[0]] == "Quince is a thing."


@pytest.mark.parametrize(
    ("lead", "lang", "label"),
    [
        ("Ann Lee (born 1950) is an Irish actress, known for comedies.", "en", "Irish actress"),
        ("枇杷(学名:)是一种常绿小乔木,果实黄色。", "zh", "常绿小乔木"),
        ("No verb here", "en", None),
    ],
)
def test_a_short_label_says_what_the_subject_is(lead, lang, label):
    assert short_label(lead, lang) == label


def test_the_sample_is_large_labelled_and_free_of_clashes():
    entries = list(read(ASSETS))
    languages = Counter(entry.lang for entry in entries)
    assert (languages["zh"] >= 300, languages["en"] >= 200) == (True, True)
    assert {len(entry.labels) for entry in entries} == {0, 1}
    described = {(sense.id, sense.description) for entry in entries for sense in entry.senses}
    assert len(dict(described)) == len(described)
