"""How sources are to be read."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field

from spacy_primal._files.paths import StrPath
from spacy_primal.errors import PrimalError
from spacy_primal.languages import is_language, language_tag

DEFAULT_REJECTS = "primal-rejects.jsonl"


def language_advice(code: str) -> str:
    """What to write in the place of a `code` that names no language."""
    tag = language_tag(code)
    if tag and is_language(tag):
        return f"It names a country: give a language, such as {tag}."
    return "Give one such as en, zh or zh-Hant."


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The options that every reader takes."""

    format: str | None = None
    """The format of every file. By default each file's content tells it."""
    lang: str | None = None
    """The language of records that state none. Of a multilingual dump, the languages to take, as in `en,zh`."""
    encoding: str | None = None
    skip_bad: bool = False
    """Write bad records to `rejects` and go on, instead of stopping."""
    rejects: StrPath = DEFAULT_REJECTS
    columns: Mapping[str, str | int] = field(default_factory=dict)
    """For a field such as `description`, the header of its column, or its number from 1."""
    sheet: str | int | None = None
    """The name of a workbook's sheet, or its number from 1."""

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError as error:
            raise PrimalError(
                f'"{self.encoding}" is no known encoding.\nTry utf-8, utf-16, gb18030 or cp1252.'
            ) from error
        for code in self.lang.split(",") if self.lang else ():
            if not is_language(code):
                raise PrimalError(f'"{code.strip() or self.lang}" is no language code.\n{language_advice(code)}')

    @property
    def languages(self) -> list[str]:
        """The tags that `lang` lists."""
        return [tag for code in (self.lang or "").split(",") if (tag := language_tag(code))]

    @property
    def default_lang(self) -> str | None:
        """The language of records that state none: `lang`, if it names just one."""
        return self.languages[0] if len(self.languages) == 1 else None
