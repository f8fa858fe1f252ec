"""Why the space prefers a sense: the activated clusters, the distances, and the codes that decided."""

import numpy as np
from msgspec import Struct

from spacy_primal._wording.quantities import shorten
from spacy_primal.errors import PrimalError
from spacy_primal.linking.linker import Linker
from spacy_primal.linking.mentions.named import named_mentions
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.linking.space.bags import Floats
from spacy_primal.linking.space.forms import Activation
from spacy_primal.linking.space.model import SpaceModel, tempered_priors
from spacy_primal.linking.space.neighbours import Neighbours, around, definition
from spacy_primal.linking.space.space import Space

_SHOWN = 5
_WORDS_SHOWN = 8


class ActivatedCluster(Struct, frozen=True):
    """A sense cluster whose contexts are like the mention's."""

    number: int
    distance: float
    """From the mention's context (6)."""
    size: int
    words: list[str]
    """The most frequent ones."""


class WeighedSense(Struct, frozen=True):
    """A sense of the mention."""

    id: str
    description: str
    prior: float
    """As it counts beside a context."""
    distance: float
    """From what the activated clusters lead one to expect (10). The space prefers the smallest."""
    nearest_cluster: int | None
    """The activated cluster whose definitions are most like this one (9)."""


class DecidingCode(Struct, frozen=True):
    """A semantic code that puts the nearest sense ahead of the next."""

    code: str
    lead: float
    """How much of the difference in distance it makes."""
    in_definition: list[str]
    in_context: list[str]
    """Empty where only the clusters' definitions called for the code."""


class Explanation(Struct, frozen=True, kw_only=True):
    """One mention's link, with its reasons. `print` it, or take `msgspec.to_builtins` of it."""

    mention: str
    start: int
    end: int
    id: str | None
    """The sense that was linked, by prior and distance together."""
    confidence: float
    threshold: float
    activated: int
    clusters: list[ActivatedCluster]
    """The activated clusters nearest to the context, and the one nearest to the nearest sense."""
    senses: list[WeighedSense]
    """Nearest first."""
    codes: list[DecidingCode]

    def __str__(self) -> str:
        lines = [f"{self.mention} [{self.start}:{self.end}] → {self.id} (confidence {self.confidence:.2f})"]
        if self.activated:
            lines.append(f"Activated clusters: {self.activated}, within {self.threshold:.3f}")
        else:
            lines.append("The context activates no cluster, so the prior decides.")
        for cluster in self.clusters:
            more = f" … ({cluster.size} words)" if cluster.size > len(cluster.words) else ""
            lines.append(f"  {cluster.distance:.3f}  #{cluster.number:<4} {' '.join(cluster.words)}{more}")
        lines.append("Senses, by distance")
        for sense in self.senses:
            near = "" if sense.nearest_cluster is None else f"#{sense.nearest_cluster:<4} "
            text = shorten(sense.description, 60)
            lines.append(f"  {sense.distance:.3f}  {near}prior {sense.prior:.2f}  {sense.id}: {text}")
        if self.codes:
            lines.append(f"Codes that put {self.senses[0].id} ahead of {self.senses[1].id}")
        for code in self.codes:
            source = f"context: {' '.join(code.in_context)}" if code.in_context else "from the clusters"
            lines.append(f"  {code.lead:+.3f} {code.code}  definition: {' '.join(code.in_definition)}; {source}")
        return "\n".join(lines)


def explain(linker: Linker, text: str, expression: str | None = None) -> list[Explanation]:
    """Link a text and give the reasons: for each mention with several senses, or wherever `expression` stands."""
    if not isinstance(model := linker.model, SpaceModel):
        raise PrimalError('Only a semantic space can explain a link.\nMake the linker with context="semantic-space".')
    passage = Passage.of(text)
    if expression:
        passage.mentions = named_mentions(linker.finder, passage, expression)
    else:
        passage.mentions = [mention for mention in linker.finder.find(passage) if len(mention.candidates.priors) > 1]
    linker.choose([passage])
    return [_explained(model, passage, mention) for mention in passage.mentions]


def _explained(model: SpaceModel, passage: Passage, mention: Mention) -> Explanation:
    space, candidates = model.space, mention.candidates
    near = around(passage, mention, space.form.window)
    activation, (defined,) = space.activate(*space.context_vectors([near])), model.definitions.of([candidates])
    similarities = space.similarities(activation, defined).tolist()
    likeness = defined.products(space.definitions[activation.clusters])
    priors = tempered_priors(candidates)
    order = sorted(range(len(similarities)), key=lambda at: (-similarities[at], -priors[at]))
    senses = [
        WeighedSense(
            candidates.entry.senses[at].id,
            candidates.entry.senses[at].description,
            priors[at],
            1 - similarities[at],
            int(activation.clusters[likeness[:, at].argmax()]) if likeness[:, at].any() else None,
        )
        for at in order
    ]
    codes = []
    if len(order) > 1 and len(activation.clusters):
        each = defined.split([1] * defined.size)
        rivals = np.concatenate([each[at].dense(len(space.contexts)) for at in order[:2]])
        codes = _deciding_codes(space, activation, rivals, definition(senses[0].description, candidates.key), near)
    return Explanation(
        mention=passage.text[mention.start : mention.end],
        start=mention.start,
        end=mention.end,
        id=mention.sense.id if mention.sense else None,
        confidence=mention.confidence,
        threshold=activation.threshold,
        activated=len(activation.clusters),
        clusters=_clusters(space, activation, senses[0].nearest_cluster),
        senses=senses,
        codes=codes,
    )


def _clusters(space: Space, activation: Activation, wanted: int | None) -> list[ActivatedCluster]:
    shown = []
    for place, at in enumerate(np.argsort(-activation.margins, kind="stable")):
        number = int(activation.clusters[at])
        if place < _SHOWN or number == wanted:
            (members,) = (space.cluster_of == number).nonzero()
            words = [space.words[member] for member in members[:_WORDS_SHOWN]]
            shown.append(
                ActivatedCluster(number, activation.threshold - float(activation.margins[at]), len(members), words)
            )
    return shown


def _deciding_codes(
    space: Space, activation: Activation, rivals: Floats, defining: Neighbours, near: Neighbours
) -> list[DecidingCode]:
    """A cosine is a sum over the codes, so the first rival's lead over the second splits exactly among them."""
    expected = space.form.expected(activation, space.definitions)
    first, second = expected[(expected @ rivals.T).argmax(axis=0)] * rivals
    leads = np.where(first > 0, first - second, 0)

    def bearers(words: Neighbours, code: int) -> list[str]:
        return [word for word in dict.fromkeys(words.before + words.after) if code in space.codebook.of(word)]

    return [
        DecidingCode(space.codebook.names[code], float(leads[code]), bearers(defining, code), bearers(near, code))
        for code in np.argsort(-leads, kind="stable")[:_SHOWN].tolist()
        if leads[code] > 0
    ]
