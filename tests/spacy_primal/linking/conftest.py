import re

import pytest

import kb_builder
from spacy_primal import KnowledgeBase
from spacy_primal.linking.linker import Linker


@pytest.fixture(params=["prior", "fast"])
def context(request):
    return request.param


@pytest.fixture(params=["Linker", "pipe", "link"])
def found(request, pipeline, context):
    """The text and id of each mention that is found, by each way of linking."""

    def run(kb, text, lang="en", **options):
        options["context"] = context
        if request.param == "pipe":
            doc = pipeline(kb, lang, **options)(text)
            return [(text[slice(*span._.offsets)], span.kb_id_ or None) for span in doc.spans["primal"]]
        if request.param == "link":
            [document] = kb_builder.link(kb, texts=text, lang=lang, **options)
            return [(text[span.start : span.end], span.id) for span in document.spans]
        mentions = Linker(KnowledgeBase.open(kb), lang=lang, **options)(text)
        return [(text[each.start : each.end], each.sense and each.sense.id) for each in mentions]

    return run


@pytest.fixture(params=["pipe", "link"])
def marked(request, pipeline, context):
    """The id of each span that is marked as [Bush] or [Bush|PERSON], by each way of linking."""

    def run(kb, annotated, **options):
        options["context"] = context
        text, spans = "", []
        for before, name, label in re.findall(r"([^[]*)(?:\[([^]|]+)\|?(\w*)])?", annotated):
            text += before + name
            if name:
                spans.append({"start": len(text) - len(name), "end": len(text), "label": label or "SPAN"})
        if request.param == "link":
            [document] = kb_builder.link(kb, texts={"text": text, "spans": spans}, **options)
            return [span.id for span in document.spans]
        nlp = pipeline(kb, mentions="ents", **options)
        doc = nlp.make_doc(text)
        doc.ents = [doc.char_span(span["start"], span["end"], span["label"]) for span in spans]
        return [ent.kb_id_ or None for ent in nlp(doc).ents]

    return run
