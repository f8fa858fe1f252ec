"""Find the primal meaning among an expression's senses, and link mentions with it.

Importing this package loads neither torch nor spaCy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from spacy_primal.entries import Entry, RankedEntry, RankedSense, Sense
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase

if TYPE_CHECKING:
    from spacy_primal.ranker import Ranker
    from spacy_primal.scorers.protocol import Batch, Query, Scorer

__all__ = [
    "Batch",
    "Entry",
    "KnowledgeBase",
    "PrimalError",
    "Query",
    "RankedEntry",
    "RankedSense",
    "Ranker",
    "Scorer",
    "Sense",
]

_SLOW_TO_IMPORT = {"Ranker": "ranker"} | dict.fromkeys(("Batch", "Query", "Scorer"), "scorers.protocol")


def __getattr__(name: str) -> object:
    if name not in _SLOW_TO_IMPORT:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_SLOW_TO_IMPORT[name]}"), name)
