"""The titles and templates by which wikis mark their list pages."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from kb_builder.sources.text.titles import split_title
from kb_builder.sources.wiki.wikitext import without_comments
from spacy_primal.languages import base_language

# These serve both as a title's qualifier and as the name of the template that marks the page.
_WORDS = (
    r"disambigua(?:tion|zione)?|消除?歧[义義](?:页|頁)?|曖昧さ回避|동음이의|begriffsklärung|homonymie|"
    r"desambiguaci[oó]n?|desambiguação|doorverwijspagina|ujednoznacznienie|неоднозначность|rozcestník|"
    r"täsmennyssivu|anlam ayrımı|định hướng|disambiguasi|توضيح|ابهام‌زدایی|פירושונים|dezambiguizare|flertydig|"
    r"вишезначна одредница|zeimeibu škie?ršona"
)
# As templates, значения and значення are hatnotes, which stand on articles.
_QUALIFIER = re.compile(
    rf"{_WORDS}|значения|значення|пояснение|egyértelműsítő lap|olika betydelser|andre betydninger", re.IGNORECASE
)
_DISAMBIGUATION = (
    rf"{_WORDS}|disambig|disamb|dab|geodis|hndis|numberdis|mathdab|schooldis|roaddis|hospitaldis|dmbox|"
    r"letter-numbercombdisambig|(?:disambig|disambiguation|hndis)[ -]cleanup|"
    r"(?!italic|need|require)[\w -]{1,40}[ _]disambiguation|"
    r"分歧[页頁]|aimai|(?:人名|地名)の曖昧さ回避|동명이인|многозначность|неоднозначність|förgrening|egyért|peker"
)
# In other wikis these names mean something else: in Russian, пояснение is a tooltip.
_LOCAL_DISAMBIGUATION = {"nl": "dp|dpintro", "bg": "пояснение"}
_SET_INDEX = (
    r"set[ _]?index(?:[ _]article)?|sia|(?:ship|mountain|lake|river|road|sport|storm|chemistry|locomotive)[ _]?index|"
    r"(?:animal|plant|fungus)[ _]common[ _]name|surname|given[ _]name|nickname|однофамильцы|тёзки|patronymie"
)
_LIST_TITLE = re.compile(r"Lists? of |Liste (?:der|des|von) ")
_LIST_ENDINGS = ("列表", "一覧", "목록")
_SPEAKS_OF_LIST = re.compile(r"[本此][列条條]|以下|下[列表面]|列[出举舉]|收[录錄]|다음은")


_TEMPLATE_NAMES = re.compile(r"\{\{\s*+([^|{}]{1,70}+)\s*+[|}]").findall


def has_disambiguation_title(title: str) -> bool:
    """Whether the title ends in `(disambiguation)` or its translation."""
    return bool(_QUALIFIER.fullmatch(split_title(title)[1]))


def has_disambiguation_template(text: str, lang: str | None) -> bool:
    """Whether wikitext carries a disambiguation template of the wiki in the language `lang`."""
    local = _LOCAL_DISAMBIGUATION.get(base_language(lang))
    names = f"{_DISAMBIGUATION}|{local}" if local else _DISAMBIGUATION
    return ("_" in text and "__DISAMBIG__" in text and "__DISAMBIG__" in without_comments(text)) or _has(names, text)


def has_set_index_template(text: str) -> bool:
    """Whether wikitext carries a template for a list of namesakes. Full articles on a name carry these too."""
    return _has(_SET_INDEX, text)


def _has(names: str, text: str) -> bool:
    """Whether wikitext has a template, outside comments, whose name matches the pattern `names`."""
    is_named = _matcher(names)
    return any(map(is_named, _TEMPLATE_NAMES(text))) and any(map(is_named, _TEMPLATE_NAMES(without_comments(text))))


@cache
def _matcher(names: str) -> Callable[[str], object]:
    """A wiki uses the same few templates again and again, so the answers are kept."""
    return lru_cache(maxsize=2**14)(re.compile(rf"(?:{names})\s*", re.IGNORECASE).fullmatch)


def is_stand_alone_list(title: str, lead: str) -> bool:
    """Whether a page is such as "List of rivers". 邮件列表 (mailing list) is none, which only its `lead` shows."""
    return bool(_LIST_TITLE.match(title) or (title.endswith(_LIST_ENDINGS) and _SPEAKS_OF_LIST.search(lead)))
