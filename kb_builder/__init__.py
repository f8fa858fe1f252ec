"""Users' files in, users' files out: read sources, build a ranked KB, export it.

Importing this package loads neither torch nor spaCy.
"""

from kb_builder.build import build
from kb_builder.evaluate import evaluate
from kb_builder.export import export, to_graph
from kb_builder.sources import read

__all__ = ["build", "evaluate", "export", "read", "to_graph"]
