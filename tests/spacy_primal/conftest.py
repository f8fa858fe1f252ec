from itertools import count

import pytest
from msgspec.structs import replace

from spacy_primal import RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.writer import write_kb

FRUIT = "The round fruit of the apple tree, which people eat raw or bake in pies."
COMPANY = "Apple Inc. is an American technology company that sells the iPhone, laptops and software."


def _ranked(expression, *senses, lang=None, has_primal=0.9):
    """A sense is an id, a pair of id and description, or a dict of fields. Each has half the prior of the last."""
    fields = [
        {"id": s} if isinstance(s, str) else s if isinstance(s, dict) else {"id": s[0], "description": s[1]}
        for s in senses
    ]
    shares = [0.5**n / (2 - 0.5 ** (len(senses) - 1)) for n in range(len(senses))]
    ranked = tuple(
        replace(RankedSense(id="", description="", rank=rank, score=share, prior=share), **own)
        for rank, (own, share) in enumerate(zip(fields, shares, strict=True), 1)
    )
    return RankedEntry(expression=expression, lang=lang, has_primal=has_primal, senses=ranked)


@pytest.fixture(scope="session")
def ranked():
    return _ranked


@pytest.fixture(scope="session")
def kb_of(tmp_path_factory):
    """Write a KB of entries. A bare expression is an entry whose one sense has that as its id."""
    folder, numbers = tmp_path_factory.mktemp("kbs"), count()

    def write(*entries):
        path = folder / f"{next(numbers)}.kb"
        write_kb(path, [_ranked(e, e) if isinstance(e, str) else e for e in entries], KbInfo())
        return path

    return write


@pytest.fixture
def apple_kb(kb_of):
    return kb_of(
        _ranked("apple", ("fruit", FRUIT), ("company", COMPANY), lang="en"),
        _ranked(
            "bank", ("lender", "a business that keeps money and makes loans"), ("shore", "the land beside a river")
        ),
        _ranked(
            "苹果",
            ("水果", "一种水果，果实又脆又甜，可以生吃。"),
            ("公司", "美国科技公司，生产手机和电脑。"),
            lang="zh",
        ),
    )


@pytest.fixture(scope="session")
def pipeline():
    import spacy

    def make(kb=None, lang="en", **config):
        nlp = spacy.blank(lang)
        nlp.add_pipe("primal_meaning", config={"kb": kb and str(kb), **config})
        return nlp

    return make
