"""Telling whether files are still the ones that made a result. It needs no torch."""

from collections.abc import Iterable
from hashlib import file_digest, sha256
from pathlib import Path


def files_fingerprint(files: Iterable[Path]) -> str:
    """A short digest of the files' content."""
    whole = sha256()
    for path in sorted(files):
        with path.open("rb") as file:
            whole.update(file_digest(file, sha256).digest())
    return whole.hexdigest()[:16]


def model_fingerprint(folder: Path) -> str:
    """Of a model folder's config, vocabulary and weights."""
    return files_fingerprint([folder / "config.json", folder / "units.txt", *folder.glob("*.safetensors")])
