"""The linker as it is shipped: accuracy, calibration, no link, adaptation and mention finding.

Name context models to measure their accuracy and calibration too, such as `sentence-transformers`.
"""

import re
import sys
import tempfile
from collections import Counter
from itertools import accumulate, islice
from pathlib import Path

from benchmarks.linking_sets import DEV_SETS, EVERYDAY_SETS, SENSE_SETS, LinkingSet, built_kb, joined, linking_set
from benchmarks.measure import SHARED, print_table
from kb_builder.building.adaptation import adapted_priors
from kb_builder.io.corpora import read_corpus
from kb_builder.linking.documents import link
from kb_builder.linking.figures import marked_figures, unmarked_figures
from spacy_primal import KnowledgeBase
from spacy_primal.evaluation.statistics import calibration_error
from spacy_primal.kb.writer import write_kb
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.grammar import function_words

FOLDS = 2
SURE = 0.9
KINDS = ("mention", "link")


def percent(*shares: float | None) -> str:
    return " / ".join("-" if share is None else f"{100 * share:.1f}" for share in shares)


def accuracy_rows(sets: list[LinkingSet], context: str) -> list[list[str]]:
    figures = [marked_figures(documents, Linker(kb, context=context)) for _, kb, documents in sets]
    return [
        [f"`{context}`", *(percent(own["accuracy"]) for own in figures)],
        ["Its calibration error", *(percent(own["calibration_error"]) for own in figures)],
        ["Its P / R of no link", *(percent(own["nil_p"], own["nil_r"]) for own in figures)],
    ]


def confidence_row(sets: list[LinkingSet], context: str) -> list[str]:
    """Over the links of all the sets together."""
    stated = [
        (span.confidence or 0, span.id == gold.id)
        for _, kb, documents in sets
        for document, linked in zip(documents, link(documents, Linker(kb, context=context)), strict=True)
        for gold, span in zip(document.spans or (), linked.spans or (), strict=True)
        if span.id is not None
    ]
    sure = [hit for confidence, hit in stated if confidence >= SURE]
    shares = (calibration_error(*zip(*stated, strict=True)), len(sure) / len(stated), sum(sure) / len(sure))
    return [f"`{context}`", *map(percent, shares)]


def adapted_accuracy(data: LinkingSet, scratch: Path, held_out: bool) -> str:
    """`prior` and `fast`, adapted to the bare text of the documents that they link, or of the other half."""
    halves = [data.documents[fold::FOLDS] for fold in range(FOLDS)]
    right: Counter[str] = Counter()
    for corpus, documents in zip(halves, halves[::-1], strict=True) if held_out else [(data.documents, data.documents)]:
        write_kb(scratch, data.kb, data.kb.info, new_priors=lambda kb, corpus=corpus: adapted_priors(kb, corpus))
        for context in ("prior", "fast"):
            figures = marked_figures(documents, Linker(KnowledgeBase.open(scratch), context=context))
            right[context] += figures["accuracy"] * figures["mentions"]
    total = sum(len(document.spans or ()) for document in data.documents)
    return percent(right["prior"] / total, right["fast"] / total)


def word_boundaries() -> list[list[str]]:
    """Mentions of a Chinese dictionary's words, against the boundaries that annotators drew in news text."""
    kb = built_kb("zh-dict", SHARED / "data/ranking/zh-dict/train.jsonl.gz")
    linker, keys = Linker(kb, context="prior"), {key for (key,) in kb.connection.query("SELECT key FROM entries")}
    keys -= function_words("zh")
    counts: Counter[str] = Counter()
    for text in islice(read_corpus(SHARED / "data/corpora/zh-news-segmented.jsonl.gz"), 300):
        words = re.split(" |(\n)", text)
        words = [word for word in words if word]
        edges = list(accumulate(map(len, words), initial=0))
        gold = {(start, start + len(word)) for start, word in zip(edges, words, strict=False) if word in keys}
        found = {(mention.start, mention.end) for mention in linker("".join(words))}
        whole = sum(set(edges).issuperset(mention) for mention in found)
        counts.update(found=len(found), whole=whole, gold=len(gold), hit=len(gold & found))
    return [
        ["Mentions in zh-news-segmented", "Start and end at word boundaries", "Recall of the KB's words"],
        [f"{counts['found']:,}", percent(counts["whole"] / counts["found"]), percent(counts["hit"] / counts["gold"])],
    ]


def main(contexts: list[str]) -> None:
    dev, everyday = (list(map(linking_set, names)) for names in (DEV_SETS, EVERYDAY_SETS))
    sets = [*dev, linking_set("zh-characters"), *everyday, *map(joined, everyday)]
    rows = [row for context in ("prior", "fast", *contexts) for row in accuracy_rows(sets, context)]
    print_table([["Accuracy", *(data.name for data in sets)], *rows])
    heads = ["Links of the dev sets", "Calibration error", f"Share at {SURE} or more", "Right among those"]
    print_table([heads, *(confidence_row(dev, context) for context in ("fast", *contexts))])
    sets = list(map(linking_set, SENSE_SETS))
    with tempfile.TemporaryDirectory() as folder:
        rows = [["Adapted: `prior` / `fast`", *SENSE_SETS]]
        for label, held_out in (("To the same text", False), ("To the other half", True)):
            rows.append([label, *(adapted_accuracy(data, Path(folder) / "scratch.kb", held_out) for data in sets)])
        print_table(rows)
    sets += [*everyday, linking_set("en-diseases")]
    found = [unmarked_figures(documents, Linker(kb)) for _, kb, documents in sets]
    rows = [[f"{kind} P / R", *(percent(own[f"{kind}_p"], own[f"{kind}_r"]) for own in found)] for kind in KINDS]
    print_table([["In unmarked text", *(data.name for data in sets)], *rows])
    print_table(word_boundaries())


if __name__ == "__main__":
    main(sys.argv[1:])
