import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kb_builder
from kb_builder.io import limits
from kb_builder.io.documents import read_documents
from spacy_primal import KnowledgeBase

SHORE, LENDER = "the land beside a river", "a business that keeps money and makes loans"
ENTRIES = [
    {
        "expression": "bank",
        "lang": "en",
        "primal": "shore",
        "senses": [{"id": "shore", "description": SHORE}, {"id": "lender", "description": LENDER}],
    },
    {"expression": "Bank", "lang": "de", "senses": [{"id": "bench", "description": "eine Sitzgelegenheit"}]},
]
LOAN = "The bank lent them money."


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("link") / "entries.jsonl"
    path.write_text("\n".join(map(json.dumps, ENTRIES)))
    return path


@pytest.fixture(scope="module")
def kb(source):
    kb_builder.build(source, path := source.with_suffix(".kb"))
    return path


def records(outcome):
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.splitlines()]


def ids(outcome):
    return [[span["id"] for span in document["spans"]] for document in records(outcome)]


def test_plain_text_is_a_document_on_each_line(primal, kb, tmp_path):
    (path := tmp_path / "a.txt").write_bytes(f"\ufeff😀 {LOAN}\r\n\r\nNothing.".encode())
    first, second = records(outcome := primal("link", kb, path))
    assert first["spans"][0].pop("confidence") > 0.5
    assert [(each.pop("file"), each.pop("line")) for each in (first, second)] == [(str(path), 1), (str(path), 3)]
    assert first == {"text": f"😀 {LOAN}", "spans": [{"start": 6, "end": 10, "expression": "bank", "id": "lender"}]}
    assert second == {"text": "Nothing.", "spans": []}
    assert "Linked 1 of 1 mention in 2 documents" in outcome.err


@pytest.mark.parametrize(
    ("split", "expected"),
    [("paragraph", [(2, "The\nbank."), (6, "A bank.")]), ("file", [(1, "\nThe\nbank.\n \n\nA bank.\n")])],
)
def test_a_paragraph_or_a_whole_file_may_be_one_document(primal, kb, file, monkeypatch, split, expected):
    found = records(primal("link", kb, file("\r\nThe\r\nbank.\r\n \r\n\r\nA bank.\r\n"), "--split", split))
    assert [(document["line"], document["text"]) for document in found] == expected
    assert [d["text"][span["start"] : span["end"]] for d in found for span in d["spans"]] == ["bank", "bank"]
    monkeypatch.setattr(limits, "RECORD_BYTES", 2**10)
    assert "longer than the limit" in primal("link", kb, file("A bank.\n" * 200), "--split", split).err


def test_the_encoding_of_plain_text_is_guessed_as_a_tables_is(primal, kb, file):
    text = "我们在河边的银行存了一些钱，然后去市场买苹果。𠮷先生说，Zoë 也会来。"
    outcome = primal("link", kb, file(text, encoding="gb18030"))
    assert records(outcome)[0]["text"] == text and "as gb18030" in outcome.err


def test_a_pdf_is_named_and_not_decoded_as_text(primal, kb, file):
    assert "is a PDF document" in primal("link", kb, file(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n(A bank)\n")).err


def test_records_of_several_files_name_theirs_unless_they_have_such_a_key(primal, kb, file):
    first, second = file('\n{"text": "a"}', "first"), file('{"text": "b", "line": "mine"}', "second")
    found = records(primal("link", kb, first, second))
    assert [(each.get("file"), each["line"]) for each in found] == [(str(first), 2), (None, "mine")]


def test_workers_give_the_same_documents(kb):
    marked = {"text": LOAN, "spans": [{"start": 4, "end": 8, "mine": (2**70,)}, {"start": 0, "end": 3}], "lang": "en"}
    texts = [text for number in range(30) for text in (f"{LOAN} {'Far away. ' * 20 * number}" * 3, marked)]
    alone, spread = (list(kb_builder.link(kb, texts=texts, jobs=jobs, threshold=0.1)) for jobs in (1, 2))
    assert spread == alone and spread[-1].spans[0].extra == {"mine": (2**70,)} and spread[-1].spans[0].id


def test_standard_input_and_a_compressed_output(primal, kb, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(json.dumps({"text": LOAN}).encode())))
    )
    assert primal("link", kb, "-", "-o", tmp_path / "out.jsonl.gz", "--context", "prior").status == 0
    assert json.loads(gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()))["spans"][0]["id"] == "shore"


def test_given_spans_are_linked_in_their_order_and_other_keys_pass_through(primal, kb, jsonl):
    spans = [{"start": 19, "end": 24, "id": "stale"}, {"start": 0, "end": 3, "expression": "BANK", "note": [1]}]
    given = [{"text": LOAN, "meta": {"n": 2**70}, "spans": spans}, {"text": LOAN, "spans": []}]
    first, second = records(primal("link", kb, jsonl(given)))
    assert [(span["start"], span["id"]) for span in first["spans"]] == [(19, None), (0, "lender")]
    assert (first["meta"], first["spans"][1]["note"], second["spans"]) == ({"n": 2**70}, [1], [])


def test_a_span_in_a_blank_text_gets_no_link(primal, kb, jsonl):
    path = jsonl([{"text": "  ", "spans": [{"start": 0, "end": 1, "expression": "bank"}]}])
    assert ids(primal("link", kb, path)) == [[None]]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_of_documents_links_as_json_lines_do(primal, kb, jsonl, tmp_path, indent):
    documents = [{"text": LOAN, "id": 1}, {"text": "Nothing."}]
    (tmp_path / "array").write_text(json.dumps(documents, indent=indent))
    assert records(primal("link", kb, tmp_path / "array")) == records(primal("link", kb, jsonl(documents))) != []


def test_spacys_code_for_any_language_uses_every_entry(primal, kb, jsonl):
    path = jsonl([{"text": "Bank"}, {"text": "Bank", "lang": "xx"}])
    assert ids(primal("link", kb, path, "--lang", "xx")) == [["shore"], ["shore"]]


def test_documents_in_a_language_that_the_kb_lacks_are_counted(primal, kb, jsonl):
    done = primal("link", kb, jsonl([{"text": "bank", "lang": "fr"}, {"text": "bank", "lang": "en"}]))
    assert (ids(done), "only in de, en, so 1 document in another" in done.err) == ([[], ["shore"]], True)


def test_a_documents_language_chooses_the_entry(primal, kb, jsonl):
    path = jsonl([{"text": "Bank"}, {"text": "Bank", "lang": "en-US"}])
    assert ids(primal("link", kb, path, "--lang", "de")) == [["bench"], ["shore"]]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "bank", "spans": [{"start": 0, "end": 5}]}', "outside its text of 4"),
        ('{"text": "bank", "spans": [{"start": -1, "end": 2}]}', "outside its text"),
        ('{"text": "bank", "spans": [{"start": 2, "end": 2}]}', "is empty"),
        ('{"body": "bank"}', "text"),
        ('{"text": "ba', "JSON"),
    ],
)
def test_a_bad_document_names_its_line_and_leaves_the_output(primal, kb, tmp_path, line, message):
    (path := tmp_path / "docs.jsonl").write_text('{"text": "bank"}\n' + line)
    (output := tmp_path / "out.jsonl").write_text("before")
    outcome = primal("link", kb, path, "-o", output)
    assert (outcome.status, output.read_text()) == (1, "before")
    assert "docs.jsonl, line 2" in outcome.err and message in outcome.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--context", "slow"], "Use one of"),
        (["--threshold", "80"], "from 0 to 1"),
        (["--lang", "fr"], "no entries in"),
        (["--lang", "French"], "French"),
        (["--encoding", "nope"], "encoding"),
        (["--encoder", "x"], "sentence-transformers"),
        (["--context", "prior", "--space", "x"], "semantic-space"),
    ],
)
def test_a_wrong_option_is_named(primal, kb, jsonl, options, message):
    outcome = primal("link", kb, jsonl([{"text": LOAN}]), *options)
    assert outcome.status == 1 and message in outcome.err


def test_an_input_is_refused_as_the_output(primal, kb, jsonl):
    path = jsonl([{"text": LOAN}])
    assert [primal("link", kb, path, "-o", output).status for output in (kb, path)] == [1, 1]


VALUES = st.recursive(st.none() | st.integers() | st.text(max_size=5), lambda inner: st.lists(inner, max_size=2))


@given(text=st.text(min_size=1), extra=st.dictionaries(st.sampled_from(["id", "meta", "place", "extra"]), VALUES))
def test_a_document_reads_back_as_it_was_written(source, text, extra):
    record = {"text": text, **extra, "spans": [{"start": 0, "end": len(text), "id": None, "label": text}]}
    (path := source.with_name("any.jsonl")).write_text(json.dumps(record, ensure_ascii=False), "utf-8")
    assert [document.to_dict() for document in read_documents(path)] == [record]


def test_evaluation_scores_marked_spans_and_bare_text(primal, kb, jsonl):
    documents = [
        {"text": LOAN, "spans": [{"start": 4, "end": 8, "id": "lender"}, {"start": 19, "end": 24, "id": None}]},
        {
            "text": "a river bank, a bank",
            "spans": [{"start": 8, "end": 12, "id": "shore"}, {"start": 2, "end": 7, "id": "river"}],
        },
    ]
    path = jsonl(documents)
    (figures,) = records(primal("evaluate", path, "--kb", kb, "--json"))
    assert (figures["fast"]["accuracy"], figures["prior"]["accuracy"]) == (3 / 4, 2 / 4)
    expected = {"nil_p": 1 / 2, "nil_r": 1, "mention_p": 2 / 3, "mention_r": 2 / 4, "link_p": 2 / 3, "link_r": 2 / 3}
    assert {name: figures["fast"][name] for name in expected} == pytest.approx(expected)
    assert "| fast    | 75.0 (" in primal("evaluate", path, "--kb", kb).out


def test_evaluation_says_when_the_kb_lacks_gold_ids(primal, kb, jsonl):
    path = jsonl([{"text": LOAN, "spans": [{"start": 4, "end": 8, "id": id_}]} for id_ in ("Q22687", "lender", None)])
    assert 'lacks 1 of the 2 gold ids, such as "Q22687"' in primal("evaluate", path, "--kb", kb).err


@pytest.mark.parametrize(("name", "message"), [("other.kb", "is a KB"), ("links.csv", "writes JSON Lines")])
def test_links_go_neither_over_a_kb_nor_under_another_formats_name(primal, kb, jsonl, tmp_path, name, message):
    (tmp_path / "other.kb").write_bytes(kb.read_bytes())
    done = primal("link", kb, jsonl([{"text": LOAN}]), "-o", tmp_path / name)
    assert (done.status, message in done.err, (tmp_path / "other.kb").read_bytes()) == (1, True, kb.read_bytes())


def test_evaluation_needs_labels(primal, kb, jsonl):
    outcome = primal("evaluate", jsonl([{"text": LOAN, "spans": [{"start": 4, "end": 8}]}]), "--kb", kb)
    assert outcome.status == 1 and 'has an "id"' in outcome.err


def test_adapting_moves_the_priors_to_the_domain_and_keeps_the_ranks(primal, source, kb, tmp_path):
    (corpus := tmp_path / "finance.txt").write_text(f"{LOAN}\nA bank makes loans.\n" * 10)
    (query := tmp_path / "query.txt").write_text("bank")
    adapted = tmp_path / "adapted.kb"
    assert primal("build", source, "-o", adapted, "--adapt", corpus).status == 0
    senses = KnowledgeBase.open(adapted).lookup("bank", "en").senses
    assert [sense.id for sense in senses] == ["shore", "lender"]
    assert sum(sense.prior for sense in senses) == pytest.approx(1)
    assert [ids(primal("link", path, query)) for path in (kb, adapted)] == [[["shore"]], [["lender"]]]


def test_a_corpus_without_mentions_is_refused(primal, source, tmp_path):
    (corpus := tmp_path / "other.txt").write_text("Nothing of interest.")
    outcome = primal("build", source, "-o", tmp_path / "adapted.kb", "--adapt", corpus)
    assert outcome.status == 1 and "mentions no expression" in outcome.err
    assert not (tmp_path / "adapted.kb").exists()
