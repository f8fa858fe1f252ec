"""The type of an argument that names a file, and where the package keeps its data."""

import os
from pathlib import Path

StrPath = str | os.PathLike[str]

PACKAGE_DATA = Path(__file__).parent.parent / "data"
"""The folder of the bundled weights and the starter KB."""
