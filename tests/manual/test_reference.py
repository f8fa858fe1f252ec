"""The reference page, the docstrings behind it, and the names that the manual shows."""

import pkgutil
import re
from importlib import import_module
from importlib.util import find_spec

import pytest

from scripts import write_reference as reference
from spacy_primal.linking.pipe.scoring import SCORER_NAME

RELEASED_NAMES = """
    kb_builder:SourceSummary kb_builder:build kb_builder:build_space kb_builder:evaluate kb_builder:export
    kb_builder:read kb_builder:to_graph kb_builder:train
    spacy_primal:Batch spacy_primal:KnowledgeBase.lookup spacy_primal:KnowledgeBase.open
    spacy_primal:KnowledgeBase.to_spacy spacy_primal:Ranker.load spacy_primal:Ranker.rank
    spacy_primal:Ranker.rank_entries spacy_primal:Sense
    spacy_primal.linking.annotation:register_extensions spacy_primal.linking.linker:Linker
    spacy_primal.linking.rendering:render spacy_primal.linking.space.explanation:explain
"""
RELEASED_PATHS = """
    kb_builder/rdf/shapes.ttl kb_builder/rdf/vocabulary.ttl spacy_primal/data/model/README.md
    spacy_primal/data/starter.kb assets/README.md assets/entries project.yml tests/test_cuda.py
"""
RELEASED_BENCHMARKS = """
    build commands cuda encyclopedia functions linking_accuracy linking_speed paper_models ranking ranking_speed rdf
    readers space_accuracy space_speed spaces training_size
"""


@pytest.fixture(scope="module")
def packages():
    return reference.load_packages()


def test_the_page_says_what_the_docstrings_say(packages):
    is_current = reference.PAGE.read_text("utf-8") == reference.page(packages)
    assert is_current, "docs/reference.md is stale. Run `make reference`, or `python scripts/write_reference.py`."


def test_every_public_function_and_method_explains_each_argument(packages):
    faults = []
    for package in packages.values():
        for exported in reference.exports(package).values():
            for definition in (exported, *reference.methods(exported)):
                taken = set() if definition.is_attribute else set(reference.arguments(definition))
                explained = {name for name, text in reference.explanations(definition, "parameters").items() if text}
                if not definition.docstring:
                    faults.append(f"{definition.path} has no docstring")
                faults += [f"{definition.path} does not explain {name}" for name in sorted(taken - explained)]
                faults += [f"{definition.path} explains {name}, which it lacks" for name in sorted(explained - taken)]
    assert not faults, "\n".join(faults)


def test_type_checkers_and_programs_get_the_same_exports(packages):
    for package in packages.values():
        for name, definition in reference.exports(package).items():
            assert getattr(import_module(package.name), name) is pkgutil.resolve_name(definition.path)


@pytest.mark.parametrize("name", RELEASED_NAMES.split())
def test_a_name_that_the_released_manual_shows_still_resolves(name):
    assert callable(pkgutil.resolve_name(name))


def test_the_paths_that_the_released_manual_shows_are_still_there(root):
    assert [path for path in RELEASED_PATHS.split() if not (root / path).exists()] == []
    assert [name for name in RELEASED_BENCHMARKS.split() if not find_spec(f"benchmarks.{name}")] == []


def test_every_dotted_name_in_the_manual_resolves(root):
    text = "\n".join(page.read_text("utf-8") for page in [root / "README.md", *root.glob("docs/*.md")])
    names = set(re.findall(r"`((?:kb_builder|spacy_primal)(?:\.\w+)+)[`(]", text))
    names -= {SCORER_NAME}  # a name in spaCy's registry
    assert "kb_builder.train" in names
    for name in names:
        pkgutil.resolve_name(name)
