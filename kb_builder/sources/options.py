"""How sources are to be read."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options that every reader takes."""

    lang: str | None = None
    """The language of records that state none."""
    encoding: str | None = None
