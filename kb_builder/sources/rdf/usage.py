"""Counting, for the summary, which auxiliary RDF resources (forms, senses, definitions) were used."""

from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Connection

from kb_builder.io.reading import Reading
from kb_builder.io.scratch import insert_rows, scratch_database

_USED = "forms, senses and definitions"
_HELD_IN_MEMORY = 2**14


class UsageCounter:
    """A form or a definition counts as used only if some sense drew on it, which may be earlier or later in the file.

    The two mostly stand near each other, so they are paired in memory, and only the rest goes to disk.
    """

    def __init__(self, db: Connection, reading: Reading) -> None:
        self._db = db
        self._reading = reading
        self._consulted: set[str] = set()
        self._skipped: dict[str, str] = {}

    def use(self, resources: list[str]) -> None:
        """Note resources that a sense drew on."""
        self._consulted.update(resources)
        if len(self._consulted) > _HELD_IN_MEMORY:
            self._flush()

    def skip(self, resource: str, reason: str) -> None:
        """Note a resource that gave no sense. Unless one draws on it, it is counted as left out for this reason."""
        self._skipped[resource] = reason
        if len(self._skipped) > _HELD_IN_MEMORY:
            self._flush()

    def _flush(self) -> None:
        consulted, skipped = self._consulted, self._skipped
        if paired := consulted.intersection(skipped):
            self._reading.used[_USED] += len(paired)
        insert_rows(self._db, "consulted", zip(consulted - paired))
        insert_rows(self._db, "skipped", ((name, skipped[name]) for name in skipped.keys() - paired))
        self._consulted, self._skipped = set(), {}

    def finish(self) -> None:
        """Put the remaining counts into the summary."""
        self._flush()
        query = "SELECT resource IN consulted, reason, count(*) FROM skipped GROUP BY 1, 2"
        for is_used, reason, count in self._db.execute(query):
            if is_used:
                self._reading.used[_USED] += count
            else:
                self._reading.left_out[reason] += count


@contextmanager
def counted_usage(reading: Reading) -> Iterator[UsageCounter]:
    """A count that is added to the summary of `reading` when the block ends."""
    with scratch_database("CREATE TABLE consulted (resource); CREATE TABLE skipped (resource, reason)") as db:
        counter = UsageCounter(db, reading)
        yield counter
        counter.finish()
