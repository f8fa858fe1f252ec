import bz2
import gzip
import io
import lzma
import sys
import tarfile

import pytest

from kb_builder import read
from kb_builder.io import limits
from spacy_primal import KnowledgeBase
from spacy_primal.errors import PrimalError

SAMPLES = {
    "jsonl": '{"expression": "bank", "senses": ["a slope"]}\n',
    "csv": "term,gloss\nbank,a slope\n",
    "json": '[{"term": "bank", "gloss": "a slope"}]',
    "yaml": "- term: bank\n  gloss: a slope\n",
    "markdown": "term | gloss\n-|-\nbank | a slope\n",
    "obo": '[Term]\nid: X:1\nname: bank\ndef: "a slope" []\n',
    "wiki-rows": '{"id": "1", "url": "https://en.wikipedia.org/wiki/bank", "title": "bank", "text": "a slope"}',
    "mediawiki": "<page><title>bank</title><id>1</id><revision><text>a slope</text></revision></page>",
    "wikiextractor": '<doc id="1" url="?curid=1" title="bank">\nbank\n\na slope\n</doc>\n',
    "wikidata": '[\n{"id":"Q1","labels":{"en":{"language":"en","value":"bank"}},'
    '"descriptions":{"en":{"language":"en","value":"a slope"}}}\n]\n',
    "rdf": '@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n<urn:a> s:prefLabel "bank"; s:definition "a slope" .',
    "duel": '{"subject_id": "1", "subject": "bank", "data": [{"predicate": "摘要", "object": "a slope"}]}',
    "cn-dbpedia": "bank\tBaiduCARD\ta slope\n",
    "wiktextract": '{"word": "bank", "lang_code": "en", "senses": [{"glosses": ["a slope"]}]}',
    "wn-lmf": '<LexicalResource><Lexicon language="en"><LexicalEntry><Lemma writtenForm="bank"/><Sense synset="s"/>'
    '</LexicalEntry><Synset id="s"><Definition>a slope</Definition></Synset></Lexicon></LexicalResource>',
}
PACKERS = [gzip.compress, bz2.compress, lzma.compress]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_content_tells_the_format_and_the_compression_whatever_the_name(grouped, file, name, encoding):
    content = SAMPLES[name].replace("\n", "\r\n" if encoding == "utf-16" else "\n").encode(encoding)
    for packed in (content, *(pack(content) for pack in PACKERS)):
        assert grouped(file(packed, "misleading.json.gz")).senses("bank") == ["a slope"]
    assert grouped(file(content), format=name).senses("bank") == ["a slope"]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_is_read_from_standard_input(grouped, monkeypatch, name):
    piped = io.BufferedReader(io.BytesIO(gzip.compress(SAMPLES[name].encode())))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    assert grouped("-").senses("bank") == ["a slope"]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("pack", PACKERS)
def test_a_truncated_archive_is_an_error_even_when_bad_records_are_skipped(grouped, file, name, pack):
    padded = SAMPLES[name].encode() + b"\n" * 300_000
    with pytest.raises(PrimalError, match="source is cut short or damaged"):
        grouped(file(pack(padded)[:-6]), skip_bad=True)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("named", SAMPLES)
def test_a_wrong_format_gives_a_message_or_entries_and_never_a_crash(grouped, file, name, named):
    try:
        found = grouped(file(SAMPLES[name]), format=named)
    except PrimalError as error:
        assert name != named and "source" in str(error)
    else:
        assert found.expressions <= {"bank"}


def test_a_folder_may_mix_formats_and_hold_empty_and_hidden_files(grouped, file):
    for name, text in {**SAMPLES, "empty": "", ".hidden": "?", "~$lock.xlsx": "?"}.items():
        folder = file(text, f"folder/{name}").parent
    found = grouped(folder)
    assert found.summary.records == found.summary.files.total() == len(SAMPLES)
    assert "empty is empty" in found.text


def test_checksums_and_markers_beside_the_data_are_passed_over(grouped, file):
    beside = ["SHA256SUMS", "_SUCCESS", "enwiki-1-md5sums.txt", "README.md", "terms.csv.sha1"]
    beside += ["README.zh.md", "LICENSE-CC.txt", "CHANGELOG.md", "Thumbs.db", "desktop.ini"]
    paths = [file(SAMPLES["markdown"], f"folder/{name}") for name in beside]
    found = grouped(file("term,gloss\noar,a pole", "folder/terms.csv").parent)
    assert found.expressions == {"oar"} and all(name in found.text for name in beside)
    assert grouped(paths[3]).expressions == {"bank"}


def test_a_word_at_the_place_of_a_tar_archives_mark_leaves_a_table_one(grouped, file):
    assert grouped(file("term,gloss\noar,a pole".ljust(255) + "\nmustard,a spice\n")).senses("mustard") == ["a spice"]


def test_what_is_no_source_is_named_for_what_it_is(grouped, file):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.addfile(tarfile.TarInfo("terms.csv"))
    for content, message in [
        (archive.getvalue(), "a tar archive"),
        ("<!DOCTYPE html><html><body>Not found", "root <html>"),
        ("just some words\n", "no format that can be read"),
        ("# Terms\n\n- **oar**: a pole, with a blade\n- **keel**: a spine\n", "no format that can be read"),
        ("Oars, which are poles.\nKeels.\nMasts, sails, and ropes.\n", "no format that can be read"),
        ("# Terms\n\n**oar**: a pole\n\n**keel**: a spine\n", "no format that can be read"),
        ("<!doctype html>\n<p>a, b<br>", "a web page"),
        ('{"graphs": [{"nodes": []}]}', "OBO Graphs JSON"),
        ('export const terms = [\n  {"term": "oar"},\n];', "JavaScript"),
        ("%PDF-1.7\na,b\n", "a PDF document"),
        ('<?xml version="1.0"?><martif type="TBX"/>', "a TBX termbase"),
        ("\\newacronym{a}{b, c}{d}\n", "LaTeX"),
        ('[oar]\ndefinition = "a pole, with a blade"\n', "TOML"),
        ("Prefix(:=<urn:a>)\nOntology(", "OWL in functional"),
    ]:
        with pytest.raises(PrimalError, match=f"{message}.*\nGive a table .*YAML, OBO"):
            grouped(file(content))
    with pytest.raises(PrimalError, match="is Markdown with no table"):
        grouped(file("## Oar\nA pole, with a blade.\n", "terms.md"))


@pytest.mark.parametrize("root", ["mediawiki", "LexicalResource", "rdf:RDF"])
def test_xml_entities_are_never_expanded(grouped, file, root):
    secret = file("private", "secret")
    declarations = f'<!DOCTYPE x [<!ENTITY a "aaa"><!ENTITY b SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(PrimalError, match="declares XML entities"):
        grouped(file(f'<?xml version="1.0"?>{declarations}<{root}>&a;&b;</{root}>'))


def test_a_dtd_is_never_loaded(grouped, file):
    broken = file("<!ELEMENT this is no DTD", "lmf.dtd")
    found = grouped(file(f'<!DOCTYPE LexicalResource SYSTEM "{broken.as_uri()}">{SAMPLES["wn-lmf"]}'))
    assert found.senses("bank") == ["a slope"]


@pytest.mark.parametrize(
    "text",
    [
        f"<mediawiki>{SAMPLES['mediawiki']}",
        SAMPLES["wn-lmf"].removesuffix("</LexicalResource>"),
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about="urn:a"/>',
        SAMPLES["wikiextractor"] + '<doc id="2" url="" title="b">\nb',
        SAMPLES["wikidata"].removesuffix("]\n"),
    ],
    ids=range(5),
)
def test_a_plain_file_that_is_cut_short_is_an_error(grouped, file, text):
    with pytest.raises(PrimalError, match="cut short"):
        grouped(file(text))


def test_xml_nested_beyond_the_limit_is_refused(grouped, file):
    with pytest.raises(PrimalError, match="limit of 256 levels"):
        grouped(file("<mediawiki>" + "<a>" * 5000))


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"mediawiki", "rdf", "wn-lmf"}))
@pytest.mark.parametrize("text", ["a" * (2**20 + 1), "a" * 2**22, "岸" * 2**19], ids=["just", "far", "in bytes"])
def test_a_record_beyond_the_limit_is_refused(grouped, file, monkeypatch, name, text):
    monkeypatch.setattr(limits, "RECORD_BYTES", 2**20)
    with pytest.raises(PrimalError, match="longer than the limit of 1 MB"):
        grouped(file(SAMPLES[name].replace("a slope", text)), skip_bad=True)


def test_the_command_takes_the_reading_options_and_prints_the_summary(primal, file, tmp_path):
    sheet = file("Wort;Sinn;Notiz\nBank;Sitzmöbel;\n;ohne Wort;\n", encoding="cp1252")
    options = ["--column", "description=Sinn", "--lang", "de", "--encoding", "cp1252", "--format", "csv"]
    refused = primal("build", sheet, "-o", tmp_path / "de.kb", *options)
    assert refused.status == 1 and "row 3" in refused.err and not (tmp_path / "de.kb").exists()
    built = primal("build", sheet, "-o", tmp_path / "de.kb", *options, "--skip-bad")
    assert built.status == 0 and "Read 2 records" in built.err and "de.kb.rejects.jsonl" in built.err
    assert "ohne Wort" in (tmp_path / "de.kb.rejects.jsonl").read_text("utf-8")
    assert KnowledgeBase.open(tmp_path / "de.kb").lookup("bank").senses[0].description == "Sitzmöbel"


@pytest.mark.parametrize(
    ("option", "value", "message"),
    [
        ("--format", "docx", 'no source format "docx"'),
        ("--lang", "Klingon!", "no language code"),
        ("--encoding", "rot13", "no known encoding"),
        ("--column", "gloss", 'lacks "="'),
        ("--column", "colour=gloss", "no field"),
    ],
)
def test_a_wrong_option_gets_a_message(primal, file, option, value, message):
    outcome = primal("rank", file(SAMPLES["csv"]), option, value)
    assert outcome.status == 1 and message in outcome.err


def test_the_rejects_file_never_replaces_an_input(file):
    with pytest.raises(PrimalError, match="would destroy the input"):
        list(read(path := file(SAMPLES["jsonl"], "rejects.jsonl"), skip_bad=True, rejects=path))
