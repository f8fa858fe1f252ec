"""`kb_builder.build`."""

from typing import TYPE_CHECKING, Any

from kb_builder.building.build_kb import build_kb
from kb_builder.building.lazy_ranker import LazyRanker
from kb_builder.building.learning import LearningSummary
from kb_builder.building.summary import BuildSummary
from kb_builder.io.files import Sources, source_files
from kb_builder.io.options import ReadOptions
from kb_builder.overwriting import KB, check_output
from kb_builder.review.marks import Marks
from spacy_primal._compute.progress import SILENT, Progress
from spacy_primal._files.paths import StrPath
from spacy_primal.errors import PrimalError

if TYPE_CHECKING:
    from spacy_primal.ranking.protocol import Scorer
    from spacy_primal.ranking.ranker import Ranker

__all__ = ["BuildSummary", "LearningSummary", "build"]


def build(
    sources: Sources,
    output: StrPath,
    *,
    model: StrPath | None = None,
    scorer: "str | Scorer" = "hybrid",
    encoder: str | None = None,
    device: str | None = None,
    ranker: "Ranker | None" = None,
    labels: Sources = (),
    adapt: Sources = (),
    mentions: Sources = (),
    update: bool = False,
    clear_marks: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
    **read_options: Any,
) -> BuildSummary:
    """Group the sources by expression, rank each entry's senses, and write a KB.

    The KB takes the place of `output` only once it is whole. If a build is interrupted, the next one to the same
    path goes on where it stopped. A script that calls this needs no `__main__` guard.

    Args:
        sources: A file or a folder of files, or several of them, in any format that the readers know.
        output: The KB file to write. An earlier KB there is replaced, and any other file is refused.
        model: A folder that `train` wrote. The default is the bundled model.
        scorer: What scores the senses: the name of a built-in or registered scorer, `module:object`, or a `Scorer`.
        encoder: The name or folder of the encoder that the scorer `sentence-transformers` uses.
        device: `cpu`, `cuda` or `cuda:N`. By default an encoder or the paper preset takes a GPU if there is one,
            and the compact model and a cluster rank on the CPU.
        ranker: A loaded `Ranker`, in the place of `model`, `scorer`, `encoder` and `device`.
        labels: Review sheets or other labelled files. Their marks overrule the model, and are stored in the KB.
        adapt: Files of raw text from the domain. The priors of the entries that they mention are fitted to them.
        mentions: Files of labelled mentions to learn from: documents as `evaluate_linking` reads them.
        update: Copy the entries that have not changed from the KB at `output`, and keep its marks and what it has
            learned from mentions. The result is that of a fresh build with those.
        clear_marks: In an update, drop the marks that the KB at `output` holds.
        jobs: The number of processes that rank. By default it grows with the work, up to one for each core.
            The KB is the same file for any number.
        scheduler: The address of a Dask scheduler, such as `tcp://host:8786`, whose workers rank in the place of
            this machine. It needs the extra `dask`.
        progress: What is told of long steps and given notes. By default nothing is shown.
        **read_options: How the sources are read, such as `lang="en"` or `skip_bad=True`. `ReadOptions` explains
            each of them.

    Returns:
        What was read, what the KB holds, how many entries were ranked or reused, and what was learned.

    Raises:
        PrimalError: If an argument, a source, a mark or a label is at fault, the sources have no entries, another
            job is writing `output`, or the disk is full. What stood at `output` stays as it was.
    """
    if jobs is not None and jobs < 1:
        raise PrimalError(f"`jobs=` is {jobs}.\nGive 1 or more, or leave it out to use every core.")
    if jobs is not None and scheduler is not None:
        raise PrimalError("`jobs=` counts this machine's processes, and `scheduler=` uses none.\nPass one of them.")
    options = ReadOptions(**read_options)
    files = source_files(sources)
    marks = Marks(labels, options.lang, among=files)
    corpus, labelled = source_files(adapt), source_files(mentions)
    check_output(output, KB, [*files, *marks.files, *corpus, *labelled], options=options, encoder=encoder)
    if scheduler is not None and ranker is None and device in (None, "auto"):
        device = "cpu"  # a ranker that was sent from a GPU would need one on every worker
    return build_kb(
        files,
        output,
        options=options,
        ranker=LazyRanker(ranker, model, scorer, encoder, device),
        marks=marks,
        corpus=corpus,
        mentions=labelled,
        update=update,
        clear_marks=clear_marks,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
    )
