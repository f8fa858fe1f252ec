"""Wikidata's JSON dump."""
