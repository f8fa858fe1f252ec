"""The result of a build."""

from dataclasses import dataclass

from kb_builder.building.learning import LearningSummary
from kb_builder.io.summary import SourceSummary
from spacy_primal.kb.format import KbInfo


@dataclass(frozen=True)
class BuildSummary:
    """What a build read and wrote.

    Attributes:
        sources: How many records were read, used and left out, and notes on the sources and the marks.
        kb: The new KB's numbers of entries and senses, its languages, and the model and scorer that ranked it.
        resumed: The number of entries that were taken from an interrupted build to the same path.
        unchanged: The number of entries that an update copied from the old KB.
        old_marks: The number of marks, which are people's corrections, in the KB that this build replaced.
        kept_marks: How many of those an update applied again.
        learning: What was learned from labelled mentions, or None if there were none.
    """

    sources: SourceSummary
    kb: KbInfo
    resumed: int
    unchanged: int
    old_marks: int = 0
    kept_marks: int = 0
    learning: LearningSummary | None = None

    @property
    def ranked(self) -> int:
        """The number of entries that this build ranked itself: those that are neither resumed nor unchanged."""
        return self.sources.entries - self.resumed - self.unchanged
