"""The labelled sets that the linking benchmarks share."""

from collections import defaultdict
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

import kb_builder
from benchmarks.measure import SHARED
from kb_builder.io.documents import Document, read_documents
from spacy_primal import KnowledgeBase
from spacy_primal._files.paths import PACKAGE_DATA
from spacy_primal.linking.pipe.resources import STARTER_KB
from spacy_primal.text import has_han

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / "output" / "linking"
"""What is slow to make is kept here between runs."""

NO_LINK_SETS = ("en-glossary-python", "en-glossary-music", "zh-news")
"""In these, many mentions deserve no link."""
DEV_SETS = (
    *NO_LINK_SETS,
    *("en-homonyms", "en-nouns", "en-news", "en-acronyms"),
    *("zh-senses", "zh-words", "zh-namesakes"),
)
SENSE_SETS = ("en-news", "en-nouns", "zh-namesakes", "zh-characters", "zh-words")
"""Every mention of these has a link. Semantic spaces and the adapting of priors are measured on them."""
EVERYDAY_SETS = ("everyday-en", "everyday-zh")


class LinkingSet(NamedTuple):
    name: str
    kb: KnowledgeBase
    documents: list[Document]


@cache
def kb_folder() -> Path:
    """Where KBs are kept between runs. New bundled weights, of the ranker or the linker, get a new folder."""
    digest = sha256()
    for path in sorted([*PACKAGE_DATA.rglob("*.safetensors"), PACKAGE_DATA / "model" / "config.json"]):
        digest.update(path.read_bytes())
    (folder := CACHE / digest.hexdigest()[:8]).mkdir(parents=True, exist_ok=True)
    return folder


def built_kb(name: str, source: Path) -> KnowledgeBase:
    """The KB that the bundled model builds from a source."""
    path = kb_folder() / f"{name}.kb"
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


def joined(everyday: LinkingSet) -> LinkingSet:
    """Each everyday sentence, followed by the next one that uses its word in another sense."""
    by_word = defaultdict(list)
    for document in everyday.documents:
        by_word[str((document.spans or [])[0].id).rpartition("-")[0]].append(document)
    pairs = []
    for documents in by_word.values():
        for number, first in enumerate(documents):
            text, spans = first.text, first.spans or []
            if text[-1].isalnum():
                text += "。" if has_han(text) else "."
            text += "" if has_han(text) else " "
            others = (other for other in documents[number:] + documents if (other.spans or [])[0].id != spans[0].id)
            if second := next(others, None):
                moved = [replace(s, start=s.start + len(text), end=s.end + len(text)) for s in second.spans or []]
                pairs.append(replace(first, text=text + second.text, spans=spans + moved))
    return LinkingSet(everyday.name.replace("everyday", "joined"), everyday.kb, pairs)
