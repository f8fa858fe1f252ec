"""A small file for every name that the manual's examples use."""

import json
import shutil
from random import Random

import openpyxl
import pytest
from xopen import xopen

import kb_builder

SENSES = {"Apple": "The apple is the round fruit of a tree.", "Apple (film)": "Apple is a film of 1998."}
WIKI = "<mediawiki>{}</mediawiki>".format(
    "".join(f"<page><title>{t}</title><revision><text>{text}</text></revision></page>" for t, text in SENSES.items())
)
ITEM = {"id": "Q89", "labels": {"en": {"language": "en", "value": "apple"}}}
APPLE = "<http://dbpedia.org/resource/Apple>"
DOCUMENT = {"text": "She ate an apple.", "spans": [{"start": 11, "end": 16, "id": "Apple"}]}
TEXTS = {
    **dict.fromkeys(["dump.xml.bz2", "zhwiki-latest-pages-articles.xml.bz2"], WIKI),
    "newer.xml.bz2": WIKI.replace("1998", "1980"),
    "latest-all.json.gz": f"[\n{json.dumps(ITEM)}\n]\n",
    "labels_en.ttl.bz2": f'{APPLE} <http://www.w3.org/2000/01/rdf-schema#label> "Apple"@en .\n',
    "short_abstracts_en.ttl.bz2": f'{APPLE} <http://www.w3.org/2000/01/rdf-schema#comment> "A fruit."@en .\n',
    "transitive_redirects_en.ttl.bz2": (
        f"<http://dbpedia.org/resource/Malus> <http://dbpedia.org/ontology/wikiPageRedirects> {APPLE} .\n"
    ),
    "terms.csv": "词条,Meaning\n苹果,一种水果\n",
    **dict.fromkeys(["docs.jsonl", "documents.jsonl", "labelled.jsonl", "news.jsonl.gz"], json.dumps(DOCUMENT)),
    **dict.fromkeys(["news.txt", "articles.txt"], "The apple is a fruit. It grows on a tree.\n" * 3),
}


def language():
    """The corpus, dictionary and thesauri of a made-up language. Each word has its topic's neighbours."""
    chance = Random(0)
    topics = {word: n % 6 for n, word in enumerate(["医生", *(f"word{n}" for n in range(120))])}
    near = [[f"near{topic}x{n}" for n in range(6)] for topic in range(6)]

    def text(word):
        return " ".join(chance.sample(near[topics[word]], 3))

    glosses = {word: text(word) for word in topics} | {word: "a neighbour" for own in near for word in own}
    return {
        "wiki.txt": "".join(f"{text(word)} {word} {text(word)}.\n" for word in [*topics] * 5),
        "dictionary.jsonl": "\n".join(json.dumps({"expression": w, "senses": [glosses[w]]}) for w in topics),
        "cilin.txt": "".join(f"Aa0{topic}A01= {' '.join(own)}\n" for topic, own in enumerate(near)),
        "wordnet/data.noun": "".join(f"{n:08} 05 n 01 {w} 0 000 | {glosses[w]}\n" for n, w in enumerate(glosses)),
    }


@pytest.fixture(scope="session")
def named_files(root, toy_entries, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    parts = {"train.jsonl": toy_entries[:8], "dev.jsonl": toy_entries[8:12], "entries.jsonl": toy_entries[:2]}
    texts = TEXTS | language() | {name: "\n".join(map(json.dumps, part)) for name, part in parts.items()}
    for name, text in texts.items():
        (folder / name).parent.mkdir(exist_ok=True)
        with xopen(folder / name, "wt", threads=0) as file:
            file.write(text)
    book = openpyxl.Workbook()
    for row in [("term", "definition"), *(("apple", text) for text in SENSES.values())]:
        book.active.append(row)
    book.save(folder / "glossary.xlsx")
    for name in ("wiki.kb", "my.kb"):
        kb_builder.build(folder / "dump.xml.bz2", folder / name, lang="en")
    (folder / "spacy_primal/data").mkdir(parents=True)
    shutil.copy(root / "spacy_primal/data/starter.kb", folder / "spacy_primal/data")
    return folder


@pytest.fixture
def folder(named_files, tmp_path, monkeypatch):
    """The working folder, with a copy of those files."""
    shutil.copytree(named_files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path
