"""What the text in a table's cell means, and how to write text so that it stays text."""

import re
from collections.abc import Iterable

from kb_builder.io.reading import ColumnFault, Fault

YES = frozenset(
    ["1", "x", "y", "yes", "true", "primal", "ja", "wahr", "oui", "是", "对", "對", "本义", "本義", "√", "✓", "✔", "*"]
)
NO = frozenset(["0", "n", "no", "false", "nein", "falsch", "non", "否", "不是", "不", "-"])
NONE = frozenset(["none", "null", "keine", "无", "無", "没有", "沒有"])
"""What a `primal` cell may say, case-folded: this sense is primal, it is not, and the entry has no primal meaning."""

# Text that already starts with apostrophes before such a character gets one more, so the guard can be undone.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_BAR_SEPARATED = re.compile(r"(?:\\[\\|]|[^|])+")
_ESCAPE = re.compile(r"\\([\\|])")
_LIST_MARKS = re.compile("[;；、，\n]")
_UNKNOWN = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
_EXPONENT = re.compile(r"\d(?:[.,]\d+)?[Ee]\+?(?:0?\d|1[0-4])")
_WHOLE_NUMBER = re.compile(r"(\d{1,15})(?:[.,]0{1,2})?|0[.,]0+|[1-9]\d{0,2}([,.' \xa0\u202f])\d{3}(?:\2\d{3}){0,3}")
_DECIMAL = re.compile(r"\d*[.,]0*[1-9]\d*")


class DecimalCell(str):
    """The text of a number with a fraction, from a file that stores numbers as such. `1.125` is then not 1125."""

    __slots__ = ()


def guard(text: str) -> str:
    """Escape text against formula injection: a spreadsheet shows the result as this text, and does not run it."""
    return f"'{text}" if _FORMULA.match(text) else text


def unguard(cell: str) -> str:
    """The text that `guard` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def cell_text(cell: str) -> str:
    """A cell without the space around it and without the guard."""
    cell = cell.strip()
    return unguard(cell) if "'" in cell else cell


def parse_flag(value: object) -> bool | None:
    """Whether a cell or a JSON value says yes. An empty one says no, and None is for one that says neither."""
    word = str(value).strip().casefold().removesuffix(".0")  # a data frame saves 1 as 1.0
    if word in YES:
        return True
    return False if word in NO or word in NONE or word in _UNKNOWN else None


def join_aliases(aliases: Iterable[str]) -> str:
    """The `aliases` cell."""
    return "|".join(alias.replace("\\", "\\\\").replace("|", "\\|") for alias in aliases)


def split_aliases(cell: str, *, only_bars: bool = True) -> list[str]:
    """The names in a cell. Without `only_bars`, a cell that has no `|` is split as people write lists."""
    if "\\" in cell:
        names = [_ESCAPE.sub(r"\1", name) for name in _BAR_SEPARATED.findall(cell)]
    else:
        names = cell.split("|") if only_bars or "|" in cell else _LIST_MARKS.split(cell)
    return list(filter(None, map(str.strip, names)))


def split_ids(cell: str) -> list[str]:
    """The ids or types in a cell, separated as people write lists. A placeholder such as `n/a` is none."""
    return [id_ for id_ in split_aliases(cell, only_bars=False) if id_.casefold() not in _UNKNOWN and id_ not in NONE]


def parse_count(cell: str, column: str = "count") -> int | None:
    """The count in a `cell` under the header `column`. In text, a mark before three digits separates thousands."""
    text = cell.strip()
    if text.casefold() in _UNKNOWN:
        return None
    if _EXPONENT.fullmatch(text):  # as Excel saves a large number
        if (number := float(text.replace(",", "."))).is_integer():
            return int(number)
    elif not isinstance(cell, DecimalCell) and (match := _WHOLE_NUMBER.fullmatch(text)):
        return int(match[1] or re.sub(r"\D", "", text))
    raise Fault(
        f'the count "{text}" is not a whole number from 0 up (column "{column.strip()}").',
        'Correct it or leave it empty; `columns={"count": ""}` ignores a column of shares or rates.',
    )


class CountColumn:
    """Reads a column's counts. Beside a fraction such as `0.5`, `1.250` cannot be taken for 1250."""

    def __init__(self, header: str) -> None:
        self._header = header
        self._thousands = self._fraction = ""

    def parse(self, cell: str) -> int | None:
        """The count in the next cell. Raises `Fault`, or `ColumnFault` once both kinds of cell have been seen."""
        # A file that stores a number as such says nothing of how its text is written.
        if isinstance(cell, DecimalCell) or not _DECIMAL.fullmatch(text := cell.strip()):
            return parse_count(cell, self._header)
        if _WHOLE_NUMBER.fullmatch(text):
            self._thousands = text
        else:
            self._fraction = text
        if self._thousands and self._fraction:
            raise ColumnFault(
                f'the column "{self._header.strip()}" holds fractions such as "{self._fraction}", '
                f'so "{self._thousands}" may be no count either.',
                'Give whole numbers; `columns={"count": ""}` ignores a column of shares or rates.',
            )
        return parse_count(cell, self._header)
