"""The page of `primal evaluate --report`."""

from collections.abc import Iterable, Sequence

from kb_builder.report import breakdowns
from kb_builder.report.charts import SENSE_BINS
from kb_builder.report.frequency import count_occurrences
from kb_builder.report.pages import refuse_bad_page_path, write_page
from spacy_primal._files.paths import StrPath
from spacy_primal.evaluation.ranking import RANDOM, Evaluation
from spacy_primal.evaluation.statistics import reliability
from spacy_primal.evaluation.table import result_rows
from spacy_primal.ranking.scorers.paper_hybrid import MEMBERS

MOST_MISTAKES = 30


def write_evaluation_page(
    evaluation: Evaluation, output: StrPath, *, sources: Sequence[str] = (), corpus: Iterable[str] | None = None
) -> None:
    """Write every scorer's results, and take the first scorer's apart.

    `sources` names the data in the heading. `corpus` is a stream of documents, in which expressions are counted.
    """
    refuse_bad_page_path(output, [])
    entries = evaluation.entries
    scorer, rankings = next(iter(evaluation.rankings.items()))
    figures = evaluation.figures()
    hits = evaluation.gold_ranks(scorer) == 1
    members = breakdowns.member_hits(evaluation)

    sizes = [len(entry.senses) for entry in entries]
    lengths = [len(breakdowns.labelled_sense(*pair).description) for pair in zip(entries, rankings, strict=True)]
    by_frequency = None
    if corpus is not None:
        counts = count_occurrences([entry.expression for entry in entries], corpus)
        by_frequency = breakdowns.accuracy_by(counts, breakdowns.quantile_edges(counts), hits, entries)
    bins = zip(*reliability([ranked.senses[0].score for ranked in rankings], hits), strict=True)

    write_page(
        "evaluation.html",
        output,
        sources=sources,
        scorer=scorer,
        total=len(entries),
        skipped=evaluation.skipped,
        figures=figures,
        random=RANDOM,
        rows=result_rows(figures),
        paper_members=MEMBERS,
        overlap=breakdowns.overlap(members, MEMBERS) if members.keys() >= set(MEMBERS) else None,
        members=breakdowns.contributions(members, hits),
        by_senses=breakdowns.accuracy_by(sizes, SENSE_BINS, hits, entries),
        by_length=breakdowns.accuracy_by(lengths, breakdowns.quantile_edges(lengths), hits, entries),
        by_frequency=by_frequency,
        reliability=[
            (int(size), stated, right, breakdowns.wilson_interval(round(right * size), int(size)))
            for size, stated, right in bins
        ],
        wrong=int((~hits).sum()),
        mistakes=breakdowns.worst_mistakes(entries, rankings, MOST_MISTAKES),
    )
