"""The expressions that a user may have meant. Only the KB's index is read, so its size hardly matters."""

import json
from collections.abc import Iterator
from difflib import get_close_matches

from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.text import expression_key

_SUGGESTIONS = 5
_NEIGHBOURS = 100
_LEAST_SIMILARITY = 0.65
_LONGEST_KEY = 100

# Each step jumps over all the keys that share the last one's next character.
_NEXT_CHARACTERS = """
    WITH RECURSIVE found(start) AS (
        SELECT substr(min(key), 1, length(?1) + 1) FROM entries WHERE key > ?1
        UNION
        SELECT (SELECT substr(min(key), 1, length(?1) + 1) FROM entries WHERE key > start || char(0x10FFFF))
        FROM found WHERE substr(start, 1, length(?1)) = ?1
    )
    SELECT start FROM found WHERE substr(start, 1, length(?1)) = ?1
"""
_CANDIDATES = """
    SELECT key, expression FROM entries WHERE key IN (
        SELECT value FROM json_each(?1)
        UNION SELECT * FROM (SELECT key FROM entries WHERE key < ?2 ORDER BY key DESC LIMIT ?3)
        UNION SELECT * FROM (SELECT key FROM entries WHERE key > ?2 ORDER BY key LIMIT ?3)
    )
"""


def near_names(kb: KnowledgeBase, expression: str) -> list[str]:
    """The KB's expressions that are one slip away from this one, begin like it, or are part of it; best first."""
    key = expression_key(expression).encode(errors="replace").decode()[:_LONGEST_KEY]
    if not key:
        return []
    slips = set(_slips(kb, key))
    parts = [key[:cut] for cut in range(2, len(key))] + [key[cut:] for cut in range(1, len(key) - 1)]
    names = dict(kb.connection.query(_CANDIDATES, (json.dumps([*slips, *parts]), key, _NEIGHBOURS)))
    likely = [name for name in names if (name in slips and len(key) > 1) or name.startswith(key)]
    # Where no name is as near as that, a looser likeness must be a strong one.
    best = get_close_matches(key, likely, _SUGGESTIONS, 0)
    best = best or get_close_matches(key, names, _SUGGESTIONS, _LEAST_SIMILARITY)
    return [names[name] for name in best]


def _slips(kb: KnowledgeBase, key: str) -> Iterator[str]:
    """The key with one character dropped, swapped with the next, added or changed."""
    for cut in range(len(key)):
        head, tail = key[:cut], key[cut:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[0] + tail[2:]
        for (start,) in kb.connection.query(_NEXT_CHARACTERS, (head,)):
            yield start + tail
            yield start + tail[1:]
