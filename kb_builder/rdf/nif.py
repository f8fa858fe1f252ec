"""Linked documents as NIF 2.0, the RDF format of entity-linking corpora and of GERBIL."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from msgspec import UNSET

from kb_builder.documents import Document, Span
from kb_builder.rdf.facts import first, number, required, values
from kb_builder.rdf.gold import gold_ids
from kb_builder.rdf.iris import DEFAULT_BASE, Iris, usable_iri
from kb_builder.rdf.notation import Notation, expand, language_suffix
from kb_builder.rdf.syntaxes import SYNTAXES, GraphText, format_suffix, write_graph
from kb_builder.sources.reading import Fault, StrictReading
from kb_builder.sources.scratch import scratch_database
from kb_builder.sources.streams import Source
from kb_builder.sources.triples import Facts, TripleTable, triple_table
from spacy_primal.errors import BadRecord, PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.outputs import result_stream
from spacy_primal.progress import SILENT, Progress
from spacy_primal.text import language_tag

_PREFIXES = ("dct", "itsrdf", "nif", "xsd")
_OFFSETS = re.compile(r"char=(\d{1,15}),(\d{1,15})$")
_NOT_MENTIONS = {expand(f"nif:{name}") for name in ("Context", "Paragraph", "Sentence", "Title", "Word")}


def is_rdf(path: Path) -> bool:
    """Whether the file's name is that of an RDF syntax, plain or compressed."""
    return format_suffix(path) in SYNTAXES


def write_nif(
    documents: Iterable[Document],
    output: Path,
    kb: KnowledgeBase,
    *,
    base: str = DEFAULT_BASE,
    progress: Progress = SILENT,
) -> None:
    """Stream the documents into a file, in the syntax of its suffix. Entities have the IRIs that an export gives."""
    iris = Iris(base)

    @lru_cache(maxsize=2**16)
    def entity(expression: str, id_: str) -> str:
        given = [sense.iri for entry in kb.lookup_all(expression) for sense in entry.senses if sense.id == id_]
        return iris.entity(id_, given[0] if given else None)

    def chunks(notation: Notation) -> Iterator[str]:
        with scratch_database("CREATE TABLE contexts (iri PRIMARY KEY) WITHOUT ROWID") as db:
            for count, document in enumerate(documents, 1):
                given = document.extra.get("iri")
                context = (isinstance(given, str) and usable_iri(given)) or iris.document(count) + _whole(document)
                if not db.execute("INSERT OR IGNORE INTO contexts VALUES (?)", (context,)).rowcount:
                    problem = f"<{context}> also names an earlier text, and NIF would merge the two."
                    raise BadRecord(document.place, problem, 'Give each text its own "iri", or another --base.')
                yield "".join(_strings(notation, document, context, entity))

    with result_stream(output) as stream:
        write_graph(GraphText(iris.documents, _PREFIXES, chunks), format_suffix(output), stream, progress)


def _whole(document: Document) -> str:
    return f"#char=0,{len(document.text)}"


def _strings(n: Notation, document: Document, context: str, entity: Callable[[str, str], str]) -> Iterator[str]:
    t, text = n.terms, document.text
    id_ = document.extra.get("id")
    whole = _whole(document)
    stem = context.removesuffix(whole).replace("#", "%23")
    suffix = language_suffix(document.lang)

    def offsets(start: int, end: int) -> list[str]:
        return [
            f'{t[name]} "{index}"^^{t["xsd:nonNegativeInteger"]}'
            for name, index in (("nif:beginIndex", start), ("nif:endIndex", end))
        ]

    about = [f"{t['a']} {t['nif:Context']}", *offsets(0, len(text)), f"{t['nif:isString']} {n.text(text)}{suffix}"]
    if context.endswith(whole):
        about.insert(1, f"{t['a']} {t['nif:RFC5147String']}")
    if isinstance(id_, str | int):
        about.append(f"{t['dct:identifier']} {n.text(str(id_))}")
    yield n.resource(context, about)

    for span in document.spans or ():
        anchor = text[span.start : span.end]
        about = [
            f"{t['a']} {t['nif:Phrase']}",
            f"{t['a']} {t['nif:RFC5147String']}",
            *offsets(span.start, span.end),
            f"{t['nif:anchorOf']} {n.text(anchor)}{suffix}",
            f"{t['nif:referenceContext']} <{context}>",
        ]
        if isinstance(span.id, str):
            about.append(f"{t['itsrdf:taIdentRef']} <{entity(span.expression or anchor, span.id)}>")
            if span.confidence is not None:
                about.append(f"{t['itsrdf:taConfidence']} {n.decimal(span.confidence)}")
        yield n.resource(f"{stem}#char={span.start},{span.end}", about)


def read_nif(path: Path, kb: KnowledgeBase, encoding: str | None = None) -> Iterator[Document]:
    """Stream a corpus's texts in the order of the file, with their mentions. The KB turns gold IRIs into ids.

    If the file marks no mention at all, the documents have no `spans`, so that `link` finds them.
    """
    source = Source(path, encoding)
    with (
        triple_table([source], StrictReading()) as table,
        scratch_database("CREATE TABLE contexts (iri UNIQUE); CREATE TABLE mentions (context, iri)") as db,
    ):
        gold: set[str] = set()
        for iri, facts in table.resources():
            if values(facts, "nif:isString"):
                db.execute("INSERT INTO contexts VALUES (?)", (iri,))
            if _is_mention(facts):
                db.execute("INSERT INTO mentions VALUES (?, ?)", (first(facts, "nif:referenceContext") or iri, iri))
                gold.update(reference for reference, _ in values(facts, "itsrdf:taIdentRef"))
        db.execute("CREATE INDEX by_context ON mentions (context)")
        for (iri,) in db.execute("SELECT iri FROM mentions WHERE context NOT IN contexts"):
            problem = "the mention has no nif:referenceContext with a nif:isString."
            raise BadRecord(f"{source.name}, <{iri}>", problem, "Put the texts and their mentions in one file.")
        if not db.execute("SELECT 1 FROM contexts").fetchone():
            raise PrimalError(f"{source.name} is RDF, but has no nif:isString.\nGive a NIF corpus, or JSON Lines.")

        marked = bool(db.execute("SELECT 1 FROM mentions").fetchone())
        ids = gold_ids(gold, kb)
        for (iri,) in db.execute("SELECT iri FROM contexts ORDER BY rowid"):
            mentions = [mention for (mention,) in db.execute("SELECT iri FROM mentions WHERE context = ?", (iri,))]
            yield _document(table, source.name, iri, mentions if marked else None, ids)


def _is_mention(facts: Facts) -> bool:
    types = {iri for iri, _ in values(facts, "rdf:type")}
    if expand("nif:Phrase") in types or values(facts, "itsrdf:taIdentRef"):
        return True
    return bool(values(facts, "nif:referenceContext")) and not (values(facts, "nif:isString") or types & _NOT_MENTIONS)


def _document(
    table: TripleTable, name: str, context: str, mentions: list[str] | None, ids: Mapping[str, str | None]
) -> Document:
    facts = table.describe(context)
    spans = []
    at = context
    try:
        text, lang = required(facts, "nif:isString")
        for at in mentions or ():
            spans.append(_span(at, table.describe(at), text, ids))
    except Fault as fault:
        raise fault.at(f"{name}, <{at}>") from None
    extra = {"iri": context, "id": first(facts, "dct:identifier"), "lang": language_tag(lang)}
    return Document(
        text=text,
        spans=None if mentions is None else sorted(spans, key=lambda span: (span.start, span.end)),
        extra={key: value for key, value in extra.items() if value is not None},
        place=f"{name}, <{context}>",
    )


def _span(iri: str, facts: Facts, text: str, ids: Mapping[str, str | None]) -> Span:
    if not values(facts, "nif:beginIndex") and (in_iri := _OFFSETS.search(iri)):
        start, end = map(int, in_iri.groups())
    else:
        start, end = number(facts, "nif:beginIndex", int), number(facts, "nif:endIndex", int)
    anchor = first(facts, "nif:anchorOf")
    if anchor is not None and anchor != text[start:end]:
        raise Fault(
            f'its nif:anchorOf is "{anchor}", but the text from {start} to {end} is "{text[start:end]}".',
            "Count offsets in Unicode code points from the start of the nif:referenceContext.",
        )
    # Some corpora name one entity in several KBs.
    gold = [reference for reference, _ in values(facts, "itsrdf:taIdentRef")]
    known = [ids[reference] for reference in gold if reference in ids]
    return Span(start=start, end=end, id=next(iter(sorted(known, key=lambda id_: id_ is None) or gold), UNSET))
