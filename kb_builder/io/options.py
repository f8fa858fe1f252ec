"""How sources are to be read."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any, Self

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
    """How sources are read. A function that reads sources takes these as keyword arguments.

    Attributes:
        format: The format of every file. By default, each file's content tells it.
        lang: The language of records that state none. Of a multilingual dump, the languages to take, as in `"en,zh"`.
        encoding: The files' encoding, where it is not UTF-8.
        skip_bad: Write bad records to `rejects` and go on, instead of stopping.
        rejects: The file for those records.
        columns: For a field such as `description`, the header of its column in a table, or its number from 1.
        sheet: The name of a workbook's sheet, or its number from 1.

    Raises:
        PrimalError: An option, a language or an encoding is unknown.
    """

    format: str | None = None
    lang: str | None = None
    encoding: str | None = None
    skip_bad: bool = False
    rejects: StrPath = DEFAULT_REJECTS
    columns: Mapping[str, str | int] = field(default_factory=dict)
    sheet: str | int | None = None

    def __new__(cls, **given: Any) -> Self:
        # A function passes on every keyword that it does not know, and Python's own error would blame this class.
        names = [option.name for option in fields(cls)]
        if unknown := next((name for name in given if name not in names), None):
            if near := get_close_matches(unknown, names, n=1):
                raise PrimalError(f"There is no argument `{unknown}=`.\nDid you mean `{near[0]}=`?")
            raise PrimalError(
                f"There is no argument `{unknown}=`.\n"
                f"Give one of the function's own, or an option for reading: {', '.join(names)}."
            )
        return super().__new__(cls)

    def __post_init__(self) -> None:
        if not isinstance(self.lang, str | None):
            raise PrimalError(f'`lang=` is {self.lang!r}, which is no string.\nGive one such as "en" or "en,zh".')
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
