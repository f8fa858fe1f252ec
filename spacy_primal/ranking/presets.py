"""The hyperparameters of the paper's models, in two sizes: `compact` and `paper`."""

from msgspec import Struct


class Preset(Struct, frozen=True, kw_only=True):
    """The sizes and training schedule of the Skip-Thought, Pattern and Relation Graph models."""

    name: str
    embedding_size: int
    hidden_size: int
    """The size of the LSTM's state in each direction."""
    layers: int
    max_length: int
    """Descriptions are cut to this many units."""
    dropout: float
    batch_size: int
    """The number of entries in a training step."""
    epochs: int
    learning_rate: float
    vocabulary_size: int
    pretraining_sentences: int
    """Skip-Thought reads at most this many sentences in each of its passes."""


PAPER = Preset(
    name="paper",
    # Section 3.3 of the paper.
    embedding_size=300,
    hidden_size=200,
    layers=2,
    max_length=200,
    dropout=0.2,
    batch_size=8,
    epochs=20,
    # The paper gives none of these. The rate is Adam's own default.
    learning_rate=1e-3,
    vocabulary_size=50_000,
    pretraining_sentences=200_000,
)

COMPACT = Preset(
    name="compact",
    embedding_size=48,
    hidden_size=32,
    layers=1,
    max_length=32,
    dropout=0.3,
    batch_size=32,
    epochs=6,
    learning_rate=3e-3,
    vocabulary_size=16_000,
    pretraining_sentences=60_000,
)

PRESETS = {preset.name: preset for preset in (COMPACT, PAPER)}
