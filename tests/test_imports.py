import ast
import subprocess
import sys
from functools import cache

MAY_WAIT = {"torch", "spacy", "distributed", "sentence_transformers", "transformers", "tokenizers", "pyarrow"}
MAY_WAIT |= {"fastapi", "starlette"}


def imports_inside_functions(root):
    for path in (path for package in ("spacy_primal", "kb_builder") for path in (root / package).rglob("*.py")):
        for function in ast.walk(ast.parse(path.read_bytes())):
            for node in ast.walk(function) if isinstance(function, ast.FunctionDef) else ():
                if isinstance(node, ast.Import | ast.ImportFrom):
                    yield getattr(node, "module", None) or node.names[0].name


@cache
def loaded_by(module, root):
    """The packages that the imports at the top of our module lead to."""
    path = root / f"{module.replace('.', '/')}.py"
    if not path.exists():
        return {module.partition(".")[0]}
    body = ast.parse(path.read_bytes()).body
    names = [getattr(n, "module", None) or n.names[0].name for n in body if isinstance(n, ast.Import | ast.ImportFrom)]
    return set().union(*(loaded_by(name, root) for name in names))


def test_an_import_inside_a_function_keeps_torch_spacy_or_an_extra_from_loading(root):
    modules = set(imports_inside_functions(root))
    assert "torch" in modules
    assert [module for module in modules if loaded_by(module, root).isdisjoint(MAY_WAIT)] == []


def test_no_public_function_is_hidden_by_its_module(root):
    code = (
        "import kb_builder.cli.commands.link, kb_builder as k; print(all(callable(getattr(k, n)) for n in k.__all__))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=root).stdout == "True\n"
