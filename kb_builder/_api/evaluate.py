"""`kb_builder.evaluate`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kb_builder._api.read import read
from kb_builder.io.files import Sources, source_files
from kb_builder.io.options import ReadOptions
from kb_builder.io.predictions import read_predictions
from kb_builder.io.summary import SourceSummary
from kb_builder.overwriting import check_rejects
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._files.paths import StrPath
from spacy_primal.embeddings.sentence_encoder import ENCODER_SCORER
from spacy_primal.errors import PrimalError
from spacy_primal.evaluation.ranking import RANDOM, Evaluation, is_scorable
from spacy_primal.ranking.blinding import BlindedEntries, entry_batches
from spacy_primal.ranking.protocol import Scorer


def evaluate(
    sources: Sources,
    *,
    model: StrPath | None = None,
    scorers: str | Scorer | Sequence[str | Scorer] = (),
    predictions: StrPath | None = None,
    encoder: str | None = None,
    device: str | None = None,
    progress: Progress = SILENT,
    **read_options: Any,
) -> Evaluation:
    """Measure scorers on labelled entries, as `primal evaluate` does.

    Args:
        sources: Files or folders of entries. Those with a label and two or more senses are ranked.
        model: A folder that `train` wrote. The default is the bundled model.
        scorers: Scorers, each as `Ranker.load` takes it. The others are compared with the first. The default is every
            built-in one that needs no encoder.
        predictions: A file of another system's rankings, as `primal rank` writes them, to measure beside the scorers.
        encoder: The hub name or folder of the encoder of the scorer `sentence-transformers`.
        device: `cpu`, `cuda` or `cuda:N`. The default is a GPU if there is one.
        progress: Is told of the entries as they are read and ranked.
        **read_options: Fields of `ReadOptions`.

    Returns:
        Every scorer's rankings. Its `figures()` gives the metrics.

    Raises:
        PrimalError: An argument or a record is wrong, or no entry has a label and two or more senses.
    """
    from spacy_primal.ranking.ranker import Ranker, check_encoder_is_used

    files = source_files(sources)
    scorers = [scorers] if isinstance(scorers, str | Scorer) else scorers
    check_encoder_is_used(encoder, scorers, f'`scorers=["{ENCODER_SCORER}"]`')
    if predictions is not None and source_files(predictions) != [Path(predictions)]:
        raise PrimalError(f"{predictions} is a folder.\nGive `predictions=` one file.")
    options = ReadOptions(**read_options)
    check_rejects(options, [*files, predictions], encoder=encoder)
    summary = SourceSummary()
    entries = list(filter(is_scorable, read(files, options, summary=summary, progress=progress)))
    progress.note("\n".join(summary.lines()))
    total = summary.entries
    if not entries:
        raise PrimalError(
            f"Of the {total:,} entries in {', '.join(map(str, files))}, none has a label and two or more senses.\n"
            'Give entries a "primal" that names one of their senses.'
        )
    brought = {} if predictions is None else {"predictions": read_predictions(Path(predictions), entries)}
    loaded = Ranker.load(model, device=device).model
    rankers: dict[str, Ranker] = {}
    for place, scorer in enumerate(scorers or loaded.scorers, 1):
        ranker = Ranker(loaded, scorer, encoder)
        name = ranker.scorer_name
        # An object is named by its class, which two of them may share. A registered name may be that of another row.
        taken = name in (RANDOM, *brought) or (name in rankers and not isinstance(scorer, str))
        rankers[f"{name} {place}" if taken else name] = ranker
    evaluation = Evaluation(entries, {name: [] for name in rankers} | brought, total - len(entries))
    for group in entry_batches(progress.track(entries, "Ranking", len(entries))):
        blinded = BlindedEntries(group)
        for name, ranker in rankers.items():
            evaluation.rankings[name] += ranker.rank_blinded(blinded)
    return evaluation
