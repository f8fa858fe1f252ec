"""The entries that a marked span may mean where the KB lacks its name."""

from collections.abc import Iterable
from itertools import islice

from spacy_primal._compute.memo import Memo
from spacy_primal.kb.near_names import NearSearch
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.linking.mentions.candidates import CACHED_ENTRIES, Lexicon
from spacy_primal.linking.mentions.flags import within_flags
from spacy_primal.linking.mentions.inflection import Inflector
from spacy_primal.linking.mentions.near_odds import near_chances
from spacy_primal.linking.mentions.passage import Mention, NearName, Passage
from spacy_primal.linking.mentions.words import opens_sentence
from spacy_primal.text import expression_key

BREADTH = 48
"""The most characters that are tried at one place of a name. It bounds the time for a name in a KB of any size."""
MOST_NEAR_NAMES = 3


class NearFinder:
    """Gives near names to marked spans."""

    def __init__(self, kb: KnowledgeBase, lexicon: Lexicon, inflector: Inflector) -> None:
        self._inflector = inflector
        self._search = NearSearch(kb.connection.query, BREADTH)
        self._lexicon = lexicon
        self._entry_count = len(kb)
        self._near = Memo(self._near_names, CACHED_ENTRIES)

    def at(self, passage: Passage, start: int, end: int, names: Iterable[str]) -> Mention | None:
        """The marked range as a mention of the entry that is likeliest to be meant by any of `names`.

        Its confidence is that of the name and the prior alone, until a linker chooses its sense.
        """
        written = passage.text[start:end]
        opens = written[:1].isupper() and opens_sentence(passage.text, start)
        found = [self._near[name, written, opens] for name in dict.fromkeys(names)]
        if not any(found) or not passage.words:
            return None
        near = max(filter(None, found), key=lambda each: each[0].chance)
        mention = passage.mention(start, end, near[0].candidates, is_marked=True)
        mention.near, mention.confidence = near, near[0].chance * max(near[0].candidates.priors)
        return mention

    def _near_names(self, form: tuple[str, str, bool]) -> tuple[NearName, ...]:
        name, written, opens = form
        key = expression_key(name)
        if not any(map(str.isalpha, key)) or not (keys := self._search.slips(key)):
            return ()
        chances = near_chances(key, keys, self._inflector.language_of(key), self._entry_count)
        near = (
            NearName(within_flags(candidates, written, opens), chance)
            for chance, other in sorted(zip(chances, keys, strict=True), reverse=True)
            if (candidates := self._lexicon.candidates[other, written, opens])
        )
        return tuple(islice(near, MOST_NEAR_NAMES))
