"""The mentions of one expression, which a user has asked about."""

import re

from spacy_primal.linking.mentions.finder import MentionFinder
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.text import expression_key, has_han, simplify


def named_mentions(finder: MentionFinder, passage: Passage, expression: str) -> list[Mention]:
    """The mentions of an expression that the finder finds, even inflected, and those that a longer name hides."""
    key = expression_key(expression)
    named = {mention.start: mention for mention in finder.find(passage) if mention.candidates.key == key}
    ends = (start + len(word) for start, word in zip(passage.starts, passage.words, strict=True))
    edges = {*passage.starts, *ends}
    for place in re.finditer(re.escape(simplify(expression)), simplify(passage.text), re.IGNORECASE):
        if (has_han(key) or edges.issuperset(place.span())) and (mention := finder.at(passage, *place.span(), [key])):
            named[mention.start] = mention
    return [named[start] for start in sorted(named)]
