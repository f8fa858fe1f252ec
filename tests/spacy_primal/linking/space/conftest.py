"""A toy language of six topics. Its contexts and its definitions share no word and no code, so that only
the clusters of one-sense words can lead from one to the other."""

import json
import random
from pathlib import Path
from typing import NamedTuple

import pytest

from kb_builder._api.build_space import build_space
from spacy_primal.entries import RankedEntry, RankedSense
from spacy_primal.kb.format import KbInfo
from spacy_primal.kb.store import KnowledgeBase
from spacy_primal.kb.writer import write_kb

TOPICS = ["money", "river", "sport", "music", "food", "law"]


class Toy(NamedTuple):
    corpus: Path
    dictionary: Path
    thesaurus: Path
    kb: Path

    def build(self, output, **options):
        build_space(self.corpus, output, **{"dictionary": self.dictionary, "thesaurus": self.thesaurus} | options)
        return output

    @property
    def arguments(self):
        return ["space", self.corpus, "--dictionary", self.dictionary, "--thesaurus", self.thesaurus]


def _entry(expression, lang, priors):
    senses = (
        RankedSense(id=topic, description=f"{topic}def0 {topic}def1", rank=rank, score=prior, prior=prior)
        for rank, (topic, prior) in enumerate(priors.items(), 1)
    )
    return RankedEntry(expression=expression, lang=lang, has_primal=1.0, senses=tuple(senses))


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("toy"), random.Random(0)
    lines, entries, classes = [], [], []
    for topic in TOPICS:
        near, defining = ([f"{topic}{kind}{n}" for n in range(6)] for kind in ("near", "def"))
        classes += [*near, *defining]
        for word in (f"{topic}word{n}" for n in range(20)):
            entries.append({"expression": word, "lang": "en", "senses": [" ".join(rng.sample(defining, 4))]})
            for _ in range(12):
                others = rng.sample(near, rng.randint(2, 6))
                lines.append(" ".join([others[0], word, *others[1:]]) + ".")
    entries.append({"expression": "moneynear0", "lang": "en", "senses": ["one sense", "another sense"]})
    rng.shuffle(lines)
    toy = Toy(*(folder / name for name in ("corpus.txt", "dictionary.jsonl", "cilin.txt", "toy.kb")))
    toy.corpus.write_text("\n".join(lines))
    toy.dictionary.write_text("\n".join(map(json.dumps, entries)))
    toy.thesaurus.write_text("".join(f"Aa{n:02}A01= {word}\n" for n, word in enumerate(classes)))
    ranked = [
        _entry("bank", "en", {"money": 0.7, "river": 0.3}),
        _entry("oboe", "en", {"music": 1.0}),
        _entry("银行", "zh", {"money": 0.7, "river": 0.3}),
        _entry("bank holiday", "en", {"law": 1.0}),
        _entry("banque", "fr", {"money": 0.7, "river": 0.3}),
    ]
    write_kb(toy.kb, ranked, KbInfo())
    return toy


@pytest.fixture(scope="session")
def kb(toy):
    with KnowledgeBase.open(toy.kb) as opened:
        yield opened


@pytest.fixture(scope="session")
def improved(toy, tmp_path_factory):
    return toy.build(tmp_path_factory.mktemp("improved"))


@pytest.fixture(scope="session")
def published(toy, tmp_path_factory):
    return toy.build(tmp_path_factory.mktemp("published"), form="published", clusters=6)


@pytest.fixture(params=["improved", "published"])
def either(request):
    return request.getfixturevalue(request.param)
