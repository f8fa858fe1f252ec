"""Adapting priors to a domain from its raw text: link it, and count the links."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from kb_builder.io.documents import Document
from kb_builder.io.files import Sources
from kb_builder.linking.documents import documents_in, read_passage
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._wording.quantities import counted
from spacy_primal.errors import PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.kb.writer import NewPriors, Priors
from spacy_primal.linking.linker import Linker

OLD_PRIOR_MENTIONS = 3
"""How many mentions in the corpus the prior before adapting is worth, beside the source's own counts."""


def adaptation(corpus: Sources, encoding: str | None = None, progress: Progress = SILENT) -> NewPriors:
    """What `Draft.finish` takes as `new_priors`."""

    def new_priors(kb: KnowledgeBase) -> Priors:
        priors = adapted_priors(kb, progress.track(documents_in(corpus, kb, encoding), "Adapting"))
        if not priors:
            raise PrimalError(
                "The corpus mentions no expression of the KB that has several senses.\n"
                "Give `adapt=` running text in the KB's language."
            )
        progress.note(f"Adapted the priors of {counted(len(priors), 'entry')} to the corpus.")
        return priors

    return new_priors


def adapted_priors(kb: KnowledgeBase, documents: Iterable[Document]) -> Priors:
    """New priors for the entries that the documents mention. Spans and ids in the documents are not read.

    It is one round of expectation-maximization. More rounds feed on the context model's own leanings.
    """
    linker = Linker(kb)
    counts = {}
    for document in documents:
        passage, _ = read_passage(linker, replace(document, spans=None))
        repeats = Counter(mention.candidates.name for mention in passage.mentions)
        for mention, odds in linker.odds([passage]):
            name, senses = mention.candidates.name, mention.candidates.entry.senses
            if len(senses) == 1 or name[0] != mention.candidates.key:  # the latter has several entries' senses
                continue
            if name not in counts:
                worth = OLD_PRIOR_MENTIONS + sum(sense.count or 0 for sense in senses)
                counts[name] = worth * np.array([sense.prior for sense in senses])
            # A document keeps to one sense, so its tenth mention of a word says less than its first.
            counts[name] += np.array(odds.senses) / ((sum(odds.senses) + odds.missing) * repeats[name] ** 0.5)
    return {name: (counted / counted.sum()).tolist() for name, counted in counts.items()}
