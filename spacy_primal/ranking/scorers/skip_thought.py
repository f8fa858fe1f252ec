"""The scorer `skip-thought` (the paper's section 2.2): is a description's meaning close to the expression's?"""

from torch import Tensor, nn

from spacy_primal.ranking.layers.bilstm import BiLSTM, LengthBuckets
from spacy_primal.ranking.layers.neural import NeuralScorer
from spacy_primal.ranking.presets import Preset
from spacy_primal.ranking.protocol import Batch
from spacy_primal.ranking.scorers.umfs import UmfsWe


class SkipThought(NeuralScorer):
    """Equation 1, with a pretrained encoder's last state as the description's vector.

    `training/skip_thought.py` says how that state comes to lie in the space of the unit embeddings.
    """

    def __init__(self, preset: Preset, space: UmfsWe) -> None:
        super().__init__()
        self.space = space
        self.lstm = BiLSTM(preset)
        self.projection = nn.Linear(2 * preset.hidden_size, preset.embedding_size, bias=False)

    def thoughts(self, texts: LengthBuckets) -> Tensor:
        """The thought vector of each text, of shape (texts, embedding size)."""
        thoughts: Tensor = self.projection(texts.map(lambda group: self.lstm(self.space.embeddings, group)[1]))
        return thoughts

    def forward(self, batch: Batch) -> Tensor:
        """The cosine between each description's thought vector and its expression, of shape (descriptions,)."""
        return self.space.similarity(batch, self.thoughts(LengthBuckets.of(batch, self.space.vocabulary, self.device)))
