"""The baseline of the linking and learning benchmarks: a pipeline with spaCy's own `entity_linker`."""

from collections.abc import Sequence
from operator import eq
from pathlib import Path
from random import Random
from statistics import mean

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch

from benchmarks.measure import cpu_seconds
from kb_builder.io.documents import Document
from spacy_primal import KnowledgeBase

VECTOR_WIDTH = 64
"""The default of spaCy's `entity_linker`."""

_PASSES, _BATCH, _DROPOUT = 8, 16, 0.2


def spacy_pipeline(kb_path: Path, lang: str) -> Language:
    """sentencizer + entity_ruler + entity_linker, with its default network. Its weights are untrained."""
    nlp = spacy.blank(lang)
    nlp.add_pipe("sentencizer")
    ruler = nlp.add_pipe("entity_ruler")
    linker = nlp.add_pipe("entity_linker")
    with KnowledgeBase.open(kb_path) as kb:
        linker.set_kb(lambda vocab: kb.to_spacy(vocab, entity_vector_length=VECTOR_WIDTH))
        nlp.initialize()
        with nlp.select_pipes(disable=nlp.pipe_names):
            ruler.add_patterns([{"label": "SENSE", "pattern": entry.expression} for entry in kb])
    return nlp


def trained_accuracy(kb: KnowledgeBase, lang: str, train: Sequence[Document], dev: Sequence[Document]) -> float:
    """Train the default `entity_linker` on documents with one mention each, and give its accuracy on others.

    It is given the mentions, and the best figure counts: after 1, 2, 4 or 8 passes, and with priors or without.
    """
    fix_random_seed(0)
    nlp = _linker_alone(kb, lang)
    linker = nlp.get_pipe("entity_linker")
    examples = [Example(_doc(nlp, kb, document), _doc(nlp, kb, document)) for document in train]
    optimizer, random, best = nlp.initialize(lambda: examples), Random(0), 0.0
    docs = [_doc(nlp, kb, document) for document in dev]
    gold = [doc.ents[0].kb_id_ for doc in docs]
    for number in range(1, _PASSES + 1):
        random.shuffle(examples)
        for batch in minibatch(examples, _BATCH):
            nlp.update(batch, sgd=optimizer, drop=_DROPOUT)
        if number.bit_count() == 1:  # linking the dev part takes longer than a pass
            for linker.incl_prior in (True, False):
                best = max(best, mean(map(eq, linker.predict(docs), gold)))
    return best


def mention_rates(kb: KnowledgeBase, lang: str, documents: Sequence[Document]) -> list[float]:
    """How many marked mentions our pipe and then spaCy's link in a second of CPU time, each seen for the first time."""
    ours, theirs = spacy.blank(lang), _linker_alone(kb, lang)
    ours.add_pipe("primal_meaning", config={"kb": str(kb.path), "mentions": "ents"})
    rates = []
    for nlp in (ours, theirs):
        nlp.initialize()
        first, *docs = [_doc(nlp, kb, document) for document in documents]
        nlp(first)  # loading is not timed
        rates.append(len(docs) / cpu_seconds(lambda nlp=nlp, docs=docs: list(nlp.pipe(docs))))
    return rates


def _linker_alone(kb: KnowledgeBase, lang: str) -> Language:
    nlp = spacy.blank(lang)
    nlp.add_pipe("entity_linker").set_kb(lambda vocab: kb.to_spacy(vocab, entity_vector_length=VECTOR_WIDTH))
    return nlp


def _doc(nlp: Language, kb: KnowledgeBase, document: Document) -> Doc:
    """The document as one sentence, whose mention is one token that is spelled as spaCy's KB has it."""
    [span] = document.spans or ()
    entry = kb.lookup(span.expression or document.text[span.start : span.end])
    assert entry is not None
    before, after = (
        [token.text for token in nlp.make_doc(text) if not token.is_space]
        for text in (document.text[: span.start], document.text[span.end :])
    )
    words = [*before, entry.expression, *after]
    doc = Doc(nlp.vocab, words, sent_starts=[not at for at in range(len(words))])
    doc.ents = [Span(doc, len(before), len(before) + 1, "SENSE", kb_id=str(span.id))]
    return doc
