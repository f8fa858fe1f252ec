"""The structured semantic space of "Word Sense Disambiguation Based on Structured Semantic Space" (1997).

A *code* is a class of words in a thesaurus, and every text becomes a vector over the codes. Words that have one
sense are clustered by their contexts. A mention's context *activates* the clusters whose contexts are like it, and
the sense whose description is most like those clusters' definitions wins.

`building` makes a `space.Space`, and `model` links with it. Numbers in brackets are the paper's equations. Linking
needs numpy alone; SciPy is for building.
"""
