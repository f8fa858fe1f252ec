"""A WordNet in memory, and reading one from Princeton's database files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kb_builder.io.streams import Source
from spacy_primal.errors import BadRecord
from spacy_primal.text import expression_key

_PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
# Hypernym, instance hypernym, pertainym and attribute. The last two hang adjectives on their nouns.
_PARENT_POINTERS = {"n": ("@", "@i"), "v": ("@",), "a": ("\\", "="), "s": ("&",), "r": ("\\",)}
_SYNTACTIC_MARKER = re.compile(r"\((?:a|p|ip)\)$")


class Synset(NamedTuple):
    """A sense that some words share."""

    words: list[str]
    """Folded."""
    part_of_speech: str
    parent: str | None
    """The id of a broader synset."""
    topic: str
    """The lexicographer file, which gathers the synsets that have no class above them."""
    definition: str = ""


class WordNet(NamedTuple):
    """Synsets by id, and the base forms of irregular words."""

    synsets: dict[str, Synset]
    irregular: dict[str, list[str]]
    english: bool


def is_database(path: Path) -> bool:
    """Whether this is a folder in Princeton's format, such as /usr/share/wordnet."""
    return (path / "data.noun").is_file()


def read_database(folder: Path) -> WordNet:
    """Read `data.*` and `*.exc`, as the manual page wndb(5WN) lays them out."""
    wordnet = WordNet({}, {}, english=True)
    for letter, name in _PARTS_OF_SPEECH.items():
        for place, line in _lines(folder / f"data.{name}"):
            if not line.startswith("  "):  # the licence
                wordnet.synsets[letter + line[:8]] = _synset(place, line, letter)
        for _, line in _lines(folder / f"{name}.exc"):
            form, *bases = line.split()
            wordnet.irregular.setdefault(form, []).extend(bases)
    return wordnet


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    return Source(path).placed_lines() if path.exists() else iter(())


def _synset(place: str, line: str, letter: str) -> Synset:
    head, _, gloss = line.partition("|")
    try:
        _, topic, kind, size, *fields = head.split()
        words, (count, *pointers) = fields[: 2 * int(size, 16) : 2], fields[2 * int(size, 16) :]
        parents = [
            pointers[at + 2].replace("s", "a") + pointers[at + 1]
            for at in range(0, 4 * int(count), 4)
            if pointers[at] in _PARENT_POINTERS[kind]
        ]
    except (ValueError, LookupError) as error:
        raise BadRecord(place, "this line is no WordNet synset.", "Install the WordNet again.") from error
    words = [expression_key(_SYNTACTIC_MARKER.sub("", word).replace("_", " ")) for word in words]
    definition = gloss.partition('; "')[0].strip()  # examples follow in quotes
    return Synset(words, letter, next(iter(parents), None), f"{_PARTS_OF_SPEECH[letter]}.{topic}", definition)


def one_sense_words(wordnet: WordNet) -> dict[str, str]:
    """The words that are in one synset only, with its definition."""
    found: dict[str, str | None] = {}
    for synset in wordnet.synsets.values():
        for word in set(synset.words):
            found[word] = None if word in found else synset.definition
    return {word: definition for word, definition in found.items() if definition}
