import gzip
import json
from collections import Counter

from bundle.data import ASSETS, permitted_entries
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


def test_the_sample_is_large_labelled_and_free_of_clashes():
    entries = list(read(ASSETS))
    languages = Counter(entry.lang for entry in entries)
    assert (languages["zh"] >= 300, languages["en"] >= 200) == (True, True)
    assert {len(entry.labels) for entry in entries} == {0, 1}
    described = {(sense.id, sense.description) for entry in entries for sense in entry.senses}
    assert len(dict(described)) == len(described)
