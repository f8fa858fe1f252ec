"""Write docs/reference.md from the docstrings of every name that the packages export. `make reference` runs it.

griffe reads the source without running it. The docstrings are in Google's style.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path

import griffe

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs/reference.md"
PACKAGES = ("kb_builder", "spacy_primal")
REGISTRIES = "spacy_primal.registry"

INTERNAL = """
    Linker.finders Linker.odds Linker.weighed
    Ranker.rank_blinded Reading.__init__ Reading.checked_language Reading.language
    Sense.other_names Source.__init__ Source.all_lines Source.lines Source.on_read Source.release
    SourceSummary.count_senses Space.*_vectors Space.activate Space.similarities
"""
"""Members of exported classes that only the packages' own modules use."""

INTRODUCTION = """\
# Python reference

Every name that the two packages export. `make reference` writes this page from the docstrings, so edit those.

`StrPath` is a string or a `Path`. `Sources` is one of those or several, each a file or a folder.
`Texts` is a string, a dict or a `Document`, or several of them."""

Definition = griffe.Class | griffe.Function


def load_packages() -> dict[str, griffe.Module]:
    """The packages' source, parsed."""
    options = {"warnings": False, "returns_multiple_items": False, "returns_named_value": False}
    loader = griffe.GriffeLoader(search_paths=[ROOT], docstring_parser="google", docstring_options=options)
    return {name: loader.load(name) for name in PACKAGES}


def exports(package: griffe.Module) -> dict[str, Definition | griffe.Attribute]:
    """What the package exports: functions first and then the rest, each by the alphabet."""
    found = {name: package[name].final_target for name in import_module(package.name).__all__}
    return dict(sorted(found.items(), key=lambda item: (not item[1].is_function, item[0].casefold())))


def public_members(owner: griffe.Class) -> list[griffe.Function | griffe.Attribute]:
    """The methods and attributes that the class itself defines for users."""
    return [
        member
        for name, member in owner.members.items()
        if (name == "__call__" or not name.startswith("_")) and not _is_internal(member)
    ]


def _is_internal(member: griffe.Object) -> bool:
    return any(fnmatchcase(member.path, f"*.{pattern}") for pattern in INTERNAL.split())


def methods(definition: griffe.Object) -> list[griffe.Function]:
    """A class's public methods. Anything else has none."""
    return [member for member in public_members(definition) if member.is_function] if definition.is_class else []


def arguments(definition: Definition) -> dict[str, griffe.Parameter]:
    """What a function or a class's own `__init__` takes, by name."""
    function = definition.members.get("__init__") if definition.is_class else definition
    if function is None or _is_internal(function) or not function.lineno:  # a dataclass's has no line
        return {}
    return {p.name: p for p in function.parameters if p.name not in ("self", "cls")}


def explanations(definition: griffe.Object, kind: str) -> dict[str, str]:
    """The items of a docstring's `parameters` or `attributes`, by name."""
    sections = definition.docstring.parsed if definition.docstring else []
    return {item.name.lstrip("*"): item.description for s in sections if s.kind.value == kind for item in s.value}


def page(packages: dict[str, griffe.Module]) -> str:
    """The whole page, in Markdown."""
    blocks, shown = [INTRODUCTION], set()
    for package in packages.values():
        exported = exports(package)
        blocks += [f"## {package.name}", *_prose(package), ", ".join(f"[{n}](#{n.lower()})" for n in exported)]
        for name, definition in exported.items():
            if definition.path not in shown:
                shown.add(definition.path)
                blocks += [f"### {name}", *_definition(name, definition)]
    module = packages["spacy_primal"].modules_collection[REGISTRIES]
    rows = [(f"`{n}`", a.docstring.value) for n, a in module.attributes.items() if not a.is_alias and a.docstring]
    blocks += [f"## {REGISTRIES}", *_prose(module), *_table(("Registry", "Holds"), rows)]
    return "\n\n".join(blocks) + "\n"


def _definition(name: str, definition: Definition | griffe.Attribute) -> Iterator[str]:
    """The blocks of Markdown for a function, a method, or a class with its methods."""
    taken = {} if definition.is_attribute else arguments(definition)
    if definition.is_function or taken:
        yield f"```text\n{_signature(name, definition, taken)}\n```"
    yield from _prose(definition)
    explained = explanations(definition, "parameters")
    rows = [(f"`{_starred(p)}`", _type(p.annotation), explained.get(p.name, "")) for p in taken.values()]
    yield from _table(("Argument", "Type", "Meaning"), rows)
    if definition.is_class:
        yield from _table(("Attribute", "Type", "Meaning"), list(_attributes(definition)))
    yield from _outcomes(definition)
    for method in methods(definition):
        yield f"#### `{name}.{method.name}`"
        yield from _definition(f"{name}.{method.name}", method)


def _signature(name: str, definition: Definition, taken: dict[str, griffe.Parameter]) -> str:
    """The call with its defaults, on one line or with an argument on each."""
    parts: list[str] = []
    for parameter in taken.values():
        spelled = _starred(parameter)
        if parameter.kind is griffe.ParameterKind.keyword_only and not any(part.startswith("*") for part in parts):
            parts.append("*")
        has_default = parameter.default is not None and not spelled.startswith("*")
        parts.append(f"{spelled}={_default(parameter.default)}" if has_default else spelled)
    returns = f" -> {definition.returns}" if definition.is_function and definition.returns else ""
    line = f"{name}({', '.join(parts)}){returns}"
    return line if len(line) <= 100 else f"{name}(\n" + "".join(f"    {part},\n" for part in parts) + f"){returns}"


def _starred(parameter: griffe.Parameter) -> str:
    stars = {griffe.ParameterKind.var_positional: "*", griffe.ParameterKind.var_keyword: "**"}
    return stars.get(parameter.kind, "") + parameter.name


def _default(default: griffe.Expr | str) -> str:
    """A default value. A constant's name would tell a user nothing, so its value is given."""
    if not isinstance(default, griffe.ExprName):
        return str(default)
    return str(default.parent.modules_collection[default.canonical_path].value)


def _attributes(owner: griffe.Class) -> Iterator[tuple[str, str, str]]:
    """A row for each of a record's fields, and for each other attribute or property that is explained."""
    explained = explanations(owner, "attributes")
    is_record = not getattr(owner.members.get("__init__"), "lineno", None)
    for member in public_members(owner):
        if member.is_attribute:
            meaning = explained.get(member.name) or (member.docstring.value if member.docstring else "")
            if meaning or is_record:
                yield f"`{member.name}`", _type(member.annotation), meaning


def _prose(definition: griffe.Object) -> Iterator[str]:
    for section in definition.docstring.parsed if definition.docstring else ():
        if section.kind is griffe.DocstringSectionKind.text:
            yield section.value


def _outcomes(definition: griffe.Object) -> Iterator[str]:
    for section in definition.docstring.parsed if definition.docstring else ():
        if section.kind is griffe.DocstringSectionKind.raises:
            yield from (f"**Raises** `{item.annotation}`: {_one_line(item.description)}" for item in section.value)
        elif section.kind.value in ("returns", "yields"):
            yield f"**{section.kind.value.title()}:** {_one_line(' '.join(item.description for item in section.value))}"


def _table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> Iterator[str]:
    """The table, unless it has no rows."""
    if rows:
        lines = [header, ("---",) * len(header), *rows]
        yield "\n".join("| " + " | ".join(_one_line(cell).replace("|", r"\|") for cell in row) + " |" for row in lines)


def _type(annotation: griffe.Expr | str | None) -> str:
    return "" if annotation is None else f"`{annotation}`"


def _one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)


if __name__ == "__main__":
    PAGE.write_text(page(load_packages()), "utf-8", newline="\n")
    print(f"Wrote {PAGE.relative_to(ROOT)}.")
