"""Showing a KB and an evaluation to people: on a terminal, and as single HTML files."""
