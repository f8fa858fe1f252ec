import ast
import re

import pytest

import kb_builder
from kb_builder import read
from kb_builder.cli.commands import SUMMARIES
from kb_builder.cli.flags import with_flags
from spacy_primal import PrimalError


@pytest.mark.parametrize(
    ("python", "command"),
    [
        ("Pass `skip_bad=True`, or name its `encoding=`.", "Pass --skip-bad, or name its --encoding."),
        ('Use `device="cpu"` and `jobs=1`.', "Use --device cpu and --jobs 1."),
        ('`columns={"expression": "NAME", "count": ""}`', "--column expression=NAME --column count="),
        ('The cell "`x=1`" and `primal build` stay.', 'The cell "`x=1`" and `primal build` stay.'),
    ],
)
def test_a_message_names_flags_on_the_command_line(python, command):
    assert with_flags(python) == command


def test_one_fault_names_the_argument_in_python_and_the_flag_in_the_command(primal, jsonl):
    source = jsonl([{"expression": "", "senses": ["A fruit."]}])
    with pytest.raises(PrimalError) as raised:
        list(read(source))
    assert "`skip_bad=True`" in str(raised.value) and "--" not in str(raised.value).splitlines()[-1]
    assert "pass --skip-bad to" in primal("rank", source).err


@pytest.mark.parametrize(
    ("function", "arguments", "command", "python", "flag"),
    [
        ("evaluate", {"encoder": "any"}, "evaluate --encoder any", "`scorers=[", "--scorer sentence-transformers,"),
        ("evaluate", {"predictions": "."}, "evaluate --predictions .", "`predictions=`", "Give --predictions one"),
        ("train", {"output": "m", "preset": "big"}, "train -o m --preset big", "`preset=`", "Set --preset to"),
        ("train", {"output": "m", "epochs": 0}, "train -o m --epochs 0", "`epochs=` is 0", "--epochs"),
        ("train", {"output": "m", "seed": -1}, "train -o m --seed -1", "`seed=` is -1", "--seed"),
    ],
)
def test_an_error_spells_an_argument_as_its_function_does(
    primal, jsonl, tmp_path, monkeypatch, function, arguments, command, python, flag
):
    monkeypatch.chdir(tmp_path)
    source = jsonl([{"expression": "pear", "senses": ["A fruit."]}])
    with pytest.raises(PrimalError) as raised:
        getattr(kb_builder, function)(source, **arguments)
    assert python in str(raised.value) and "--" not in str(raised.value)
    assert flag in primal(*command.split(), source).err


@pytest.mark.parametrize("function", ["read", "evaluate", "build", "train", "build_space"])
def test_a_misspelled_reading_option_is_named_with_the_right_one(jsonl, tmp_path, function):
    source = jsonl([{"expression": "pear", "senses": ["A fruit."]}])
    output = [] if function in ("read", "evaluate") else [tmp_path / "output"]
    dictionary = {"dictionary": source} if function == "build_space" else {}
    with pytest.raises(PrimalError, match=r"no argument `column=`.\nDid you mean `columns=`\?"):
        getattr(kb_builder, function)(source, *output, **dictionary, column={"description": "Meaning"})


def test_other_mistakes_in_reading_options_say_what_to_give(jsonl):
    with pytest.raises(PrimalError, match="for reading: format, lang, encoding"):
        read(jsonl([]), delimiter=";")
    with pytest.raises(PrimalError, match='such as "en" or "en,zh"'):
        read(jsonl([]), lang=["en", "zh"])


def test_every_argument_that_an_error_names_becomes_a_flag_of_some_command(root, primal):
    only_in_python = {"sources", "texts", "spans_key"}  # no command can raise the errors that name these
    named = {
        name
        for path in [*root.glob("kb_builder/**/*.py"), *root.glob("spacy_primal/**/*.py")]
        for statement in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(statement, ast.Raise)
        for name in re.findall(r"`(\w+)=", ast.unparse(statement))
    }
    flags = set(re.findall(r"--[\w-]+", "".join(primal(command, "--help").out for command in SUMMARIES)))
    assert "encoding" in named
    assert {name for name in named - only_in_python if with_flags(f"`{name}=`") not in flags} == set()
