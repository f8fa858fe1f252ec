"""The labelled sets that the linking benchmarks share."""

from pathlib import Path
from typing import NamedTuple

import kb_builder
from benchmarks.measure import SHARED
from kb_builder.io.documents import Document, read_documents
from spacy_primal import KnowledgeBase
from spacy_primal.linking.pipe.resources import STARTER_KB

ROOT = Path(__file__).resolve().parent.parent
KBS = ROOT / "output" / "linking"
"""Where the KBs are kept between runs. Remove the folder after training a new model."""

DEV_SETS = ("en-news", "en-nouns", "zh-namesakes", "zh-characters", "zh-words")
EVERYDAY_SETS = ("everyday-en", "everyday-zh")


class LinkingSet(NamedTuple):
    name: str
    kb: KnowledgeBase
    documents: list[Document]


def built_kb(name: str, source: Path) -> KnowledgeBase:
    """The KB that the bundled model builds from a source."""
    path = KBS / f"{name}.kb"
    if not path.exists():
        kb_builder.build(source, path)
    return KnowledgeBase.open(path)


def linking_set(name: str) -> LinkingSet:
    """A dev set with its KB, or the everyday sentences with the starter KB."""
    if name in EVERYDAY_SETS:
        kb, documents = KnowledgeBase.open(STARTER_KB), ROOT / "assets" / "documents" / f"{name}.jsonl"
    else:
        folder = SHARED / "data" / "linking" / name
        kb, documents = built_kb(name, folder / "kb.jsonl.gz"), folder / "dev.jsonl.gz"
    return LinkingSet(name, kb, list(read_documents(documents)))
