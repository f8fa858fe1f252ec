"""Linking text to a KB: `words` splits it, `mentions` finds the KB's names, and `linker` chooses their senses."""
