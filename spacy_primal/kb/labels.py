"""What a KB has learned from labelled mentions: reading it, and writing it into a KB that is not yet in use."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from spacy_primal.kb.connection import damage
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.kb.writer import connect, summarise
from spacy_primal.text import expression_key

_LABELLED_MENTIONS = 2
"""The kind in the table `learned`. Its one row is a `Learned`, as MessagePack."""

_ENTRY = "(SELECT entry FROM entries WHERE key = :key AND language = :language)"


class StoredLabel(Struct, frozen=True, array_like=True, gc=False):
    """A labelled mention, without its text.

    Attributes:
        text_hash: A hash of the whole text. With the offsets, it tells a label that is given again.
        start: The offset of the mention's first character.
        end: The offset after its last character.
        key: Its entry's folded expression.
        language: Its entry's base language.
        expression: How the entry is spelled, in case it must be made again.
        id: The sense that is meant. None says that there should be no link.
        context: The signs of the context network's outputs, as bits. It is empty if there were no other words, or if
            the network has changed.
    """

    text_hash: bytes
    start: int
    end: int
    key: str
    language: str
    expression: str
    id: str | None
    context: bytes = b""


class CountedEntry(Struct, frozen=True, array_like=True, gc=False):
    """An entry whose counts and priors the labels have changed, with what it had before.

    Attributes:
        key: Its folded expression.
        language: Its base language.
        counts: Each sense's count before, in order of rank.
        priors: Each sense's prior before.
        prior_source: What those priors rested on.
    """

    key: str
    language: str
    counts: tuple[int | None, ...]
    priors: tuple[float, ...]
    prior_source: str


class NewName(NamedTuple):
    """An expression under which the sources do not list an entity."""

    expression: str
    language: str
    id: str


class Learned(Struct, frozen=True, kw_only=True):
    """All that a KB has learned from labelled mentions.

    Attributes:
        labels: In the order in which they were given. Those whose entity the KB has lost wait for its return.
        counted: The entries whose counts they have changed.
        weight_shifts: By a signal's name, what is added to its usual weight.
        fitted_on: The number of labels to which those were fitted.
        fingerprint: That of the networks on which the contexts and the weights depend.
    """

    labels: list[StoredLabel] = []
    counted: list[CountedEntry] = []
    weight_shifts: dict[str, float] = {}
    fitted_on: int = 0
    fingerprint: str = ""


def learned_in(kb: KnowledgeBase) -> Learned | None:
    """What the KB has learned, or None if it has had no labels."""
    if kb.format_version == 1:
        return None
    query = "SELECT value, fingerprint FROM learned JOIN learned_kinds USING (kind) WHERE kind = ? AND entry = 0"
    for value, fingerprint in kb.connection.query(query, (_LABELLED_MENTIONS,)):
        try:
            return msgspec.structs.replace(msgspec.msgpack.decode(value, type=Learned), fingerprint=fingerprint)
        except (TypeError, ValueError, msgspec.MsgspecError) as error:
            raise damage(kb.path, f"what it learned from labelled mentions cannot be read ({error})") from error
    return None


def stored_labels(kb: KnowledgeBase) -> list[StoredLabel]:
    """The labels that the KB has learned from, if any."""
    return learned.labels if (learned := learned_in(kb)) else []


def link_counts(labels: Sequence[StoredLabel]) -> tuple[Counter[tuple[str, str]], Counter[tuple[str, str]]]:
    """By an entry's key and language: how many of its labels give a link, and how many say "no link"."""
    linked = Counter([(label.key, label.language) for label in labels if label.id is not None])
    return linked, Counter([(label.key, label.language) for label in labels if label.id is None])


class Revision:
    """Changes a finished KB in place. An entry that it touches loses its digest, so that an update ranks it again."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add_names(self, names: Sequence[NewName]) -> None:
        """Put each entity last among the senses of an expression, which gets an entry if it has none."""
        if not names:
            return
        (last,) = self._db.execute("SELECT max(entry) FROM entries").fetchone()
        for name in names:
            self._add_name(name)
        self._db.execute("UPDATE senses SET score = prior WHERE entry > ?", (last,))  # nothing has ranked these
        (info,) = self._db.execute("SELECT json FROM info").fetchone()
        summarise(self._db, msgspec.json.decode(info, type=KbInfo))

    def _add_name(self, name: NewName) -> None:
        values = name._asdict() | {"key": expression_key(name.expression)}
        self._db.execute(
            """INSERT INTO entries (key, language, expression, lang, has_primal, basis)
               VALUES (:key, :language, :expression, nullif(:language, ''), 0, 'model')
               ON CONFLICT DO UPDATE SET digest = NULL""",
            values,
        )
        (values["rank"],) = self._db.execute(
            f"SELECT count(*) + 1 FROM senses WHERE entry = {_ENTRY}", values
        ).fetchone()
        for statement in (
            f"DELETE FROM learned WHERE kind IN (SELECT kind FROM learned_kinds) AND entry = {_ENTRY}",
            f"UPDATE senses SET prior = prior * (:rank - 1) / :rank WHERE entry = {_ENTRY}",
            """INSERT INTO senses (entry, rank, entity, spelling, by_alias, score, prior)
               SELECT entry, :rank, entity, nullif(:expression, expression), 1, 0, 1.0 / :rank
               FROM entries, entities
               WHERE key = :key AND entries.language = :language AND id = :id AND entities.language = :language""",
            """UPDATE entities SET shared = max(shared, 1) + 1,
                                   other_names = json_insert(coalesce(other_names, '[]'), '$[#]', :expression)
               WHERE id = :id AND language = :language""",
        ):
            self._db.execute(statement, values)

    def set_counts(self, entries: Iterable[CountedEntry]) -> None:
        """Give the entries' senses these counts and priors."""
        for entry in entries:
            name = {"key": entry.key, "language": entry.language}
            self._db.execute(f"UPDATE entries SET digest = NULL WHERE entry = {_ENTRY}", name)
            self._db.executemany(
                f"UPDATE senses SET count = :count, prior = :prior WHERE entry = {_ENTRY} AND rank = :rank",
                [
                    name | {"rank": rank, "count": count, "prior": prior}
                    for rank, (count, prior) in enumerate(zip(entry.counts, entry.priors, strict=True), 1)
                ],
            )

    def store(self, learned: Learned) -> None:
        """Record what was learned, in the place of any earlier record."""
        kind = (_LABELLED_MENTIONS, learned.fingerprint)
        self._db.execute("REPLACE INTO learned_kinds VALUES (?, 'labelled mentions', ?)", kind)
        self._db.execute("REPLACE INTO learned VALUES (?, 0, ?)", (_LABELLED_MENTIONS, msgspec.msgpack.encode(learned)))

    def forget(self, learned: Learned) -> None:
        """Take back what the KB has learned, apart from its new names."""
        self.set_counts(learned.counted)
        self._db.execute("DELETE FROM learned WHERE kind = ?", (_LABELLED_MENTIONS,))


@contextmanager
def revising(path: Path) -> Iterator[Revision]:
    """Yield a revision of a KB that nobody has open, such as a draft or a copy. It is saved if the block succeeds."""
    with closing(connect(path)) as db:
        db.execute("BEGIN")
        yield Revision(db)
        db.execute("COMMIT")
