"""A linked `Doc` in displaCy."""

from html import escape
from typing import Any
from urllib.parse import quote

from spacy import displacy
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from spacy_primal.errors import PrimalError
from spacy_primal.linking.pipe.extensions import values_of


def render(doc: Doc, spans_key: str = "primal", *, kb_url_template: str | None = None, **options: Any) -> str:
    """Show each linked span with its sense's title or name and a link to its IRI, as displaCy's HTML.

    Args:
        doc: A document that the pipe has linked.
        spans_key: The pipe's span group.
        kb_url_template: The address for a sense that has no IRI, with `{}` for its id, such as
            `https://www.wikidata.org/wiki/{}`.
        options: Further arguments of `displacy.render`.
    """
    if spans_key not in doc.spans:
        raise PrimalError(f'The document has no span group "{spans_key}".\nLink it first, or correct `spans_key=`.')
    ents = [_entity(span, kb_url_template) for span in filter_spans(s for s in doc.spans[spans_key] if s.kb_id)]
    return displacy.render({"text": doc.text, "ents": ents}, style="ent", manual=True, **options)


def _entity(span: Span, template: str | None) -> dict[str, Any]:
    sense: dict[str, Any] = next((sense for sense in values_of(span)["senses"] if sense["id"] == span.kb_id_), {})
    url = sense.get("iri") or (template or "").format(quote(span.kb_id_))
    # displaCy escapes the text, but not labels, ids or addresses.
    return {
        "start": span.start_char,
        "end": span.end_char,
        "label": escape(sense.get("title") or sense.get("name") or span.label_),
        "kb_id": escape(span.kb_id_),
        "kb_url": escape(url) if url.startswith(("http://", "https://")) else "#",
    }
