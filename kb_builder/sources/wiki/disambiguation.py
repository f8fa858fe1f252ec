"""Telling disambiguation pages, and the senses that they list."""

import re
from collections.abc import Iterator

from kb_builder.sources.titles import split_title
from kb_builder.sources.wiki.pages import Listed
from kb_builder.sources.wiki.wikitext import Wikitext, without_comments
from spacy_primal.text import fold

# Each wiki's word for it, which serves as a title's qualifier and as the name of a template.
_WORDS = (
    r"disambigua(?:tion|zione)?|消歧[义義](?:页|頁)?|曖昧さ回避|동음이의|begriffsklärung|homonymie|desambiguaci[oó]n?|"
    r"desambiguação|doorverwijspagina|ujednoznacznienie|значения|значення|неоднозначность|пояснение|rozcestník|"
    r"egyértelműsítő lap|förgrening|täsmennyssivu|anlam ayrımı|định hướng|disambiguasi|توضيح|ابهام‌زدایی|פירושונים|"
    r"zeimeibu škie?ršona"
)
_QUALIFIER = re.compile(_WORDS, re.IGNORECASE)
_TEMPLATE = re.compile(
    rf"\{{\{{\s*+(?:{_WORDS}|disambig|disamb|dab|geodis|hndis|numberdis|mathdab|schooldis|roaddis|aimai|dp|分歧[页頁]|"
    r"(?!italic|need|require)[\w -]{1,40}[ _]disambiguation|(?:disambiguation|hndis)[ -]cleanup)\s*[|}]",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"(?:(?:may|can|might|could) (?:also )?(?:refer to|mean|stand for|be)(?: the following|[\w ]{1,20} things)?:|"
    r"(?:可以|可能|可)[^。，]{0,20}[指是][^。]{0,20}[:：]|(?:可以|可能)是?指[，,]?|"
    r"[指是][:：]|steht für:|다음(?:을|과 같은).{0,12})$"
)
_DEFINES = re.compile(r" (?:is|are|was|were) (?:an?|the) |是[^，。]+[，。].")
_SEE_ALSO = re.compile(
    r"=+\s*(?:see also|related pages|references|external links|[参參][见見看阅閱考]|另[见見]|"
    r"相[关關](?:条目|條目)|外部|関連項目|"
    r"같이 보기|siehe auch|voir aussi|véase también|voci correlate|ver também|см\. также|zie ook|vr\. taipoš)",
    re.IGNORECASE,
)
_LINK = re.compile(r"\[\[([^\[\]|]+)(?:\|([^\[\]]*))?\]\]")
_MAIN_SENSE = re.compile(r"'{3}\[\[([^\[\]|]+)[\]|]")
_OPENING = " '\"“«《「〈"


def is_qualified_so(title: str) -> bool:
    """Whether the title ends in `(disambiguation)` or its translation."""
    return bool(_QUALIFIER.fullmatch(split_title(title)[1]))


def is_marked_so(text: str) -> bool:
    """Whether wikitext carries a disambiguation template."""
    return _has_mark(text) and _has_mark(without_comments(text))


def _has_mark(text: str) -> bool:
    return "__DISAMBIG__" in text or _TEMPLATE.search(text) is not None


def is_lead_in(paragraph: str) -> bool:
    """Whether a paragraph does no more than announce a list of meanings."""
    return len(paragraph) < 150 and _LEAD_IN.search(paragraph) is not None and not _DEFINES.search(paragraph)


def listed_senses(name: str, text: str, markup: Wikitext) -> Iterator[Listed]:
    """The article at the bare title, if the page opens with it, and the lists' items, less those under See also."""
    key = fold(name)
    wanted = True
    for line in markup.lines(text):
        if line.startswith("="):
            wanted = not _SEE_ALSO.match(line)
        elif not line.startswith(("*", "#", ":")) and (main := _MAIN_SENSE.search(line)) and fold(main[1]) == key:
            yield Listed(main[1], markup.plain(line))
        elif wanted and line.startswith(("*", "#")):
            item = line.lstrip("*#: ")
            description = markup.plain(item).rstrip(";,；，")
            target = _target(item, key)
            # An item without a link that ends in a colon is the heading of the items under it.
            if description and (target or not description.endswith((":", "："))):
                yield Listed(target, description.rstrip(":："))


def _target(item: str, key: str) -> str:
    """The page about the item: the link that opens it or bears the name. Other links only explain it."""
    for link in _LINK.finditer(item):
        target = link[1]
        bears_name = key in (fold(split_title(target)[0]), fold(link[2] or "").strip(_OPENING))
        if (bears_name or not item[: link.start()].strip(_OPENING)) and "#" not in target and target[0] != ":":
            return target
    return ""
