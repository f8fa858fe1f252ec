"""Correcting a KB: a sheet of its least certain entries, and the marks that people make in it."""
