"""Models that `primal train` makes from the public sets, kept between runs of the benchmarks."""

import json
from pathlib import Path

from benchmarks.measure import SHARED, Usage, run_python
from spacy_primal import Ranker
from spacy_primal.ranking.layers.vocabulary import Vocabulary
from spacy_primal.ranking.model import Calibration, Model
from spacy_primal.ranking.model_folder import load_model
from spacy_primal.ranking.presets import PAPER

MODELS = Path("output/benchmark-models")


def ranking_set(name: str, part: str) -> Path:
    return SHARED / "data" / "ranking" / name / f"{part}.jsonl.gz"


def trained(name: str, *options: str) -> tuple[Path, Usage]:
    """The folder that `primal train` gives for a set's train part, and what the run used. Delete it to train again."""
    folder = MODELS / "_".join([name, *(option.lstrip("-") for option in options)])
    usage = folder / "usage.json"
    if not usage.exists():
        used = run_python("-m", "kb_builder", "train", ranking_set(name, "train"), "-o", folder, *options)
        usage.write_text(json.dumps(used))
    return folder, Usage(*json.loads(usage.read_text()))


def paper_size_ranker() -> Ranker:
    """The paper's hybrid at the paper's sizes, for timing. It is untrained, which does not change its speed."""
    bundled = load_model()
    vocabulary = Vocabulary(bundled.vocabulary.units, PAPER.max_length)
    return Ranker(Model(PAPER, vocabulary, bundled.extractor.pieces, Calibration()).eval(), "paper-hybrid")
