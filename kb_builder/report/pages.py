"""Filling a template and putting the page in place."""

from collections.abc import Iterable
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from kb_builder.io.options import ReadOptions
from kb_builder.overwriting import PAGE, check_output
from spacy_primal._files.outputs import replacing_file
from spacy_primal._files.paths import StrPath
from spacy_primal._wording.quantities import percent, shorten
from spacy_primal.errors import PrimalError


def refuse_bad_page_path(output: StrPath, inputs: Iterable[StrPath | None], options: ReadOptions | None = None) -> None:
    """Refuse what `check_output` does, and a name that is not a page's, which is likely a slip."""
    check_output(output, PAGE, inputs, options=options)
    if Path(output).suffix.lower() not in (".html", ".htm"):
        raise PrimalError(f"A report is a web page, and {output} is not named like one.\nEnd the name with .html.")


class Templates:
    """The reports' templates, and those of further packages, which may extend them."""

    def __init__(self, *packages: str) -> None:
        loader = ChoiceLoader([PackageLoader(package) for package in (*packages, __package__)])
        self._environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
        self._environment.filters |= {"percent": percent, "shorten": shorten, "thousands": "{:,}".format}

    def page(self, template: str, **values: object) -> bytes:
        """A page that holds its styles, scripts and data. Every value is escaped."""
        page = self._environment.get_template(template).render(values)
        return page.encode(errors="replace")  # a file's name can hold lone surrogates


def write_page(template: str, output: StrPath, **values: object) -> None:
    """Fill one of the reports' templates, and put the file in place."""
    page = Templates().page(template, **values)
    with replacing_file(output) as draft:
        draft.write_bytes(page)
