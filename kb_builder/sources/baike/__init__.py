"""Baidu Baike, as DuEL's knowledge base and as CN-DBpedia."""
