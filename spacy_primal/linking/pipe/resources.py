"""The files that a pipe links with, and how they travel with a saved pipeline."""

import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable
from functools import cached_property
from os import getpid
from pathlib import Path
from typing import Any

import msgspec

from spacy_primal._files.paths import PACKAGE_DATA
from spacy_primal.errors import PrimalError, check_format_version
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.kb.writer import copy_kb
from spacy_primal.linking.pipe.saved_config import respell_paths

STARTER_KB = PACKAGE_DATA / "starter.kb"
FORMAT_VERSION = 1

_COPIES = {"kb": "senses.kb", "space": "space"}
"""The name of the saved copy, by config key."""
_SETTINGS = "settings.json"
_SAVE_AGAIN = "make the pipeline again and save it"


class Resources:
    """A KB and perhaps a semantic space.

    Nothing is opened until it is needed, because `spacy.load` first makes the pipe from its config,
    whose paths may be those of another machine.
    """

    def __init__(self, kb: str | Path | None, space: str | Path | None) -> None:
        self._settings = {"kb": None if kb is None else str(kb), "space": None if space is None else str(space)}
        self.kb_path = STARTER_KB if kb is None else Path(kb).expanduser().absolute()
        self.space = None if space is None else Path(space).expanduser().absolute()
        self._temporary = False

    @cached_property
    def kb(self) -> KnowledgeBase:
        """The open KB."""
        return KnowledgeBase.open(self.kb_path)

    def to_disk(self, folder: Path, exclude: Iterable[str] = ()) -> None:
        """Copy into a folder the KB and the space, less those whose config keys are in `exclude`."""
        excluded = sorted(_COPIES.keys() & set(exclude))
        folder.mkdir(parents=True, exist_ok=True)
        if "kb" not in excluded:
            copy_kb(self.kb, folder / _COPIES["kb"])
        space_copy = folder / _COPIES["space"]
        if "space" not in excluded and self.space is not None and self.space.resolve() != space_copy.resolve():
            shutil.copytree(self.space, space_copy, dirs_exist_ok=True)
        saved = {"format_version": FORMAT_VERSION, **respell_paths(folder, self._settings), "excluded": excluded}
        (folder / _SETTINGS).write_bytes(msgspec.json.encode(saved))

    def from_disk(self, folder: Path, exclude: Iterable[str] = ()) -> "Resources":
        """The copies in a folder, except those in `exclude` and those for which the config now gives a path."""
        try:
            saved = msgspec.json.decode((folder / _SETTINGS).read_bytes(), type=dict[str, Any])
        except (OSError, msgspec.MsgspecError) as error:
            raise PrimalError(f"The pipe at {folder} is damaged: {error}.\nCopy it again, or {_SAVE_AGAIN}.") from error
        check_format_version(folder, saved.get("format_version"), FORMAT_VERSION, _SAVE_AGAIN)
        settings = {key: own or saved.get(key) for key, own in self._settings.items()}
        excluded = {*exclude, *saved.get("excluded", ())}
        kb, space = (
            folder / copy if settings[key] == saved.get(key) and key not in excluded else settings[key]
            for key, copy in _COPIES.items()
        )
        loaded = Resources(kb, settings["space"] and space)
        loaded._settings = settings
        loaded.kb  # noqa: B018  # it is opened now, before another pipeline can be saved over it
        return loaded

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        """The files that `to_disk` writes."""
        with tempfile.TemporaryDirectory() as name:
            self.to_disk(folder := Path(name) / "pipe", exclude)
            files = (path for path in sorted(folder.rglob("*")) if path.is_file())
            return msgspec.msgpack.encode({path.relative_to(folder).as_posix(): path.read_bytes() for path in files})

    def from_bytes(self, content: bytes, exclude: Iterable[str] = ()) -> "Resources":
        """The copies that `to_bytes` gave, less those in `exclude`, in a folder that lasts as long as the result."""
        folder, excluded = Path(tempfile.mkdtemp(prefix="spacy-primal-")), set(exclude)
        for name, file in msgspec.msgpack.decode(content, type=dict[str, bytes]).items():
            if (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file)
        kb, space = (self._settings[key] if key in excluded else None for key in _COPIES)
        loaded = Resources(kb, space).from_disk(folder, excluded)
        loaded._temporary = True
        weakref.finalize(loaded, _remove, folder, getpid())
        return loaded

    def with_temporary_kb(self, write: Callable[[Path], None]) -> "Resources":
        """These resources with the KB that `write` puts at a path, in a folder that lasts as long as the result."""
        folder = Path(tempfile.mkdtemp(prefix="spacy-primal-"))
        changed = Resources(folder / _COPIES["kb"], self.space)
        changed._settings, changed._temporary = self._settings, True
        weakref.finalize(changed, _remove, folder, getpid())
        write(changed.kb_path)
        return changed

    def __reduce__(self) -> tuple[Any, ...]:
        if self._temporary or ("kb" in vars(self) and not self.kb.connection.is_at(self.kb_path)):
            return Resources(None, None).from_bytes, (self.to_bytes(),)
        return Resources, (self.kb_path, self.space), {"_settings": self._settings}


def _remove(folder: Path, owner: int) -> None:
    if getpid() == owner:  # a forked worker must leave its parent's files
        shutil.rmtree(folder, ignore_errors=True)
