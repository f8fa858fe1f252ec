"""The baseline of the linking speed benchmarks: a pipeline with spaCy's own `entity_linker`."""

from pathlib import Path

import spacy
from spacy.language import Language

from spacy_primal import KnowledgeBase

VECTOR_WIDTH = 64
"""The default of spaCy's `entity_linker`."""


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
