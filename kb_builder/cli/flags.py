"""Turning the Python arguments that a message names into the command's flags.

Errors and notes are written once, for Python, with an argument in backticks: `encoding=`, `skip_bad=True`, `jobs=1`.
"""

import re

_NAMES = """
    allow_hosts allow_origins corrections max_megabytes
    adapt base clear_marks clusters columns context corpus dev device encoder encoding epochs form format jobs labels
    lang mentions predictions preset rejects scheduler scorer scorers seed sheet skip_bad space threshold types under
    update weak words
"""
"""The arguments that have a flag. Anything else in backticks is left alone, since it may be a user's own text."""
_ARGUMENT = re.compile(rf"`({'|'.join(_NAMES.split())})=([^`]*)`")
_COLUMN = re.compile(r'"(\w+)": "([^"]*)"')


def with_flags(message: str) -> str:
    """The message as the command prints it: `skip_bad=True` becomes --skip-bad, and `device="cpu"` --device cpu."""
    return _ARGUMENT.sub(lambda match: _flag(*match.groups()), message)


def _flag(name: str, value: str) -> str:
    if name == "columns":
        return " ".join(f"--column {field}={header}" for field, header in _COLUMN.findall(value)) or "--column"
    if name == "scorers":
        return _flag("scorer", value.strip("[]"))
    if name == "types":
        return _flag("type", value.strip("[]"))
    if name.startswith("allow_"):
        name = name.removesuffix("s")
    flag = f"--{name.replace('_', '-')}"
    return flag if value in ("", "True") else f"{flag} " + value.strip('"')
