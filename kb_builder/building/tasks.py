"""The unit of work, and the one function that does it, in this process, in a worker or on a cluster.

A score's last digits depend on what is ranked beside it and on the number of threads. So the input alone decides
where tasks are cut, and each runs on one thread.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kb_builder.building.choice import Loader
from kb_builder.grouping.packing import Packed, unpack
from spacy_primal._compute.batching import SENSES_IN_A_BATCH, batches
from spacy_primal.entries import Entry, RankedEntry
from spacy_primal.kb.rows import Rows, as_rows
from spacy_primal.ranking.prediction import Prediction, make_ranked_entry

_SENSES_IN_A_TASK = SENSES_IN_A_BATCH


class Item(NamedTuple):
    """An entry with its place in the KB."""

    number: int
    digest: bytes
    entry: Packed


Task = list[Item]


def in_tasks(items: Iterable[Item]) -> Iterator[Task]:
    """The items in order, in runs that take far longer to rank than to send."""
    return batches(items, lambda item: item.entry.senses, _SENSES_IN_A_TASK)


def needs_model(task: Task) -> bool:
    """Whether any entry leaves something to choose."""
    return any(item.entry.senses > 1 and not item.entry.exported for item in task)


def rank_task(load: Loader, task: Task) -> Rows:
    """Rank the entries with all the evidence that they have."""
    entries = [unpack(item.entry) for item in task]
    if needs_model(task):
        ranker = load()
        import torch

        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            ranked = list(ranker.rank_entries(entries, use_evidence=True))
        finally:
            torch.set_num_threads(threads)
    else:
        ranked = [entry.ranking or _lone_sense(entry) for entry in entries]
    return as_rows((item.number, item.digest, entry) for item, entry in zip(task, ranked, strict=True))


def _lone_sense(entry: Entry) -> RankedEntry:
    return make_ranked_entry(entry, Prediction.without_model(entry, [0]), use_evidence=True)


def span(task: Task) -> str:
    """The task's entries, for messages."""
    first, last = (unpack(item.entry).expression for item in (task[0], task[-1]))
    return f'"{first}"' if len(task) == 1 else f'the entries from "{first}" to "{last}"'
