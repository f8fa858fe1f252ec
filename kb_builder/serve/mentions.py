"""A pasted text's mentions as the page shows them: their links, their candidates, and why one won."""

from typing import Any

from kb_builder.report.records import MOST_CHARACTERS, rounded
from kb_builder.serve.live_kb import LoadedKb
from spacy_primal._wording.quantities import shorten
from spacy_primal._wording.verdicts import distinguishing_name
from spacy_primal.languages import linked_language
from spacy_primal.linking.fast.explanation import explain_mention
from spacy_primal.linking.fast.model import FastContext
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.marked import LinkTask
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.text import expression_key

MOST_SENSES = 500
"""Of one entry, on the page."""


def _linked(linker: Linker, text: str, lang: str | None) -> LinkTask:
    finder, passage = linker.finders[linked_language(lang)] if lang else linker.finder, Passage.of(text)
    task = LinkTask(passage, finder, finder.find(passage))
    linker.link([task])
    return task


def mention_records(loaded: LoadedKb, text: str, lang: str | None) -> list[dict[str, Any]]:
    """The text's mentions from left to right, for `text.js`."""
    return [
        {
            "start": mention.start,
            "end": mention.end,
            "id": mention.sense and mention.sense.id,
        }
        for mention in _linked(loaded.linker, text, lang).found or ()
    ]


def reasons_record(loaded: LoadedKb, text: str, lang: str | None, start: int, end: int) -> dict[str, Any] | None:
    """The candidates of the mention at a place, the likeliest first, and what weighed them. None if it is not there."""
    linker = loaded.linker
    task = _linked(linker, text, lang)
    mention = next((each for each in task.found or () if (each.start, each.end) == (start, end)), None)
    if mention is None:
        return None
    entry = mention.candidates.entry
    record = {
        "name": entry.expression,
        "key": expression_key(entry.expression),
        "lang": entry.lang or "",
        "id": mention.sense and mention.sense.id,
    }
    if mention not in task.passage.mentions:  # it has the link of a full name or a definition elsewhere in the text
        probabilities = [mention.confidence * (sense is mention.sense) for sense in entry.senses]
        return {**record, "follows": True, "senses": _senses(mention, probabilities), "missing": None}
    odds = dict(linker.weighed([task.passage]))[mention]
    total = sum(odds.senses) + odds.missing
    weighed = {
        "senses": _senses(mention, [own / total for own in odds.senses]),
        "missing": rounded(odds.missing / total),
    }
    threshold = linker.threshold if mention.is_marked else linker.match_threshold
    return {**record, **weighed, "threshold": threshold, "reasons": _reasons(linker, task.passage, mention)}


def _senses(mention: Mention, probabilities: list[float]) -> list[dict[str, Any]]:
    entry = mention.candidates.entry
    senses = zip(entry.senses, probabilities, mention.candidates.priors, strict=True)
    return [
        {
            "id": sense.id,
            "name": distinguishing_name(sense, entry.expression),
            "text": shorten(sense.description, MOST_CHARACTERS),
            "iri": sense.iri,
            "primal": sense is entry.primal,
            "probability": rounded(probability),
            "prior": rounded(prior),
        }
        for sense, probability, prior in sorted(senses, key=lambda each: (-each[1], -each[2]))[:MOST_SENSES]
    ]


def _reasons(linker: Linker, passage: Passage, mention: Mention) -> dict[str, Any] | None:
    """What each signal adds for the likeliest sense against the next, and for any link. Only `fast` can tell."""
    if not isinstance(linker.model, FastContext):
        return None
    explanation = explain_mention(linker.model, passage, mention)
    first, *others = explanation.senses
    lead = {name: effect - others[0].signals[name] for name, effect in first.signals.items()} if others else {}
    return {"sense": lead, "link": explanation.link_signals, "words": explanation.words}
