"""All of a model folder's networks and fitted numbers, in memory."""

from msgspec import Struct, field
from torch import nn

from spacy_primal.scorers.config import Preset
from spacy_primal.scorers.neural import NeuralScorer
from spacy_primal.scorers.paper_hybrid import MEMBERS, PaperHybrid, Record
from spacy_primal.scorers.pattern import Pattern
from spacy_primal.scorers.protocol import Scorer
from spacy_primal.scorers.relation import Relation
from spacy_primal.scorers.skip_thought import SkipThought
from spacy_primal.scorers.umfs import UmfsWe
from spacy_primal.scorers.units import Vocabulary


class Calibration(Struct, kw_only=True):
    """The numbers that are fitted on held-out entries, after the networks."""

    records: dict[str, Record] = field(default_factory=lambda: dict.fromkeys(MEMBERS, Record()))
    scales: dict[str, float] = {}
    """By scorer, the factor that turns its numbers into logits."""
    order_weight: float = 1
    """Where a source's order means something, a sense loses this times the log of its position."""


class Model(nn.Module):
    """The networks that one training run makes."""

    def __init__(self, preset: Preset, vocabulary: Vocabulary, calibration: Calibration) -> None:
        super().__init__()
        self.preset = preset
        self.vocabulary = vocabulary
        self.calibration = calibration
        self.fingerprint = ""
        """Identifies the saved weights; empty until the model has been loaded from a folder."""
        self.skip_thought = SkipThought(preset, UmfsWe(preset, vocabulary))
        self.pattern = Pattern(preset, vocabulary)
        self.relation = Relation(preset, vocabulary)

    @property
    def members(self) -> dict[str, NeuralScorer]:
        """The models whose votes the hybrid weighs."""
        return {"skip-thought": self.skip_thought, "pattern": self.pattern, "relation": self.relation}

    @property
    def scorers(self) -> dict[str, Scorer]:
        """Every scorer that needs nothing but this model, by name."""
        paper = PaperHybrid([(self.members[name], self.calibration.records[name]) for name in MEMBERS])
        return {
            "hybrid": paper,
            "paper-hybrid": paper,
            "pattern": self.pattern,
            "relation": self.relation,
            "skip-thought": self.skip_thought,
            "umfs-we": self.skip_thought.space,
        }
