"""Adjusting an entry's priors for the way in which a mention is spelled."""

from spacy_primal.entries import RankedEntry

OTHER_SPELLING = 0.1
"""What is left of the prior of a sense that is spelled differently from the text (US for us, 後 for 后)."""


def sense_spellings(entry: RankedEntry) -> list[str]:
    """The spelling of the entry's expression under each of its senses."""
    return [sense.spelling or entry.expression for sense in entry.senses]


def spelled_priors(entry: RankedEntry, written: str, opens_sentence: bool = False) -> list[float]:
    """The senses' priors, shifted towards the senses whose spelling matches a mention's.

    Args:
        entry: The entry that the mention names.
        written: The mention as the text spells it.
        opens_sentence: Whether it starts a sentence, where a capital says nothing.
    """
    priors = [sense.prior for sense in entry.senses]
    if any(sense.spelling for sense in entry.senses):
        readings = (written, written[0].lower() + written[1:]) if opens_sentence else (written,)
        # An inflected word goes on after the spelling.
        priors = [
            prior if any(reading.startswith(spelling) for reading in readings) else prior * OTHER_SPELLING
            for prior, spelling in zip(priors, sense_spellings(entry), strict=True)
        ]
    total = sum(priors)
    return [prior / total for prior in priors] if total else [1 / len(priors)] * len(priors)
