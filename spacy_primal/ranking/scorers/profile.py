"""The member `profile` of the default hybrid. Its features are multilingual, so it transfers between languages."""

from torch import Tensor

from spacy_primal.ranking.layers.features import FeatureExtractor
from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.layers.readout import FeatureLayer, Readout
from spacy_primal.ranking.protocol import Batch


class Profile(NeuralScorer):
    """A feed-forward network over each description's `Features`."""

    def __init__(self, extractor: FeatureExtractor) -> None:
        super().__init__()
        self.extractor = extractor
        self.layer = FeatureLayer(2 * extractor.width)
        self.readout = Readout()

    def forward(self, batch: Batch) -> Tensor:
        """The logit of each description, of shape (descriptions,)."""
        whole, lead, scalars = self.extractor(batch)
        scores: Tensor = self.readout(self.layer([whole, lead], scalars))
        return scores
