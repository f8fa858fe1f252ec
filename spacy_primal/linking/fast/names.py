"""Telling senses that are proper names from those that are not, which is what a capital letter says."""

import re

from spacy_primal.entries import Sense
from spacy_primal.linking.mentions.words import opens_sentence

_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?![\ds])")
_NAMED_KIND = re.compile(
    r"\b(?:company|corporation|firm|manufacturer|maker|retailer|brand|band|film|movie|album|song|novel|series|"
    r"magazine|newspaper|website|team|club|city|town|village|singer|actor|actress)\b|"
    "公司|企[业業]|集[团團]|品牌|[厂廠]商|[乐樂][队隊]|[电電]影|影片|[专專][辑輯]|歌曲|小[说說]|[电電][视視][剧劇]|[网網]站|"
    "球[队隊]|歌手|演[员員]"
)
_INNER_CAPITAL = re.compile(r"[a-z,] [a-z]?[A-Z]")
_DEFINITION = 70
"""How many characters at the start of a description say what kind of thing it is."""
_SURE = 4.0
_UNRELATED = 0.3
"""Below this cosine with an everyday word, a description is seldom a definition of it. It is set by hand."""


def name_odds(key: str, sense: Sense) -> float:
    """The log-odds of a name, from how the sense's title and description write the expression; 0 if they do not."""
    if not key.islower():
        return 0.0
    title = (sense.title or "").partition(" (")[0]
    if title[1:] != title[1:].lower():
        return _SURE
    description = sense.description
    if description.startswith(key.title() + " ") and description[len(key) + 1 :][:1].isupper():
        return _SURE  # "Apple Inc."
    for written, odds in ((key, -_SURE), (key.title(), _SURE)):
        start = description.find(written)
        while start >= 0:
            if start and not description[start - 1].isalpha() and not opens_sentence(description, start):
                # "The Apple is a film" and "An Apple is a fruit" differ in their article alone.
                return -_SURE if description[:start] in ("A ", "An ") else odds
            start = description.find(written, start + 1)
    return 0.0


def listed_as_name(spelling: str, sense: Sense, typical: float) -> bool:
    """Whether the KB gives a capital to a kind of thing that has a name: Apple, "A company that makes phones".

    Glossaries give capitals to terms too (Bank, "A company that lends money"), so the description must either open
    with the name or have little to do with the everyday word. `typical` is its cosine with that word.
    """
    description = sense.description
    return (
        spelling[:1].isupper()
        and (typical < _UNRELATED or description.startswith(f"{spelling} is a"))
        and _NAMED_KIND.search(description, 0, _DEFINITION) is not None
    )


def name_cues(description: str) -> tuple[bool, bool, bool]:
    """Whether it gives a year, and whether it opens with a kind of thing that has a name, or with other names."""
    return (
        _YEAR.search(description) is not None,
        _NAMED_KIND.search(description, 0, _DEFINITION) is not None,
        _INNER_CAPITAL.search(description, 0, _DEFINITION) is not None,
    )
