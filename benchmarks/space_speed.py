"""Mentions linked a second by the semantic space, beside spaCy's `entity_linker` on the same marked Docs.

python -m benchmarks.space_speed FOLDER   (the folder that benchmarks.spaces filled)
"""

import gc
import sys
from collections import deque
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import filter_spans

from benchmarks.measure import cpu_seconds, print_table
from benchmarks.space_accuracy import SETS, uniform_kb
from benchmarks.spaces import DATA
from benchmarks.spacy_linker import spacy_pipeline
from kb_builder.io.documents import read_documents

MENTIONS = 2000
ROUNDS = 3


def marked_docs(nlp: Language, name: str) -> list[Doc]:
    """The set's first documents, with sentences, and with their mentions as entities."""
    docs: list[Doc] = []
    count = 0
    for document in read_documents(DATA / f"linking/{name}/dev.jsonl.gz"):
        doc = nlp.get_pipe("sentencizer")(nlp.make_doc(document.text))
        doc.ents = filter_spans(doc.char_span(s.start, s.end, "SENSE", alignment_mode="expand") for s in document.spans)
        docs.append(doc)
        if (count := count + len(doc.ents)) >= MENTIONS:
            break
    return docs


def speeds(name: str, folder: Path) -> list[object]:
    kb = uniform_kb(name, folder)
    nlp = spacy_pipeline(kb, name[:2])
    config = {"kb": str(kb), "mentions": "ents", "context": "semantic-space", "space": f"{folder}/{name[:2]}-improved"}

    def rate(pipe: Pipe) -> float:
        docs = marked_docs(nlp, name)
        gc.collect()  # or one side pays for a full collection of what setting up has left
        return sum(len(doc.ents) for doc in docs) / cpu_seconds(lambda: deque(pipe.pipe(docs), 0))

    def one_round() -> tuple[float, float, float]:
        ours = nlp.create_pipe("primal_meaning", config=config)
        ours(nlp.make_doc("开始"))  # loads the space and the segmenter, and no entry
        return rate(nlp.get_pipe("entity_linker")), rate(ours), rate(ours)

    theirs, first, again = map(max, zip(*(one_round() for _ in range(ROUNDS)), strict=True))
    return [name, f"{theirs:,.0f}", *(f"{ours:,.0f} ({ours / theirs:.1f}×)" for ours in (first, again))]


def main() -> None:
    header = ["Set", "spaCy's entity_linker", "semantic-space, first pass", "Entries cached"]
    print_table([header, *(speeds(name, Path(sys.argv[1])) for name in SETS)])


if __name__ == "__main__":
    main()
