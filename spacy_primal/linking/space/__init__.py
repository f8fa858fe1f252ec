"""The structured semantic space of "Word Sense Disambiguation Based on Structured Semantic Space" (1997).

Numbers in brackets are that paper's equations. Linking needs numpy alone; SciPy is for building.
"""
