"""Searching a KB's expressions as a user types them, and counting its types."""

from collections import defaultdict
from functools import cache
from itertools import product

import msgspec

from spacy_primal.kb.name_forms import plain
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.text import expression_key, fold, without_surrogates

_LAST_ACCENTED = 0x24FF
_LONGEST_QUERY = 200
_INDEXED_LETTERS = 2
"""So many first letters of a query are looked up in the index, with each of their accents."""

# ?1 is the key, ?2 its pattern, and ?3 the limit. Whole names come first, and of those the exact spelling.
_BEGINNING = """
    SELECT entry FROM json_each(?4) AS start
    CROSS JOIN entries ON entries.key >= start.value AND entries.key < start.value || char(0x10FFFF)
    WHERE entries.key GLOB ?2 || '*'
    ORDER BY entries.key != ?1, NOT entries.key GLOB ?2, length(entries.key), entries.key LIMIT ?3
"""
_CONTAINING = "SELECT entry FROM entries WHERE key GLOB '*' || ?2 || '*' ORDER BY length(key), key LIMIT ?3"
_TYPES = """
    SELECT value FROM (SELECT details FROM entities WHERE instr(details, '"types":')), json_each(details, '$.types')
    GROUP BY value ORDER BY count(*) DESC, value
"""


@cache
def plain_letters() -> dict[str, str]:
    """Each folded character that `plain` changes, with what it becomes."""
    characters = map(chr, range(_LAST_ACCENTED + 1))
    return {each: plain(each) for each in characters if plain(each) != each and fold(each) == each}


@cache
def _accented() -> dict[str, str]:
    """For each plain letter, the characters that become it."""
    found: dict[str, str] = defaultdict(str)
    for accented, bare in plain_letters().items():
        found[bare] += accented
    return dict(found)


def search_entries(kb: KnowledgeBase, query: str, limit: int, *, inside: bool = False) -> list[int]:
    """The numbers of up to `limit` entries that begin with the query, whatever their accents; the shortest first.

    With `inside`, those that contain it follow. That reads the whole index.
    """
    key = _storable_key(query)
    if not key or len(key) > _LONGEST_QUERY or "\0" in key:
        return []
    bare = [plain(character) if len(plain(character)) == 1 else character for character in key]
    spellings = [letter + _accented().get(letter, "") for letter in bare]
    # In brackets, GLOB's wildcards are plain characters. A caret would negate the class.
    pattern = "".join(each if each == "^" else f"[{each}]" for each in spellings)
    starts = msgspec.json.encode(["".join(each) for each in product(*spellings[:_INDEXED_LETTERS])]).decode()
    rows = kb.connection.query(_BEGINNING, (key, pattern, limit, starts))
    if inside and len(rows) < limit:
        rows += kb.connection.query(_CONTAINING, (key, pattern, limit))
    return [number for (number,) in dict.fromkeys(rows)][:limit]


def near_entries(kb: KnowledgeBase, query: str) -> list[int]:
    """The numbers of the entries of the query's near names, in every language."""
    sql = "SELECT entry FROM entries WHERE key = ?"
    return [number for name in kb.near_names(query) for (number,) in kb.connection.query(sql, (expression_key(name),))]


def entry_number(kb: KnowledgeBase, expression: str, lang: str) -> int | None:
    """The number of an expression's entry in a language, which is empty for none. None if there is no such entry."""
    query = "SELECT entry FROM entries WHERE key = ? AND ?2 IN (language, lang) ORDER BY lang IS NOT ?2"
    rows = kb.connection.query(query, (_storable_key(expression), without_surrogates(lang)))
    return next((number for (number,) in rows), None)


def _storable_key(expression: str) -> str:
    return without_surrogates(expression_key(expression))


def all_types(kb: KnowledgeBase) -> list[str]:
    """The types that entities have, the commonest first. This reads every entity."""
    return [] if kb.format_version == 1 else [type_ for (type_,) in kb.connection.query(_TYPES)]
