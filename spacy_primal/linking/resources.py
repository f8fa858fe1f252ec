"""The files that a pipe links with, and how they travel with a saved pipeline."""

import shutil
import tempfile
import weakref
from functools import cached_property
from os import getpid
from pathlib import Path
from typing import Any

import msgspec

from spacy_primal.errors import PrimalError, check_format_version
from spacy_primal.kb.store import KnowledgeBase

STARTER_KB = Path(__file__).parent.parent / "data" / "starter.kb"
FORMAT_VERSION = 1

_KB, _SPACE, _SETTINGS = "senses.kb", "space", "settings.json"
_SAVE_AGAIN = "make the pipeline again and save it"


class Resources:
    """A KB and perhaps a semantic space.

    Nothing is opened until it is needed, because `spacy.load` first makes the pipe from its config,
    whose paths may be those of another machine.
    """

    def __init__(self, kb: str | Path | None, space: str | Path | None) -> None:
        self._settings = {"kb": kb and str(kb), "space": space and str(space)}
        self.kb_path = STARTER_KB if kb is None else Path(kb).expanduser().absolute()
        self.space = None if space is None else Path(space).expanduser().absolute()
        self._temporary = False

    @cached_property
    def kb(self) -> KnowledgeBase:
        """The open KB."""
        return KnowledgeBase.open(self.kb_path)

    def to_disk(self, folder: Path) -> None:
        """Copy everything into a folder."""
        folder.mkdir(parents=True, exist_ok=True)
        self.kb.save(folder / _KB)
        if self.space is not None and self.space.resolve() != (folder / _SPACE).resolve():
            shutil.copytree(self.space, folder / _SPACE, dirs_exist_ok=True)
        (folder / _SETTINGS).write_bytes(msgspec.json.encode({"format_version": FORMAT_VERSION, **self._settings}))

    def from_disk(self, folder: Path) -> "Resources":
        """The copies in a folder, except where the config has been given another path since they were saved."""
        try:
            saved = msgspec.json.decode((folder / _SETTINGS).read_bytes(), type=dict[str, Any])
        except (OSError, msgspec.DecodeError) as error:
            raise PrimalError(f"The pipe at {folder} is damaged: {error}.\nCopy it again, or {_SAVE_AGAIN}.") from error
        check_format_version(folder, saved.get("format_version"), FORMAT_VERSION, _SAVE_AGAIN)
        settings = {name: own or saved.get(name) for name, own in self._settings.items()}
        kb, space = (
            folder / copy if settings[name] == saved.get(name) else settings[name]
            for name, copy in (("kb", _KB), ("space", _SPACE))
        )
        loaded = Resources(kb, settings["space"] and space)
        loaded._settings = settings
        return loaded

    def to_bytes(self) -> bytes:
        """Everything, as the files that `to_disk` writes."""
        with tempfile.TemporaryDirectory() as name:
            self.to_disk(folder := Path(name))
            files = (path for path in sorted(folder.rglob("*")) if path.is_file())
            return msgspec.msgpack.encode({path.relative_to(folder).as_posix(): path.read_bytes() for path in files})

    @classmethod
    def from_bytes(cls, content: bytes) -> "Resources":
        """Unpack into a temporary folder, which lasts as long as the result."""
        folder = Path(tempfile.mkdtemp(prefix="spacy-primal-"))
        for name, file in msgspec.msgpack.decode(content, type=dict[str, bytes]).items():
            if (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(file)
        loaded = cls(None, None).from_disk(folder)
        loaded._temporary = True
        weakref.finalize(loaded, _remove, folder, getpid())
        return loaded

    def __reduce__(self) -> tuple[Any, ...]:
        if self._temporary:
            return Resources.from_bytes, (self.to_bytes(),)
        return Resources, (self.kb_path, self.space), {"_settings": self._settings}


def _remove(folder: Path, owner: int) -> None:
    if getpid() == owner:  # a forked worker must leave its parent's files
        shutil.rmtree(folder, ignore_errors=True)
