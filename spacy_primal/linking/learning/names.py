"""Checking labels against the KB, and finding the names that it lacks."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from spacy_primal._wording.quantities import shorten
from spacy_primal.entries import Entity
from spacy_primal.kb.labels import NewName, StoredLabel
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import base_language, linked_language
from spacy_primal.linking.learning.texts import Label, LabelledText
from spacy_primal.linking.learning.unused import Unused
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.candidates import is_merged
from spacy_primal.linking.mentions.marked import LinkTask, MarkedSpan
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.text import expression_key, has_han

_LONGEST_NAME = 100
"""In characters of English, of which a Chinese one is worth three. More would be a piece of the text, and no name."""
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")


def mention_of(linker: Linker, passage: Passage, text: LabelledText, label: Label) -> Mention | None:
    """The label as a mention, if its name has an entry which can give the label's answer."""
    finder = linker.finders[linked_language(text.lang)]
    mention = finder.at(passage, label.start, label.end, [_name(text, label)])
    if mention is None or label.id is None:
        return mention
    return mention if any(sense.id == label.id for sense in mention.candidates.entry.senses) else None


def _name(text: LabelledText, label: Label) -> str:
    return " ".join((label.expression or text.text[label.start : label.end]).split())


class NameCheck:
    """Sorts out the labels that a KB cannot use, and collects the names that it must gain for the others.

    Attributes:
        needless: The number of labels whose name the KB lacks, but which their own text explains.
    """

    def __init__(self, linker: Linker, unused: Unused) -> None:
        self._linker, self._kb, self._unused = linker, linker.kb, unused
        self._names: dict[tuple[str, str, str], NewName] = {}
        self.needless = 0

    @property
    def new_names(self) -> list[NewName]:
        """Those found so far, in an order that does not depend on the labels'."""
        return [self._names[key] for key in sorted(self._names)]

    def _add(self, name: NewName) -> None:
        key = (expression_key(name.expression), name.language, name.id)
        if key in self._names or _is_listed(self._kb, name):
            return
        self._names[key] = name
        # A new entry "Jobs" would hide "job" from that word, so it gets the senses that the word led to before.
        passage = Passage.of(name.expression)
        known = self._linker.finders[name.language].at(passage, 0, len(passage.text), [name.expression])
        if known and known.candidates.name[0] != key[0] and known.candidates.name[1] == name.language:
            for sense in known.candidates.entry.senses:
                self._names.setdefault((*key[:2], sense.id), name._replace(id=sense.id))

    def take_stored(self, labels: Iterable[StoredLabel]) -> None:
        """Collect the names of labels that an earlier KB kept, as far as this one has their entities."""
        for name in dict.fromkeys(
            [NewName(each.expression, each.language, each.id) for each in labels if each.id and not is_merged(each.key)]
        ):
            if any((entity.lang or "") == name.language for entity in self._kb.entity_in_all_languages(name.id)):
                self._add(name)

    def checked(self, text: LabelledText) -> LabelledText:
        """The text with only the labels that the KB can use once it has the new names. Others become unjudged."""
        passage = Passage.of(text.text)
        lacking = [
            label
            for label in text.labels.values()
            if label.id is not None and mention_of(self._linker, passage, text, label) is None
        ]
        if not lacking:
            return text
        explained = set(self._explained(passage, text, lacking))
        self.needless += len(explained)
        dropped = {label[:2] for label in lacking if label in explained or not self._gains_name(text, label)}
        labels = {at: label for at, label in text.labels.items() if at not in dropped}
        return replace(text, labels=labels, unjudged=text.unjudged | dropped)

    def _explained(self, passage: Passage, text: LabelledText, labels: Sequence[Label]) -> Iterator[Label]:
        """Those that get their link from the text's own names. The "Smith" of one text is no name for all texts."""
        marks = [MarkedSpan(label.start, label.end, None) for label in labels]
        self._linker.link([LinkTask(passage, self._linker.finders[linked_language(text.lang)], None, marks)])
        for label, mark in zip(labels, marks, strict=True):
            if mark.mention and mark.mention.sense and mark.mention.sense.id == label.id:
                yield label

    def _gains_name(self, text: LabelledText, label: Label) -> bool:
        """Collect the label's name, or else count the label as unused."""
        id_, name = str(label.id), _name(text, label)
        shown = f'{label.place}: "{shorten(name, 40)}" from {label.start} to {label.end}, with the id "{id_}"'
        entity = self._kb.entity(id_, linked_language(text.lang) or None)
        if entity is None and self._kb.entity(id_):
            self._unused.add("with an entity that the KB has only in another language", shown)
        elif entity is None:
            self._unused.add("with an id that the KB lacks", shown)
        elif not label.expression and _is_misplaced(text.text, label, entity):
            self._unused.add("with offsets that cut a word or a name", shown)
        elif not any(map(str.isalnum, name)) or len(name) * (3 if has_han(name) else 1) > _LONGEST_NAME:
            self._unused.add("with a text that is too long for a name, or has no letter", shown)
        else:
            self._add(NewName(name, entity.lang or "", id_))
            return True
        return False


def _is_listed(kb: KnowledgeBase, name: NewName) -> bool:
    entries = [entry for entry in kb.lookup_all(name.expression) if base_language(entry.lang) == name.language]
    return any(sense.id == name.id for entry in entries for sense in entry.senses)


def _is_misplaced(text: str, label: Label, entity: Entity) -> bool:
    """Whether the offsets lie inside a word, or are those of one of the entity's names, shifted."""
    for edge in (label.start, label.end):
        if _TWO_LETTERS.fullmatch(pair := text[max(edge - 1, 0) : edge + 1]) and all(map(_has_case, pair)):
            return True
    size = label.end - label.start
    around = expression_key(text[max(label.start - size + 1, 0) : label.end + size - 1])
    own = expression_key(text[label.start : label.end])
    names = {expression_key(name) for name in (entity.name, *entity.aliases) if len(name) == size}
    return any(name in around for name in names - {own})


def _has_case(letter: str) -> bool:
    """Scripts with no capitals may also have no spaces between words, or put particles after a name."""
    return letter.lower() != letter.upper()
