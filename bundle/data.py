"""The data that may train what is bundled. `data` is the folder of public sets that docs/results.md describes."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from kb_builder._api.read import read
from kb_builder.io.corpora import read_corpus
from kb_builder.io.files import source_files
from kb_builder.io.streams import Source
from spacy_primal.entries import Entry
from spacy_primal.ranking.training.examples import Example, make_example
from spacy_primal.text import expression_key

ASSETS = Path(__file__).parent.parent / "assets" / "entries"
WIKI_SETS = ("en-wiki", "ko-wiki", "zh-wiki")


class _Span(msgspec.Struct):
    start: int
    end: int
    expression: str | None = None


class _Line(msgspec.Struct):
    """Only the expressions of an entry or a document: nothing else of a test part is decoded."""

    expression: str | None = None
    spans: list[_Span] = []
    text: str = ""


@cache
def evaluation_expressions(data: Path) -> frozenset[str]:
    """Every expression that stands in a dev or unlabelled set, of ranking or linking."""
    found = set()
    for path in source_files([data / "ranking", data / "linking"]):
        if path.name.startswith(("dev.", "unlabelled.")):
            for _, text in Source(path).placed_lines():
                line = msgspec.json.decode(text, type=_Line)
                found.add(line.expression or "")
                found.update(span.expression or line.text[span.start : span.end] for span in line.spans)
    return frozenset(map(expression_key, found))


def permitted_entries(data: Path, name: str) -> Iterator[Entry]:
    """The entries of `assets`, a wiki set or `en-chainnet`, less the evaluation sets' expressions."""
    for entry in read(ASSETS if name == "assets" else data / "ranking" / name / "train.jsonl.gz"):
        if expression_key(entry.expression) in evaluation_expressions(data):
            continue
        if name == "en-chainnet":  # its glosses and order are WordNet's; its labels state no terms
            yield replace(entry, labels=None, label_source=None, derivations=(), ordered=True)
        else:
            yield replace(entry, ordered=name in WIKI_SETS)


def permitted_corpus(data: Path) -> Iterator[str]:
    """The documents of the two Wikipedia corpora."""
    return read_corpus(data / "corpora" / f"{name}.jsonl.gz" for name in ("en-simplewiki", "zh-wiki"))


def permitted_examples(data: Path, name: str) -> Iterator[Example]:
    """Those of a set's permitted entries that have senses to choose among, as training examples."""
    return filter(None, (make_example(entry, weak=False) for entry in permitted_entries(data, name)))
