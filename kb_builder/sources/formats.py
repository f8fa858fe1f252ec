"""What a source format is, and the built-in ones."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from kb_builder.io.reading import Reading
from kb_builder.io.streams import Source
from spacy_primal.entries import Entry

Reader = Callable[[list[Source], Reading], Iterable[Entry]]


@dataclass(frozen=True)
class SourceFormat:
    """A kind of file that entries are read from. Add one to `spacy_primal.registry.source_formats`.

    Attributes:
        title: What the summary calls the format, as in "3 files of flat JSON".
        read: Takes a list of `Source` and a `Reading`, and yields entries, each with at least one sense. Entries
            with the same expression and language are merged afterwards.
        recognize: Takes a `Source`, and says from its `head`, `head_text` or `path` whether it is in this format.
            It must not read the file. Without it, the format is used only where `format=` names it.
        whole_entries: Each record is a whole entry, so `read` and `rank` pass it on without grouping.
        joins_files: Records refer to each other across files, so the reader gets all of the format's files in one
            call, and not one in each.
        entity_ids: The ids name entities. They are never taken for sense numbers, and `broader` stays as it is given.
    """

    title: str
    read: Reader
    recognize: Callable[[Source], bool] | None = None
    whole_entries: bool = False
    joins_files: bool = False
    entity_ids: bool = False


def _reader(module: str, function: str = "read") -> Reader:
    """A function of a module of `kb_builder`, which is not imported until a file needs it."""
    return partial(_read, module, function)


def _read(module: str, function: str, sources: list[Source], reading: Reading) -> Iterable[Entry]:
    reader: Reader = getattr(import_module(f"kb_builder.{module}"), function)
    return reader(sources, reading)


def _joined_dump(title: str, module: str) -> SourceFormat:
    return SourceFormat(title, _reader(module), joins_files=True, entity_ids=True)


_TABLE = SourceFormat("tabular data", _reader("sources.tables.spreadsheets"))
BUILT_IN_FORMATS = {
    "jsonl": SourceFormat("JSON Lines entries", _reader("sources.jsonl"), whole_entries=True),
    "csv": _TABLE,
    "tsv": _TABLE,
    "xlsx": _TABLE,
    "markdown": SourceFormat("Markdown tables", _reader("sources.tables.spreadsheets", "read_markdown")),
    "json": SourceFormat("flat JSON", _reader("sources.tables.records")),
    "yaml": SourceFormat("YAML", _reader("sources.tables.records", "read_yaml")),
    "parquet": SourceFormat("Parquet", _reader("sources.tables.records", "read_parquet")),
    "obo": SourceFormat("OBO", _reader("sources.obo"), entity_ids=True),
    "mediawiki": _joined_dump("MediaWiki XML", "sources.wiki.mediawiki"),
    "wikiextractor": _joined_dump("WikiExtractor output", "sources.wiki.wikiextractor"),
    "wiki-rows": _joined_dump("Wikipedia as rows", "sources.wiki.rows"),
    "wikidata": SourceFormat("Wikidata JSON", _reader("sources.wikidata.items"), entity_ids=True),
    "rdf": _joined_dump("RDF", "sources.rdf.resources"),
    "duel": SourceFormat("DuEL kb_data", _reader("sources.baike.duel"), entity_ids=True),
    "cn-dbpedia": _joined_dump("CN-DBpedia triples", "sources.baike.cn_dbpedia"),
    "wiktextract": _joined_dump("wiktextract JSON", "sources.wiktextract"),
    "wn-lmf": _joined_dump("WN-LMF", "sources.wordnet"),
}

# Our own exports have no names of their own: they are special cases of `rdf` and `jsonl`.
EXPORTED_RDF = SourceFormat("exported RDF", _reader("rdf.reader"), entity_ids=True)
EXPORTED_JSONL = SourceFormat("exported JSON Lines", _reader("exports.jsonl"), whole_entries=True, entity_ids=True)
