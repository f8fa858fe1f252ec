"""Choosing the mentions whose labels would teach a KB most, and writing them as a sheet."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import sqrt
from typing import NamedTuple

from kb_builder.io.documents import Document
from kb_builder.linking.documents import read_passage
from kb_builder.sources.review_sheet.layout import KEY, to_cell
from kb_builder.sources.review_sheet.mentions import MENTION_COLUMNS, MentionKey
from spacy_primal._wording.quantities import shorten
from spacy_primal.kb.labels import stored_labels
from spacy_primal.linking.context import Odds
from spacy_primal.linking.learning.texts import text_hash
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.candidates import is_merged
from spacy_primal.linking.mentions.passage import Mention
from spacy_primal.text import has_han

_CANDIDATES = 12
_SHOWN_CHARACTERS, _KEPT_CHARACTERS = 120, 900
"""On each side of a mention: what the sheet shows, and what its key holds for learning. Chinese takes a third."""
_DESCRIPTION_CHARACTERS = 300


class Question(NamedTuple):
    """A mention that a person could label."""

    doubt: float
    """The probability that the linker's answer is wrong."""
    order: int
    """Minus its number among all mentions, so that the earlier of two equal ones is asked."""
    document: Document
    mention: Mention
    odds: Odds


def most_instructive(documents: Iterable[Document], linker: Linker, limit: int) -> tuple[list[Question], int]:
    """The mentions to ask about, best first, and the number from which they were chosen.

    A label teaches the other mentions of its expression. So a mention's worth is its doubt, times the root of
    the number of those for each one that is asked.
    """
    seen = {(label.text_hash, label.start, label.end) for label in stored_labels(linker.kb)}
    doubtful: dict[tuple[str, str], list[Question]] = defaultdict(list)
    counts, total = Counter[tuple[str, str]](), 0
    for document in documents:
        passage, own_hash = read_passage(linker, document)[0], text_hash(document.text)
        for mention, odds in linker.odds([passage]):
            text, start, end = _Excerpt.around(mention, document.text, _KEPT_CHARACTERS)
            place = (text_hash(text), start, end)
            if mention.near or place in seen or (own_hash, mention.start, mention.end) in seen:
                continue
            seen.add(place)
            total += 1
            counts[name := mention.candidates.name] += 1
            doubt = 1 - max(*odds.senses, odds.missing) / (sum(odds.senses) + odds.missing)
            push = heapq.heappush if len(doubtful[name]) < limit else heapq.heappushpop
            push(doubtful[name], Question(doubt, -total, document, mention, odds))
    worths = [
        (question.doubt * sqrt(counts[name] / asked), question)
        for name, questions in doubtful.items()
        for asked, question in enumerate(sorted(questions, reverse=True), 1)
    ]
    return [question for _, question in heapq.nlargest(limit, worths)], total


class _Excerpt(NamedTuple):
    """A part of a document, with a mention's offsets in it."""

    text: str
    start: int
    end: int

    @classmethod
    def around(cls, mention: Mention, text: str, characters: int) -> "_Excerpt":
        """A short text as a whole, and of a long one these many characters on each side of the mention."""
        reach = characters // (3 if has_han(text[mention.start : mention.end]) else 1)
        first, stop = (0, len(text)) if len(text) <= 2 * reach else (max(mention.start - reach, 0), mention.end + reach)
        return cls(text[first:stop], mention.start - first, mention.end - first)


def mention_rows(questions: Iterable[Question]) -> Iterator[list[str]]:
    """The sheet's header, and then a row for each likely candidate of each mention."""
    yield list(MENTION_COLUMNS)
    for number, (_, _, document, mention, odds) in enumerate(questions, 1):
        text, start, end = _Excerpt.around(mention, document.text, _SHOWN_CHARACTERS)
        context = " ".join(f"{text[:start]}【{text[start:end]}】{text[end:]}".split())
        kept = _Excerpt.around(mention, document.text, _KEPT_CHARACTERS)
        entry, total = mention.candidates.entry, sum(odds.senses) + odds.missing
        likeliest = sorted(zip(odds.senses, entry.senses, strict=True), key=lambda pair: -pair[0])[:_CANDIDATES]
        for place, (own, sense) in enumerate(likeliest):
            cells = {
                "mention": str(number),
                "context": to_cell(context),
                "now": "" if place else "link" if own > odds.missing else "none",
                "probability": f"{own / total:.0%}",
                "name": to_cell(sense.name or ""),
                "description": to_cell(shorten(sense.description, _DESCRIPTION_CHARACTERS)),
                "id": to_cell(sense.id),
                "place": to_cell(document.place),
                KEY: str(MentionKey(number, sense.id, _expression(mention), *kept, document.lang)),
            }
            yield [cells.get(name, "") for name in MENTION_COLUMNS]


def _expression(mention: Mention) -> str | None:
    """What finds the mention's entry again. Candidates that are merged from several entries have only the text."""
    return None if is_merged(mention.candidates.name[0]) else mention.candidates.entry.expression
