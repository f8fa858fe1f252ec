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

Measure = Literal["sitelinks", "length", "facts", "mentions"]
"""A measure of popularity: an item's sitelinks, a page's characters, a record's facts, or descriptions that name it."""

Basis = Literal["model", "order", "title", "label", Measure]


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
    """An entity under one expression.

    Attributes:
        id: The entity's id, which links give.
        description: What the entity is. Senses are ranked by it.
        title: The title of its page or item in the source, such as "Apple (film)".
        aliases: Other expressions that name it.
        iri: The IRI that the source gave it, if any.
        count: How often the expression was seen to mean this sense.
        spelling: How this sense writes the expression, where that differs from the entry's (`US` under `us`).
        by_alias: The sense stands here because the expression is its title or alias; it is listed under another.
        name: The entity's name. A KB fills it in where the source gives none. Unlike a title, it is no evidence for a
            rank.
        types: What the entity is an instance of.
        broader: The ids of broader entities.
        case_sensitive: Text means this sense only where it has the capitals of the sense's spelling.
        marked_only: The expression is never found in text as this sense. A marked span may still be linked to it.
        popularity: How well known the source shows the entity to be, as pairs such as `("sitelinks", 120)`. A build
            weighs them, and a KB does not keep them.
    """

    id: str
    description: str
    title: str | None = None
    aliases: tuple[str, ...] = ()
    iri: str | None = None
    count: int | None = None
    spelling: str | None = None
    by_alias: bool = False
    name: str | None = None
    types: tuple[str, ...] = ()
    broader: tuple[str, ...] = ()
    case_sensitive: bool = False
    marked_only: bool = False
    popularity: tuple[tuple[Measure, int], ...] = ()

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
    """The senses under one expression in one language, as a source gives them.

    Attributes:
        expression: The word or name.
        senses: Its senses, in the source's order.
        lang: The language's code, if the source states one.
        labels: The ids given as primal. Empty says that there is no primal meaning; None, that it is unknown.
        label_source: The name of the file that gave the labels.
        derivations: Pairs of parent id and child id.
        ordered: Earlier senses are more likely to be primal, as in a dictionary or by page creation.
        ranking: The ranking that the entry already has, if it comes from an export. A build keeps it as it is.
    """

    expression: str
    senses: tuple[Sense, ...]
    lang: str | None = None
    labels: tuple[str, ...] | None = None
    label_source: str | None = None
    derivations: tuple[tuple[str, str], ...] = ()
    ordered: bool = False
    ranking: "RankedEntry | None" = None


class RankedSense(Sense, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A sense with its place in the entry. It has the attributes of `Sense`, and these.

    Attributes:
        rank: Its place by `score`, from 1.
        score: The probability that this is the primal meaning, given that there is one.
        prior: The probability that a mention means this sense, given that it means one of the entry's.
        derived_from: The id of the sense that it derives from, where the source says so or the model is sure enough.
        votes: The score that each member of the model would give alone.
    """

    rank: int
    score: float
    prior: float
    derived_from: str | None = None
    votes: dict[str, float] = {}

    def to_dict(self, *, explain: bool = False) -> dict[str, Any]:
        """The sense as plain values. What the source did not give is left out.

        Args:
            explain: Add the votes.
        """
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
        if self.case_sensitive:
            record["case_sensitive"] = True
        if self.marked_only:
            record["marked_only"] = True
        if explain:
            record["votes"] = dict(self.votes)
        return record


class RankedEntry(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """An entry whose senses are ranked. In a notebook it displays as a table with bars.

    Attributes:
        expression: The word or name.
        senses: Its senses, with the likeliest primal one first.
        lang: The language's code, if the source states one.
        has_primal: The probability that the entry has a primal meaning at all. Below 0.5, no sense is called primal.
        basis: What decided the first rank: the `model`, a `label`, or what overruled the model: the source's `order`,
            a bare `title`, or the entities' `sitelinks`, `length`, `facts` or `mentions`. A label may also have said
            that there is no primal meaning.
        label_source: The name of the file that gave that label.
    """

    expression: str
    senses: tuple[RankedSense, ...]
    lang: str | None = None
    has_primal: float
    basis: Basis = "model"
    label_source: str | None = None

    @property
    def primal(self) -> RankedSense | None:
        """The primal sense, or None if the entry is judged to have none."""
        return self.senses[0] if self.has_primal >= PRIMAL_THRESHOLD else None

    def to_dict(self, *, explain: bool = False) -> dict[str, Any]:
        """The entry as plain values, as `primal rank` writes it.

        Args:
            explain: Add the basis, the source of the label and each sense's votes.
        """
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
