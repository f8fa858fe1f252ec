"""What limits a mention's link whatever its context: a name that is only near, and what the KB's maker forbids."""

from spacy_primal.linking.context import Odds
from spacy_primal.linking.mentions.passage import Mention


def within_limits(mention: Mention, odds: Odds) -> Odds:
    """The odds that a context model gave, less those of the links that must not be made."""
    candidates, senses, missing = mention.candidates, list(odds.senses), odds.missing
    for at in candidates.miscased:
        senses[at] = 0
    # Text that means such a sense gets no link, and not that of the next best.
    for at in [at for at, s in enumerate(candidates.entry.senses) if s.marked_only and not mention.is_marked]:
        missing, senses[at] = missing + senses[at], 0
    if mention.near:
        missing += (sum(senses) + missing) * (1 / mention.near[0].chance - 1)
    return Odds(senses, missing if any(senses) else 1)
