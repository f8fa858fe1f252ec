"""Looking formats up in `spacy_primal.registry.source_formats`, which holds the built-in ones and other packages'."""

from kb_builder.sources.formats import BUILT_IN_FORMATS, SourceFormat
from spacy_primal.errors import PrimalError
from spacy_primal.registry import resolve, source_formats

for _name, _format in BUILT_IN_FORMATS.items():
    if _name not in source_formats:  # another package may have replaced it
        source_formats.register(_name, func=_format)


def named_format(name: str) -> SourceFormat:
    """The format with a registered name, or the one that is named as `module:object`."""
    name = name.lower() if name.lower() in BUILT_IN_FORMATS else name
    try:
        return _as_format(name, resolve(source_formats, name, "source format"))
    except (ImportError, AttributeError) as error:
        raise _broken_entry_point(error) from error


def registered_formats() -> list[SourceFormat]:
    """All formats in the registry. This imports the module of each entry point."""
    try:
        return [_as_format(name, found) for name, found in source_formats.get_all().items()]
    except (ImportError, AttributeError) as error:
        raise _broken_entry_point(error) from error


def _as_format(name: str, found: object) -> SourceFormat:
    if isinstance(found, SourceFormat):
        return found
    if callable(found):
        return SourceFormat(name, found)
    raise PrimalError(f'"{name}" is no source format.\nName a kb_builder.SourceFormat, or a function that reads files.')


def _broken_entry_point(error: Exception) -> PrimalError:
    return PrimalError(
        f"A source format that another package adds cannot be imported: {error}.\n"
        "Repair or uninstall that package, or name a built-in format with `format=`."
    )
