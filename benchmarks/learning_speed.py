"""The time and memory that learning adds to a build, and the time that it adds to linking.

The labels are SemCor's, where nearly every content word is a labelled mention: the worst case for linking.
"""

import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from benchmarks.learning import drawn, taught, train_part
from benchmarks.linking_sets import built_kb, linking_set
from benchmarks.measure import SHARED, cpu_seconds, print_table, run_python
from kb_builder.io.documents import Document, read_documents, write_documents
from spacy_primal import KnowledgeBase, Linker

SEMCOR = SHARED / "data" / "training" / "en-semcor"
SIZES = (5_000, 100_000)


def builds(kb: KnowledgeBase, documents: Sequence[Document]) -> None:
    """An update of the KB with labels, less the same with none. It includes the trial on held-out labels."""
    rows: list[list[object]] = [["Labels", "CPU seconds", "Peak MB", "KB grows by, MB"]]
    with tempfile.TemporaryDirectory() as name:
        path, labels = Path(name) / "taught.kb", Path(name) / "labels.jsonl"
        update = ("-m", "kb_builder", "build", SEMCOR / "kb.jsonl.gz", "-o", path, "--update", "--jobs", "1")
        shutil.copy(kb.path, path)
        bare = run_python(*update)
        for size in SIZES:
            shutil.copy(kb.path, path)
            write_documents(drawn(documents, size, 0), labels)
            used = run_python(*update, "--mentions", labels)
            growth = (path.stat().st_size - kb.path.stat().st_size) / 2**20
            seconds = used.cpu_seconds - bare.cpu_seconds
            rows.append([f"{size:,}", f"{seconds:.1f}", f"{used.peak_megabytes:.0f}", f"{growth:.1f}"])
    print_table(rows)


def slowdown(kb: KnowledgeBase, train: Sequence[Document], texts: Sequence[Document]) -> list[str]:
    """The time for bare texts after learning, as a multiple of that before: for new linkers, and in a second pass.

    The two take turns at each text, and at going first, so that other load on the machine falls on both.
    """
    with taught(kb, train) as copy:
        linkers, ratios = [Linker(kb), Linker(copy)], []
        for _ in range(2):
            seconds = [0.0, 0.0]
            for number, document in enumerate(texts):
                for which in (number % 2, 1 - number % 2):
                    seconds[which] += cpu_seconds(partial(linkers[which], document.text))
            ratios.append(f"{seconds[1] / seconds[0]:.2f}")
    return ratios


def main() -> None:
    """Print the tables."""
    kb, documents = built_kb("en-semcor", SEMCOR / "kb.jsonl.gz"), list(read_documents(SEMCOR / "documents.jsonl.gz"))
    rows = [["Learned from", "First pass", "Second pass"]]
    for name in ("en-acronyms", "en-diseases"):
        _, own, dev = linking_set(name)
        rows.append([name, *slowdown(own, train_part(name), dev)])
    train = drawn(documents, SIZES[0], 0)
    others = drawn([document for document in documents if document not in train], SIZES[0], 0)
    print_table([*rows, [f"{SIZES[0]:,} of SemCor", *slowdown(kb, train, others)]])
    builds(kb, documents)


if __name__ == "__main__":
    main()
