"""The account of what became of the sources' records."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from spacy_primal._wording.quantities import counted, totals
from spacy_primal.entries import Entry


@dataclass
class SourceSummary:
    """What became of the sources' records. Each one is used, left out or rejected.

    The figures are whole once the last entry has been taken.

    Attributes:
        files: The number of files in each format.
        used: Records by what they gave, such as "redirects, as aliases".
        left_out: Records by the reason, such as "pages outside the main namespace".
        rejected: The bad records that `skip_bad=True` set aside.
        rejects: The file that holds them, if there are any.
        entries: The entries that the records make. When grouping, it is known once the first entry has been taken.
        senses: The senses of those entries.
        aliases: Those of the senses that stand under an expression because it is their title or alias.
        remarks: Counted findings about what was used, such as "Senses with no description".
        notes: Other findings, such as ignored columns and a guessed encoding.
    """

    files: Counter[str] = field(default_factory=Counter)
    used: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    rejected: int = 0
    rejects: Path | None = None
    entries: int = 0
    senses: int = 0
    aliases: int = 0
    remarks: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    @property
    def records(self) -> int:
        """The number of records read."""
        return self.used.total() + self.left_out.total() + self.rejected

    def count_senses(self, entry: Entry) -> None:
        """Add a finished entry's senses."""
        self.senses += len(entry.senses)
        for sense in entry.senses:
            if sense.by_alias:
                self.aliases += 1
            elif not sense.description:
                self.remarks["Senses with no description"] += 1

    def lines(self) -> list[str]:
        """The summary as commands print it."""
        files = ", ".join(f"{counted(n, 'file')} of {name}" for name, n in self.files.items())
        account = [(n, "used", what) for what, n in self.used.most_common()]
        account += [(n, "left out", why) for why, n in self.left_out.most_common()]
        account += [(self.rejected, "rejected", f"bad records, written to {self.rejects}")]
        width = len(f"{self.records:,}") + 2
        aliases = f", {self.aliases:,} of them under an alias" if self.aliases else ""
        return [
            f"Read {counted(self.records, 'record')} from {files or 'empty files'}:",
            *(f"{n:>{width},}  {fate:<8}  {what}" for n, fate, what in account if n),
            f"They make {totals(self.entries, self.senses)}{aliases}.",
            *(f"{what}: {n:,}." for what, n in self.remarks.items() if n),
            *dict.fromkeys(self.notes),
        ]
