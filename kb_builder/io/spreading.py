"""Reading several files at once, each in a worker process.

A worker fills the reader's tables in a database of its own. Those are appended to the reader's in the order of the
files, so the result is that of reading them one after the other.
"""

import dataclasses
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from kb_builder.io.options import ReadOptions
from kb_builder.io.reading import Reading
from kb_builder.io.scratch import scratch_database
from kb_builder.io.streams import Source
from kb_builder.io.summary import SourceSummary
from kb_builder.workers.process_pool import ProcessPool
from spacy_primal._compute.batching import batches

Item = TypeVar("Item")
Result = TypeVar("Result")

BYTES_IN_A_TASK = 4 * 2**20
"""Small files are handed out together, up to this size on disk. Less would not pay for starting a worker."""


class _Task(NamedTuple):
    items: list[Any]
    sources: list[Source]
    database: Path


def fill_tables(
    db: sqlite3.Connection,
    fill: Callable[[sqlite3.Connection, Sequence[Item], Reading], Result],
    items: Sequence[Item],
    sources: Sequence[Source],
    reading: Reading,
) -> list[Result]:
    """Call `fill` on all the items, or on runs of them in up to `reading.jobs` workers. Gives what the calls return.

    Args:
        db: The tables to fill.
        fill: Reads the files of some items, and only appends rows. It and the items are sent with `pickle`.
        items: One for each file, such as the file itself.
        sources: The files.
        reading: Gets the counts and the rejects of all the workers.
    """
    if reading.jobs == 1 or not all(source.is_file for source in sources):
        return [fill(db, items, reading)]
    sizes = [source.path.stat().st_size for source in sources]
    if sum(sizes) - max(sizes, default=0) < BYTES_IN_A_TASK:
        return [fill(db, items, reading)]
    tables = dict(db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'"))
    set_up = partial(_set_up_worker, fill, ";".join(tables.values()), reading.options)
    results = []
    with (
        TemporaryDirectory(prefix="primal-") as folder,
        closing(ProcessPool(set_up, lambda task: f"reading {task.sources[0].name}", reading.progress)) as pool,
    ):
        tasks = [
            _Task([items[at] for at in run], [sources[at] for at in run], Path(folder, str(run[0])))
            for run in batches(range(len(items)), sizes.__getitem__, BYTES_IN_A_TASK)
        ]
        pool.grow(min(reading.jobs, len(tasks)))
        for task, future in [(task, pool.submit(task)) for task in tasks]:
            result, summary = future.result()
            results.append(result)
            reading.add(summary)
            db.commit()
            db.execute("ATTACH ? AS task", (str(task.database),))
            db.executescript("".join(f"INSERT INTO main.{name} SELECT * FROM task.{name};" for name in tables))
            db.executescript("DETACH task")
            task.database.unlink()
            for source in task.sources:
                if source.on_read is not None:
                    source.on_read(source.path.stat().st_size)
    return results


def _set_up_worker(
    fill: Callable[..., Result], schema: str, options: ReadOptions
) -> Callable[[_Task], tuple[Result, SourceSummary]]:
    def run(task: _Task) -> tuple[Result, SourceSummary]:
        reading = Reading(dataclasses.replace(options, rejects=task.database.with_suffix(".rejects")))
        task.database.unlink(missing_ok=True)  # a worker that died may have begun it
        with scratch_database(schema, task.database) as db:
            result = fill(db, task.items, reading)
            db.commit()
        return result, reading.summary

    return run
