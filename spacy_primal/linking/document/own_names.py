"""What a text says of its own names: the abbreviations that it defines, and the full names that it shortens."""

from spacy_primal.linking.document.abbreviations import Abbreviations
from spacy_primal.linking.document.definitions import definitions, may_define
from spacy_primal.linking.document.full_names import full_names, may_have_full_names
from spacy_primal.linking.document.kinds import Kinds
from spacy_primal.linking.document.places import Places
from spacy_primal.linking.document.short_names import ShortNames
from spacy_primal.linking.mentions.marked import LinkTask
from spacy_primal.linking.mentions.passage import Mention


class OwnNames:
    """The names of one text that follow other mentions.

    Attributes:
        leaders: The mentions that must be linked before `follow` is called, though nobody may have marked them.
    """

    def __init__(self, places: Places, rules: list[Abbreviations | ShortNames]) -> None:
        self._places, self._rules = places, rules
        self.leaders: list[Mention] = [leader for rule in rules for leader in rule.leaders]

    @classmethod
    def of(cls, task: LinkTask) -> "OwnNames | None":
        """Those of a text whose mentions are not yet linked, or None if it can have none."""
        defined = list(definitions(task.passage)) if may_define(task.passage.text) else []
        has_names = may_have_full_names(task)
        if not (defined or has_names):
            return None
        places = Places(task)
        rules: list[Abbreviations | ShortNames] = [Abbreviations(places, defined)] if defined else []
        if has_names and (names := full_names(places)):
            rules.append(ShortNames(places, names))
        return cls(places, rules) if rules else None

    def follow(self, kinds: Kinds, threshold: float) -> None:
        """Change the task's found mentions and marks. A link below the threshold is not given."""
        for rule in self._rules:
            rule.follow(kinds)
        self._places.finish(threshold)
