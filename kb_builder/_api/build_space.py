"""`kb_builder.build_space`."""

import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from kb_builder.grouping.entries import group
from kb_builder.io.corpora import read_corpus
from kb_builder.io.files import Sources, source_files
from kb_builder.io.options import ReadOptions
from kb_builder.io.summary import SourceSummary
from kb_builder.overwriting import check_output
from kb_builder.thesauri import read_thesaurus, wordnet
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._files.folders import SPACE_FOLDER
from spacy_primal._files.paths import StrPath
from spacy_primal.errors import PrimalError
from spacy_primal.languages import base_language
from spacy_primal.linking.space import building, folder
from spacy_primal.linking.space.corpus import Corpus
from spacy_primal.linking.space.forms import FORMS
from spacy_primal.linking.space.space import Space
from spacy_primal.text import expression_key

DEFAULT_WORDS = 15_000
MAX_WORDS = 40_000
"""Clustering n words takes 8n² bytes, which is 13 GB here."""


def build_space(
    corpora: Sources,
    output: StrPath,
    *,
    dictionary: StrPath,
    thesaurus: StrPath | None = None,
    form: str = "improved",
    words: int = DEFAULT_WORDS,
    clusters: int | None = None,
    progress: Progress = SILENT,
    **read_options: Any,
) -> Space:
    """Build a semantic space of the dictionary's most frequent one-sense words, as `primal space` does.

    Args:
        corpora: Files or folders of running text: plain, or JSON Lines with the key `text`.
        output: The folder to write, which `space=` then takes wherever text is linked.
        dictionary: A source of entries, or WordNet's folder. Its words with one sense are clustered.
        thesaurus: Cilin, WN-LMF or WordNet's folder. By default, word classes are induced from the corpus.
        form: `improved`, or `published` for the method as its paper gives it.
        words: How many one-sense words to use at most. Clustering n words takes 8n² bytes.
        clusters: Cut into this many clusters. The default is one for every 20 words, or the published search.
        progress: Is told of each step.
        **read_options: Fields of `ReadOptions`, for the dictionary. `encoding` also holds for the corpora.

    Returns:
        The space that was saved.

    Raises:
        PrimalError: An argument or an input is wrong, or the corpus has too few of the dictionary's words.
    """
    if form not in FORMS:
        raise PrimalError(f'There is no form "{form}".\nUse {" or ".join(FORMS)} for `form=`.')
    if not building.MIN_WORDS <= words <= MAX_WORDS:
        raise PrimalError(
            f"A space cannot have {words:,} words.\nAsk for {building.MIN_WORDS} to {MAX_WORDS:,} with `words=`."
        )
    if clusters is not None and not 2 <= clusters <= words:
        raise PrimalError(
            f"{words:,} words cannot make {clusters:,} clusters.\nAsk for 2 to {words:,} with `clusters=`."
        )
    options, files = ReadOptions(**read_options), source_files(corpora)
    thesaurus_files = [] if thesaurus is None else [thesaurus, *Path(thesaurus).glob("*")]
    inputs = [*files, *source_files(dictionary), *thesaurus_files]
    check_output(output, SPACE_FOLDER, inputs, options=options)
    codes = None if thesaurus is None else read_thesaurus(Path(thesaurus))
    with tempfile.TemporaryFile() as spool:
        corpus = Corpus(progress.track(read_corpus(files, options.encoding), "Reading the corpus"), spool)
        progress.note(f"The corpus has {corpus.counts.sum():,} words, {len(corpus.words) - 1:,} of them different.")
        lang, definitions = _one_sense_words(Path(dictionary), options, corpus, progress)
        chosen = building.frequent_words(corpus, definitions, words)
        codebook = codes(corpus) if codes else None
        space = building.space_of(
            corpus, chosen, definitions, codebook, FORMS[form], clusters=clusters, lang=lang, progress=progress
        )
    folder.save_space(space, output)
    return space


def _one_sense_words(
    dictionary: Path, options: ReadOptions, corpus: Corpus, progress: Progress
) -> tuple[str | None, dict[str, str]]:
    """The dictionary's language that the corpus has most words of, and the definitions of those with one sense."""
    if wordnet.is_database(dictionary):
        return base_language(options.default_lang) or "en", wordnet.one_sense_words(wordnet.read_database(dictionary))
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    summary = SourceSummary()
    for entry in group(dictionary, options, summary, aliases=False, progress=progress):
        if len(entry.senses) == 1 and corpus.count(word := expression_key(entry.expression)):
            found[base_language(entry.lang)][word] = entry.senses[0].description
    progress.note("\n".join(summary.lines()))
    lang = max(found, key=lambda lang: len(found[lang]), default="")
    return lang or None, found[""] | found[lang]
