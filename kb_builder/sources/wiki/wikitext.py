"""From wikitext to plain text.

Only a page's first lines are ever needed, so they are matched by regular expressions and the rest is not parsed.
The repeats are possessive and nesting is bounded, which keeps the time linear on broken markup too.
"""

import re
from collections.abc import Iterable, Iterator

from kb_builder.sources.text.prose import resolve_conversions, tidy, without_html
from kb_builder.sources.wiki import gaps
from kb_builder.sources.wiki.templates import Arguments, is_note, is_pronunciation, renderer

NESTING = 10
"""Templates, links and tables that are nested deeper are treated as broken markup."""


def _nested(pattern: str) -> str:
    """Unroll a pattern in which `SELF` stands for the pattern itself."""
    unrolled = "(?!)"
    for _ in range(NESTING):
        unrolled = pattern.replace("SELF", unrolled)
    return unrolled


def _element(name: str) -> str:
    return rf"<{name}\b[^<>]*+(?:(?<=/)>|>(?:[^<]++|<(?!/?{name}\b))*+</{name}\s*>)"


_COMMENT = r"<!--(?:[^-]++|-(?!->))*+(?:-->)?"
_HIDDEN_TAGS = "ref gallery imagemap timeline table score graph mapframe templatedata includeonly inputbox h[1-6]"
_HIDDEN = "|".join([_COMMENT, *map(_element, _HIDDEN_TAGS.split())])
_FORMULA = _element("math")
_TEMPLATE = _nested(rf"\{{\{{(?:[^{{}}<]++|SELF|{_COMMENT}|{_FORMULA}|<|\{{(?!\{{)|\}}(?!\}}))*+\}}\}}")
_LINK = _nested(r"\[\[(?:[^\[\]]++|SELF|\[(?!\[)[^\[\]\n]*+\]?|\](?!\]))*+\]\]")
_TABLE = r"(?<![^\n:}>])" + _nested(r"\{\|(?:[^\n]++|\n[ :]*+SELF|\n(?![ :]*+\{\|| *+\|\}))*+\n *+\|\}")

_LINE = re.compile(rf"(?:[^\n{{<\[]++|{_TEMPLATE}|{_LINK}|{_TABLE}|(?i:{_HIDDEN})|{_FORMULA}|.)*+")
_UNSEEN = re.compile(rf"(?i:{_HIDDEN})|__[A-Z_]++(?<=__)|{_TABLE}")
_FORMULAS = re.compile(_FORMULA)
_TEMPLATES = re.compile(_TEMPLATE)
_LINKS = re.compile(_LINK)
_TEMPLATE_NAME = re.compile(r"\{\{\s*([^|{}]*)")
_ARGUMENT = re.compile(rf"\|(?:([\w \n-]+)=)?((?:[^|\[]++|{_LINK}|\[)*+)")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:)?//[^\s\[\]]++\s*+([^\[\]]*+)\]")
_EMPHASIS = re.compile(r"'{5,}|'''(?!')|''(?!')")
_BOLD = re.compile(r"'''.+?'{3,5}")
_BOLD_ARGUMENT = re.compile(r"\| *('''[^|{}=]+''') *[|}]")
_SHORT_DESCRIPTION = re.compile(r"\{\{\s*short description\s*\|(?!\s*none\s*[|}])([^|{}=]*)[|}]", re.IGNORECASE)
_LEFTOVER = re.compile(r"\{\{.*|\}\}|\[\[|\]\]")
_TEX = re.compile(r"\\(?:displaystyle|scriptstyle|textstyle|math[a-z]+|text|operatorname|left|right|[,;!])|[\\{}]")
_LANGUAGE_PREFIX = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")
_IMAGE = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|webp|og[gav]|webm|pdf|mid|mp3|wav)\s*$", re.IGNORECASE)
_NOT_PROSE = (*"*#:;=|!}", "----", "{|", "<td", "<tr", "<th")
_SENTENCE_END = tuple('.!?。！？:：।"”」)）')
_HATNOTE = re.compile(
    r"''(?!')(?:(?!'').)*''\.?$|This (?:article|page) is about |For other (?:uses|meanings)|"
    r"本(?:条目|條目|文)(?:介绍|介紹)"
)
_LINES_SEARCHED = 200
_ITEMS_KEPT = 8


class Wikitext:
    """The markup of one wiki. `namespaces` are its names for files and categories."""

    def __init__(self, lang: str | None, namespaces: Iterable[str] = ()) -> None:
        self._lang = lang
        usual = ("file", "image", "category", "文件", "档案", "檔案", "图像", "圖像", "分类", "分類")
        self._unseen_prefixes = {*usual, *(name.lower() for name in namespaces)}

    def lead(self, text: str, name: str = "") -> str:
        """The first paragraph of prose in a page's wikitext, or else its short description.

        A paragraph that ends in a colon takes the start of its list with it. `name` is the page's title less its
        qualifier, and stands in for a template that was the subject.
        """
        if lead := self._first_paragraph(text, name):
            return lead
        short = _SHORT_DESCRIPTION.search(text)
        return self.plain(short[1]) if short else ""

    def _first_paragraph(self, text: str, name: str) -> str:
        fallback = ""
        headings = 0
        lines = self.lines(text, _LINES_SEARCHED)
        for line in lines:
            if not is_prose(line):
                headings += line.startswith("=")
                if fallback and headings:
                    break
                continue
            paragraph, following = [line], ""
            for following in lines:
                if not is_prose(following):
                    break
                paragraph.append(following)
            marked = " ".join(paragraph)
            if name and marked.startswith(gaps.GAP):
                marked = f"'''{name}'''{marked[1:]}"
            plain = self.plain(marked)
            if headings > 1 and "'''" not in marked:
                break  # a later section is about something else
            if not plain and "'''" in marked and gaps.has_gap(marked):
                break  # this was the lead, and no sentence of it is whole
            if plain.endswith((":", "：")) and (items := self._items(following, lines)):
                return tidy(f"{plain} {items}")
            # Stray captions and box titles have neither the bold title nor the end of a sentence.
            if plain.endswith(_SENTENCE_END) or ("'''" in marked and " " in plain and not marked.endswith("'''")):
                return plain
            fallback = fallback or plain
        return fallback

    def lines(self, text: str, limit: int = -1) -> Iterator[str]:
        """The lines without boxes, notes, tables and pictures. Links, emphasis and gaps are still marked."""
        at = 0
        while at < len(text) and limit:
            line = _LINE.match(text, at)[0]  # type: ignore[index]
            at, limit = at + len(line) + 1, limit - 1
            if line.startswith("{{") and _TEMPLATES.fullmatch(line) and not renderer(_name(line)):
                continue  # an infobox, which is most of what comes before a lead
            shown = self._shown(line) if line else line
            if shown or not line.strip():  # a line that held only a comment does not end its paragraph
                yield shown

    def plain(self, line: str) -> str:
        """The text of one of `lines`."""
        if not gaps.has_gap(line):
            return tidy(self._without_markup(line))
        line = _BOLD.sub(rf"\g<0>{gaps.NAME_END}", _LINKS.sub(rf"\g<0>{gaps.LINK_END}", line))
        return tidy(gaps.without_stranded_words(self._without_markup(line)))

    def plain_item(self, item: str) -> str:
        """The text of a list's item. Where a gap leaves nothing whole, that is the text of its first link."""
        return self.plain(item) or (self.plain(link[0]) if (link := _LINKS.search(item)) else "")

    def _without_markup(self, line: str) -> str:
        if "[[" in line:
            line = _LINKS.sub(self._link_text, line)
        if "//" in line:
            line = _EXTERNAL_LINK.sub(r"\1", line)
        return without_html(without_unpaired_markup(resolve_conversions(_EMPHASIS.sub("", line), self._lang)))

    def _shown(self, line: str) -> str:
        if "<math" in line:
            line = _FORMULAS.sub(lambda match: _TEX.sub("", without_html(match[0])), line)
        line = _expand(_UNSEEN.sub("", line) if "<" in line or "__" in line or "{|" in line else line)
        if ":" in line:
            line = _LINKS.sub(lambda match: "" if self._is_invisible_link(match[0]) else match[0], line)
        return gaps.without_leading_gaps(line.replace("\n", " ").strip())

    def _is_invisible_link(self, link: str) -> bool:
        """Whether a link places a picture, a category or another language's page."""
        target, bar, _ = link[2:-2].partition("|")
        prefix, colon, _ = target.strip().partition(":")
        if not (colon and prefix):
            return False
        is_language = not bar and _LANGUAGE_PREFIX.fullmatch(prefix)
        return bool(prefix.strip().lower() in self._unseen_prefixes or is_language or _IMAGE.search(target))

    @staticmethod
    def _link_text(match: re.Match[str]) -> str:
        target, _, anchor = match[0][2:-2].partition("|")
        return anchor or target.lstrip(":")

    def _items(self, line: str, lines: Iterator[str]) -> str:
        items: list[str] = []
        line = line or next(lines, "")
        while line.startswith(("*", "#", ":")) and len(items) < _ITEMS_KEPT:
            items.append(self.plain_item(line.lstrip("*#: ")).rstrip(";,；，"))
            line = next(lines, "")
        return "; ".join(filter(None, items))


def without_comments(text: str) -> str:
    """Drop `<!-- -->` and what it holds."""
    return re.sub(_COMMENT, "", text)


def is_hatnote(line: str) -> bool:
    """Whether a line points to other pages, and says nothing of this one."""
    return _HATNOTE.match(line) is not None


def without_unpaired_markup(text: str) -> str:
    """Drop the halves of markup that has lost its other half."""
    return _LEFTOVER.sub("", text) if "{" in text or "}" in text or "[" in text or "]" in text else text


def is_prose(line: str) -> bool:
    """Whether one of `Wikitext.lines` belongs to a paragraph."""
    return bool(line) and not line.startswith(_NOT_PROSE) and not is_hatnote(line)


def _name(template: str) -> str:
    return _TEMPLATE_NAME.match(template)[1].strip().lower().replace("_", " ")  # type: ignore[index]


def _expand(text: str) -> str:
    return _TEMPLATES.sub(_template_text, text) if "{{" in text else text


def _template_text(match: re.Match[str]) -> str:
    template = match[0]
    render = renderer(_name(template))
    if render is None:
        return _placeholder(template)
    arguments: Arguments = {}
    unnamed = 0
    for name, value in _ARGUMENT.findall(_expand(template[2:-2])):
        unnamed += not name
        arguments[name.strip() or str(unnamed)] = value.strip()
    return render(arguments) or gaps.GAP


def _placeholder(template: str) -> str:
    """What takes the place of a template whose text is unknown."""
    name = _name(template)
    if is_note(name, template):
        return ""
    if is_pronunciation(name):
        return gaps.SOUND
    subject = None if "\n" in template else _BOLD_ARGUMENT.search(template)
    return subject[1] if subject else gaps.GAP
