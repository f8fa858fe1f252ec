"""Turn labelled documents into the two DocBins that `spacy train` takes. Every fifth document is held out."""

import argparse
from pathlib import Path

import spacy
from msgspec import UNSET
from spacy.tokens import DocBin

from kb_builder.io.documents import read_documents
from spacy_primal.linking.annotation import LABEL
from spacy_primal.linking.learning.texts import NO_LINK_ID


def main() -> None:
    """Write train.spacy and dev.spacy."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path, help="JSON Lines, as `primal build --mentions` reads them")
    parser.add_argument("folder", type=Path, help="where train.spacy and dev.spacy are written")
    parser.add_argument("--lang", default="en", help="the language of the tokenizer")
    arguments = parser.parse_args()
    nlp = spacy.blank(arguments.lang)
    parts = {part: DocBin(store_user_data=True) for part in ("train", "dev")}
    for number, document in enumerate(read_documents(arguments.documents), 1):
        doc = nlp(document.text)
        doc.user_data["complete"] = document.extra.get("complete", False)
        labelled = [(span.start, span.end, span.id) for span in document.spans or () if span.id is not UNSET]
        spans = [doc.char_span(*at, LABEL, id_ or NO_LINK_ID, alignment_mode="expand") for *at, id_ in labelled]
        doc.spans["primal"] = [span for span in spans if span is not None]
        parts["train" if number % 5 else "dev"].add(doc)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for part, docs in parts.items():
        docs.to_disk(arguments.folder / f"{part}.spacy")


if __name__ == "__main__":
    main()
