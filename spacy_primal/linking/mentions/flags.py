"""What the flags `case_sensitive` and `marked_only` of a KB's senses mean for a piece of text."""

import re
import unicodedata
from os.path import commonprefix

from msgspec.structs import replace

from spacy_primal.entries import RankedEntry
from spacy_primal.linking.mentions.candidates import Candidates
from spacy_primal.text import expression_key

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f\xad]")


def within_flags(candidates: Candidates, written: str, opens_sentence: bool) -> Candidates:
    """The candidates with no prior for a miscased sense. They do not stand out if no sense may be found so.

    Args:
        candidates: Those of the entry that the mention names.
        written: The mention as the text spells it.
        opens_sentence: Whether it starts a sentence, where any word may gain a capital.
    """
    senses = candidates.entry.senses
    if not any(sense.case_sensitive or sense.marked_only for sense in senses):
        return candidates
    miscased = _miscased_senses(candidates.entry, written, opens_sentence)
    allowed = [0 if at in miscased else prior for at, prior in enumerate(candidates.priors)]
    priors = tuple([prior / total for prior in allowed]) if (total := sum(allowed)) else candidates.priors
    may_be_found = any(at not in miscased and not sense.marked_only for at, sense in enumerate(senses))
    return replace(
        candidates,
        priors=priors,
        best=priors.index(max(priors)),
        stands_out=candidates.stands_out and may_be_found,
        excluded=miscased,
    )


def _miscased_senses(entry: RankedEntry, written: str, opens_sentence: bool) -> tuple[int, ...]:
    miscased = []
    for at, sense in enumerate(entry.senses):
        if sense.case_sensitive:
            key = expression_key(entry.expression)
            spellings = [sense.spelling or entry.expression, *(a for a in sense.aliases if expression_key(a) == key)]
            readings = (written, written[0].lower() + written[1:]) if opens_sentence else (written,)
            if not any(_has_capitals_of(reading, spelling) for reading in readings for spelling in spellings):
                miscased.append(at)
    return tuple(miscased)


def _has_capitals_of(written: str, spelling: str) -> bool:
    """Each word is compared with the one most like it, as far as they run alike, so an ending or order is no matter."""
    spelled = _words(spelling)
    for word in _words(written):
        shared = [len(commonprefix([word.lower(), other.lower()])) for other in spelled]  # noqa: RUF071
        longest = max(shared, default=0)
        if spelled and not any(word[:longest] == other[:longest] for other in spelled):
            return False
    return True


def _words(text: str) -> list[str]:
    return _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text)))
