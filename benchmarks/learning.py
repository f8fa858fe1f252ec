"""What labelled mentions teach: accuracy on the dev parts, after learning from more and more of the train parts.

--spacy sets us beside spaCy's entity_linker, trained on the same labels. That takes minutes, so its accuracy is kept.
"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import mean

from benchmarks.linking_sets import kb_folder, linking_set
from benchmarks.measure import SHARED
from benchmarks.spacy_linker import mention_rates, trained_accuracy
from kb_builder.io.documents import Document, read_documents
from kb_builder.linking.figures import marked_figures, unmarked_figures
from kb_builder.linking.labelled import is_complete, labelled_texts
from kb_builder.linking.mention_sheet import most_instructive
from spacy_primal import KnowledgeBase, Linker
from spacy_primal.evaluation.table import markdown_table
from spacy_primal.linking.learning.learn import learn

SETS = ("en-acronyms", "en-homonyms", "zh-senses")
COMPLETE_SET = "en-diseases"
SIZES = (0, 10, 100, 300, 1000, None)
SPACY_SIZES = (300, None)
DRAWS = 3
ASKED = 200


def train_part(name: str) -> list[Document]:
    """The documents that stand for a user's own labels."""
    return list(read_documents(SHARED / "data" / "linking" / name / "train.jsonl.gz"))


def drawn(documents: Sequence[Document], labels: int | None, seed: int) -> list[Document]:
    """Random documents, until they have this many labels. None takes all."""
    chosen, count = [], 0
    for document in Random(seed).sample(documents, len(documents)):
        if labels is not None and count >= labels:
            break
        chosen.append(document)
        count += len(document.spans or ())
    return chosen


@contextmanager
def taught(kb: KnowledgeBase, documents: Sequence[Document]) -> Iterator[KnowledgeBase]:
    """Yield a copy of the KB that has learned from the documents, as in a build."""
    with tempfile.TemporaryDirectory() as folder:
        learn(path := Path(shutil.copy(kb.path, folder)), labelled_texts(documents))
        with KnowledgeBase.open(path) as copy:
            yield copy


def score(name: str, documents: Sequence[Document], context: str = "fast") -> float:
    """Accuracy on the dev part after learning from the documents; for complete ones, F1 from the bare text."""
    _, kb, dev = linking_set(name)
    with taught(kb, documents) as copy:
        linker = Linker(copy, context=context)
        figures = unmarked_figures(dev, linker) if is_complete(dev[0]) else marked_figures(dev, linker)
    return 100 * float(figures.get("link_f") or figures["accuracy"])


def spacy_score(name: str, size: int | None) -> float:
    """That of spaCy's linker on the first draw. Its priors are the labels' counts, from our taught KB."""
    saved = kb_folder() / f"spacy-{name}-{size or 'all'}.txt"
    if not saved.exists():
        (_, kb, dev), documents = linking_set(name), drawn(train_part(name), size, 0)
        with taught(kb, documents) as copy:
            saved.write_text(str(100 * trained_accuracy(copy, name[:2], documents, dev)))
    return float(saved.read_text())


def curves() -> Iterator[list[str]]:
    """Each figure is the mean of the draws. With ten labels, the worst of them follows it."""
    yield ["Labels", *(f"{size:,}" if size is not None else "All" for size in SIZES)]
    for name in (*SETS, COMPLETE_SET):
        train, cells = train_part(name), []
        for size in SIZES:
            scores = [score(name, drawn(train, size, seed)) for seed in range(DRAWS if size else 1)]
            cells.append(f"{mean(scores):.1f}" + f" ({min(scores):.1f})" * (size == 10))
        yield [f"`{name}`", *cells]
        yield ["with `prior`", *(f"{score(name, drawn(train, size, 0), 'prior'):.1f}" for size in SIZES)]


def beside_spacy() -> Iterator[list[str]]:
    """Both linkers on the first draw of labels, and their speed with all of them."""
    yield ["Ours / spaCy's", "No labels", *(f"{size or 'All'} labels" for size in SPACY_SIZES), "Mentions a second"]
    for name in SETS:
        (_, kb, dev), train = linking_set(name), train_part(name)
        cells = [f"{score(name, drawn(train, size, 0)):.1f} / {spacy_score(name, size):.1f}" for size in SPACY_SIZES]
        with taught(kb, train) as copy:
            ours, theirs = mention_rates(copy, name[:2], dev)
        yield [f"`{name}`", f"{score(name, []):.1f} / –", *cells, f"{ours:,.0f} / {theirs:,.0f} ({ours / theirs:.0f}×)"]


def choices() -> Iterator[list[str]]:
    """The mentions that `primal review --documents` asks about, against random ones. Each has the same random half."""
    yield [f"{ASKED} labels", "At random", "Chosen"]
    for name in SETS:
        train, linker = train_part(name), Linker(linking_set(name).kb)
        pools = [drawn(train, len(train) // 2, seed) for seed in range(DRAWS)]
        chosen = [[asked.document for asked in most_instructive(pool, linker, ASKED)[0]] for pool in pools]
        random = [pool[:ASKED] for pool in pools]
        yield [f"`{name}`", *(f"{mean(score(name, own) for own in draws):.1f}" for draws in (random, chosen))]


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spacy", action="store_true", help="compare with spaCy's entity_linker instead")
    for table in [beside_spacy] if parser.parse_args().spacy else [curves, choices]:
        print(markdown_table(list(table())), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
