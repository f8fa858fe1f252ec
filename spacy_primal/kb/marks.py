"""Reading the marks that a KB holds: the labels that corrected its sources and did not come from them."""

import msgspec

from spacy_primal.kb.format import StoredMark
from spacy_primal.kb.store import KnowledgeBase

_SELECT = """
    SELECT lang, expression, label_source, has_primal, id, description FROM entries JOIN senses USING (entry)
    WHERE basis = 'label' AND rank = 1 AND {}
"""
_LISTED = "IN (SELECT value FROM json_each(?))"


def stored_marks(kb: KnowledgeBase) -> list[StoredMark]:
    """The marks that decide entries of the KB, and those that it keeps for senses which its sources have lost."""
    info = kb.info
    if info.marked_entries is not None:
        rows = kb.query(_SELECT.format(f"entry {_LISTED}"), (_json(info.marked_entries),))
    elif info.scorer == "export":  # every entry stands as an export gave it, so no mark was applied
        rows = []
    else:
        unlisted = f"entry IN (SELECT entry FROM entries WHERE label_source NOT NULL AND label_source NOT {_LISTED})"
        rows = kb.query(_SELECT.format(unlisted), (_json(info.sources),))
    applied = (
        StoredMark(lang, expression, file_name, id_ if has_primal else None, description)
        for lang, expression, file_name, has_primal, id_, description in rows
    )
    return [*info.unmatched_marks, *applied]


def input_names(kb: KnowledgeBase) -> set[str]:
    """The names of the KB's sources, and of the files that gave its labels."""
    labelling = kb.query("SELECT DISTINCT label_source FROM entries WHERE label_source NOT NULL")
    return {*kb.info.sources, *(name for (name,) in labelling)}


def _json(values: object) -> str:
    return msgspec.json.encode(values).decode()
