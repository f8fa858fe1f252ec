"""What lies above an entity, and which types and broader entities a KB knows."""

from collections import Counter

import msgspec

from spacy_primal._compute.memo import Memo
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.text import without_surrogates

_CACHED_IDS = 50_000
_SAMPLED_ENTITIES = 5000

# The search for the bare text spares nearly every row the parsing of its JSON.
_LISTS = """
    SELECT 1 FROM entities WHERE details LIKE '%' || ? || '%'
    AND EXISTS (SELECT * FROM json_each(details, ?) WHERE value = ? COLLATE {collation}) LIMIT 1
"""
_SOME_TYPES = f"""
    SELECT value FROM (SELECT details FROM entities WHERE instr(details, '"types":') LIMIT {_SAMPLED_ENTITIES}),
    json_each(details, '$.types')
"""


class Hierarchy:
    """Walks upwards from ids, so that only the entities on the way are read."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb
        self._parents: Memo[str, frozenset[str]] = Memo(self._read_parents, _CACHED_IDS)
        self._above: Memo[str, frozenset[str]] = Memo(self._walk, _CACHED_IDS // 10)

    def above(self, id_: str) -> frozenset[str]:
        """The id and all that is broader than it, in any language. The KB need not hold it, and may have cycles."""
        return self._above[id_]

    def _read_parents(self, id_: str) -> frozenset[str]:
        return frozenset(parent for entity in self._kb.entity_in_all_languages(id_) for parent in entity.broader)

    def _walk(self, id_: str) -> frozenset[str]:
        seen, waiting = {id_}, [id_]
        while waiting:
            new = self._parents[waiting.pop()] - seen
            seen |= new
            waiting += new
        return frozenset(seen)


def is_type(kb: KnowledgeBase, type_: str) -> bool:
    """Whether some entity has this type, in any letter case."""
    return _is_listed(kb, "types", type_, "NOCASE")


def is_broader(kb: KnowledgeBase, id_: str) -> bool:
    """Whether some entity names this one as broader."""
    return _is_listed(kb, "broader", id_, "BINARY")


def _is_listed(kb: KnowledgeBase, field: str, value: str, collation: str) -> bool:
    if kb.format_version == 1:  # it stores neither
        return False
    value = without_surrogates(value)
    parameters = (msgspec.json.encode(value).decode(), f"$.{field}", value)
    return bool(kb.connection.query(_LISTS.format(collation=collation), parameters))


def common_types(kb: KnowledgeBase) -> list[str]:
    """The five commonest types among the first entities that have any."""
    rows = [] if kb.format_version == 1 else kb.connection.query(_SOME_TYPES)
    return [type_ for (type_,), _ in Counter(rows).most_common(5)]
