"""The queries that depend on a KB's format, for today's format. `format_1` overrides them for the first one."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any
from zlib import crc32

import msgspec
from marisa_trie import Trie

from spacy_primal.entries import Entity, RankedEntry, RankedSense
from spacy_primal.kb.connection import Connection, damage
from spacy_primal.kb.format import KbInfo, StoredMark
from spacy_primal.kb.matcher import Matcher
from spacy_primal.kb.rows import SENSE_COLUMNS, SENSE_VECTORS, SenseRow, details_in, entries_in, sense_rows

_decode_names = msgspec.json.Decoder(tuple[str, ...]).decode


class _Checked(AbstractContextManager[None]):
    """Reports a value that cannot be decoded as damage to the file."""

    def __init__(self, connection: Connection) -> None:
        self._path = connection.path

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, TypeError | ValueError | msgspec.MsgspecError):
            raise damage(self._path, f"a record cannot be read ({error})") from error


class _EntityRow(msgspec.Struct, array_like=True, gc=False):
    language: str
    name: str
    description: str
    details: str | None
    other_names: str | None

    def entity(self, id_: str) -> Entity:
        details = details_in(self.details)
        names = details.aliases + (_decode_names(self.other_names) if self.other_names else ())
        return Entity(
            id=id_,
            lang=self.language or None,
            name=self.name,
            description=self.description,
            aliases=tuple([alias for alias in dict.fromkeys(names) if alias != self.name]),
            iri=details.iri,
            types=details.types,
            broader=details.broader,
        )


class Tables:
    """Reads entries, entities, marks and keys from an open KB."""

    # The outer joins give a row also where damage has taken a sense or an entity, so that the loss is noticed.
    _SENSES = f"SELECT {SENSE_COLUMNS} FROM entries LEFT JOIN senses USING (entry) LEFT JOIN entities USING (entity)"
    _ENTITIES = f"SELECT {', '.join(_EntityRow.__struct_fields__)} FROM entities WHERE id = ?"
    _VECTORS = f"""
        SELECT value FROM entries CROSS JOIN learned USING (entry)
        WHERE key = ? AND language = ? AND kind = {SENSE_VECTORS}
    """

    lists_marks = True
    """Whether `marks` is what the KB recorded. Otherwise they are told from other labels by their file's name."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._checked = _Checked(connection)
        self.info = self._info()

    def _info(self) -> KbInfo:
        with self._checked:
            [(stored,)] = self._connection.query("SELECT json FROM info")
            return msgspec.json.decode(stored, type=KbInfo)

    def _rows(self, condition: str, parameters: Sequence[Any]) -> list[SenseRow]:
        return sense_rows(self._connection.query(f"{self._SENSES} WHERE {condition}", parameters))

    def _entries(self, condition: str, parameters: Sequence[Any]) -> list[RankedEntry]:
        with self._checked:
            return entries_in(self._rows(condition, parameters))

    def entries_under(self, key: str) -> list[RankedEntry]:
        """The entry of a folded expression in each language."""
        entries = self._entries("key = ? ORDER BY entries.language, rank", (key,))
        if not entries:
            self._check_miss("entries", "key", key)
        return entries

    def _check_miss(self, table: str, column: str, value: str) -> None:
        """SQLite takes zeroed cells of an index for NULLs, and misses. They then stand beside the missed value."""
        for side, order in ((">", "ASC"), ("<", "DESC")):
            query = f"SELECT {column} FROM {table} WHERE {column} {side} ? ORDER BY {column} {order} LIMIT 2"
            if (None,) in self._connection.query(query, (value,)):  # the nearest cell may be zeroed only in part
                raise damage(self._connection.path, f"a part of its index of {table} is lost")

    def entry(self, number: int) -> RankedEntry:
        """The entry with this number."""
        with self._checked:
            [entry] = self._entries("entry = ? ORDER BY rank", (number,))
        return entry

    def entries_between(self, first: int, last: int) -> list[RankedEntry]:
        """The entries with a range of numbers, both ends included."""
        return self._entries("entry BETWEEN ? AND ? ORDER BY entry, rank", (first, last))

    def sense_vectors_fingerprint(self) -> str | None:
        """That of the weights which made the stored vectors, if there are any."""
        rows = self._connection.query(f"SELECT fingerprint FROM learned_kinds WHERE kind = {SENSE_VECTORS}")
        return next((fingerprint for (fingerprint,) in rows), None)

    def sense_vectors(self, key: str, language: str) -> bytes:
        """The stored vectors of the entry with a folded expression and a base language. They may be empty."""
        match self._connection.query(self._VECTORS, (key, language)):
            case [(bytes(vectors),)]:
                return vectors
        return b""

    def sample(self, language: str, size: int) -> list[RankedEntry]:
        """Of about `size` entries that are spread evenly over the KB, those in a base language."""
        numbers = msgspec.json.encode(list(range(1, self.info.entries + 1, self.info.entries // size + 1))).decode()
        condition = "entry IN (SELECT value FROM json_each(?)) AND +entries.language = ? ORDER BY entry, rank"
        return self._entries(condition, (numbers, language))

    def entities(self, id_: str) -> list[Entity]:
        """The entity with this id in each language."""
        if not (rows := self._connection.query(self._ENTITIES, (id_,))):
            self._check_miss("entities", "id", id_)
        with self._checked:
            return [msgspec.convert(row, _EntityRow).entity(id_) for row in rows]

    def entities_among(self, ids: Sequence[str]) -> list[Entity]:
        """The entities with any of these ids, in each language."""
        query = (
            f"SELECT id, {', '.join(_EntityRow.__struct_fields__)} FROM entities"
            " WHERE id IN (SELECT value FROM json_each(?))"
        )
        with self._checked:
            rows = self._connection.query(query, (msgspec.json.encode(ids).decode(),))
            return [msgspec.convert(row[1:], _EntityRow).entity(row[0]) for row in rows]

    def entities_for_link(self, entry: RankedEntry, sense: RankedSense) -> list[Entity]:
        """As `entities`, for a sense that a text was linked to. It must be quick at any size."""
        return self.entities(sense.id)

    def known_ids(self, ids: Sequence[str]) -> set[str]:
        """Those of the ids that the KB holds."""
        return self._ids_among("entities", ids)

    def _ids_among(self, table: str, ids: Sequence[str]) -> set[str]:
        query = f"SELECT id FROM {table} WHERE id IN (SELECT value FROM json_each(?))"
        return {id_ for (id_,) in self._connection.query(query, (msgspec.json.encode(ids).decode(),))}

    def marks(self) -> list[StoredMark]:
        """The marks that decide entries of the KB, and those that it keeps for senses which its sources have lost."""
        with self._checked:
            return msgspec.convert(self._connection.query("SELECT * FROM marks"), list[StoredMark])

    def matcher(self) -> Matcher:
        """The compiled trie. MARISA would crash the process on a damaged one, so its checksum is compared first."""
        match self._connection.query("SELECT trie, checksum FROM matcher"):
            case [(bytes(compiled), checksum)] if crc32(compiled) == checksum:
                return Matcher(Trie().frombytes(compiled))
        raise damage(self._connection.path, "its list of expressions does not match its checksum")

    def adapted_entries(self) -> set[tuple[str, str]]:
        """The key and language of each entry whose priors were adapted to a corpus."""
        return set(self._connection.query("SELECT key, language FROM adapted JOIN entries USING (entry)"))

    def label_files(self) -> set[str]:
        """The names of the files that gave the KB's labels."""
        rows = self._connection.query("SELECT DISTINCT label_source FROM entries WHERE label_source NOT NULL")
        return {name for (name,) in rows}
