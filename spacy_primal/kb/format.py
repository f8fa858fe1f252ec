"""What marks a file as a KB, and what it says about itself."""

from pathlib import Path

from msgspec import Struct

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"PRML")


class StoredMark(Struct, frozen=True, array_like=True):
    """A person's verdict on one entry, as a KB keeps it."""

    lang: str | None
    expression: str
    file_name: str
    """The name of the file in which the mark was made."""
    id: str | None
    """The sense that was marked as primal. None says that the entry has no primal meaning."""
    description: str
    """That sense's description, by which a change of its id is noticed."""


class KbInfo(Struct, frozen=True, kw_only=True):
    """What made a KB, and its totals."""

    sources: tuple[str, ...] = ()
    """The sources' file names, without their folders."""
    scorer: str = ""
    """The name of the scorer that ranked the entries; `export` if all came ranked from exports."""
    model: str = ""
    """The fingerprint of the weights that ranked the entries."""
    entries: int = 0
    """The number of entries, those of aliases included."""
    senses: int = 0
    """The number of senses in all entries."""
    languages: dict[str, int] = {}
    """Entries by base language; the empty string counts those with none."""


def is_kb(path: Path) -> bool:
    """Whether the file's header is that of a KB, of any version (https://sqlite.org/fileformat.html)."""
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3\0") and int.from_bytes(header[68:]) == APPLICATION_ID
