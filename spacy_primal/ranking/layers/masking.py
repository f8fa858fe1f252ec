"""Masks the expression in its descriptions, so that a model learns from what they say and not from the name."""

from spacy_primal.ranking.protocol import Batch

MASK = "\x01"
CHARACTERS_READ = 400


def masked(batch: Batch) -> list[str]:
    """The batch's descriptions, truncated, case-folded and with the expression replaced by `MASK`."""
    return batch.shared(_mask, _mask)


def _mask(batch: Batch) -> list[str]:
    texts = []
    for query in batch:
        name = query.expression.casefold() or MASK
        texts += [_replace_word(text[:CHARACTERS_READ].casefold(), name) for text in query.descriptions]
    return texts


def _replace_word(text: str, name: str) -> str:
    """Mask the name, but not the `art` of `party`. Endings may follow, as in `apples`."""
    if not name[0].islower():
        return text.replace(name, MASK)
    first, *rest = text.split(name)
    for part in rest:
        first += (name if first[-1:].islower() else MASK) + part
    return first
