"""How sure a KB is of each entry, and so which entries to look at first."""

from spacy_primal.entries import PRIMAL_THRESHOLD, RankedEntry
from spacy_primal.kb.store import KnowledgeBase

CERTAINTY = f"CASE WHEN has_primal >= {PRIMAL_THRESHOLD} THEN has_primal * score ELSE 1 - has_primal END"
"""SQL over an entry and its first sense: the probability that the verdict (this sense, or none) is right."""

AMBIGUOUS = """
    entries JOIN senses USING (entry)
    WHERE rank = 1 AND EXISTS (SELECT 1 FROM senses AS other WHERE other.entry = entries.entry AND other.rank = 2)
"""
"""SQL for the entries that have two or more senses, each with its first."""

# Labels are all certain. Among them, those that the models agree with least are the likeliest slips.
_AGREEMENT = "CASE WHEN basis = 'label' AND has_primal THEN (SELECT avg(value) FROM json_each(votes)) ELSE 1 END"


def least_certain(kb: KnowledgeBase, limit: int) -> list[int]:
    """The numbers of up to `limit` entries that have two or more senses, least certain first."""
    query = f"SELECT entry FROM {AMBIGUOUS} ORDER BY {CERTAINTY}, {_AGREEMENT}, entry LIMIT ?"
    return [number for (number,) in kb.query(query, (limit,))]


def entry_with_certainty(kb: KnowledgeBase, number: int) -> tuple[RankedEntry, float]:
    """The entry that has this number in the KB's tables, and the probability that its verdict is right."""
    query = f"SELECT {CERTAINTY} FROM entries JOIN senses USING (entry) WHERE entry = ? AND rank = 1"
    return kb.select("entry = ? ORDER BY rank", (number,))[0], kb.query(query, (number,))[0][0]


def count_ambiguous(kb: KnowledgeBase) -> int:
    """How many entries have two or more senses."""
    return int(kb.query("SELECT count(*) FROM senses WHERE rank = 2")[0][0])
