"""Matching a table's names with entities. A row's other columns are the context in which its name is linked."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import exp
from typing import NamedTuple

from kb_builder.report.records import MOST_CHARACTERS, MOST_LISTED
from kb_builder.serve.live_kb import LoadedKb
from kb_builder.serve.schemas import Candidate, Feature, Named, Query, ReconciledValue, Suggestion
from spacy_primal._wording.quantities import shorten
from spacy_primal.entries import Entity, Sense
from spacy_primal.kb.name_forms import inner_names, loose_form, plain
from spacy_primal.kb.related import EntitiesById
from spacy_primal.kb.search import near_entries, search_entries
from spacy_primal.linking.context import MISSING_SENSE
from spacy_primal.linking.fast.model import FastContext
from spacy_primal.linking.mentions.passage import Mention, Passage
from spacy_primal.text import expression_key

MATCH_CONFIDENCE = 0.9
MOST_CANDIDATES = 100
ANY_TYPE = Named("primal:Entity", "Any entity")
SUGGESTED = 20
"""The suggestions on one page."""

_LONGEST_NAME = 500
_LONGEST_CONTEXT = 2000
_MOST_NAMES_INSIDE = 5
_WRAPPING = "\"'“”‘’«»「」 \u200b\ufeff"
"""Quotation marks and invisible characters. Chinese title marks are not among them, since they tell what is meant."""


class _Chance(NamedTuple):
    """A sense that a name may mean."""

    sense: Sense
    lang: str | None
    probability: float
    prior: float
    is_exact: bool
    """Whether the name is the entry's, apart from letter case, accents and dashes."""


def reconcile(loaded: LoadedKb, query: Query) -> list[Candidate]:
    """The query's candidates, best first. Only the first can be a match."""
    name = query.query.strip()
    if (bare := name.strip(_WRAPPING)) != name and not loaded.kb.lookup_all(name):
        name = bare
    if not name or len(name) > _LONGEST_NAME:
        return []
    best: dict[str, _Chance] = {}
    for chance in sorted(_chances(loaded, name, query), key=lambda chance: -chance.probability):
        best.setdefault(chance.sense.id, chance)
    chosen = list(best.values())[: max(int(min(query.limit, MOST_CANDIDATES)), 1)]
    entities = EntitiesById(loaded.kb, [id_ for each in chosen for id_ in (each.sense.id, *each.sense.types)])
    least = max(MATCH_CONFIDENCE, loaded.linker.threshold)
    return [
        Candidate(
            id=sense.id,
            name=entities.name(sense.id, lang),
            description=shorten(sense.description, MOST_CHARACTERS),
            type=_named_types(sense.types, entities, lang) or [ANY_TYPE],
            score=round(100 * probability, 2),
            features=[Feature("prior", round(prior, 4)), Feature("exact_name", is_exact)],
            match=is_exact and probability >= least,
        )
        for sense, lang, probability, prior, is_exact in chosen
    ]


def _chances(loaded: LoadedKb, name: str, query: Query) -> Iterator[_Chance]:
    """The senses of the name's entry. Without one: the entity with that id, or else the senses of names like it."""
    finder, passage = loaded.linker.finder, Passage.of(", ".join([name, *_values(query)])[:_LONGEST_CONTEXT])
    mention = finder.marked(passage, 0, len(name), [name])
    if mention and not mention.near:
        yield from _weighed(loaded, passage, mention, query, 1, _is_exact(name, mention.candidates.entry.expression))
    elif entity := loaded.kb.entity(name):
        sense = Sense(id=name, description=entity.description, types=entity.types, broader=entity.broader)
        is_number_or_word = name.isdigit() or (name.isalpha() and not name.isupper())  # seldom meant as an id
        if _is_allowed(loaded, sense, query):
            yield _Chance(sense, entity.lang, 1, 1, not is_number_or_word)
    else:
        like = list(_like(loaded, passage, name, mention, query))
        # An entry that the finder has passed over is meant only in another spelling or language.
        yield from like if loaded.kb.lookup_all(name) else _with_own_name(name, like)


def _like(loaded: LoadedKb, passage: Passage, name: str, mention: Mention | None, query: Query) -> Iterator[_Chance]:
    """The senses of the names that a mention may misspell, or else of those that are near the name or inside it."""
    if mention:
        for near in mention.near:
            other = passage.mention(0, len(name), near.candidates, is_marked=True)
            yield from _weighed(loaded, passage, other, query, near.chance, False)
        return
    finder = loaded.linker.finder
    alike = [finder.at(passage, 0, len(name), [expression]) for expression in loaded.kb.near_names(name)]
    inside = [each for each in finder.find(passage) if each.end <= len(name)][:_MOST_NAMES_INSIDE]
    for other in filter(None, alike + inside):  # nothing tells how likely these are, so their score is 0
        yield from _weighed(loaded, passage, other, query, 0, False)


def _with_own_name(name: str, chances: list[_Chance]) -> list[_Chance]:
    """Those of the entities that are themselves so named, as "Jaguar Cars" is under "jaguar". If none is, all."""
    named = {
        chance.sense.id: chance
        for chance in chances
        if any(_folded(own) == _folded(name) for own in (chance.sense.name, chance.sense.title) if own)
    }
    probability = 1 / (len(named) + MISSING_SENSE)
    return [chance._replace(probability=probability, is_exact=True) for chance in named.values()] or chances


def _values(query: Query) -> Iterator[str]:
    for each in query.properties:
        for value in each.v if isinstance(each.v, list) else [each.v]:
            text = (value.name or value.id) if isinstance(value, ReconciledValue) else value
            if text is not None and not isinstance(text, bool) and any(map(str.isalnum, str(text))):
                yield str(text).strip()


def _is_exact(name: str, expression: str) -> bool:
    return _folded(name) in map(_folded, (expression, *inner_names(expression)))


def _folded(name: str) -> str:
    return loose_form(expression_key(name))


def _weighed(
    loaded: LoadedKb, passage: Passage, mention: Mention, query: Query, chance: float, is_exact: bool
) -> Iterator[_Chance]:
    """The mention's allowed senses, given the `chance` that its entry is the one meant."""
    entry = mention.candidates.entry
    allowed = [at for at, sense in enumerate(entry.senses) if _is_allowed(loaded, sense, query)]
    if allowed:
        passage.mentions = [mention]
        ((_, odds),) = loaded.linker.weighed([passage])
        # A meaning that the KB lacks is as likely to have the wanted type as one that it lists.
        missing = odds.missing * len(allowed) / len(entry.senses)
        if not _wanted_types(query):  # a type says that the cell names such a thing
            missing *= _ordinary_word_factor(loaded, passage)
        total = sum(odds.senses[at] for at in allowed) + missing
        for at in sorted(allowed, key=lambda at: -odds.senses[at]):
            probability = chance * odds.senses[at] / (total or 1)
            yield _Chance(entry.senses[at], entry.lang, probability, mention.candidates.priors[at], is_exact)


def _ordinary_word_factor(loaded: LoadedKb, passage: Passage) -> float:
    """How much likelier a meaning that the KB lacks is, where a cell is an ordinary word and its senses are names.

    "Yesterday" is not surely the song just because the KB has nothing else of that name. The linker weighs this only
    beside other words, so here its weight is applied to a lone word of which that is more likely than not.
    """
    model = loaded.linker.model
    if not isinstance(model, FastContext) or len(passage.words) > 1:
        return 1
    only_names = model.signals(passage)[0].link["only_names"]
    return exp(-model.weights["only_names"] * only_names) if only_names > 1 / 2 else 1


def _wanted_types(query: Query) -> list[str]:
    """The query's types. There are none if every entity would do."""
    given = [query.type] if isinstance(query.type, str) else query.type or ()
    types = [type_.lower() for type_ in given if type_]
    others = [type_ for type_ in types if type_ != ANY_TYPE.id.lower()]
    return others if query.type_strict == "all" or others == types else []


def _is_allowed(loaded: LoadedKb, sense: Sense, query: Query) -> bool:
    """Whether the sense has the query's types, or narrower ones, and may be linked at all."""
    if (restriction := loaded.linker.restriction) and not restriction.allows(sense):
        return False
    if not (wanted := _wanted_types(query)):
        return True
    own = {above.lower() for type_ in sense.types for above in loaded.hierarchy.above(type_)}
    return (all if query.type_strict == "all" else any)(type_ in own for type_ in wanted)


def _named_types(types: Sequence[str], entities: EntitiesById, lang: str | None) -> list[Named]:
    return [Named(type_, entities.name(type_, lang)) for type_ in types[:MOST_LISTED]]


def suggest_entities(loaded: LoadedKb, prefix: str, cursor: int) -> list[Suggestion]:
    """The entity with this id, and those whose names begin so, or else are near: each name's by prior."""
    kb, restriction = loaded.scanned, loaded.linker.restriction
    found: dict[str, tuple[Sense | Entity, str | None]] = {}
    if entity := kb.entity(prefix.strip()):
        found[entity.id] = entity, entity.lang
    for number in search_entries(kb, prefix, cursor + SUGGESTED) or ([] if entity else near_entries(kb, prefix)):
        entry = kb.tables.entry(number)
        for sense in sorted(entry.senses, key=lambda sense: -sense.prior):
            if not restriction or restriction.allows(sense):
                found.setdefault(sense.id, (sense, entry.lang))
        if len(found) >= cursor + SUGGESTED:
            break
    page = list(found.values())[cursor : cursor + SUGGESTED]
    entities = EntitiesById(kb, [id_ for each, _ in page for id_ in (each.id, *each.types)])
    return [
        Suggestion(
            each.id,
            entities.name(each.id, lang),
            shorten(each.description, MOST_CHARACTERS),
            _named_types(each.types, entities, lang),
        )
        for each, lang in page
    ]


def suggest_types(loaded: LoadedKb, prefix: str, cursor: int) -> list[Suggestion]:
    """The types whose id, name or a word of whose name begins so, the commonest first."""
    start = " " + plain(expression_key(prefix))
    types: Iterable[tuple[str, str]] = [*loaded.type_names.items(), (ANY_TYPE.id, ANY_TYPE.name)]
    found = (Suggestion(id_, name) for id_, name in types if start in " " + plain(expression_key(f"{id_} {name}")))
    return list(islice(found, cursor, cursor + SUGGESTED))
