"""Wikis: their markup, their dumps, and the join of their pages, which DBpedia shares."""
