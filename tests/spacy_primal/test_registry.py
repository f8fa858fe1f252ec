import pytest

from spacy_primal import KnowledgeBase, Linker, Odds, PrimalError, registry


class LastSense:
    """A context model that always speaks for an entry's last sense."""

    def __init__(self, kb, options):
        pass

    def odds(self, passages):
        sizes = [len(mention.candidates.entry.senses) for passage in passages for mention in passage.mentions]
        return [Odds([0.0] * (size - 1) + [1.0], 0.0) for size in sizes]


def test_another_package_can_add_a_context_model(apple_kb, pipeline):
    registry.context_models.register("last-sense", func=LastSense)
    doc = pipeline(apple_kb, context="last-sense")("an apple")
    assert [span.kb_id_ for span in doc.spans["primal"]] == ["company"]
    with pytest.raises(PrimalError, match=r"Use one of fast, prior, .*last-sense"):
        Linker(KnowledgeBase.open(apple_kb), context="lost-sense")


def test_a_context_model_can_be_named_as_module_and_object(apple_kb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_context.py").write_text("def nothing(kb, options):\n    return None\n")
    (mention,) = Linker(KnowledgeBase.open(apple_kb), context="my_context:nothing")("Apple sells laptops")
    assert mention.sense.id == "fruit"
