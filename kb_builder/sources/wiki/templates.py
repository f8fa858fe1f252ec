"""The text of the templates that stand inside sentences. All others are dropped."""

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
    **{"'s": "&#39;s", "=": "=", "!": "&#124;", "pi": "π", "okina": "ʻ", "music": ""},
}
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
    name = month_name[int(month)] if month.isdecimal() and len(month) < 3 and int(month) <= 12 else month
    return " ".join(filter(None, (day.lstrip("0"), name, year)))


def _fraction(arguments: Arguments) -> str:
    values = _unnamed(arguments)
    return f"1/{values[0]}" if len(values) == 1 else " ".join([*values[:-2], "/".join(values[-2:])])


def _lifetime(arguments: Arguments) -> str:
    born, died = (arguments.get(a, "") + arguments.get(b, "") for a, b in ("12", "34"))
    return f"{born}－{died}" if born or died else ""


def _japanese(arguments: Arguments) -> str:
    name, *others = _unnamed(arguments)[:3] or [""]
    return f"{name} ({', '.join(others)})" if others else name


_RENDERERS: dict[str, Callable[[Arguments], str]] = {
    name: render
    for names, render in {
        "nowrap|nobr|small|big|smaller|larger|sc|smallcaps|small caps|em|strong|math|mvar|var|code|abbr|sic|sub|sup|"
        "flag|flagcountry|le|link|ilh|lj|ja|jpn|ko|kk|nobold|noitalic|linktext|vanchor|wikt-inline|not a typo|tooltip|"
        "ruby|ruby-zh|ipa-inline|nts|地區用詞|地区用词": _first("1", "cn"),
        "ill|interlanguage link|interlanguage link multi": _first("lt", "1"),
        "lang|langx|rtl-lang|script|native name|wikt-lang|color|font color|w": _first("2", "text", "1"),
        "transl|transliteration|tlit": _first("3", "2"),
        "tsl|translink": _first("4", "3", "2"),
        "zh|lang-zh": _first("c", "s", "t", "1", "p"),
        "korean": _first("hangul", "1"),
        "convert|cvt": _measure,
        "val": _value,
        "frac|sfrac|fraction": _fraction,
        "birth date|birth date and age|death date|death date and age|start date|end date|date|dts": _date,
        "oldstyledate": lambda arguments: f"{arguments.get('1', '')} {arguments.get('2', '')}",
        "bd": _lifetime,
        "nihongo|nihongo2|nihongo3": _japanese,
        "as of": lambda arguments: f"{'as' if arguments.get('lc') else 'As'} of {_date(arguments)}",
        "circa|c.": lambda arguments: f"c. {arguments.get('1', '')}".strip(),
        "e": lambda arguments: f"×10^{arguments.get('1', '')}",
        "angbr|angle bracket|vr": lambda arguments: f"⟨{arguments.get('1', '')}⟩",
        "chem|chem2": lambda arguments: "".join(_unnamed(arguments)),
        "us$|usd": lambda arguments: f"US${arguments.get('1', '')}",
        "uss": lambda arguments: f"USS {arguments.get('1', '')}",
        "hms": lambda arguments: f"HMS {arguments.get('1', '')}",
    }.items()
    for name in names.split("|")
}


def renderer(name: str) -> Callable[[Arguments], str] | None:
    """What gives the text of the template with this lower-case name, if it has any."""
    if name in _RENDERERS:
        return _RENDERERS[name]
    if name in _CONSTANTS:
        return lambda _: _CONSTANTS[name]
    if name.startswith("formatnum:"):
        return lambda _: name.partition(":")[2]
    return _RENDERERS["nowrap"] if name.startswith(("lang-", "link-")) else None
