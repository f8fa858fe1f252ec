"""Counting the RDF resources that are no senses themselves, as either parts of senses or left out."""

from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Connection

from kb_builder.io.reading import Reading
from kb_builder.io.scratch import insert_rows, scratch_database

_USED = "forms, senses and definitions"
_HELD_IN_MEMORY = 2**14


class Parts:
    """A form or a definition counts as used only if some sense drew on it, which may be earlier or later in the file.

    The two mostly stand near each other, so they are paired in memory, and only the rest goes to disk.
    """

    def __init__(self, db: Connection, reading: Reading) -> None:
        self._db = db
        self._reading = reading
        self._consulted: set[str] = set()
        self._passed_over: dict[str, str] = {}

    def use(self, resources: list[str]) -> None:
        """Note resources that a sense drew on."""
        self._consulted.update(resources)
        if len(self._consulted) > _HELD_IN_MEMORY:
            self._flush()

    def pass_over(self, resource: str, reason: str) -> None:
        """Note a resource that gave no sense. Unless one draws on it, it is counted as left out for this reason."""
        self._passed_over[resource] = reason
        if len(self._passed_over) > _HELD_IN_MEMORY:
            self._flush()

    def _flush(self) -> None:
        consulted, passed_over = self._consulted, self._passed_over
        if paired := consulted.intersection(passed_over):
            self._reading.used[_USED] += len(paired)
        insert_rows(self._db, "consulted", zip(consulted - paired))
        insert_rows(self._db, "passed_over", ((name, passed_over[name]) for name in passed_over.keys() - paired))
        self._consulted, self._passed_over = set(), {}

    def finish(self) -> None:
        """Put the remaining counts into the summary."""
        self._flush()
        query = "SELECT resource IN consulted, reason, count(*) FROM passed_over GROUP BY 1, 2"
        for is_used, reason, count in self._db.execute(query):
            if is_used:
                self._reading.used[_USED] += count
            else:
                self._reading.left_out[reason] += count


@contextmanager
def counted_parts(reading: Reading) -> Iterator[Parts]:
    """A count that is added to the summary of `reading` when the block ends."""
    with scratch_database("CREATE TABLE consulted (resource); CREATE TABLE passed_over (resource, reason)") as db:
        parts = Parts(db, reading)
        yield parts
        parts.finish()
