"""Find the primal meaning among an expression's senses, and link mentions with it.

Importing this package loads neither torch nor spaCy.
"""

from spacy_primal.entries import Entry, RankedEntry, RankedSense, Sense
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase

__all__ = ["Entry", "KnowledgeBase", "PrimalError", "RankedEntry", "RankedSense", "Sense"]
