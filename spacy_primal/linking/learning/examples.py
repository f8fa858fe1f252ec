"""Reading the labelled mentions: what a KB keeps of each, and the signals to which weights are fitted."""

from collections.abc import Iterator
from typing import NamedTuple

from spacy_primal.kb.labels import StoredLabel
from spacy_primal.languages import linked_language
from spacy_primal.linking.fast.model import FastContext, Signals
from spacy_primal.linking.learning.names import mention_of
from spacy_primal.linking.learning.texts import LabelledText
from spacy_primal.linking.learning.unused import Unused
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.passage import Mention, Passage


class Example(NamedTuple):
    """A mention with its right answer. Unless the mention is marked, it is a match that a complete text leaves out."""

    label: StoredLabel
    mention: Mention
    signals: Signals
    """As a KB that has learned nothing gives them."""


def examples_in(text: LabelledText, linker: Linker, model: FastContext, unused: Unused) -> Iterator[Example]:
    """Those of a text, for a KB that has the names of its labels."""
    passage = Passage.of(text.text)
    answers: dict[Mention, str | None] = {}
    for label in text.labels.values():
        if mention := mention_of(linker, passage, text, label):
            answers[mention] = label.id
        elif label.id is None:
            unused.add('that say "no link" of a name which the KB lacks anyway')
        else:
            unused.add("whose name leads to another entry", f"{label.place}: from {label.start} to {label.end}")
    if text.complete:
        for mention in linker.finders[linked_language(text.lang)].find(passage):
            if (at := (mention.start, mention.end)) not in text.labels and at not in text.unjudged:
                answers[mention] = None
    passage.mentions, text_hash = list(answers), text.hash
    for (mention, id_), signals in zip(answers.items(), model.signals(passage), strict=True):
        candidates = mention.candidates
        spellings = (sense.spelling for sense in candidates.entry.senses if sense.id == id_)
        expression = next(spellings, None) or candidates.entry.expression
        stored = StoredLabel(text_hash, mention.start, mention.end, *candidates.name, expression, id_, signals.context)
        yield Example(stored, mention, signals)
