"""The page of `primal report`: a KB's totals, and as many of its entries as fit."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import msgspec
from markupsafe import Markup

from kb_builder.report.charts import SENSE_BINS, Column, bin_labels
from kb_builder.report.pages import refuse_bad_page_path, write_page
from kb_builder.report.records import MOST_CHARACTERS, MOST_SENSES, entry_record
from spacy_primal._files.paths import StrPath
from spacy_primal.kb.name_forms import plain
from spacy_primal.kb.search import plain_letters
from spacy_primal.kb.statistics import (
    count_ambiguous,
    entries_by_certainty,
    entries_by_size,
    entry_with_certainty,
    largest,
    least_certain,
)
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.text import fold

_LEAST_ENTRY_BYTES = 100


def write_kb_page(kb: KnowledgeBase, output: StrPath, *, megabytes: float = 5) -> int:
    """Write the page and return how many entries it holds. They take at most `megabytes`, however large the KB is."""
    refuse_bad_page_path(output, [kb.path])
    records, letters = _records_that_fit(kb, int(megabytes * 1e6))
    tables = {"folding": _folding_table(letters), "plain": _plain_table(letters)}
    write_page("report.html", output, shown=len(records), **kb_values(kb, entries=records, **tables))
    return len(records)


def kb_values(kb: KnowledgeBase, **data: object) -> dict[str, Any]:
    """What `kb.html` shows of a KB. Its scripts get `data`."""
    return {
        "name": kb.path.name,
        "info": kb.info,
        "ambiguous": count_ambiguous(kb),
        "by_certainty": _by_certainty(kb),
        "by_senses": _by_senses(kb),
        "most_senses": MOST_SENSES,
        "most_characters": MOST_CHARACTERS,
        "data": Markup(_script_json({"kb": kb.path.name, "total": len(kb), **data}).decode()),
    }


def _script_json(value: object) -> bytes:
    """JSON that cannot end the script element that holds it."""
    return msgspec.json.encode(value).replace(b"<", rb"\u003c")


def _records_that_fit(kb: KnowledgeBase, budget: int) -> tuple[list[msgspec.Raw], set[str]]:
    """The records that fit, in the order of the page's list, and the characters of their keys and plain keys.

    Half of the room goes to the least certain entries. The rest goes to those with most senses,
    which are the names that people look up.
    """
    most = budget // _LEAST_ENTRY_BYTES
    uncertain = least_certain(kb, most)
    records: dict[int, msgspec.Raw] = {}
    letters: set[str] = set()
    used = 0

    def take(numbers: Iterable[int], room: int) -> None:
        nonlocal used
        for number in numbers:
            if number not in records:
                record = entry_record(kb, *entry_with_certainty(kb, number))
                packed = _script_json(record)
                if used + len(packed) >= room:
                    return
                used += len(packed) + 1
                records[number] = msgspec.Raw(packed)
                letters.update(record["key"], plain(record["key"]))

    take(uncertain, budget // 2)
    take(largest(kb, most), budget)
    return [records[number] for number in dict.fromkeys(chain(uncertain, records)) if number in records], letters


def _folding_table(letters: set[str]) -> dict[str, str]:
    """The part of `fold` that leads to these characters, so that the page's search folds as `lookup` does."""
    last = 0x24FF if max(letters, default="") < "\u3400" else 0xFFFF  # Chinese is slow to fold, and often absent
    folded = ((character, fold(character)) for character in map(chr, range(last + 1)) if character.isprintable())
    return {character: form for character, form in folded if form != character and letters.issuperset(form)}


def _plain_table(letters: set[str]) -> dict[str, str]:
    """The part of `plain` that leads to these characters, with which the page's search overlooks accents."""
    return {accented: bare for accented, bare in plain_letters().items() if letters.issuperset(bare)}


def _counts(labels: Sequence[str], counts: Sequence[int]) -> list[Column]:
    tallest = max(counts) or 1
    return [Column(label, count / tallest, f"{count:,}") for label, count in zip(labels, counts, strict=True)]


def _by_certainty(kb: KnowledgeBase) -> list[Column]:
    found = entries_by_certainty(kb)
    if not found:
        return []
    return _counts(bin_labels(range(0, 100, 10)), [found.get(n, 0) for n in range(10)])


def _by_senses(kb: KnowledgeBase) -> list[Column]:
    counts = [0] * len(SENSE_BINS)
    for size, entries in entries_by_size(kb).items():
        counts[bisect_right(SENSE_BINS, size) - 1] += entries
    return _counts(bin_labels(SENSE_BINS), counts)
