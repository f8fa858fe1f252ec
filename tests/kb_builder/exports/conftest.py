"""Every kind of export is tested on the KBs of the RDF tests."""

from tests.kb_builder.rdf.conftest import arbitrary_entries, entry, kb, make_kb

__all__ = ["arbitrary_entries", "entry", "kb", "make_kb"]
