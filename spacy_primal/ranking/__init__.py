"""Ranking an entry's senses. `ranker` is the way in. Equation numbers are those of arXiv 1808.04660."""
