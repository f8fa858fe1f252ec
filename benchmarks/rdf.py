"""Export speed beside rdflib, and memory as the KB grows: `python -m benchmarks.rdf [speed|memory] [TRIPLES]`."""

import random
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pyoxigraph
import rdflib

from benchmarks.measure import cpu_seconds, print_table, run_python
from kb_builder._api.export import FORMATS, export
from kb_builder.rdf.syntaxes import SYNTAXES
from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb

TRIPLES_PER_ENTRY = 42
"""Just under what `entries` gives on average."""


def entries(count: int) -> Iterator[RankedEntry]:
    """Synthetic entries, half Chinese and half English, with 1 to 6 senses. One sense in five is an alias."""
    rng = random.Random(0)
    words = {
        "en": ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) + " " for _ in range(5000)],
        "zh": ["".join(chr(0x4E00 + rng.randrange(3000)) for _ in range(2)) for _ in range(5000)],
    }
    for number in range(count):
        lang = "en" if number % 2 else "zh"
        weights = sorted((rng.random() for _ in range(rng.randint(1, 6))), reverse=True)
        senses: list[RankedSense] = []
        for rank, weight in enumerate(weights, 1):
            by_alias = number > 1 and rng.random() < 0.2
            entity = (rng.randrange(number % 2, number, 2) if by_alias else number) * 6 + rank
            start = entity * 7919 % 4970
            senses.append(
                RankedSense(
                    id=f"Q{entity}",
                    description="".join(words[lang][start : start + 25]),
                    title="".join(words[lang][start : start + 2]),
                    rank=rank,
                    score=weight / sum(weights),
                    prior=0.75 * weight / sum(weights) + 0.25 / len(weights),
                    derived_from=senses[0].id if senses else None,
                    by_alias=by_alias,
                    votes=dict.fromkeys(("pattern", "relation", "skip-thought"), round(weight, 3)),
                )
            )
        expression = f"{rng.choice(words[lang])}{number}"
        yield RankedEntry(expression=expression, lang=lang, has_primal=rng.uniform(0.5, 1), senses=tuple(senses))


def make_kb(folder: Path, triples: int) -> Path:
    """A KB of about this many triples."""
    path = folder / f"{triples}.kb"
    write_kb(path, entries(triples // TRIPLES_PER_ENTRY), KbInfo())
    return path


def count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)


def plain_triples(path: Path) -> list[tuple[str, str, str | tuple[str, str | None, str | None]]]:
    """The triples as strings, so that rdflib pays neither for reading the KB nor for minting IRIs."""

    def plain(node: pyoxigraph.Literal) -> tuple[str, str | None, str | None]:
        typed = not node.language and not node.datatype.value.endswith("#string")
        return node.value, node.language, node.datatype.value if typed else None

    return [
        (s.value, p.value, plain(o) if isinstance(o, pyoxigraph.Literal) else o.value)
        for s, p, o, _ in pyoxigraph.parse(path=path)
    ]


def speed(folder: Path, triples: int) -> None:
    """Time each format, and rdflib on the same triples."""
    kb = make_kb(folder, triples)
    ours = {name: cpu_seconds(lambda name=name: export(kb, folder / f"kb.{name}"), repeats=2) for name in FORMATS}
    plain = plain_triples(folder / "kb.nt")
    graph = rdflib.Graph()

    def build() -> None:
        iris: dict[str, rdflib.URIRef] = {}  # a careful user makes each IRI once

        def iri(value: str) -> rdflib.URIRef:
            return iris.get(value) or iris.setdefault(value, rdflib.URIRef(value))

        for s, p, o in plain:
            graph.add(
                (iri(s), iri(p), iri(o) if isinstance(o, str) else rdflib.Literal(o[0], o[1], o[2] and iri(o[2])))
            )

    building = cpu_seconds(build)
    rows: list[list[object]] = [[f"{len(graph):,} triples", "Export, CPU s", "rdflib, CPU s", "Ratio"]]
    for name, seconds in ours.items():
        rows.append([name, f"{seconds:.2f}", "", ""])
        if name in ("nt", "ttl"):
            theirs = building + cpu_seconds(
                lambda name=name: graph.serialize(folder / "theirs", name, encoding="utf-8")
            )
            rows[-1][2:] = f"{theirs:.1f}", f"{theirs / seconds:.1f}"
    print_table(rows)


def memory(folder: Path, triples: int) -> None:
    """Run the command on a KB and on one a tenth of its size."""
    rows: list[list[object]] = [["Triples", "Format", "CPU s", "Peak MB"]]
    for size in (triples // 10, triples):
        kb = make_kb(folder, size)
        for name in sorted(SYNTAXES, key=lambda name: name != "nt"):
            output = folder / f"kb.{name}"
            used = run_python("-m", "kb_builder", "export", kb, "-o", output)
            if name == "nt":
                lines = count_lines(output)
            output.unlink()
            rows.append([f"{lines:,}", name, f"{used.cpu_seconds:.1f}", f"{used.peak_megabytes:.0f}"])
    print_table(rows)


if __name__ == "__main__":
    for part, default in ((speed, 1_000_000), (memory, 10_000_000)):
        if sys.argv[1:2] in ([], [part.__name__]):
            with TemporaryDirectory() as scratch:
                part(Path(scratch), int(sys.argv[2]) if sys.argv[2:] else default)
