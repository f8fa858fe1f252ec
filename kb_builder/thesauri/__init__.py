"""Reading thesauri as the semantic codes of a space."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from kb_builder.io.streams import Source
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
    if path.is_dir() or not path.exists():
        raise PrimalError(
            f"There is no thesaurus at {path}.\nGive Tongyici Cilin, a WN-LMF file or a folder that holds data.noun."
        )
    source = Source(path)
    if source.head_text.lstrip().startswith("<"):
        return partial(wordnet_codebook, read_lmf(source))
    codebook = read_cilin(source)
    return lambda corpus: codebook
