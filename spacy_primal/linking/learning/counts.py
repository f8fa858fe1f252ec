"""Adding the labels to the counts and priors of their entries, which `prior`, `lookup` and the exports show."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from spacy_primal.kb.labels import CountedEntry, StoredLabel
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import base_language
from spacy_primal.linking.mentions.candidates import Lexicon
from spacy_primal.ranking.priors import MODEL_MENTIONS

_GUESSED_PRIOR_LABELS = 2
"""How many labels a prior is worth that rests on no counts. One that does is worth `MODEL_MENTIONS`."""


def counted_entries(kb: KnowledgeBase, labels: Sequence[StoredLabel]) -> Iterator[tuple[CountedEntry, CountedEntry]]:
    """Each entry that has labels of its senses: as it is, and with those."""
    counts = Counter([(label.key, label.language, label.id) for label in labels if label.id is not None])
    lexicon = Lexicon(kb, "")
    for key, language in sorted({name[:2] for name in counts}):
        for entry in kb.tables.entries_under(key):
            own = [counts[key, language, sense.id] for sense in entry.senses]
            if base_language(entry.lang) != language or not any(own):
                continue
            senses, source = entry.senses, lexicon.prior_source(key, entry)
            before = CountedEntry(key, language, tuple(s.count for s in senses), tuple(s.prior for s in senses), source)
            worth = MODEL_MENTIONS if source == "counts" else _GUESSED_PRIOR_LABELS
            pairs = list(zip(senses, own, strict=True))
            yield (
                before,
                replace(
                    before,
                    counts=tuple((sense.count or 0) + count for sense, count in pairs),
                    priors=tuple((worth * sense.prior + count) / (worth + sum(own)) for sense, count in pairs),
                ),
            )
