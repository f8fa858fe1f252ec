"""All of a model folder's networks and fitted numbers, in memory."""

import torch
from msgspec import Struct, field
from torch import nn

from spacy_primal.embeddings.pieces import PieceEmbeddings
from spacy_primal.ranking.derivation import Derivation
from spacy_primal.ranking.layers.features import FeatureExtractor
from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.layers.vocabulary import Vocabulary
from spacy_primal.ranking.presence import Presence
from spacy_primal.ranking.presets import Preset
from spacy_primal.ranking.protocol import Scorer
from spacy_primal.ranking.scorers.encoder import Encode, EncoderHead, EncoderSimilarity, Head
from spacy_primal.ranking.scorers.hybrid import Hybrid
from spacy_primal.ranking.scorers.ngrams import NGrams
from spacy_primal.ranking.scorers.paper_hybrid import MEMBERS, PaperHybrid, RankingMetrics
from spacy_primal.ranking.scorers.pattern import Pattern
from spacy_primal.ranking.scorers.profile import Profile
from spacy_primal.ranking.scorers.relation import Relation
from spacy_primal.ranking.scorers.skip_thought import SkipThought
from spacy_primal.ranking.scorers.umfs import UmfsWe

STARTING_FUSION = {"skip-thought": 0.2, "pattern": 0.1, "relation": 0.1, "n-grams": 0.5, "profile": 0.5}


class HeadConfig(Struct, kw_only=True):
    """A trained head for one sentence encoder."""

    encoder: str
    width: int
    fusion: dict[str, float] = field(default_factory=lambda: {"hybrid": 0.6, "head": 0.4})


class Calibration(Struct, kw_only=True):
    """The numbers that are fitted on held-out entries, after the networks."""

    records: dict[str, RankingMetrics] = field(default_factory=lambda: dict.fromkeys(MEMBERS, RankingMetrics()))
    """The paper's R and P@1."""
    fusion: dict[str, float] = field(default_factory=STARTING_FUSION.copy)
    """The default hybrid's weights."""
    scales: dict[str, float] = {}
    """By scorer or member, the factor that turns its numbers into logits when it is used alone."""
    with_order: tuple[float, float] = (1, 1)
    """Where a source's order means something: the weights of a sense's logit and of minus the log of its place."""
    heads: list[HeadConfig] = []


class Model(nn.Module):
    """The networks that one training run makes."""

    def __init__(
        self, preset: Preset, vocabulary: Vocabulary, pieces: PieceEmbeddings, calibration: Calibration
    ) -> None:
        super().__init__()
        self.preset = preset
        self.vocabulary = vocabulary
        self.calibration = calibration
        self.fingerprint = ""
        """Identifies the saved weights; empty unless the model was loaded from a folder."""
        self.skip_thought = SkipThought(preset, UmfsWe(preset, vocabulary))
        self.pattern = Pattern(preset, vocabulary)
        self.relation = Relation(preset, vocabulary)
        self.ngrams = NGrams()
        self.extractor = FeatureExtractor(pieces)
        self.profile = Profile(self.extractor)
        self.presence = Presence(self.extractor)
        self.derivation = Derivation(self.extractor, preset.hidden_size)
        self.heads = nn.ModuleList(Head(head.width) for head in calibration.heads)

    @property
    def device(self) -> torch.device:
        """Where the networks are."""
        return self.ngrams.device

    @property
    def members(self) -> dict[str, NeuralScorer]:
        """The models whose votes the default hybrid weighs."""
        paper = {"skip-thought": self.skip_thought, "pattern": self.pattern, "relation": self.relation}
        return paper | {"n-grams": self.ngrams, "profile": self.profile}

    @property
    def scorers(self) -> dict[str, Scorer]:
        """Every scorer that needs nothing but this model, by name."""
        return {
            "hybrid": Hybrid(self.members, self.calibration.fusion),
            "paper-hybrid": PaperHybrid([(self.members[name], self.calibration.records[name]) for name in MEMBERS]),
            "pattern": self.pattern,
            "relation": self.relation,
            "skip-thought": self.skip_thought,
            "umfs-we": self.skip_thought.space,
        }

    def encoder_scorer(self, encoder: str, encode: Encode) -> Scorer:
        """The hybrid together with this model's head for the encoder, or if it has none, plain similarity."""
        for config, head in zip(self.calibration.heads, self.heads, strict=True):
            if config.encoder == encoder and isinstance(head, Head):
                trained = EncoderHead(encode, head, self.extractor).to(self.device).eval()
                return Hybrid({"hybrid": self.scorers["hybrid"], "head": trained}, config.fusion)
        return EncoderSimilarity(encode)
