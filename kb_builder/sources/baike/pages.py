"""What DuEL's knowledge base and CN-DBpedia share: both are Baidu Baike's pages as predicates and values."""

import re
from collections.abc import Sequence

from kb_builder.io.reading import Fault
from kb_builder.sources.text.prose import tidy, without_html
from kb_builder.sources.text.titles import split_title
from spacy_primal.entries import Entry, Sense

DESCRIPTIONS = ("摘要", "义项描述", "BaiduCARD")
"""The predicates that describe a page, best first."""
ALIASES = frozenset(["别名", "别称", "又名", "又称", "简称", "中文别名", "其他名称"])

_FOOTNOTE = re.compile(r"\[\d{1,3}(?:-\d{1,3})?\]")
_NOTICE = re.compile(r"^本词条[^。！]{0,60}[。！][.\s]*")
_ALIAS_MARKS = re.compile(r"[、，,；;]|\|\|\|")


def baike_entry(
    id_: str,
    title: str,
    facts: dict[str, str],
    fact_count: int,
    aliases: Sequence[str],
    lang: str | None,
    types: tuple[str, ...] = (),
) -> Entry:
    """One page as a sense of its name. With no other description, the title's qualifier serves.

    `fact_count` counts all of the page's facts, of which `facts` need hold only those that describe it.
    """
    title = title.strip()
    if not title:
        raise Fault("the name is empty.", "Give it one.")
    name, qualifier = split_title(title, square=True)
    description = ""
    for predicate in DESCRIPTIONS:
        # Where a name has one page, Baike repeats the name as its 义项描述.
        if predicate in facts and (text := _plain(facts[predicate])) and text != title:
            description = text
            break
    sense = Sense(
        id=id_,
        description=description or qualifier,
        title=title if qualifier else None,
        aliases=tuple([alias for alias in dict.fromkeys(aliases) if alias and alias != name]) if aliases else (),
        types=types,
        popularity=(("facts", fact_count),),
    )
    return Entry(expression=name, senses=(sense,), lang=lang or "zh")


def listed_names(value: str) -> list[str]:
    """The names in the value of one of `ALIASES`."""
    return [name.strip() for name in _ALIAS_MARKS.split(_plain(value).removesuffix("等"))]


def _plain(text: str) -> str:
    text = without_html(text.replace("<a>", "").replace("</a>", "") if "<" in text else text)
    text = (text.replace("|||", " ") if "|" in text else text).strip()
    if text.startswith("本词条"):
        text = _NOTICE.sub("", text)
    return tidy(_FOOTNOTE.sub("", text) if "[" in text else text)
