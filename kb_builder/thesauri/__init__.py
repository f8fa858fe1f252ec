"""Reading thesauri as the semantic codes of a space."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import chardet
from xopen import xopen

from kb_builder.thesauri.cilin import read_cilin
from kb_builder.thesauri.hierarchy import wordnet_codebook
from kb_builder.thesauri.lmf import read_lmf
from kb_builder.thesauri.wordnet import is_database, read_database
from spacy_primal.errors import PrimalError
from spacy_primal.linking.space.codes import Codebook
from spacy_primal.linking.space.corpus import Corpus


def read_thesaurus(path: Path) -> Callable[[Corpus], Codebook]:
    """Read Cilin or a WordNet. A WordNet's classes depend on the corpus, so the result waits for one."""
    if is_database(path):
        return partial(wordnet_codebook, read_database(path))
    if not path.is_file():
        raise PrimalError(
            f"There is no thesaurus at {path}.\nGive Tongyici Cilin, a WN-LMF file or a folder that holds data.noun."
        )
    with xopen(path, "rb", threads=0) as stream:
        head = stream.read(65536)
    encoding = chardet.detect(head)["encoding"] or "utf-8"
    if head.decode(encoding, "ignore").lstrip().startswith("<"):
        return partial(wordnet_codebook, read_lmf(path))
    codebook = read_cilin(path, encoding)
    return lambda corpus: codebook
