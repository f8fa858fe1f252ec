"""Descriptions with their kinds, and the words that open people's names. No person labelled any of them.

A noun's kind is that of its first sense in WordNet, and a Wikipedia lead has the kind of the noun after its "is a".
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from kb_builder.io.streams import Source
from kb_builder.thesauri.wordnet import read_database
from spacy_primal.linking.document.kinds import Kind
from spacy_primal.linking.mentions.grammar import function_words
from spacy_primal.linking.mentions.name_words import NameWords
from spacy_primal.linking.mentions.words import jieba
from spacy_primal.text import simplify

PERSON, PLACE, ORGANIZATION, OTHER = range(len(Kind._fields))

ROOTS = {
    PERSON: "person.1 spiritual_being.1 fictional_character.1 homo.2",
    PLACE: "region.3 region.1 geographic_point.1 location.1 structure.1 facility.1 way.6 body_of_water.1 land.4 "
    "geological_formation.1 state.4 community.1 village.1 colony.1",
    ORGANIZATION: "organization.1 body.2 assembly.4 set.5",
}
"""The WordNet senses under which each kind lies. The nearest one above a sense decides."""

PEOPLE, ARTIFACTS, PLANTS = "noun.18", "noun.06", "noun.20"
"""Three of WordNet's lexicographer files."""

FORMS_OF_ADDRESS = "Mr Ms Mrs Miss Dr Prof Sen Gov Rep Gen Lt Col Sgt Capt Rev Sir Lord Lady Queen Pope"
"""Wikipedia avoids these, or has them in its titles, so they cannot be counted there."""

LEAST_COUNT = 3

_PREDICATE = re.compile(r"\b(?:is|was|are|were) (?:an?|the) (.*)", re.DOTALL)
_CHINESE_PREDICATE = re.compile(r"^[^。]{0,40}?[是为]([^，。；（]{2,40})[，。；]")
_NAME = re.compile(r"([^\W\d]{2,}) (?:[^\W\d]+\.? )?[^\W\d]{2,}")
_WORD_BEFORE = re.compile(r"\b([A-Z][a-z]+)\.? \Z")


class Example(NamedTuple):
    """A text, and the index in `Kind` of what it describes."""

    text: str
    kind: int


def _records(path: Path) -> Iterator[dict[str, Any]]:
    return (msgspec.json.decode(line) for _, line in Source(path).placed_lines())


class Nouns:
    """WordNet's nouns, from the folder of its database files."""

    def __init__(self, folder: Path) -> None:
        self.senses: dict[str, list[str]] = {}
        self.synsets = {id_: own for id_, own in read_database(folder).synsets.items() if id_.startswith("n")}
        for line in (folder / "index.noun").read_text().splitlines():
            if not line.startswith(" "):
                fields = line.split()
                self.senses[fields[0]] = [f"n{offset}" for offset in fields[-int(fields[2]) :]]
        roots = {
            self.senses[word][int(number) - 1]: kind
            for kind, names in ROOTS.items()
            for word, number in (name.split(".") for name in names.split())
        }

        @cache
        def kind(synset: str | None) -> int:
            if synset is None:
                return OTHER
            if self.synsets[synset].topic == PEOPLE:
                return PERSON
            return roots[synset] if synset in roots else kind(self.synsets[synset].parent)

        self.kind = kind

    def kind_of_word(self, word: str) -> int | None:
        """That of a noun's first sense, unless the next ones are as usual and differ, as with "capital" and "plant"."""
        if word not in self.senses:
            return None
        first, *others = map(self.kind, self.senses[word][:3])
        if first != OTHER and any(self.synsets[id_].topic == PLANTS for id_ in self.senses[word][1:2]):
            return None
        if first != OTHER or self.synsets[self.senses[word][0]].topic == ARTIFACTS:
            return first
        return OTHER if set(others) <= {OTHER} else None

    def examples(self) -> Iterator[Example]:
        """Each gloss and each noun."""
        yield from (Example(own.definition, self.kind(id_)) for id_, own in self.synsets.items())
        for word in filter(str.isalpha, self.senses):
            if (kind := self.kind_of_word(word)) is not None:
                yield from (Example(word, kind), Example(f"a {word}", kind))


class Lead(NamedTuple):
    """The start of a Wikipedia article that says what its subject is."""

    title: str
    text: str
    predicate: str
    """What follows "is a"."""
    head: str
    """The noun that says it."""
    kind: int


def english_leads(data: Path, nouns: Nouns) -> Iterator[Lead]:
    """The leads whose predicate ends in a noun that WordNet has."""
    for record in _records(data / "training/en-wikipedia/descriptions.jsonl.gz"):
        if not (found := _PREDICATE.search(record["description"][:300])):
            continue
        head = ""
        for word in re.findall(r"[\w'-]+|\S", found[1]):
            is_participle = word.endswith(("ed", "ing", "wn")) and nouns.kind_of_word(word) in (None, OTHER)
            if word in function_words("en") or not word[0].isalnum() or (head and is_participle):
                break
            head = word if word in nouns.senses else ""
        if (kind := nouns.kind_of_word(head)) is not None:
            yield Lead(record["id"], record["description"], found[1], head, kind)


def chinese_leads(data: Path, sure_kind: Callable[[str], int | None]) -> Iterator[Lead]:
    """The leads whose predicate ends in a noun of which `sure_kind` knows the kind."""
    for record in _records(data / "training/zh-wikipedia/articles.jsonl.gz"):
        if found := _CHINESE_PREDICATE.match(text := simplify(record["text"][:200])):
            head, tag = jieba.tag(found[1], False)[-1]
            if tag == "n" and (kind := sure_kind(head)) is not None:
                yield Lead(record["title"], text, text[found.start(1) :], head, kind)


def count_name_words(data: Path, leads: list[Lead], nouns: Nouns) -> NameWords:
    """Given names mostly open the titles of people's articles. Titles are nouns for people, or stand before them."""
    people = {lead.title for lead in leads if lead.kind == PERSON}
    opens: Counter[tuple[str, bool]] = Counter()
    for lead in leads:
        if (name := _NAME.fullmatch(lead.title.partition(" (")[0])) and name[0].istitle():
            opens[name[1], lead.kind == PERSON] += 1
    before: Counter[tuple[str, bool]] = Counter()
    in_lower_case: Counter[str] = Counter()
    known = {lead.title for lead in leads}
    for path in sorted((data / "training/en-wikipedia").glob("articles-*")):
        for record in _records(path):
            in_lower_case.update(record["text"].split())
            for span in record["spans"]:
                start = span["start"]
                if span["id"] in known and (word := _WORD_BEFORE.search(record["text"], max(start - 20, 0), start)):
                    before[word[1], span["id"] in people and word[0][-2] != "."] += 1

    def is_ordinary(word: str) -> bool:
        return in_lower_case[word.lower()] > in_lower_case[word] / 2

    given = {
        word
        for word, _ in opens
        if opens[word, True] > opens[word, False]
        and (opens[word, True] >= 3 * LEAST_COUNT or not is_ordinary(word))
        and word.lower() not in function_words("en")
    }
    roles = {
        word.title()
        for word, synsets in nouns.senses.items()
        if word.isalpha() and nouns.kind(synsets[0]) == PERSON and in_lower_case[word] >= 3 * LEAST_COUNT
    }
    seen = {word for word, _ in before if before[word, True] >= max(LEAST_COUNT, 2 * before[word, False])}
    seen = {word for word in seen if is_ordinary(word) or before[word, True] > 3 * LEAST_COUNT + opens[word, True]}
    titles = {
        word for word in roles | seen if word not in given or before[word, True] > opens[word, True] + LEAST_COUNT
    }
    titles.update(FORMS_OF_ADDRESS.split())
    return NameWords(frozenset(given - titles), frozenset(titles))
