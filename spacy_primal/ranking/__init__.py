"""Ranks the senses of an entry by how likely each is to be the primal meaning.

`ranker.Ranker` runs the steps in order. `blinding` reduces entries to expressions and descriptions, one of `scorers`
gives each description a logit, `evidence` adds the source's order, titles and labels, and `prediction` makes the
ranked entries. Equation numbers throughout the package are those of arXiv 1808.04660.
"""
