"""Telling a list of a name's senses by its structure, and reading the senses that it lists."""

import re
from collections.abc import Iterator

from kb_builder.sources.text.prose import BRACKETS, sentences
from kb_builder.sources.text.titles import split_title
from kb_builder.sources.wiki.list_marks import has_set_index_template
from kb_builder.sources.wiki.pages import Listed
from kb_builder.sources.wiki.wikitext import Wikitext, is_prose
from spacy_primal.text import fold

_REFERS_TO = (
    r"(?:(?:may|can|might|could)(?: also)?|(?:commonly|often|usually|also))(?: \w+ly)? (?:refers? to|stands? for)"
    r"(?: [\w ,]{1,50})?|(?:is|was) the name of (?:several|various|many|a number of|two|three|four) [\w ,]{1,60}|"
    r"(?:ships|vessels|submarines) [\w ,']{0,60}(?:been named|borne the name)[^:]{1,100}"
)
_LEAD_IN = re.compile(
    r"(?:(?:may|can|might|could) (?:also )?(?:mean|be)(?: the following|[\w ]{1,20} things)?:|"
    r"(?:可以|可能|可)[^。，]{0,20}[指是][^。]{0,20}[:：]|(?:可以|可能)是?指[，,]?|"
    r"[指是][:：]|steht für:|다음(?:을|과 같은| 사람).{0,12})$"
)
_NAMES_SENSES = re.compile(rf"(?:{_REFERS_TO}) ?:")
_NAMES_BEARERS = re.compile(r"(?:[Pp]eople|[Pp]ersons) (?:with|bearing) th(?:e|is|at) (?:sur|given |nick)?name[^.:]*:")
_DEFINES = re.compile(r" (?:is|are|was|were) (?:an?|the) |是[^，。]+[，。].")
_SEE_ALSO = re.compile(
    r"=+\s*(?:see also|related pages|references|external links|[参參][见見看阅閱考]|另[见見]|"
    r"相[关關](?:条目|條目)|外部|関連項目|"
    r"같이 보기|siehe auch|voir aussi|véase también|"
    r"voci correlate|ver também|см\. также|zie ook|(?:vr\.|verīs) taipoš)",
    re.IGNORECASE,
)
_PSEUDO_HEADING = re.compile(r";[^\[]+|'{3,}(?:[^\[']|'(?!'))+'{3,} ?[:：]?")
_LOWEST_HEADING = "=" * 7
_LINK = re.compile(r"\[\[([^\[\]|]+)(?:\|([^\[\]]*))?\]\]")
_MAIN_SENSE = re.compile(r"'{3}\[\[([^\[\]|]+)[\]|]")
_OPENING = " '\"“«《「〈„"
_COLUMNS = re.compile(r"\{\{\s*(?:columns-list|div col|colonnes)\b[^{}\n]*(?=\n\*)", re.IGNORECASE)
_PLAIN_TITLE = re.compile(r"(?:(?!, |: | [-–—] )[^，：。(])*+(?:\([^()]*\))?")
_PLACE = re.compile(r", [A-Z][^,(]*")
_QUOTES = re.compile('["“”«»《》「」〈〉]')
_COLONS = (":", "：")
_BULLETS = ("*", "#")
_LONGEST_LEAD_IN = 150
_LONGEST_VERB_PHRASE = 30
"""In bytes of UTF-8, which makes about four words in most scripts."""
_PROSE_IN_A_SET_INDEX = 600
"""In characters. With more, a page is an article on the name."""


def is_lead_in(name: str, paragraph: str) -> bool:
    """Whether a page's first `paragraph` only announces the meanings of its `name`, or goes straight on to them."""
    has_words = ":" in paragraph and ("refer" in paragraph or "stand" in paragraph or " name" in paragraph)
    if has_words and (found := _NAMES_SENSES.search(paragraph, 0, 2 * _LONGEST_LEAD_IN)):
        before = paragraph[: found.start()]
        return _is_one_sentence(name, before) and not _DEFINES.search(before)
    return len(paragraph) < _LONGEST_LEAD_IN and bool(_LEAD_IN.search(paragraph)) and not _DEFINES.search(paragraph)


def is_all_lead_in(name: str, prose: str) -> bool:
    """Whether a page's whole `prose`, which has lost its lists, does no more than introduce namesakes.

    In any language, that is the `name` with a few words and a colon, as in "Mars peut désigner :".
    """
    if not prose.endswith(_COLONS) or len(prose) > _PROSE_IN_A_SET_INDEX:
        return False
    if _NAMES_BEARERS.search(prose):
        return True
    words = BRACKETS.sub("", prose).removeprefix(name)
    return prose.startswith(name) and len(words.encode()) <= _LONGEST_VERB_PHRASE and not _DEFINES.search(words)


def is_list_of_senses(name: str, lead: str, text: str, markup: Wikitext) -> bool:
    """Whether a page with no disambiguation template is a list of the things called `name` all the same.

    It is if it has little prose, and either a set index's template, or one sentence that announces meanings or leads
    straight to a list of namesakes. `lead` is what `markup` gives for the page's wikitext, `text`.
    """
    if "\n*" not in text and "\n#" not in text:
        return False
    opening = re.split("[:：]", lead, maxsplit=1)[0]
    if len(opening) > _PROSE_IN_A_SET_INDEX:
        return False
    is_announced = has_set_index_template(text)
    if not is_announced and not _is_one_sentence(name, opening):
        return False
    paragraphs: list[str] = []
    items: list[str] = []
    is_under_heading = False
    prose_length = 0
    for line in _lines_outside_see_also(name, text, markup):
        if line.startswith(_BULLETS):
            items.append(line.lstrip("*#: "))
        elif line.startswith("="):
            is_under_heading = is_under_heading or not items
        elif is_prose(line) and (plain := markup.plain(line)):
            is_announced = is_announced or (not paragraphs and is_lead_in(name, plain))
            paragraphs.append(plain)
            prose_length += 0 if items and plain.endswith(_COLONS) else len(plain)
        if prose_length > (_PROSE_IN_A_SET_INDEX if is_announced else _LONGEST_LEAD_IN):
            return False
        # An article's films and sequels bear its name too, but stand under a heading or after more prose.
        if is_under_heading and paragraphs and not is_announced and not paragraphs[0].endswith(_COLONS):
            return False
    if len(items) < 2 or is_announced:
        return len(items) >= 2
    key = fold(name)
    namesakes = sum(fold(split_title(_target(item, key))[0].partition(", ")[0]) == key for item in items)
    return namesakes >= max(2, len(items) / 2) and all(other.endswith(_COLONS) for other in paragraphs[1:])


def listed_senses(name: str, text: str, markup: Wikitext) -> Iterator[Listed]:
    """The article at the bare title, if the page opens with it, and the lists' items, less those under See also."""
    key = fold(name)
    for line in _lines_outside_see_also(name, text, markup):
        if line.startswith(_BULLETS):
            item = line.lstrip("*#: ")
            description = markup.plain_item(item).rstrip(";,；，")
            target = _target(item, key)
            # An item without a link that ends in a colon is the heading of the items under it.
            if description and (target or not description.endswith(_COLONS)):
                yield Listed(target, description.rstrip(":："))
        elif not line.startswith((":", "=")) and (main := _MAIN_SENSE.search(line)) and fold(main[1]) == key:
            yield Listed(main[1], markup.plain(line))


def plain_listed_senses(name: str, text: str) -> list[Listed]:
    """The items of a list that has lost its markup. An item starts with the title of its page, if it has one."""
    key, senses = fold(name), []
    for line in text.splitlines()[1:]:
        item = line.lstrip("*#-: ").rstrip()
        if len(item) < _LONGEST_VERB_PHRASE and _SEE_ALSO.match(f"={item}"):
            break
        title = _QUOTES.sub("", match[0]).strip() if (match := _PLAIN_TITLE.match(item)) else ""
        is_item = line.startswith((" ", *_BULLETS)) or title != item or key in fold(item)
        if title and is_item and not item.endswith(_COLONS):
            if fold(title) == key:  # "Mercury, Nevada, a town"
                place = _PLACE.match(item, len(title))
                title = title + place[0].rstrip() if place else ""
            senses.append(Listed(title, item, is_guessed=True))
    return senses


def _is_one_sentence(name: str, text: str) -> bool:
    return len(sentences(text.replace(name, "name"))) <= 1


def _lines_outside_see_also(name: str, text: str, markup: Wikitext) -> Iterator[str]:
    """The lines outside "See also", "References" and the like. Such a section ends at a heading of its own level.

    A line that is all bold or starts with `;` is given as a heading of the lowest level, unless it opens with `name`.
    """
    skipped_level = 0
    for line in markup.lines(_COLUMNS.sub("", text)):
        if _PSEUDO_HEADING.fullmatch(line.rstrip()) and not (words := line.lstrip(";' ")).startswith(name):
            line = _LOWEST_HEADING + words
        level = len(line) - len(line.lstrip("="))
        if level and (not skipped_level or level <= skipped_level):
            skipped_level = level if _SEE_ALSO.match(line) else 0
        if not skipped_level:
            yield line


def _target(item: str, key: str) -> str:
    """The page about the item: the link that opens it or bears the name. Other links only explain it."""
    for link in _LINK.finditer(item):
        target = link[1]
        bears_name = key in (fold(split_title(target)[0]), fold(link[2] or "").strip(_OPENING))
        if (bears_name or not item[: link.start()].strip(_OPENING)) and "#" not in target and target[0] != ":":
            return target
    return ""
