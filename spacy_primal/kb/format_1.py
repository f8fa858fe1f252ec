"""Reading a KB of format 1, which release 0.1.0 wrote, as if it were of today's format. The file is never changed.

Format 1 differs in these ways:

- It has no entities. Each row of `senses` has its own id, description, title, aliases and IRI, and ids have no index.
- Its basis is "model" wherever no label decided.
- It does not list its marks, and its matcher has no checksum.
- It holds language codes as they were typed, so it may have `eng` beside `en`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import exp, log
from typing import Any

import msgspec
from msgspec.structs import replace

from spacy_primal._compute.memo import Memo
from spacy_primal.entries import Entity, RankedEntry, RankedSense
from spacy_primal.kb.connection import Connection
from spacy_primal.kb.entities import Listing, entity_of
from spacy_primal.kb.format import KbInfo, StoredMark
from spacy_primal.kb.matcher import Matcher, compile_matcher
from spacy_primal.kb.rows import SenseRow
from spacy_primal.kb.tables import Tables
from spacy_primal.languages import base_language
from spacy_primal.ranking.basis import unlabelled_basis

SENSES_INDEXED_AT_ONCE = 50_000
"""Up to this size, indexing the ids takes a few hundredths of a second, and a lookup or a link may wait for it."""
ENTRIES_COMPILED_AT_ONCE = 5000
"""Up to this size, compiling the other forms of the names takes about a hundredth of a second."""

_COLUMNS = {
    "name": "coalesce(title, CASE WHEN NOT by_alias THEN coalesce(spelling, expression) END)",
    "details": """
        CASE WHEN coalesce(title, aliases, iri) NOT NULL
        THEN json_object('title', title, 'aliases', json(coalesce(aliases, '[]')), 'iri', iri) END
    """,
    "differences": "NULL",
}
_INDEX_IDS = (
    "CREATE TEMP TABLE IF NOT EXISTS ids AS SELECT id, rowid AS sense, title FROM senses",
    "CREATE INDEX IF NOT EXISTS temp.by_id ON ids (id, sense, title)",
)
_AMONG = "IN (SELECT value FROM json_each(?))"
_CACHED_SEARCHES = 100_000
_TINY = 1e-100
_VOTE_ROUNDING = 0.0005
"""Votes are stored to three places."""
_BUNDLED_MODEL = "62bd0573b6578ec2"
_BUNDLED_WEIGHTS = {
    "skip-thought": 0.076295,
    "pattern": 0.025439,
    "relation": 0.246057,
    "n-grams": 0.447685,
    "profile": 0.602001,
}
"""What the log of each member's vote counts for in the hybrid of that release's bundled model."""


class Format1Tables(Tables):
    """See `Tables`. Ids are indexed in a temporary table when an entity is first needed."""

    _SENSES = (
        f"SELECT {', '.join(_COLUMNS.get(field, field) for field in SenseRow.__struct_fields__)}"
        " FROM entries LEFT JOIN senses USING (entry)"
    )
    lists_marks = False

    def _info(self) -> KbInfo:
        info = super()._info()
        languages: Counter[str] = Counter()
        for code, entries in info.languages.items():
            languages[base_language(code)] += entries
        return replace(info, languages=dict(languages))

    @property
    def _is_small(self) -> bool:
        return self.info.senses <= SENSES_INDEXED_AT_ONCE

    def _entries(self, condition: str, parameters: Sequence[Any]) -> list[RankedEntry]:
        entries = [_with_inferred_basis(entry, self.info) for entry in super()._entries(condition, parameters)]
        unnamed = [sense.id for entry in entries for sense in entry.senses if sense.name is None]
        return self._named(entries, unnamed) if unnamed and self._is_small else entries

    def entries_between(self, first: int, last: int) -> list[RankedEntry]:
        """See `Tables`. A walk through the KB can afford the index, so each sense has its entity's name."""
        entries = super().entries_between(first, last)
        shared = self._ids_named_differently([sense.id for entry in entries for sense in entry.senses])
        return self._named(entries, shared) if shared else entries

    def _ids_named_differently(self, ids: Sequence[str]) -> list[str]:
        """Those of the ids that have several senses, unless all of these have one title, which is then the name."""
        self._index_ids()
        rows = self._connection.query(
            f"SELECT id FROM ids WHERE id {_AMONG} GROUP BY id"
            " HAVING count(*) > 1 AND (count(title) < count(*) OR min(title) != max(title))",
            (_json(ids),),
        )
        return [id_ for (id_,) in rows]

    def _named(self, entries: list[RankedEntry], ids: Sequence[str]) -> list[RankedEntry]:
        """The entries, in which the senses with these ids have their entities' names."""
        names = {(entity.id, entity.lang or ""): entity.name for entity in self.entities_among(ids)}

        def named(entry: RankedEntry) -> RankedEntry:
            language = base_language(entry.lang)
            senses = [replace(sense, name=names.get((sense.id, language), sense.name)) for sense in entry.senses]
            return replace(entry, senses=tuple(senses))

        return list(map(named, entries))

    def _index_ids(self) -> None:
        for statement in _INDEX_IDS:
            self._connection.query(statement)

    def entities_among(self, ids: Sequence[str]) -> list[Entity]:
        """See `Tables`."""
        self._index_ids()
        listings = defaultdict(list)
        with self._checked:
            # The test of the rank tells SQLite that the join need not be an outer one, which would scan the entries.
            condition = f"rank > 0 AND senses.rowid IN (SELECT sense FROM ids WHERE id {_AMONG}) ORDER BY +entry, rank"
            for row in self._rows(condition, (_json(ids),)):
                listings[row.id, base_language(row.lang)].append(Listing.of(row))
        return [entity_of(same, language) for (_, language), same in listings.items()]

    def entities(self, id_: str) -> list[Entity]:
        """See `Tables`."""
        return self.entities_among([id_])

    def entities_for_link(self, entry: RankedEntry, sense: RankedSense) -> list[Entity]:
        """See `Tables`. In a large KB, a sense that knows its entity's name stands for the entity."""
        if self._is_small or sense.name is None:
            return self.entities(sense.id)
        return [entity_of([Listing(sense, sense.spelling or entry.expression)], entry.lang)]

    def known_ids(self, ids: Sequence[str]) -> set[str]:
        """See `Tables`."""
        return self._ids_among("senses", ids)

    def sense_vectors_fingerprint(self) -> None:
        """This format stores no vectors."""

    def marks(self) -> list[StoredMark]:
        """The labels from files that are not among the sources."""
        if self.info.scorer == "export":  # every entry stands as an export gave it, so no mark was applied
            return []
        rows = self._connection.query(
            "SELECT lang, expression, label_source, CASE WHEN has_primal THEN id END, description"
            " FROM entries CROSS JOIN senses USING (entry) WHERE basis = 'label' AND rank = 1"
            f" AND label_source NOT NULL AND label_source NOT {_AMONG}",
            (_json(self.info.sources),),
        )
        with self._checked:
            return msgspec.convert(rows, list[StoredMark])

    def matcher(self) -> Matcher:
        """Compiled anew for a small KB, since a trie without a checksum is not safe to load. Else the keys' index."""
        if self.info.entries > ENTRIES_COMPILED_AT_ONCE:
            return Matcher(_IndexedKeys(self._connection), has_forms=False)
        with self._checked:
            rows = self._connection.query("SELECT key, language, expression FROM entries")
            return Matcher(compile_matcher(msgspec.convert(rows, list[tuple[str, str, str]])))

    def adapted_entries(self) -> set[tuple[str, str]]:
        """See `Tables`."""
        return {(key, base_language(code)) for key, code in super().adapted_entries()}


class _IndexedKeys:
    """The keys, read one at a time."""

    def __init__(self, connection: Connection) -> None:
        query = "SELECT min(key) FROM entries WHERE key >= ?"
        self._first_from: Memo[str, object] = Memo(
            lambda text: connection.query(query, (text,))[0][0], _CACHED_SEARCHES
        )

    def __contains__(self, key: str) -> bool:
        return self._first_from[key] == key

    def iterkeys(self, prefix: str) -> Iterator[str]:
        """See `Records`."""
        key = self._first_from[prefix]
        while isinstance(key, str) and key.startswith(prefix):
            yield key
            key = self._first_from[key + "\0"]


def _json(values: Sequence[str]) -> str:
    return msgspec.json.encode(values).decode()


def _with_inferred_basis(entry: RankedEntry, info: KbInfo) -> RankedEntry:
    """The entry with the basis "order" or "title" where its votes and titles show that they decided."""
    voted = [sense for sense in entry.senses if sense.votes]
    if entry.basis != "model" or len(voted) < 2:
        return entry
    first = voted[0]
    overruled = any(_was_passed(other, first, info) for other in voted[1:] if other.votes.keys() == first.votes.keys())
    basis = unlabelled_basis(entry.expression, entry.senses, entry.has_primal, "order" if overruled else "model")
    return replace(entry, basis=basis)


def _was_passed(other: RankedSense, first: RankedSense, info: KbInfo) -> bool:
    """Whether evidence put the first sense above another that the KB's scorer likes as much or more."""
    if info.scorer in first.votes:
        return other.votes[info.scorer] > first.votes[info.scorer]
    if info.scorer != "hybrid":
        return False
    if other.votes != first.votes and all(other.votes[member] >= vote for member, vote in first.votes.items()):
        return True  # no member of a hybrid has a negative weight
    if info.model != _BUNDLED_MODEL:
        return False

    def log_odds(error: float) -> float:
        """The hybrid's, of the other sense against the first, if rounding moved every vote by this much."""
        return sum(
            _BUNDLED_WEIGHTS.get(member, 0)
            * (log(max(other.votes[member] + error, _TINY)) - log(max(vote - error, _TINY)))
            for member, vote in first.votes.items()
        )

    return log_odds(_VOTE_ROUNDING) >= 0 and other.score < first.score * exp(log_odds(-_VOTE_ROUNDING))
