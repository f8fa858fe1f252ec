"""Reading running text."""

from collections.abc import Iterator

from kb_builder.io.documents import read_documents
from kb_builder.io.files import Sources, source_files


def read_corpus(sources: Sources, encoding: str | None = None) -> Iterator[str]:
    """Stream the documents of JSON Lines files (the key `text`) or of plain text (a document on each line)."""
    return (document.text for path in source_files(sources) for document in read_documents(path, encoding))
