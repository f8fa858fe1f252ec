"""Finding a KB's expressions in a text, and their candidate senses. `finder` is the way in."""
