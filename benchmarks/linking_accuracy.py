"""The linker as it is shipped: accuracy, calibration, adaptation, NIL and mention finding.

Name context models to measure their accuracy and calibration too, such as `sentence-transformers`.
"""

import re
import sys
import tempfile
from collections import Counter
from itertools import accumulate, islice
from pathlib import Path
from zlib import crc32

from msgspec.structs import replace

from benchmarks.linking_sets import DEV_SETS, EVERYDAY_SETS, LinkingSet, built_kb, linking_set
from benchmarks.measure import SHARED, print_table
from kb_builder.building.adaptation import adapted_priors
from kb_builder.io.corpora import read_corpus
from kb_builder.linking.figures import marked_figures, unmarked_figures
from spacy_primal import KnowledgeBase, RankedEntry
from spacy_primal.kb.writer import write_kb
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.grammar import function_words

FOLDS = 2


def percent(*shares: float | None) -> str:
    return " / ".join("-" if share is None else f"{100 * share:.1f}" for share in shares)


def accuracy_rows(sets: list[LinkingSet], context: str) -> list[list[str]]:
    figures = [marked_figures(documents, Linker(kb, context=context)) for _, kb, documents in sets]
    return [
        [f"`{context}`: {key}", *(percent(own[key]) for own in figures)] for key in ("accuracy", "calibration_error")
    ]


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


def nil_figures(data: LinkingSet, scratch: Path, keep_one: bool) -> list[str]:
    """Remove one sense of each entry that has several, or all but one. Mentions of removed senses deserve no link."""

    def reduced(entry: RankedEntry) -> RankedEntry:
        drawn = min(entry.senses, key=lambda sense: crc32(sense.id.encode()))
        senses = [sense for sense in entry.senses if (sense is drawn) == keep_one] or [drawn]
        total = sum(sense.prior for sense in senses)
        return replace(entry, senses=tuple(replace(s, rank=n, prior=s.prior / total) for n, s in enumerate(senses, 1)))

    write_kb(scratch, map(reduced, data.kb), data.kb.info)
    kb = KnowledgeBase.open(scratch)
    documents = []
    for document in data.documents:
        spans = []
        for span in document.spans or ():
            entry = kb.lookup(span.expression or document.text[span.start : span.end])
            spans.append(span if entry and span.id in (sense.id for sense in entry.senses) else replace(span, id=None))
        documents.append(replace(document, spans=spans))
    gold = [span.id is None for document in documents for span in document.spans or ()]
    figures = [marked_figures(documents, Linker(kb, threshold=t)) for t in (0, 0.85 if keep_one else 0.4)]
    return [percent(sum(gold) / len(gold)), *(percent(own["nil_p"], own["nil_r"]) for own in figures)]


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
    sets = [linking_set(name) for name in (*DEV_SETS, *EVERYDAY_SETS)]
    names = [data.name for data in sets]
    print_table([["", *names], *(row for name in ("prior", "fast", *contexts) for row in accuracy_rows(sets, name))])
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder) / "scratch.kb"
        rows = [["Adapted: `prior` / `fast`", *DEV_SETS]]
        for label, held_out in (("To the same text", False), ("To the other half", True)):
            rows.append([label, *(adapted_accuracy(data, scratch, held_out) for data in sets[: len(DEV_SETS)])])
        print_table(rows)
        for label, keep_one in (("One sense removed", False), ("One sense kept", True)):
            heads = ("Deserve no link", "NIL P / R", f"At threshold {0.85 if keep_one else 0.4}")
            columns = [nil_figures(data, scratch, keep_one) for data in sets]
            print_table([[label, *names], *zip(heads, *columns, strict=True)])
    found = [unmarked_figures(documents, Linker(kb, context="prior")) for _, kb, documents in sets]
    print_table([["", *names], ["Mention P / R", *(percent(own["mention_p"], own["mention_r"]) for own in found)]])
    print_table(word_boundaries())


if __name__ == "__main__":
    main(sys.argv[1:])
