"""Counts over a KB's entries, and which entries to look at first: the least certain, and the largest."""

from typing import NamedTuple

from spacy_primal.entries import PRIMAL_THRESHOLD, RankedEntry
from spacy_primal.kb.store import KnowledgeBase

_CERTAINTY = f"CASE WHEN has_primal >= {PRIMAL_THRESHOLD} THEN has_primal * score ELSE 1 - has_primal END"
"""SQL over an entry and its first sense: the probability that the verdict (this sense, or none) is right."""

_AMBIGUOUS = """
    entries JOIN senses USING (entry)
    WHERE rank = 1 AND EXISTS (SELECT 1 FROM senses AS other WHERE other.entry = entries.entry AND other.rank = 2)
"""
"""SQL for the entries that have two or more senses, each with its first."""

# Labels are all certain. Among them, those that the models agree with least are the likeliest slips.
_AGREEMENT = "CASE WHEN basis = 'label' AND has_primal THEN (SELECT avg(value) FROM json_each(votes)) ELSE 1 END"


def least_certain(kb: KnowledgeBase, limit: int) -> list[int]:
    """The numbers of up to `limit` entries that have two or more senses, least certain first."""
    query = f"SELECT entry FROM {_AMBIGUOUS} ORDER BY {_CERTAINTY}, {_AGREEMENT}, entry LIMIT ?"
    return [number for (number,) in kb.connection.query(query, (limit,))]


def entry_with_certainty(kb: KnowledgeBase, number: int) -> tuple[RankedEntry, float]:
    """The entry that has this number in the KB's tables, and the probability that its verdict is right."""
    query = f"SELECT {_CERTAINTY} FROM entries JOIN senses USING (entry) WHERE entry = ? AND rank = 1"
    return kb.tables.entry(number), kb.connection.query(query, (number,))[0][0]


class AmbiguousCounts(NamedTuple):
    """Counts of the entries that have two or more senses."""

    entries: int
    labelled: int
    without_primal: int


def count_ambiguous(kb: KnowledgeBase) -> AmbiguousCounts:
    """How many entries have two or more senses, and how many of those have a label or no primal meaning."""
    query = f"""
        SELECT count(*), total(basis = 'label'), total(has_primal < {PRIMAL_THRESHOLD})
        FROM entries CROSS JOIN senses USING (entry) WHERE rank = 2
    """
    return AmbiguousCounts(*map(int, kb.connection.query(query)[0]))


def entries_by_certainty(kb: KnowledgeBase) -> dict[int, int]:
    """The unlabelled entries with two or more senses, counted by the tenth (0 to 9) in which their certainty lies."""
    tenth = f"min(9, CAST(10 * {_CERTAINTY} AS INTEGER))"
    query = f"SELECT {tenth} AS tenth, count(*) FROM {_AMBIGUOUS} AND basis != 'label' GROUP BY tenth"
    return dict(kb.connection.query(query))


def entries_by_size(kb: KnowledgeBase) -> dict[int, int]:
    """The entries, counted by their number of senses."""
    sizes = "SELECT max(rank) AS size FROM senses GROUP BY entry"
    return dict(kb.connection.query(f"SELECT size, count(*) FROM ({sizes}) GROUP BY size"))


def largest(kb: KnowledgeBase, limit: int) -> list[int]:
    """The numbers of up to `limit` entries, those with most senses first."""
    query = "SELECT entry FROM senses GROUP BY entry ORDER BY count(*) DESC, entry LIMIT ?"
    return [number for (number,) in kb.connection.query(query, (limit,))]
