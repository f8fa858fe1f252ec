"""The pipe beside sentencizer + entity_ruler + entity_linker: tokens a second, and the time to the first link.

Every pipeline is new and sees its texts for the first time, so tokenizing and filling caches are counted.
`--spacy-load` also loads a million senses into spaCy's route, which takes gigabytes.
"""

import gc
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from benchmarks.linking_sets import built_kb, kb_folder, linking_set
from benchmarks.measure import SHARED, cpu_seconds, print_table
from benchmarks.spacy_linker import spacy_pipeline
from kb_builder.io.corpora import read_corpus
from spacy_primal import KnowledgeBase, RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb
from spacy_primal.linking.fast.senses import bundled_reader
from spacy_primal.ranking.training.corpus import split_sentences

RUNS = 2
"""The fastest counts, for every route."""

SPACY_SHARE = 10
"""spaCy's route reads one text in this many. Its speed does not grow as it goes."""

_LOAD = """
import resource, sys, time, spacy
from benchmarks.spacy_linker import spacy_pipeline
resident = lambda: int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()  # Linux only
nlp = spacy.blank(sys.argv[3])
nlp("first")
start, before = time.process_time(), resident()
if sys.argv[2] == "spacy":
    nlp = spacy_pipeline(sys.argv[1], sys.argv[3])
else:
    nlp.add_pipe("primal_meaning", config={"kb": sys.argv[1], "context": sys.argv[2]})
doc = nlp(sys.argv[4])
assert doc.spans.get("primal", doc.ents)  # the descriptions are drawn at random, so no link is a right answer
print(f"{time.process_time() - start:.2f} s, {(resident() - before) / 1e6:,.0f} MB")
"""


def our_pipeline(kb: Path, lang: str, context: str | None) -> Language:
    """With no context, the tokenizer alone: no pipeline can be faster than that."""
    nlp = spacy.blank(lang)
    if context is not None:
        nlp.add_pipe("primal_meaning", config={"kb": str(kb), "context": context})
        nlp("苹果")  # loading is timed apart
        bundled_reader().words.cache.clear()
    return nlp


def rate(run: Callable[[list[str]], Iterable[Doc]], texts: list[str]) -> float:
    """Tokens per second of CPU time."""
    tokens: list[int] = []
    gc.collect()
    seconds = cpu_seconds(lambda: tokens.extend(map(len, run(texts))))
    return sum(tokens) / seconds


def speed_rows(kb: KnowledgeBase, lang: str, corpus: str, count: int) -> Iterator[list[str]]:
    texts = read_corpus(SHARED / "data" / "corpora" / f"{corpus}.jsonl.gz")
    articles = list(islice(texts, count))
    sentences = list(islice((s for text in texts for s in split_sentences(text) if 15 < len(s) < 160), 5000))
    for label, own, runner in (
        ("articles, `pipe`", articles, lambda nlp: nlp.pipe),
        ("sentences, `nlp(text)`", sentences, lambda nlp: lambda texts: map(nlp, texts)),
    ):
        runs = [
            [
                rate(runner(spacy_pipeline(kb.path, lang)), own[::SPACY_SHARE]),
                *(rate(runner(our_pipeline(kb.path, lang, context)), own) for context in ("fast", "prior", None)),
            ]
            for _ in range(RUNS)
        ]
        theirs, *ours = map(max, *runs)
        yield [f"{corpus}, {len(own):,} {label}", f"{theirs:,.0f}", *(f"{r:,.0f} ({r / theirs:.0f}×)" for r in ours)]


def large_kb(nouns: KnowledgeBase) -> Path:
    """A million senses under 300,000 expressions, made of pairs of nouns and of their glosses."""
    path = kb_folder() / "million.kb"
    words = [key for (key,) in nouns.connection.query("SELECT key FROM entries WHERE key NOT GLOB '*[^a-z]*'")]
    glosses = [gloss for (gloss,) in nouns.connection.query("SELECT description FROM entities")]

    def entry(number: int) -> RankedEntry:
        again, word = divmod(number, len(words))
        size = 4 if number % 3 == 0 else 3
        descriptions = (glosses[(4 * number + rank) % len(glosses)] for rank in range(size))
        senses = tuple(
            RankedSense(id=f"{number}.{rank}", description=text, rank=rank, score=1 / size, prior=1 / size)
            for rank, text in enumerate(descriptions, 1)
        )
        expression = f"{words[word]} {words[(word + 97 * again) % len(words)]}" if again else words[word]
        return RankedEntry(expression=expression, has_primal=0.5, senses=senses)

    if not path.exists():
        write_kb(path, map(entry, range(300_000)), KbInfo())
    return path


def first_link(kb: Path, route: str, lang: str, text: str) -> str:
    command = [sys.executable, "-c", _LOAD, str(kb), route, lang, text]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def main() -> None:
    nouns = linking_set("en-nouns").kb
    dictionary = built_kb("zh-dict", SHARED / "data/ranking/zh-dict/train.jsonl.gz")
    head = ["Tokens a second", "spaCy's route", "`fast`", "`prior`", "Tokenizer alone"]
    print_table([head, *speed_rows(nouns, "en", "en-simplewiki", 300), *speed_rows(dictionary, "zh", "zh-wiki", 300)])
    kb, english, chinese = large_kb(nouns), "She sat on the bank of the river.", "她坐在河边的 bank 上。"
    ours = [
        [first_link(kb, route, *text) for route in ("fast", "prior")] for text in (("en", english), ("zh", chinese))
    ]
    theirs = first_link(kb, "spacy", "en", english) if "--spacy-load" in sys.argv else "not run"
    print_table(
        [["First link, a million senses", *head[1:4]], ["English", theirs, *ours[0]], ["Chinese", "", *ours[1]]]
    )


if __name__ == "__main__":
    main()
