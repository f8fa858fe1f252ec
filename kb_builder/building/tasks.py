"""The unit of work, and the one function that does it, in this process, in a worker or on a cluster.

A score's last digits depend on what is ranked beside it and on the number of threads. So the input alone decides
where tasks are cut, and each runs on one thread.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kb_builder.building.lazy_ranker import RankerLoader
from kb_builder.grouping.packing import Packed, unpack
from spacy_primal._compute.batching import SENSES_IN_A_BATCH, batches
from spacy_primal.entries import Entry, RankedEntry
from spacy_primal.kb.rows import SENSE_VECTORS, Rows, as_rows
from spacy_primal.linking.fast.senses import bundled_reader
from spacy_primal.ranking.prediction import Prediction, make_ranked_entry

_SENSES_IN_A_TASK = SENSES_IN_A_BATCH


class NumberedEntry(NamedTuple):
    """An entry on its way into a KB.

    Attributes:
        number: Its place among the KB's entries, from 1.
        digest: A hash of all that decides its ranking. A stored entry with the same digest need not be ranked again.
        packed: The entry itself.
    """

    number: int
    digest: bytes
    packed: Packed


Task = list[NumberedEntry]
"""The entries that one worker ranks together."""


def in_tasks(entries: Iterable[NumberedEntry]) -> Iterator[Task]:
    """Cut the entries, in order, into tasks that take far longer to rank than to send."""
    return batches(entries, lambda entry: entry.packed.senses, _SENSES_IN_A_TASK)


def needs_model(task: Task) -> bool:
    """Whether any entry has several senses and no ranking yet."""
    return any(map(_needs_model, task))


def _needs_model(entry: NumberedEntry) -> bool:
    return entry.packed.senses > 1 and not entry.packed.exported


def rank_task(load: RankerLoader, task: Task) -> Rows:
    """Rank the entries, using their labels, counts and order too, and make the vectors by which they are linked.

    `load` is called only if the model is needed.
    """
    by_model = iter(_ranked_by_model(load, [unpack(entry.packed) for entry in task if _needs_model(entry)]))
    ranked = [next(by_model) if _needs_model(entry) else _ranked_without_model(unpack(entry.packed)) for entry in task]
    rows = as_rows((number, digest, entry) for (number, digest, _), entry in zip(task, ranked, strict=True))
    stored = {numbered.number: entry for numbered, entry in zip(task, ranked, strict=True) if not _is_alias(entry)}
    vectors = bundled_reader()(list(stored.values()))
    rows.learned.extend((SENSE_VECTORS, number, own) for number, own in zip(stored, vectors, strict=True))
    return rows


def _is_alias(entry: RankedEntry) -> bool:
    """Whether it is only another name of one entity. Texts use few of these, so a linker makes their vectors itself."""
    return len(entry.senses) == 1 and entry.senses[0].by_alias


def _ranked_by_model(load: RankerLoader, entries: list[Entry]) -> list[RankedEntry]:
    if not entries:
        return []
    ranker = load()
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        return list(ranker.rank_entries(entries, use_evidence=True))
    finally:
        torch.set_num_threads(threads)


def _ranked_without_model(entry: Entry) -> RankedEntry:
    """An entry that has a ranking already, or only one sense."""
    return entry.ranking or make_ranked_entry(entry, Prediction.without_model(entry, [0]), use_evidence=True)


def describe_task(task: Task) -> str:
    """Name the task's entries in a message."""
    first, last = (unpack(entry.packed).expression for entry in (task[0], task[-1]))
    return f'"{first}"' if len(task) == 1 else f'the entries from "{first}" to "{last}"'
