"""A KB's folded expressions, as the mention finder searches them."""

from collections.abc import Iterator
from typing import Protocol
from zlib import crc32

from marisa_trie import Trie

from spacy_primal._compute.memo import Memo
from spacy_primal.kb.connection import damage
from spacy_primal.kb.store import KnowledgeBase

_FIRST_FROM = "SELECT min(key) FROM entries WHERE key >= ?"
_CACHED_SEARCHES = 100_000


class Keys(Protocol):
    """A set of strings that can be searched by prefix."""

    def __contains__(self, key: str) -> bool: ...

    def iterkeys(self, prefix: str) -> Iterator[str]:
        """The keys that start with the prefix."""


class _IndexedKeys:
    """The keys, read one at a time from the index of the table of entries."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._first_from: Memo[str, object] = Memo(lambda text: kb.query(_FIRST_FROM, (text,))[0][0], _CACHED_SEARCHES)

    def __contains__(self, key: str) -> bool:
        return self._first_from[key] == key

    def iterkeys(self, prefix: str) -> Iterator[str]:
        """See `Keys`."""
        key = self._first_from[prefix]
        while isinstance(key, str) and key.startswith(prefix):
            yield key
            key = self._first_from[key + "\0"]


def load_keys(kb: KnowledgeBase) -> Keys:
    """The KB's compiled trie. MARISA would crash the process on a damaged one, so it is used only with its checksum."""
    if kb.info.matcher_checksum is None:
        return _IndexedKeys(kb)
    match kb.query("SELECT trie FROM matcher"):
        case [(bytes(compiled),)] if crc32(compiled) == kb.info.matcher_checksum:
            trie: Keys = Trie().frombytes(compiled)
            return trie
    raise damage(kb.path, "its list of expressions does not match its checksum")
