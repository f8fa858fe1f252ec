"""The sizes of the networks. Training and linking share them."""

TOPIC = 128
"""The width of the vectors that say what a word, a text or a description is about."""

ROLE = 64
"""The width of the vectors that say how a word acts on the words beside it."""

FIT = 96
"""The width of the vectors that say what kind of thing a description is of, and what kind a sentence calls for."""

NEIGHBOURS = 3
"""How many words on each side of a mention are read in their order."""

DESCRIPTION_WORDS = 48
"""How many words of a description are read."""

LEAST_DISTANCE = 0.05
"""Each word puts at least this distance between the words on its two sides. The rest of it is learned."""

NAME_WORDS = 4
"""How many words of an expression are masked in its descriptions."""
