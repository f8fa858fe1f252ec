import pytest

from kb_builder import read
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
