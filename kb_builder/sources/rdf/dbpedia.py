"""DBpedia's resources as the wiki pages that they were made from."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import unquote

from kb_builder.io.reading import Reading
from kb_builder.io.triples import Facts
from kb_builder.sources.rdf.hierarchy import types_and_broader
from kb_builder.sources.text.prose import resolve_conversions, tidy
from kb_builder.sources.text.titles import split_title
from kb_builder.sources.wiki.disambiguation import is_all_lead_in, is_lead_in
from kb_builder.sources.wiki.list_marks import has_disambiguation_title, is_stand_alone_list
from kb_builder.sources.wiki.pages import Article, Disambiguation, Listed, Page, Redirect, Site, StandAloneList
from spacy_primal.languages import language_tag

SUBJECTS = "http*://*dbpedia.org/resource/*"

_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
_ABSTRACTS = ("http://www.w3.org/2000/01/rdf-schema#comment", "http://dbpedia.org/ontology/abstract")
_REDIRECTS = "http://dbpedia.org/ontology/wikiPageRedirects"
_DISAMBIGUATES = "http://dbpedia.org/ontology/wikiPageDisambiguates"
_PAGE_ID = "http://dbpedia.org/ontology/wikiPageID"
PREDICATES = (_LABEL, *_ABSTRACTS, _REDIRECTS, _DISAMBIGUATES, _PAGE_ID)

_EDITION = re.compile(r"https?://([a-z-]+)\.dbpedia")
_SOUND_ICON = "About this sound "
"""The caption of the icon before a recording, which the abstracts keep."""


def pages(resources: Iterable[tuple[str, Facts]], reading: Reading) -> Iterator[Page]:
    """A page for each resource, and an article in each language that it has a label or an abstract in."""
    for iri, facts in resources:
        host, _, local = iri.partition("/resource/")
        site, name = _site(host, _PAGE_ID in facts), _title(local)
        labels = _by_language(facts, (_LABEL,), site)
        abstracts = _by_language(facts, _ABSTRACTS, site)
        if name.startswith(("Category:", "Template:", "File:")) or "__" in iri or not name:
            reading.left_out["categories, templates, files and parts of pages"] += 1
        elif _REDIRECTS in facts:
            yield Redirect(site, name, _name(facts[_REDIRECTS][0][0]))
        elif is_stand_alone_list(name, abstracts.get(site.lang, "")):
            yield StandAloneList(site, name)
        elif (
            _DISAMBIGUATES in facts
            or has_disambiguation_title(name)
            or _introduces_a_list(name, abstracts.get(site.lang, ""))
        ):
            yield Disambiguation(site, name, [Listed(_name(to), "") for to, _ in facts.get(_DISAMBIGUATES, ())])
        elif languages := [lang for lang in labels | abstracts if reading.wants(lang)]:
            reading.used["articles, as senses"] += 1
            number = facts[_PAGE_ID][0][0] if _PAGE_ID in facts else ""
            page_id = int(number) if number.isdecimal() and len(number) < 18 else None
            types, _ = types_and_broader(iri, facts)
            for lang in languages:
                description = tidy(resolve_conversions(abstracts.get(lang, "").replace(_SOUND_ICON, ""), lang))
                own = site if lang == site.lang else Site(lang, site.iri_prefix, is_ordered=site.is_ordered)
                yield Article(own, labels.get(lang, name), description, page_id, name, iri, types)
        else:
            reading.left_out["resources with no label in the chosen languages"] += 1


def _introduces_a_list(title: str, abstract: str) -> bool:
    name = split_title(title)[0]
    return is_lead_in(name, abstract) or is_all_lead_in(name, abstract)


@lru_cache(maxsize=1024)
def _site(host: str, is_ordered: bool) -> Site:
    edition = _EDITION.match(host)
    return Site(language_tag(edition[1]) if edition else "en", f"{host}/resource/", is_ordered=is_ordered)


def _name(iri: str) -> str:
    return _title(iri.partition("/resource/")[2])


def _title(local_name: str) -> str:
    return unquote(local_name).replace("_", " ")


def _by_language(facts: Facts, predicates: tuple[str, ...], site: Site) -> dict[str | None, str]:
    texts: dict[str | None, str] = {}
    for predicate in predicates:
        for text, lang in facts.get(predicate, ()):
            if plain := text.strip():
                texts.setdefault(language_tag(lang) or site.lang, plain)
    return texts
