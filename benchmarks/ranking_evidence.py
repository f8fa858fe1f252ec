"""What a source's evidence adds to the bundled model, and how well the priors predict mentions, on held-out entries."""

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from benchmarks.measure import SHARED, print_table, share
from bundle import made_examples, pages
from bundle.fame import counted_entries, cross_entropies
from bundle.linking_data import Text, records
from kb_builder.grouping.mentions import MentionCounts
from spacy_primal import Entry, Ranker, Sense
from spacy_primal.evaluation.ranking import Evaluation
from spacy_primal.ranking.model_folder import load_model
from spacy_primal.ranking.popularity import WEIGHTS, popularity_logits
from spacy_primal.ranking.training.data import HELD_OUT_SHARE
from spacy_primal.ranking.training.examples import split_hash
from spacy_primal.text import standardize

DATA = SHARED / "data"
_MOST_RIVALS = 5


def titled_entries(all_pages, measure, value):
    """Each page at a bare title against its namesakes and longer names, with a measure and without the titles."""
    for page, rivals in made_examples.rivals_of(all_pages).items():
        by_lead = {own.lead: own for own in (*rivals[:_MOST_RIVALS], page)}
        senses = (
            Sense(id=lead, description=lead, popularity=((measure, value(own)),)) for lead, own in by_lead.items()
        )
        if len(by_lead) > 1:
            yield Entry(expression=page.name, senses=tuple(senses), lang=page.lang, labels=(page.lead,))


def named_entries():
    """Link texts and the pages that they lead to, with the mentions of each page's name in all the other leads."""
    senses = {p.lead: Sense(id=p.lead, description=p.lead, name=p.name) for p in pages.english_pages(DATA)}
    mentions = MentionCounts(lambda: [Entry(expression="", senses=tuple(senses.values()))])
    for example, _ in made_examples.link_examples(DATA):
        expression, texts, lang = example.query
        own = tuple(mentions.added(senses[text], "", expression) for text in texts)
        entry = Entry(expression=expression, senses=own, lang=lang, labels=tuple(texts[n] for n in example.gold))
        if entry.labels and popularity_logits(entry):
            yield entry


def best_weight(held_out, rankings, measure) -> float:
    """The weight of the measure's log that, beside the model's logits as they are, best predicts the labels."""
    logits, logs, is_gold = [], [], []
    for entry, ranked in zip(held_out, rankings, strict=True):
        scores = {sense.id: sense.score for sense in ranked.senses}
        own = popularity_logits(entry).get(measure, [0] * len(entry.senses))
        logits.append(np.log([scores[sense.id] for sense in entry.senses]))
        logs.append(np.divide(own, WEIGHTS[measure]))
        is_gold.append([sense.id in entry.labels for sense in entry.senses])

    def loss(weight):
        return -sum(log_softmax(a + weight * b)[gold][0] for a, b, gold in zip(logits, logs, is_gold, strict=True))

    return minimize_scalar(loss, bounds=(0, 5)).x


def evidence() -> None:
    """No Wikidata entries have labels here, so incoming links stand in for sitelinks."""
    articles = records(DATA / "training" / "zh-wikipedia", "articles", Text)
    lengths = {standardize(article.title): len(article.text) for article in articles}
    sets = {
        "sitelinks": titled_entries(pages.english_pages(DATA), "sitelinks", lambda page: page.references),
        "length": titled_entries(pages.chinese_pages(DATA), "length", lambda page: lengths[page.title]),
        "mentions": named_entries(),
    }
    ranker = Ranker.load()
    rows = [["P@1", "Entries", "Model alone", "With the measure", "Its weight", "The best weight here"]]
    for measure, entries in sets.items():
        held_out = [entry for entry in entries if split_hash(entry.expression) < HELD_OUT_SHARE]
        hidden = [replace(entry, labels=None) for entry in held_out]
        alone, weighed = (list(ranker.rank_entries(hidden, use_evidence=use)) for use in (False, True))
        evaluation = Evaluation(held_out, {"alone": alone, "weighed": weighed})
        shares = [share(evaluation.gold_ranks(name) == 1) for name in ("alone", "weighed")]
        rows.append([measure, len(held_out), *shares, WEIGHTS[measure], f"{best_weight(held_out, alone, measure):.1f}"])
    print_table(rows)


def priors() -> None:
    """The factor of `fame` in the priors is the one number that was fitted on these entries."""
    rows = [["Cross-entropy of a mention", "Entries", "Even priors", "Scores and even shares", "Scores and renown"]]
    model, evenly = load_model(), load_model()
    evenly.calibration.fame_in_priors = 0
    for name, make in (("Wikipedia's links", made_examples.link_examples), ("SemCor", made_examples.semcor_examples)):
        held_out = counted_entries(make(DATA))
        losses = [np.log(held_out.batch.sizes), *(cross_entropies(own, held_out) for own in (evenly, model))]
        rows.append([name, len(held_out.entries), *(f"{loss.mean():.2f}" for loss in losses)])
    print_table(rows)
