"""Determines the `basis` of an entry without a label: whether the model or the source's evidence decided."""

from collections.abc import Sequence

from spacy_primal.entries import PRIMAL_THRESHOLD, Basis, Sense
from spacy_primal.text import expression_key

BARE_TITLE_ODDS = 50
"""What a bare title multiplies the odds of its sense by, and those of `has_primal`.

An encyclopedia's editors give the bare title to the primal sense and qualify the others' titles.
"""


def bare_title(expression: str, senses: Sequence[Sense]) -> int:
    """The position of the one sense whose title is the expression without a qualifier.

    It is -1 if there is not exactly one such sense, or if any sense has no title.
    """
    if not all(sense.title for sense in senses):
        return -1
    key = expression_key(expression)
    bare = [place for place, sense in enumerate(senses) if expression_key(sense.title or "") == key]
    return bare[0] if len(bare) == 1 else -1


def unlabelled_basis(expression: str, senses: Sequence[Sense], has_primal: float, reason: Basis) -> Basis:
    """Name what decided the first rank of an entry that has no label.

    A bare title also decides where it agrees with the model, if the entry would have no primal meaning without it.

    Args:
        expression: The entry's expression.
        senses: Its senses, best first.
        has_primal: The probability that it has a primal meaning, after the source's evidence was applied.
        reason: The evidence that overruled the model, as in `Weighed.reasons`, or else `model`.
    """
    without_title = has_primal / (has_primal + BARE_TITLE_ODDS * (1 - has_primal))
    has_decided = reason != "model" or without_title < PRIMAL_THRESHOLD <= has_primal
    return "title" if has_decided and bare_title(expression, senses) == 0 else reason
