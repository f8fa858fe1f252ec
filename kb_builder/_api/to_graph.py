"""`kb_builder.to_graph`."""

import rdflib

from kb_builder.exports.entries import exported_entries
from kb_builder.rdf.in_memory import rdflib_graph
from kb_builder.rdf.iris import DEFAULT_BASE, Iris
from kb_builder.rdf.mapping import kb_graph
from spacy_primal._files.paths import StrPath
from spacy_primal.kb.store import KnowledgeBase, opened


def to_graph(kb: KnowledgeBase | StrPath, *, base: str = DEFAULT_BASE) -> rdflib.Graph:
    """The triples that `export` writes, as an rdflib graph in memory.

    Args:
        kb: An open KB, or its path.
        base: Where IRIs are minted, for entities whose source gave none.

    Returns:
        The graph. For a large KB, `export` to a file and load that into a triple store.

    Raises:
        PrimalError: The KB cannot be read, or `base` is no IRI.
    """
    with opened(kb) as store:
        return rdflib_graph(kb_graph(store, exported_entries(store), Iris(base)))
