"""What a source may hold at most. Each limit is far above real use."""

from kb_builder.io.reading import Fault

RECORD_BYTES = 64 * 2**20
"""A line, a table cell, or a record of JSON, YAML or Parquet. Wikidata's largest entity has under 5 MB."""
NESTING = 256
"""The levels of a YAML file. It is libxml2's limit for XML."""
SENSES = 100_000
"""The senses of one entry."""
SHEET_CELLS = 50_000_000
"""The rectangle that a sheet's cells span. It is held in memory."""
WORKBOOK_BYTES = 2 * 2**30
"""A workbook once it is unpacked."""


def check_size(expression: str, senses: int) -> None:
    """Refuse an entry beyond the limit."""
    if senses > SENSES:
        raise Fault(
            f'"{expression}" has more than the limit of {SENSES:,} senses.',
            "Check that the expressions are read from the right field.",
        )
