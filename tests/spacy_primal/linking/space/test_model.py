import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

from spacy_primal.errors import PrimalError
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.space.explanation import explain
from spacy_primal.linking.space.neighbours import Neighbours, around

RIVER = "rivernear0 rivernear1 rivernear2 bank rivernear3 rivernear4 rivernear5"


def linker(kb, space):
    return Linker(kb, context="semantic-space", space=space)


@pytest.mark.parametrize("topic", ["river", "money"])
def test_the_clusters_lead_from_a_context_to_the_sense(kb, either, topic):
    assert [mention.sense.id for mention in linker(kb, either)(RIVER.replace("river", topic))] == [topic]


def test_the_prior_decides_where_nothing_is_activated(kb, either):
    (found,) = explain(linker(kb, either), "an unheard-of bank")
    assert (found.id, found.activated, found.codes) == ("money", 0, [])
    assert [sense.distance for sense in found.senses] == [1, 1]
    assert "the prior decides" in str(found)


def test_a_context_beyond_the_threshold_activates_its_nearest_cluster_in_the_improved_form_only(
    kb, improved, published
):
    (widened,), (strict,) = (explain(linker(kb, space), "a bank rivernear0") for space in (improved, published))
    assert (widened.id, widened.activated, strict.id, strict.activated) == ("river", 1, "money", 0)


def test_a_space_given_to_fast_adds_its_evidence_and_a_published_one_is_refused(kb, improved, published):
    passage = Passage.of(RIVER)
    passage.mentions = Linker(kb).finder.find(passage)
    alone, beside = (Linker(kb, context="fast", space=s).model.odds([passage])[0] for s in (None, improved))
    money, river = (moved / own for moved, own in zip(beside.senses, alone.senses, strict=True))
    assert river > 1 > money
    with pytest.raises(PrimalError, match="published form"):
        Linker(kb, context="fast", space=published)


def test_mentions_link_the_same_alone_and_together(kb, either):
    own = linker(kb, either)
    texts = [RIVER, "an oboe", "", RIVER.replace("river", "money")] * 40  # more than one batch
    passages = [Passage.of(text) for text in texts]
    for passage in passages:
        passage.mentions = own.finder.find(passage)
    own.choose(passages)
    together = [(m.sense.id, pytest.approx(m.confidence)) for passage in passages for m in passage.mentions]
    assert [(m.sense.id, m.confidence) for text in texts for m in own(text)] == together
    assert [id_ for id_, _ in together] == ["river", "music", "money"] * 40


def test_an_entry_in_another_language_is_left_to_the_prior_with_one_warning(kb, improved, caplog):
    mentions = linker(kb, improved)(2 * (RIVER.replace("bank", "banque") + " "))
    assert [mention.sense.id for mention in mentions] == ["money", "money"]
    assert caplog.text.count('For entries in "fr"') == 1


def test_the_published_distances_are_equations_6_to_10(kb, published):
    own = linker(kb, published)
    space, (found,) = own.model.space, explain(own, RIVER)
    cluster = space.cluster_of[space.words.index("riverword0")]

    def distance(vector, words):
        binary = np.isin(np.arange(len(vector)), [space.codebook.codes[word] for word in words])
        return pytest.approx(1 - vector @ binary / np.linalg.norm(vector) / np.linalg.norm(binary), abs=1e-5)

    context = RIVER.replace("bank", "").split()
    assert [(c.number, c.distance) for c in found.clusters] == [
        (cluster, distance(space.contexts[:, cluster], context))
    ]
    assert [sense.distance for sense in found.senses] == [
        distance(space.definitions[cluster], [f"{topic}def0", f"{topic}def1"]) for topic in ("river", "money")
    ]


def test_an_explanation_names_the_cluster_and_the_codes_behind_the_link(kb, either):
    (found,) = explain(linker(kb, either), f"An oboe. {RIVER}")
    assert (found.id, [sense.id for sense in found.senses]) == ("river", ["river", "money"])
    assert found.clusters[0].number == found.senses[0].nearest_cluster
    assert all(word.startswith("riverword") for word in found.clusters[0].words)
    assert sorted(code.in_definition for code in found.codes) == [["riverdef0"], ["riverdef1"]]
    lead = found.senses[1].distance - found.senses[0].distance
    assert 0 < sum(code.lead for code in found.codes) <= lead + 1e-6


def test_the_context_is_folded_and_has_the_rest_of_a_word_that_holds_the_mention():
    passage = Passage.of("Ｏｌｄ, 蘋果樹很高。")
    start = passage.text.index("蘋")
    word = passage.starts.index(start)
    assert around(passage, Mention(start, start + 2, word, word + 1, None), 2) == Neighbours(["old"], ["树", "很"])


def test_a_saved_pipeline_carries_its_space(toy, improved, tmp_path):
    import spacy

    space = shutil.copytree(improved, tmp_path / "space")
    nlp = spacy.blank("en")
    nlp.add_pipe("primal_meaning", config={"kb": str(toy.kb), "context": "semantic-space", "space": str(space)})
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(space)
    loaded = spacy.load(tmp_path / "pipeline")
    for copy in (loaded, pickle.loads(pickle.dumps(loaded))):
        doc = copy(RIVER)
        assert doc.spans["primal"][0].kb_id_ == "river"


def test_linking_loads_neither_scipy_nor_torch_nor_spacy(toy, improved, root):
    script = (
        "import sys; from spacy_primal import KnowledgeBase; from spacy_primal.linking.linker import Linker;"
        "found = Linker(KnowledgeBase.open(sys.argv[1]), context='semantic-space', space=sys.argv[2])(sys.argv[3]);"
        "print(found[0].sense.id, *{'scipy', 'torch', 'spacy'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script, toy.kb, improved, RIVER], capture_output=True, cwd=root)
    assert done.stdout.split() == [b"river"]
