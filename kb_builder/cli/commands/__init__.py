"""A file per command, holding a function of the same name.

All are imported at every start, so each imports what is slow (numpy, torch, spaCy, rich) inside its function.
"""
