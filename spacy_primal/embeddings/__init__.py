"""Vectors for text: static piece embeddings, the optional sentence encoder, and matrix factorisation."""
