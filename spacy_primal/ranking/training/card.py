"""Writes the model card, which is the README of a model folder."""

from collections.abc import Mapping

import numpy as np

from spacy_primal.ranking.model import Model
from spacy_primal.ranking.training.examples import LabelledBatch
from spacy_primal.ranking.training.losses import ranking_metrics


def model_card(model: Model, held_out: LabelledBatch, facts: Mapping[str, object]) -> str:
    """Describe the model and its held-out figures in Markdown, with a line for each of `facts`."""
    preset = model.preset
    facts = {
        "Preset": f"{preset.name}: {preset.layers}-layer BiLSTMs of {preset.hidden_size} over the first "
        f"{preset.max_length} units, embeddings of {preset.embedding_size}, {len(model.vocabulary):,} units",
        **facts,
    }
    metrics = {
        name: ranking_metrics(np.asarray(s.score(held_out.batch)), held_out) for name, s in model.scorers.items()
    }
    return "\n".join(
        [
            "# A spacy-primal model",
            "",
            "It ranks the senses of an expression by how likely each is to be the primal meaning, from their",
            "descriptions alone. Pass this folder as `--model`, or to `Ranker.load`.",
            "",
            *(f"- {name}: {value}" for name, value in facts.items()),
            "",
            "## Held-out figures",
            "",
            f"The networks did not train on the {len(held_out.batch):,} held-out entries that judge a ranking, but",
            "those chose the best epochs and the fusion, so the figures lean high.",
            "Measure on other entries with `primal evaluate`.",
            "",
            "| Scorer | P@1 | Mean rank |",
            "| --- | --- | --- |",
            *(f"| `{name}` | {100 * r.p_at_1:.1f} | {r.mean_rank:.2f} |" for name, r in metrics.items()),
            "",
        ]
    )
