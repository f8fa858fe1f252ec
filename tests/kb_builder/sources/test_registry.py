import gzip
import os
import subprocess
import sys

import catalogue
import pytest

from kb_builder import SourceFormat
from spacy_primal import Entry, Sense
from spacy_primal.errors import PrimalError
from spacy_primal.registry import source_formats

PLUGIN = """
from kb_builder import SourceFormat
from spacy_primal import Entry, Sense

def read_lines(sources, reading):
    for source in sources:
        for _, line in source.placed_lines():
            term, _, gloss = line.strip().partition(" :: ")
            reading.used["lines"] += 1
            yield Entry(expression=term, senses=(Sense(id=gloss, description=gloss),))

GLOSS = SourceFormat("glossary lines", read_lines, recognize=lambda source: " :: " in source.head_text)
"""
GLOSSARY = "bank :: a slope\nbank :: a lender\n"
TABLE = "term,gloss\nelm,a tree\n"
READ = """
import sys
from kb_builder import read
for entry in read(sys.argv[2:], format=sys.argv[1] or None):
    print(entry.expression, *(sense.description for sense in entry.senses), sep="|")
"""


@pytest.fixture
def python_with_plugin(file):
    """Run Python with a package on its path that has an entry point. A process looks for those only once."""

    def run(code, *arguments, target="gloss_plugin:GLOSS"):
        site = file(PLUGIN, "site/gloss_plugin.py").parent
        info = "site/gloss_plugin-1.0.dist-info"
        file("Metadata-Version: 2.1\nName: gloss-plugin\nVersion: 1.0\n", f"{info}/METADATA")
        file(f"[spacy_primal_source_formats]\ngloss = {target}\n", f"{info}/entry_points.txt")
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run([sys.executable, "-c", code, *arguments], env=environment, capture_output=True, text=True)

    return run


def test_an_entry_point_adds_a_format_that_is_recognized_beside_built_in_ones(python_with_plugin, file):
    glossary, table = file(gzip.compress(GLOSSARY.encode())), file(TABLE, "table")
    assert python_with_plugin(READ, "", glossary, table).stdout == "bank|a slope|a lender\nelm|a tree\n"
    assert python_with_plugin(READ, "gloss", glossary).stdout == "bank|a slope|a lender\n"


def test_a_broken_entry_point_is_named_and_spares_a_named_format(python_with_plugin, file):
    refused = python_with_plugin(READ, "", file(TABLE), target="absent_plugin:GLOSS")
    assert "another package adds cannot be imported: No module named 'absent_plugin'" in refused.stderr
    assert python_with_plugin(READ, "csv", file(TABLE), target="absent_plugin:GLOSS").stdout == "elm|a tree\n"


def test_only_the_reader_that_a_file_needs_is_imported(python_with_plugin, file):
    listing = READ + "print(*(name for name in sys.modules if name.startswith('kb_builder.sources.')))"
    loaded = python_with_plugin(listing, "", file('{"expression": "elm", "senses": ["a tree"]}')).stdout.split()
    assert "kb_builder.sources.jsonl" in loaded
    assert not {f"kb_builder.sources.{name}" for name in ("wiki", "rdf", "wordnet", "tables")} & set(loaded)


@pytest.mark.parametrize(("joins_files", "calls"), [(False, [1, 1]), (True, [2])])
def test_a_registered_format_gets_its_files_singly_or_together(grouped, file, monkeypatch, joins_files, calls):
    monkeypatch.setattr(catalogue, "REGISTRY", dict(catalogue.REGISTRY))
    sizes = []

    def read(sources, reading):
        sizes.append(len(sources))
        for source in sources:
            yield Entry(expression="file", senses=(Sense(id=source.path.name, description=""),))

    source_formats.register("Names", func=SourceFormat("names", read, joins_files=joins_files))
    assert grouped(file(TABLE, "a"), file(TABLE, "b"), format="Names").senses("file", "id") == ["a", "b"]
    assert sizes == calls
    assert grouped(file(TABLE), format="CSV").expressions == grouped(file(TABLE)).expressions == {"elm"}


@pytest.mark.parametrize("name", ["GLOSS", "read_lines"])
def test_a_format_or_a_bare_reader_is_named_as_module_and_object(grouped, file, monkeypatch, name):
    monkeypatch.syspath_prepend(file(PLUGIN, "gloss_module.py").parent)
    assert grouped(file(GLOSSARY), format=f"gloss_module:{name}").senses("bank") == ["a slope", "a lender"]


def test_an_object_that_is_no_format_is_refused(grouped, file):
    with pytest.raises(PrimalError, match='"math:pi" is no source format'):
        grouped(file(TABLE), format="math:pi")
