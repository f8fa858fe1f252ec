"""Folders that a command saves, such as a model or a space, marked by the format in their config."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from safetensors import SafetensorError

from spacy_primal._files.outputs import replacing_folder
from spacy_primal._files.paths import StrPath
from spacy_primal.errors import PrimalError, check_format_version

_CONFIG = "config.json"


@dataclass(frozen=True)
class FolderFormat:
    """One kind of folder."""

    noun: str
    version: int
    command: str
    """The command that writes such a folder."""
    files: tuple[str, ...]
    """The names of the files that the command writes there. Any others are the user's."""

    @property
    def _mark(self) -> str:
        return f"spacy-primal-{self.noun}"

    def _config(self, folder: Path) -> dict[str, Any] | None:
        """The folder's config if it is of this kind, in any version."""
        try:
            config = msgspec.json.decode((folder / _CONFIG).read_bytes(), type=dict[str, Any])
        except (OSError, msgspec.DecodeError):
            return None
        return config if config.get("format") == self._mark else None

    def is_at(self, folder: Path) -> bool:
        """Whether the folder is of this kind, in any version."""
        return self._config(folder) is not None

    def refuse_foreign(self, path: StrPath) -> None:
        """Refuse to write where something else stands."""
        folder = Path(path)
        if folder.exists() and (not folder.is_dir() or (any(folder.iterdir()) and not self.is_at(folder))):
            raise PrimalError(
                f"{path} exists and is not a {self.noun} folder.\nChoose another output path, or remove it first."
            )

    @contextmanager
    def writing(self, path: StrPath, config: msgspec.Struct) -> Iterator[Path]:
        """Yield a folder that holds the config, to be filled. It is put in place once it is whole."""
        self.refuse_foreign(path)
        marked = {"format": self._mark, "format_version": self.version, **msgspec.to_builtins(config)}
        with replacing_folder(path) as folder:
            (folder / _CONFIG).write_bytes(msgspec.json.format(msgspec.json.encode(marked)) + b"\n")
            yield folder

    @contextmanager
    def reading(self, folder: Path) -> Iterator[dict[str, Any]]:
        """Yield the config. What goes wrong while the block reads the other files is reported as damage."""
        remake = f"make it again with `{self.command}`"
        if not folder.exists():
            raise PrimalError(
                f"There is no {self.noun} at {folder}.\nCheck the path, or make one with `{self.command}`."
            )
        if (config := self._config(folder)) is None:
            raise PrimalError(
                f"{folder} is not a spacy-primal {self.noun}.\nGive a folder that `{self.command}` wrote."
            )
        check_format_version(folder, config.get("format_version"), self.version, remake)
        try:
            yield config
        except (OSError, TypeError, ValueError, RuntimeError, SafetensorError) as error:
            cause = str(error).splitlines()[0].rstrip(":.")
            raise PrimalError(
                f"The {self.noun} at {folder} is damaged: {cause}.\nCopy it again, or {remake}."
            ) from error


MODEL_FOLDER = FolderFormat(
    "model", 2, "primal train", (_CONFIG, "model.safetensors", "pieces.safetensors", "units.txt", "README.md")
)
SPACE_FOLDER = FolderFormat("space", 1, "primal space", (_CONFIG, "words.json", "space.safetensors"))
