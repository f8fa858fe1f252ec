"""Grouping the records of all sources into one entry for each expression and language, on disk."""
