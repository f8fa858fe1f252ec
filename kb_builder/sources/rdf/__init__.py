"""RDF sources: SKOS, OWL, OntoLex and DBpedia."""
