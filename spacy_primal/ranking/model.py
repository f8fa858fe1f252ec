"""The ranking model in memory: its networks, its calibration, and the scorers that are made from them."""

import numpy as np
import torch
from msgspec import Struct, field
from torch import nn

from spacy_primal._compute.arrays import FloatArray
from spacy_primal.embeddings.pieces import PieceEmbeddings
from spacy_primal.ranking.derivation import DerivationModel
from spacy_primal.ranking.layers.features import FeatureExtractor
from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.layers.readout import Head
from spacy_primal.ranking.layers.vocabulary import Vocabulary
from spacy_primal.ranking.presence import HasPrimalClassifier
from spacy_primal.ranking.presets import Preset
from spacy_primal.ranking.protocol import Batch, Scorer
from spacy_primal.ranking.scorers.encoder_head import EncoderHead
from spacy_primal.ranking.scorers.encoder_similarity import Encode, EncoderSimilarity
from spacy_primal.ranking.scorers.fame import Fame
from spacy_primal.ranking.scorers.hybrid import Hybrid
from spacy_primal.ranking.scorers.ngrams import NGrams
from spacy_primal.ranking.scorers.paper_hybrid import MEMBERS, PaperHybrid, RankingMetrics
from spacy_primal.ranking.scorers.pattern import Pattern
from spacy_primal.ranking.scorers.profile import Profile
from spacy_primal.ranking.scorers.relation import Relation
from spacy_primal.ranking.scorers.skip_thought import SkipThought
from spacy_primal.ranking.scorers.umfs import UmfsWe

STARTING_FUSION = {"skip-thought": 0.2, "pattern": 0.1, "relation": 0.1, "n-grams": 0.5, "profile": 0.5, "fame": 0.1}


class HeadConfig(Struct, kw_only=True):
    """The settings of a head that was trained on one sentence encoder.

    Attributes:
        encoder: The encoder's name on the Hugging Face hub, or its folder.
        width: The size of the encoder's vectors.
        fusion: The weights with which the default hybrid's logits and the head's are summed.
    """

    encoder: str
    width: int
    fusion: dict[str, float] = field(default_factory=lambda: {"hybrid": 0.6, "head": 0.4})


class Calibration(Struct, kw_only=True):
    """The values that are fitted on held-out entries after training. The fields are keys of config.json."""

    records: dict[str, RankingMetrics] = field(default_factory=lambda: dict.fromkeys(MEMBERS, RankingMetrics()))
    """The held-out mean rank (the paper's R) and P@1 of each member of `paper-hybrid`."""
    fusion: dict[str, float] = field(default_factory=STARTING_FUSION.copy)
    """The weight of each member in the default hybrid."""
    scales: dict[str, float] = {}
    """By scorer or member, the factor that turns its numbers into logits when it is used alone."""
    with_order: tuple[float, float] = (1, 1)
    """Where a source's order means something: the weights of a sense's logit and of minus the log of its place."""
    presence: tuple[float, float, float, float] = (1, 0, 0, 0)
    """The weights of the columns of `Model.presence_signals`."""
    fame_in_priors: float = 0
    """The factor of `fame` in the logits of a sense's renown. With 0, descriptions say nothing of it."""
    derivation_threshold: float | None = None
    """The least confidence at which a derivation is claimed. None if claims were not right often enough at any."""
    heads: list[HeadConfig] = []


class Model(nn.Module):
    """All the networks of one training run.

    The attributes' names are the prefixes of the weights' names in model.safetensors, so they cannot change.
    """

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
        self.fame = Fame(self.extractor)
        self.presence = HasPrimalClassifier(self.extractor)
        self.derivation = DerivationModel(self.extractor, preset.hidden_size)
        self.heads = nn.ModuleList(Head(head.width) for head in calibration.heads)

    @property
    def device(self) -> torch.device:
        """The device that the networks are on."""
        return self.ngrams.device

    @property
    def members(self) -> dict[str, NeuralScorer]:
        """The networks whose logits the default hybrid sums, by name."""
        paper = {"skip-thought": self.skip_thought, "pattern": self.pattern, "relation": self.relation}
        added = {"n-grams": self.ngrams, "profile": self.profile, "fame": self.fame}
        return {name: member for name, member in (paper | added).items() if name in self.calibration.fusion}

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

    def presence_signals(self, batch: Batch) -> FloatArray:
        """What the logit of `has_primal` is summed from, of shape (queries, 4).

        The columns are the classifier's logit, the hybrid's highest score, the fame of that sense, and 1.
        """
        with torch.inference_mode():
            judged = batch.shared(self.presence, self.presence).cpu().numpy()
        logits = Hybrid(self.members, self.calibration.fusion).score(batch)
        best = batch.order(logits)[batch.offsets[:-1]]
        return np.column_stack([judged, batch.softmax(logits)[best], self.fame.score(batch)[best], np.ones(len(batch))])

    def encoder_scorer(self, encoder: str, encode: Encode) -> Scorer:
        """The scorer for a sentence encoder: the hybrid plus the model's head for it, or else plain similarity.

        Args:
            encoder: The encoder's name, as in `HeadConfig`.
            encode: The function from texts to that encoder's vectors.
        """
        for config, head in zip(self.calibration.heads, self.heads, strict=True):
            if config.encoder == encoder and isinstance(head, Head):
                trained = EncoderHead(encode, head, self.extractor).to(self.device).eval()
                return Hybrid({"hybrid": self.scorers["hybrid"], "head": trained}, config.fusion)
        return EncoderSimilarity(encode)
