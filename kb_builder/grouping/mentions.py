"""Counts how often a source's descriptions name each entity, which shows how well known it is."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from marisa_trie import Trie
from msgspec.structs import replace

from kb_builder.io.scratch import insert_rows, scratch_database
from kb_builder.sources.text.titles import split_title
from spacy_primal.entries import Entry, Sense
from spacy_primal.text import HAN, expression_key, standardize

_BYTES_READ = 300
"""Of each description, in UTF-8. That is about as much to read in English as in Chinese, where it is 100 characters."""
_LONGEST_NAME = 64
_NAME_START = re.compile(rf"[{HAN}]|\b[^\Wa-z\d]")
"""A name starts at a Han character, or at a word that is not in English lower case."""
_RIVAL_NAMES = """
    SELECT DISTINCT name FROM names
    WHERE expression IN (SELECT expression FROM names GROUP BY expression HAVING min(name) < max(name))
"""


class MentionCounts:
    """The number of descriptions that have each entity's name. Entities of one name share its mentions.

    A count can only decide between entities of different names that have another expression in common, as Albert
    Einstein and Bob Einstein do. Only such names are counted and held in memory.

    Args:
        entries: Streams all the entries of a source. It is called twice: for the names, and for the descriptions.
    """

    def __init__(self, entries: Callable[[], Iterable[Entry]]) -> None:
        with scratch_database("CREATE TABLE names (expression, name)") as db:
            insert_rows(db, "names", _names_by_expression(entries()))
            names = [name for (name,) in db.execute(_RIVAL_NAMES)]
        self._counts = _count(names, entries()) if names else {}

    def added(self, sense: Sense, listed_under: str, expression: str) -> Sense:
        """The sense as it stands under `expression`, with its mentions if its name is another than that.

        Args:
            sense: As the source gives it.
            listed_under: The expression under which the source gives it.
            expression: That expression again, or one of the sense's other names.
        """
        name = _name(sense, listed_under)
        if name not in self._counts or _has_better_measure(sense) or expression_key(name) == expression_key(expression):
            return sense
        return replace(sense, popularity=(*sense.popularity, ("mentions", self._counts[name])))


def _name(sense: Sense, expression: str) -> str:
    return standardize(sense.name or sense.title or sense.spelling or expression)


def _has_better_measure(sense: Sense) -> bool:
    return sense.count is not None or "sitelinks" in dict(sense.popularity)


def _own_senses(entries: Iterable[Entry]) -> Iterator[tuple[Sense, str]]:
    """Each sense that is neither exported nor a copy under an alias, with its entry's expression."""
    for entry in entries:
        for sense in () if entry.ranking else entry.senses:
            if not sense.by_alias:
                yield sense, entry.expression


def _names_by_expression(entries: Iterable[Entry]) -> Iterator[tuple[str, str]]:
    """The key of each expression that is not its sense's name, with that name, if text would write the name out."""
    for sense, listed_under in _own_senses(entries):
        if not (sense.aliases or sense.name or sense.title) or _has_better_measure(sense):
            continue
        name = _name(sense, listed_under)
        if 1 < len(name) <= _LONGEST_NAME and _NAME_START.match(name) and not split_title(name, square=True)[1]:
            keys = map(expression_key, {listed_under, sense.title or name, *sense.aliases} - {name})
            yield from ((key, name) for key in set(keys) - {expression_key(name)})


def _count(names: list[str], entries: Iterable[Entry]) -> dict[str, int]:
    """For each name, the descriptions of other things that have it, divided among the entities of that name."""
    names_in = _name_finder(names)
    mentions = Counter(dict.fromkeys(names, 0))
    ids: defaultdict[str, set[str]] = defaultdict(set)
    for sense, listed_under in _own_senses(entries):
        if (own := _name(sense, listed_under)) in mentions:
            ids[own].add(sense.id)
        opening = sense.description[:_BYTES_READ].encode()[:_BYTES_READ].decode(errors="ignore")
        if found := set(names_in(standardize(opening))):
            mentions.update(found - {split_title(own, square=True)[0]})
    return {name: count // len(ids[name]) for name, count in mentions.items()}


def _name_finder(names: list[str]) -> Callable[[str], Iterator[str]]:
    """A function that yields each of these names wherever a text has it, unless that is inside a word."""
    trie = Trie(names)
    # Most places in a text are ruled out by their first two characters, far faster than the trie would do it.
    openings = {name[:2] for name in names}
    first, second = (re.escape("".join({name[place] for name in names})) for place in (0, 1))
    likely_starts = re.compile(f"[{first}](?=[{second}])")

    def names_in(text: str) -> Iterator[str]:
        for start in map(re.Match.start, likely_starts.finditer(text)):
            if text[start : start + 2] in openings and _NAME_START.match(text, start):
                for name in trie.prefixes(text[start : start + _LONGEST_NAME]):
                    if not text[start + len(name) : start + len(name) + 1].islower():
                        yield name

    return names_in
