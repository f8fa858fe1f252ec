"""RDF in and out. `mapping` says which triples a KB is, and `vocabulary.ttl` and `shapes.ttl` document them."""
