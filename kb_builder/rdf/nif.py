"""Linked documents as NIF 2.0, the RDF format of entity-linking corpora and of GERBIL."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from msgspec import UNSET

from kb_builder.io.documents import Document, Span
from kb_builder.io.reading import Fault, StrictReading
from kb_builder.io.results import result_stream
from kb_builder.io.scratch import scratch_database
from kb_builder.io.streams import Source
from kb_builder.io.triples import Facts, TripleTable, triple_table
from kb_builder.rdf.facts import first, number, required, values
from kb_builder.rdf.gold import SAME_AS, Gold
from kb_builder.rdf.iris import DEFAULT_BASE, Iris, usable_iri
from kb_builder.rdf.notation import Notation, expand, language_suffix
from kb_builder.rdf.syntaxes import SYNTAXES, GraphText, format_suffix, write_graph
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal.errors import BadRecord, PrimalError
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.languages import language_tag

_PREFIXES = ("dct", "itsrdf", "nif", "xsd")
_OFFSETS = re.compile(r"(?:char=|offset_)(\d{1,15})[,_](\d{1,15})$")
_NIF = expand("nif:")
_MENTIONS = {_NIF + name for name in ("Phrase", "EntityOccurrence", "TermOccurrence", "NamedEntity")}
_STRINGS = {
    _NIF + name
    for name in (
        *("String", "CString", "CStringInst", "URIScheme", "RFC5147String", "OffsetBasedString"),
        *("ContextHashBasedString", "Annotation", "AnnotationUnit", "TextSpanAnnotation"),
    )
}
"""NIF's classes that leave open what a string is. Its others are parts of a text: sections, sentences, words."""
_CONFIDENCES = ("nif:taIdentConf", "itsrdf:taConfidence", "nif:confidence")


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
                    raise BadRecord(document.place, problem, 'Give each text its own "iri", or another `base=`.')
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
        triple_table([source], StrictReading(), inverses={SAME_AS: SAME_AS}) as table,
        scratch_database("CREATE TABLE contexts (iri UNIQUE); CREATE TABLE mentions (context, iri)") as db,
    ):
        references: set[str] = set()
        for iri, facts in table.resources():
            if values(facts, "nif:isString"):
                db.execute("INSERT INTO contexts VALUES (?)", (iri,))
            links = _links(table, facts)
            if _is_mention(iri, facts, links):
                db.execute("INSERT INTO mentions VALUES (?, ?)", (first(facts, "nif:referenceContext") or iri, iri))
                references.update(links)
        db.execute("CREATE INDEX by_context ON mentions (context)")
        for (iri,) in db.execute("SELECT iri FROM mentions WHERE context NOT IN contexts"):
            problem = "the mention has no nif:referenceContext with a nif:isString."
            raise BadRecord(f"{source.name}, <{iri}>", problem, "Put the texts and their mentions in one file.")
        if not db.execute("SELECT 1 FROM contexts").fetchone():
            raise PrimalError(f"{source.name} is RDF, but has no nif:isString.\nGive a NIF corpus, or JSON Lines.")

        marked = bool(db.execute("SELECT 1 FROM mentions").fetchone())
        gold = Gold(references, table, kb)
        for (iri,) in db.execute("SELECT iri FROM contexts ORDER BY rowid"):
            mentions = [mention for (mention,) in db.execute("SELECT iri FROM mentions WHERE context = ?", (iri,))]
            yield _document(table, source.name, iri, mentions if marked else None, gold)


def _links(table: TripleTable, facts: Facts) -> list[str]:
    """The entities that a string is linked to.

    NIF 2.1 puts links in annotation units. They are alternatives to the string's own link and to each other, so only
    the most confident count, and only where it has none of its own.
    """
    if own := values(facts, "itsrdf:taIdentRef"):
        return [iri for iri, _ in own]
    # The annotations of a whole text are its topics, and link no mention.
    units = () if values(facts, "nif:isString") else values(facts, "nif:annotationUnit")
    links = [
        (_confidence(unit), iri)
        for unit in (table.describe(name) for name, _ in units)
        for iri, _ in values(unit, "itsrdf:taIdentRef")
    ]
    highest = max((confidence for confidence, _ in links), default=0)
    return [iri for confidence, iri in links if confidence == highest]


def _confidence(unit: Facts) -> float:
    """A link that states no confidence, or none that is a number, is taken as certain."""
    try:
        return float(next(filter(None, (first(unit, name) for name in _CONFIDENCES)), 1))
    except ValueError:
        return 1


def _is_mention(iri: str, facts: Facts, links: list[str]) -> bool:
    types = {type_ for type_, _ in values(facts, "rdf:type") if type_.startswith(_NIF)}
    if types & _MENTIONS:
        return True
    has_context = bool(values(facts, "nif:referenceContext"))
    if links:  # an annotation unit or a topic has a link too, but no place in a text
        has_place = values(facts, "nif:beginIndex") or values(facts, "nif:anchorOf") or _OFFSETS.search(iri)
        return has_context or bool(has_place)
    return has_context and not values(facts, "nif:isString") and types <= _STRINGS


def _document(table: TripleTable, name: str, context: str, mentions: list[str] | None, gold: Gold) -> Document:
    facts = table.describe(context)
    spans = []
    at = context
    try:
        text, lang = required(facts, "nif:isString")
        for at in mentions or ():
            spans.append(_span(table, at, text, gold))
    except Fault as fault:
        raise fault.at(f"{name}, <{at}>") from None
    lang = lang or (first(facts, "nif:predLang") or "").rpartition("/")[2]  # as in lexvo.org/id/iso639-3/eng
    extra = {"iri": context, "id": first(facts, "dct:identifier"), "lang": language_tag(lang)}
    return Document(
        text=text,
        spans=None if mentions is None else sorted(spans, key=lambda span: (span.start, span.end)),
        extra={key: value for key, value in extra.items() if value is not None},
        place=f"{name}, <{context}>",
    )


def _span(table: TripleTable, iri: str, text: str, gold: Gold) -> Span:
    facts = table.describe(iri)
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
    links = _links(table, facts)
    return Span(start=start, end=end, id=gold.id_of(links) if links else UNSET)
