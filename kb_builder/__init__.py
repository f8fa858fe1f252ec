"""Users' files in, users' files out: read sources, build a ranked KB, export it.

Importing this package loads neither torch nor spaCy.
"""

from kb_builder.build import build
from kb_builder.evaluate import evaluate
from kb_builder.evaluate_linking import evaluate_linking
from kb_builder.export import export, to_graph
from kb_builder.sources import read
from kb_builder.sources.summary import SourceSummary
from kb_builder.spaces import build_space
from kb_builder.train import train

__all__ = [
    "SourceSummary",
    "build",
    "build_space",
    "evaluate",
    "evaluate_linking",
    "export",
    "read",
    "to_graph",
    "train",
]
