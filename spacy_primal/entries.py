"""Entities, entries and senses, before and after ranking."""

from hashlib import blake2b
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict

from spacy_primal._wording.notebook import entry_html
from spacy_primal.languages import base_language
from spacy_primal.text import expression_key

PRIMAL_THRESHOLD = 0.5
"""Below this `has_primal`, no sense is called primal."""

Basis = Literal["model", "order", "title", "label"]


class Entity(Struct, frozen=True, kw_only=True, gc=False):
    """A thing that a KB knows, in one language.

    Attributes:
        id: What links give as `kb_id_`. The entity has the same id in every language.
        lang: The language of its texts, without script or region; None if its source stated none.
        name: The name that the source gave it, else its title, else the expression under which it is listed.
        description: What it is. It may be empty.
        aliases: Its other names.
        iri: The IRI that the source gave it, if any.
        types: What it is an instance of, as ids, IRIs or the source's own words.
        broader: The ids of the entities that it is a kind or a narrower topic of. The KB need not hold them.
    """

    id: str
    lang: str | None = None
    name: str
    description: str
    aliases: tuple[str, ...] = ()
    iri: str | None = None
    types: tuple[str, ...] = ()
    broader: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """The entity as plain values, with every attribute as a key."""
        lists = {"aliases": list(self.aliases), "types": list(self.types), "broader": list(self.broader)}
        return asdict(self) | lists


class Sense(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """An entity under one expression."""

    id: str
    description: str
    title: str | None = None
    aliases: tuple[str, ...] = ()
    iri: str | None = None
    count: int | None = None
    """How often the expression was seen to mean this sense."""
    spelling: str | None = None
    """How this sense writes the expression, where that differs from the entry's (`US` under `us`)."""
    by_alias: bool = False
    """The sense stands here because the expression is its title or alias; it is listed under another."""
    name: str | None = None
    """The entity's name. A KB fills it in where the source gives none. Unlike a title, it is no evidence for a rank."""
    types: tuple[str, ...] = ()
    """What the entity is an instance of."""
    broader: tuple[str, ...] = ()
    """The ids of broader entities."""

    def other_names(self, spelling: str, name: str) -> list[str]:
        """The title and the expression, as far as they are neither aliases nor the entity's name in another case.

        Args:
            spelling: How the expression is written for this sense.
            name: The entity's name.
        """
        known = {known.casefold() for known in (name, *self.aliases)}
        others = {other.casefold(): other for other in (spelling, self.title) if other}
        return [other for folded, other in others.items() if folded not in known]


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """The senses under one expression in one language, in the source's order."""

    expression: str
    senses: tuple[Sense, ...]
    lang: str | None = None
    labels: tuple[str, ...] | None = None
    """The ids given as primal. Empty says that there is no primal meaning; None, that it is unknown."""
    label_source: str | None = None
    """The name of the file that gave the labels."""
    derivations: tuple[tuple[str, str], ...] = ()
    """Pairs of parent id and child id."""
    ordered: bool = False
    """Earlier senses are more likely to be primal, as in a dictionary or by page creation."""
    ranking: "RankedEntry | None" = None
    """The ranking that the entry already has, if it comes from an export. A build keeps it as it is."""


class RankedSense(Sense, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A sense with its place in the entry."""

    rank: int
    score: float
    """The probability that this is the primal meaning, given that there is one."""
    prior: float
    """The probability that a mention means this sense."""
    derived_from: str | None = None
    votes: dict[str, float] = {}
    """The score that each member of the model would give alone."""

    def to_dict(self, *, explain: bool = False) -> dict[str, Any]:
        """The sense as plain values. What the source did not give is left out."""
        record: dict[str, Any] = {
            "id": self.id,
            "description": self.description,
            "rank": self.rank,
            "score": self.score,
            "prior": self.prior,
            "derived_from": self.derived_from,
        }
        for name in ("name", "title", "iri", "count", "spelling"):
            if (value := getattr(self, name)) is not None:
                record[name] = value
        if self.aliases:
            record["aliases"] = list(self.aliases)
        if self.types:
            record["types"] = list(self.types)
        if self.broader:
            record["broader"] = list(self.broader)
        if explain:
            record["votes"] = dict(self.votes)
        return record


class RankedEntry(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """An entry whose senses stand best first."""

    expression: str
    senses: tuple[RankedSense, ...]
    lang: str | None = None
    has_primal: float
    """The probability that the entry has a primal meaning at all."""
    basis: Basis = "model"
    """What decided the first rank: the model, the source's order or a bare title that overruled it, or a label.

    A label may also have said that there is no primal meaning.
    """
    label_source: str | None = None

    @property
    def primal(self) -> RankedSense | None:
        """The primal sense, or None if the entry is judged to have none."""
        return self.senses[0] if self.has_primal >= PRIMAL_THRESHOLD else None

    def to_dict(self, *, explain: bool = False) -> dict[str, Any]:
        """The `ranked` record of the JSON Lines formats. `explain` adds the basis and the votes."""
        record: dict[str, Any] = {"expression": self.expression, "lang": self.lang, "has_primal": self.has_primal}
        if explain:
            record |= {"basis": self.basis, "label_source": self.label_source}
        record["senses"] = [sense.to_dict(explain=explain) for sense in self.senses]
        return record

    def _repr_html_(self) -> str:
        return entry_html(self)


def derived_id(lang: str | None, expression: str, description: str) -> str:
    """The id of a sense whose source gives none. It is the same in every build."""
    content = "\0".join((base_language(lang), expression_key(expression), description))
    return blake2b(content.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def entry_key(lang: str | None, expression: str) -> str:
    """The base language and folded expression that identify an entry, as one string to sort and group by."""
    return f"{base_language(lang)}\t{expression_key(expression)}"
