"""The exports that are not RDF, written and read back: JSON Lines by entry, and CSV by sense."""
