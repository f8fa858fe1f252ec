"""The text of the templates that stand inside sentences. Others are notes or leave a gap."""

import re
from calendar import month_name
from collections.abc import Callable

Arguments = dict[str, str]
"""By name, and the unnamed ones by their number from "1"."""

_CONSTANTS = {
    **dict.fromkeys(["snd", "spnd", "sndash", "spaced ndash", "spaced en dash", "dash"], " – "),
    **dict.fromkeys(["ndash", "en dash", "--"], "–"),
    **dict.fromkeys(["mdash", "em dash", "mdashb"], "—"),
    **dict.fromkeys(["nbsp", "spaces", "thinsp", "space"], " "),
    **dict.fromkeys(["·", "dot", "•"], " · "),
    **dict.fromkeys(["'", "`"], "&#39;"),
    **{"'s": "&#39;s", "=": "=", "!": "&#124;", "pi": "π", "okina": "ʻ", "1er": "1er", "1re": "1re"},
}
_NOTE = re.compile(
    r"(?:sfn|efn|refn|ref ?(?:label|tag|nec)|harv|cite |note|footnote|anchor|#tag:|use |italic|defaultsort:|coord).*|"
    r".*(?: needed|\?|请求|請求)|r|rp|ref|fact|cn|clarify|when|who|which|where|dubious|vague|wbr|shy|zwsp|-|clear|,|"
    r"[注註参參]|[注註]释|註釋|[注註]脚|要出典|출처|нет аи|référence nécessaire"
)
_MAINTENANCE_TAG = re.compile(r"\{\{[^|]*\|\s*(?:date|time|reason)\s*=")
_PRONUNCIATION = re.compile(r"ipa|api\b|мфа|respell|audio|pronunciation|prononciation|pron-|listen")
_DATE_FORMATS = ("dmy", "mdy", "ymd", "iso", "none")
_SHIP_PREFIXES = ("uss", "usns", "uscgc", "hms", "hmas", "hmcs", "hmnzs", "rms", "sms", "ss", "mv")
_ACCIDENTALS = {"flat": "♭", "b": "♭", "sharp": "♯", "#": "♯", "natural": "♮"}
_RANGE_WORDS = {"-": "–", "–": "–", "to": " to ", "and": " and ", "or": " or ", "by": " by ", "x": " × "}
_UNITS = {"km2": "km²", "m2": "m²", "m3": "m³", "sqmi": "sq mi", "sqft": "sq ft", "sqkm": "km²", "C": "°C", "F": "°F"}


def _first(*names: str) -> Callable[[Arguments], str]:
    return lambda arguments: next((arguments[name] for name in names if arguments.get(name)), "")


def _unnamed(arguments: Arguments) -> list[str]:
    return [value for name, value in arguments.items() if name.isdigit() and value]


def _measure(arguments: Arguments) -> str:
    values = _unnamed(arguments)
    amount, rest = "".join(values[:1]), values[1:]
    while len(rest) > 1 and (word := rest[0].removesuffix("(-)")) in _RANGE_WORDS:
        amount, rest = amount + _RANGE_WORDS[word] + rest[1], rest[2:]
    return f"{amount} {_UNITS.get(rest[0], rest[0])}" if rest else amount


def _value(arguments: Arguments) -> str:
    power = f"×10^{arguments['e']}" if "e" in arguments else ""
    return f"{arguments.get('1', '')}{power} {_first('u', 'ul')(arguments)}".strip()


def _date(arguments: Arguments) -> str:
    year, month, day = (arguments.get(name, "") for name in "123")
    if not (year.isdecimal() and len(year) > 2):
        return _day_first_date(arguments)
    name = month_name[int(month)] if month.isdecimal() and len(month) < 3 and int(month) <= 12 else month
    return " ".join(filter(None, (day.lstrip("0"), name, year)))


def _day_first_date(arguments: Arguments) -> str:
    """A date in the order in which it is typed. What follows the year only chooses a link or a format."""
    parts = [part for name in "123" if (part := arguments.get(name)) and part.lower() not in _DATE_FORMATS]
    if len(parts) > 1 and not parts[0].isdecimal() and parts[0][-1].isdecimal():
        return parts[0]
    return ("/" if all(part.isdecimal() for part in parts) else " ").join(parts)


def _fraction(arguments: Arguments) -> str:
    values = _unnamed(arguments)
    return f"1/{values[0]}" if len(values) == 1 else " ".join([*values[:-2], "/".join(values[-2:])])


def _lifetime(arguments: Arguments) -> str:
    born, died = (arguments.get(a, "") + arguments.get(b, "") for a, b in ("12", "34"))
    return f"{born}－{died}" if born or died else ""


def _japanese(*order: str) -> Callable[[Arguments], str]:
    """The first of the arguments in this order that is given, with the others in brackets."""

    def render(arguments: Arguments) -> str:
        name, *others = [arguments[number] for number in order if arguments.get(number)] or [""]
        return f"{name} ({', '.join(others)})" if others else name

    return render


def _link(*shown: str, target: str = "1") -> Callable[[Arguments], str]:
    """A link to the page that the argument `target` names, under the first of the arguments `shown`."""

    def render(arguments: Arguments) -> str:
        page, text = arguments.get(target, ""), _first(*shown, target)(arguments)
        return f"[[{page}|{text}]]" if page and "[" not in page + text else text

    return render


def _ship(prefix: str, name: str, number: str, display: str) -> str:
    """A link to a ship. A `display` code shortens the text, and 2 leaves only the name."""
    title = f"{prefix} {name}".strip()
    page = f"{title} ({number})" if number else title
    return f"[[{page}|{name if display == '2' else title if display else page}]]" if name else prefix


def _pattern(pattern: str) -> Callable[[Arguments], str]:
    """Fill `{0}` and `{1}` with the first two arguments."""
    return lambda arguments: pattern.format(arguments.get("1", ""), arguments.get("2", "")).strip()


_RENDERERS: dict[str, Callable[[Arguments], str]] = {
    name: render
    for names, render in {
        "nowrap|nobr|small|big|smaller|larger|sc|smallcaps|small caps|em|strong|math|mvar|var|code|abbr|sic|sub|sup|"
        "large|nobreak|num|gcl|keypress|key press|samp|kbd|u|stn|station|nihongo2|"
        "flag|flagcountry|le|link|ilh|lj|ja|jpn|ko|kk|nobold|noitalic|linktext|vanchor|wikt-inline|not a typo|tooltip|"
        "ruby|ruby-zh|ipa-inline|nts|地區用詞|地区用词": _first("1", "cn"),
        "ill|interlanguage link|interlanguage link multi": _link("lt"),
        "annotated link|anli|anl": _link("2"),
        "lien": _first("texte", "fr", "1"),
        "lang|langx|langue|rtl-lang|script|native name|wikt-lang|color|font color|w": _first("2", "text", "1"),
        "transl|transliteration|tlit": _first("3", "2"),
        "tsl|translink": _first("4", "3", "2"),
        "zh|lang-zh|chinois": _first("c", "s", "t", "1", "p"),
        "korean": _first("hangul", "1"),
        "convert|cvt": _measure,
        "unité|nombre|nb": lambda arguments: " ".join(_unnamed(arguments)),
        "val": _value,
        "frac|sfrac|fraction": _fraction,
        "birth date|birth date and age|death date|death date and age|start date|end date|date|dts|"
        "start date and age|birth year and age|birth-date|death-date": _date,
        "date de naissance|date de décès|date-|fecha|data|датарождения|датасмерти": _day_first_date,
        "oldstyledate": lambda arguments: f"{arguments.get('1', '')} {arguments.get('2', '')}",
        "bd": _lifetime,
        "nihongo|japonais": lambda arguments: _japanese(*("123" if arguments.get("1") else "32"))(arguments),
        "nihongo3": _japanese("3", "2", "1"),
        "nihongo krt": _japanese("2", "3", "1"),
        "nihongo foot": _first("1", "3", "2"),
        "as of": lambda arguments: f"{'as' if arguments.get('lc') else 'As'} of {_date(arguments)}",
        "circa|c.": _pattern("c. {0}"),
        "floruit|fl.": _pattern("fl. {0}"),
        # With no argument it is the French ordinal's ending.
        "e": lambda arguments: f"×10^{arguments['1']}" if "1" in arguments else "e",
        "s-|siècle": _pattern("{0}e siècle"),
        "angbr|angle bracket|vr": _pattern("⟨{0}⟩"),
        "gloss": _pattern("‘{0}’"),
        "chem|chem2": lambda arguments: "".join(_unnamed(arguments)),
        "music": lambda arguments: _ACCIDENTALS.get(arguments.get("1", ""), ""),
        "us$|usd": _pattern("US${0}"),
        "sclass|sclass2": _pattern("{0}-class {1}"),
        "lnl": _pattern("{1} Line"),
        "ship": lambda arguments: _ship(*(arguments.get(number, "") for number in "1234")),
    }.items()
    for name in names.split("|")
}


def is_note(name: str, template: str) -> bool:
    """Whether a `template` with this lower-case `name` is a footnote, an editor's tag or invisible."""
    return bool(_NOTE.fullmatch(name) or _MAINTENANCE_TAG.match(template))


def is_pronunciation(name: str) -> bool:
    """Whether the template with this lower-case name says how a word sounds."""
    return bool(_PRONUNCIATION.match(name))


def renderer(name: str) -> Callable[[Arguments], str] | None:
    """What gives the text of the template with this lower-case name, if it has any."""
    if name in _RENDERERS:
        return _RENDERERS[name]
    if name in _CONSTANTS:
        return lambda _: _CONSTANTS[name]
    if name in _SHIP_PREFIXES:
        return lambda arguments: _ship(name.upper(), *(arguments.get(number, "") for number in "123"))
    if name.startswith("formatnum:"):
        return lambda _: name.partition(":")[2]
    return _RENDERERS["nowrap"] if name.startswith(("lang-", "link-")) else None
