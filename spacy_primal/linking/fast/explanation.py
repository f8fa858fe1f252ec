"""Why `fast` gave a mention its link, or none: the priors, each signal, and the words that counted."""

from math import log

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from spacy_primal._wording.quantities import shorten
from spacy_primal.errors import PrimalError
from spacy_primal.linking.context import Odds
from spacy_primal.linking.fast.model import FastContext, Signals
from spacy_primal.linking.fast.spelling import EDGE
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.marked import LinkTask, MarkedSpan
from spacy_primal.linking.mentions.named import named_mentions
from spacy_primal.linking.mentions.passage import Mention, Passage

_SHOWN = 5
_WORDS_TRIED = 40
"""On each side of a mention."""
_LEAST_EFFECT = 0.05
"""A signal or a word that moves the log-odds by less is not printed."""


class WeighedSense(Struct, frozen=True):
    """A sense of the mention."""

    id: str
    description: str
    prior: float
    probability: float
    """That the mention means it."""
    signals: dict[str, float]
    """What each signal adds to its log-odds, beside the mean of the entry's senses."""


class CountingWord(Struct, frozen=True):
    """A word of the text that bears on the answer."""

    word: str
    start: int
    effect: float
    """How far the log-odds of the answer would fall without it."""


class Explanation(Struct, frozen=True, kw_only=True):
    """One mention's link, with its reasons. `print` it, or take `msgspec.to_builtins` of it."""

    mention: str
    start: int
    end: int
    id: str | None
    confidence: float
    overruled: bool
    """Whether the answer is not the likeliest of those below, since the text's names, a threshold or a rule decided."""
    prior_source: str
    """What the priors rest on: counts, corpus, label or model."""
    senses: list[WeighedSense]
    """The likeliest first."""
    missing: float
    """The probability of a meaning that the KB lacks."""
    link_signals: dict[str, float]
    """What each signal adds to the log-odds of any link. It is empty where the text has no other words."""
    words: list[CountingWord]
    """The strongest first."""

    def __str__(self) -> str:
        answer = "no link" if self.id is None else f"{self.id} (confidence {self.confidence:.2f})"
        lines = [f"{self.mention} [{self.start}:{self.end}] → {answer}"]
        if self.overruled:
            lines.append("The threshold, a limit on links, or a name that the text defines decided. By context alone:")
        for sense in self.senses[:_SHOWN]:
            text = shorten(sense.description, 60)
            lines.append(f"  {sense.probability:.2f}  {sense.id}, prior {sense.prior:.2f}: {text}")
            lines += _listed("        ", sense.signals)
        if len(self.senses) > _SHOWN:
            lines.append(f"  {sum(sense.probability for sense in self.senses[_SHOWN:]):.2f}  the other senses")
        lines.append(f"  {self.missing:.2f}  a meaning that the KB lacks")
        if not self.link_signals:
            lines.append("The text has no other words, so the prior decides.")
        lines += _listed("For or against any link: ", self.link_signals)
        if self.words:
            lines.append(
                "Words that speak for the likeliest answer: "
                + ", ".join(f"{each.word} {each.effect:+.1f}" for each in self.words)
            )
        return "\n".join(lines)


def _listed(start: str, signals: dict[str, float]) -> list[str]:
    strongest = sorted(signals.items(), key=lambda signal: -abs(signal[1]))
    shown = [f"{name} {effect:+.1f}" for name, effect in strongest if abs(effect) >= _LEAST_EFFECT]
    return [start + ", ".join(shown)] if shown else []


def explain(linker: Linker, text: str, expression: str | None = None) -> list[Explanation]:
    """Link a text, and give the reasons for each mention's link.

    Args:
        linker: One whose context model is `fast`.
        text: A sentence or a paragraph.
        expression: Explain only the places where this stands, even inside a longer name.
    """
    if not isinstance(model := linker.model, FastContext):
        raise PrimalError(
            'This explains only the context model "fast".\nMake the linker with no `context=` or `space=`.'
        )
    passage = Passage.of(text)
    passage.mentions = _linked_mentions(linker, passage, expression)
    weighed = zip(passage.mentions, model.odds([passage]), model.signals(passage), strict=True)
    return [_explained(model, passage, *each) for each in weighed]


def explain_mention(model: FastContext, passage: Passage, mention: Mention) -> Explanation:
    """The reasons for one mention of a passage that has been linked."""
    at = passage.mentions.index(mention)
    return _explained(model, passage, mention, model.odds([passage])[at], model.signals(passage)[at])


def _linked_mentions(linker: Linker, passage: Passage, expression: str | None) -> list[Mention]:
    """The mentions with the links that `primal link` would give them. One that it would not find is marked."""
    task = LinkTask(passage, linker.finder, linker.finder.find(passage))
    linker.link([task])
    if not expression:
        return task.found or []
    found = {(mention.start, mention.end): mention for mention in task.found or ()}
    marks = [MarkedSpan(each.start, each.end, each) for each in named_mentions(linker.finder, passage, expression)]
    linker.link([LinkTask(passage, linker.finder, None, marks)])
    return [mention for mark in marks if (mention := found.get((mark.start, mark.end), mark.mention))]


def _explained(model: FastContext, passage: Passage, mention: Mention, odds: Odds, signals: Signals) -> Explanation:
    candidates, total = mention.candidates, sum(odds.senses) + odds.missing
    effects, link_effects = {}, {}
    if signals.has_context:
        effects = {name: model.weights[name] * values for name, values in signals.senses.items()}
        link = signals.link | {"fit": log(sum(odds.senses) / len(odds.senses))}
        link_effects = {name: model.weights[name] * value for name, value in link.items()}
        if model.name_parts.chance_of_whole(passage, mention) < 1:
            link_effects["name_part"] = log(sum(odds.senses) / odds.missing) - sum(link_effects.values())
    centred = {name: (values - values.mean()).tolist() for name, values in effects.items()}
    senses = [
        WeighedSense(
            sense.id,
            sense.description,
            candidates.priors[at],
            odds.senses[at] / total,
            {name: values[at] for name, values in centred.items()},
        )
        for at, sense in enumerate(candidates.entry.senses)
    ]
    senses.sort(key=lambda sense: -sense.probability)
    id_, missing = mention.sense.id if mention.sense else None, odds.missing / total
    return Explanation(
        mention=passage.text[mention.start : mention.end],
        start=mention.start,
        end=mention.end,
        id=id_,
        confidence=mention.confidence,
        overruled=id_ != (senses[0].id if senses[0].probability > missing else None),
        prior_source=candidates.prior_source,
        senses=senses,
        missing=missing,
        link_signals=link_effects,
        words=_counting_words(model, passage, mention, odds),
    )


def _counting_words(model: FastContext, passage: Passage, mention: Mention, odds: Odds) -> list[CountingWord]:
    """Leave out each word near the mention in turn, and see how far the likeliest answer's odds fall."""
    answer = int(np.argmax([*odds.senses, odds.missing]))

    def log_odds(of: Odds) -> float:
        others = [*of.senses, of.missing]
        return log(others.pop(answer)) - log(sum(others))

    alone, counting = replace(passage, words=list(passage.words), mentions=[mention]), []
    for place in range(max(mention.first - _WORDS_TRIED, 0), min(mention.stop + _WORDS_TRIED, len(passage.words))):
        word, start = passage.words[place], passage.starts[place]
        if word[0].isalnum() and not mention.first <= place < mention.stop:
            alone.words[place] = EDGE
            effect = log_odds(odds) - log_odds(model.odds([alone])[0])
            alone.words[place] = word
            if effect >= _LEAST_EFFECT:
                counting.append(CountingWord(passage.text[start : start + len(word)], start, effect))
    return sorted(counting, key=lambda each: -each.effect)[:_SHOWN]
