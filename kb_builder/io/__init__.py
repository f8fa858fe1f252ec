"""How bytes become records and back: streams, JSON, XML, tables, triples and documents."""
