import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb_builder import read
from kb_builder.io import json_records
from kb_builder.io.streams import Source
from spacy_primal.errors import PrimalError

ROWS = [
    {"word": "bank", "definition": "a slope", "synonyms": ["shore; edge"], "crawled": {"at": 1}},
    {"word": 1984, "definition": ["a", "novel"], "synonyms": None},
    {"definition": "a firm", "word": "bank", "primal": True},
]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        "\r\n".join(map(json.dumps, ROWS)),
        "\n".join(json.dumps(row, indent=1) for row in ROWS),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_flat_records_are_rows_in_any_layout(grouped, file, text, encoding):
    found = grouped(file(text, encoding=encoding))
    assert found.senses("bank") == ["a slope", "a firm"]
    assert found.entry("bank").labels == (found.senses("bank", "id")[1],)
    assert found.senses("1984") == ["a novel"]
    assert found.senses("shore; edge") == ["a slope"]
    assert '"crawled"' in found.text


def test_entries_are_read_line_for_line_unmerged_and_with_their_ids(jsonl):
    records = [{"expression": word, "senses": [{"id": 1, "description": f"{n}"}]} for n, word in enumerate("bab")]
    assert [(e.expression, e.senses[0].id) for e in read(jsonl(records))] == [("b", "1"), ("a", "1"), ("b", "1")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"expression": "b", "senses": ["x"', "truncated"),
        (b'{"expression": "b", "senses": []}', '"b" has no senses'),
        (b'{"expression": " ", "senses": ["x"]}', '"expression" is empty'),
        (b'{"expression": "b", "senses": ["x"], "primal": "Q9"}', '"primal" names sense "Q9"'),
        (b'{"expression": "b", "senses": ["x"], "lang": "?"}', "no language code"),
        (b'{"expression": "b", "senses": ["\xff"]}', "not UTF-8"),
        (
            b'{"expression": "b", "senses": [{"id": 1, "description": "x"}, {"id": 1, "description": "y"}]}',
            "two senses",
        ),
        (b'{"expression": "b", "senses": ["x"], "more": ' + b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("number", [1, 2])
def test_a_bad_line_is_named_or_set_aside(grouped, file, tmp_path, line, message, number):
    lines = [b'{"expression": "a", "senses": ["x"]}', b'{"expression": "c", "senses": ["x"]}']
    lines.insert(number - 1, line)
    path = file(b"\n".join(lines))
    with pytest.raises(PrimalError, match=f"source, line {number}: .*{message}"):
        grouped(path)
    found = grouped(path, skip_bad=True)
    assert (found.expressions, found.summary.rejected) == ({"a", "c"}, 1)
    assert json.loads((tmp_path / "rejects.jsonl").read_text("utf-8"))["record"].startswith('{"expression"')


@pytest.mark.parametrize("end", ["", ",", ',\n{"term": "c', ',\n{"term": "c",'])
def test_an_array_that_is_cut_short_is_an_error(grouped, file, end):
    with pytest.raises(PrimalError, match="cut short"):
        grouped(file('[\n{"term": "a", "gloss": "b"}' + end), skip_bad=True)


def test_an_error_in_an_array_names_its_line(grouped, file):
    with pytest.raises(PrimalError, match=r"line 4: .*expression.* is empty"):
        grouped(file('[\n{"term": "a",\n "gloss": "b"},\n{"term": "", "gloss": "c"}]'))


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False) | st.text('a]},"\\\n苹😀'),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=5,
)


@given(st.lists(st.dictionaries(st.text("ab"), VALUES, max_size=3), max_size=5), st.integers(1, 9))
def test_an_array_gives_its_records_wherever_the_window_cuts_it(tmp_path_factory, records, window):
    path = tmp_path_factory.getbasetemp() / "array"
    path.write_text(json.dumps(records, indent=1))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_records, "HEAD_BYTES", window)
        assert [json.loads(text) for _, text in json_records.json_texts(Source(path))] == records


@pytest.mark.parametrize(
    ("key", "texts", "senses"),
    [
        ("definition", ["A slope", "A firm", ""], ["A slope", "A firm"]),
        ("definition", [" A slope ", "A firm"], ["A slope", "A firm"]),
        ("释义", ["岸", "银行"], ["岸", "银行"]),
        ("definition", ["Land beside", "water", "."], ["Land beside water ."]),
        ("definition", ["a feline ", "a fan"], ["a feline", "a fan"]),
        ("Meaning", ["a club ", " an animal"], ["a club", "an animal"]),
        ("description", ["Land", " beside water"], ["Land  beside water"]),
        ("text", ["A slope.", "It is wet."], ["A slope. It is wet."]),
    ],
)
def test_listed_definitions_are_senses_and_pieces_of_one_text_are_not(grouped, jsonl, key, texts, senses):
    assert grouped(jsonl([{"term": "bank", key: texts}])).senses("bank") == senses


def test_listed_definitions_share_their_names_but_no_id_or_count(grouped, jsonl):
    record = {"term": ["bank", "banke"], "definition": ["A slope", "A firm"], "id": "B", "url": "urn:b", "count": 5}
    found = grouped(jsonl([record]))
    assert [(s.id, s.iri, s.count) for s in found.entry("bank").senses] == [("B", "urn:b", None), ("B~2", None, None)]
    assert found.senses("banke") == ["A slope", "A firm"]
    with pytest.raises(PrimalError, match="lists several definitions"):
        grouped(jsonl([record | {"primal": True}]))


def test_a_json_number_with_a_fraction_is_no_count(grouped, jsonl):
    with pytest.raises(PrimalError, match=r'line 1: the count "1\.125"'):
        grouped(jsonl([{"term": "bank", "definition": "A slope", "frequency": 1.125}]))
