"""Keeping sentences whole where a template's text is unknown.

Such a template leaves a marker. The words that depended on it are then removed with it: a piece of a bracket, a
clause, or the sentence. The markers are control characters, which XML cannot hold.
"""

import re

from kb_builder.sources.text.prose import BRACKETS, sentences
from spacy_primal.text import HAN

GAP = "\x01"
"""Stands for a template whose text is unknown."""
SOUND = "\x02"
"""Stands for a pronunciation, which no other word depends on if it follows a name or stands in brackets."""
NAME_END = "\x03"
"""Follows a name in bold."""
LINK_END = "\x04"
"""Follows the text of a link."""

_MARKERS = re.compile(f"[{GAP}-{LINK_END}]")
_RUN = rf"(?:[{GAP}{SOUND}] *+)++"
_LEADING = re.compile(_RUN)
_RUNS = re.compile(rf"[{GAP}{SOUND}](?: *+[{GAP}{SOUND}])*+")
_PREDICATE_OPENINGS = tuple("(（,，—–是为為は은는")
_SENTENCE_ENDS = tuple(".!?。！？")
_CLAUSE = re.compile(r"(?:[^,;，；(（]++|[(（][^()（）]*+[)）]|[,;](?! )|[(（])*+")
_PIECE = re.compile(r"(?:[^,;，；、(（]++|[(（][^()（）]*+[)）]|[(（])++")
_UP_TO_PREPOSITION = re.compile(rf".*{NAME_END}.*{LINK_END}[a-z]*(?=(?: [a-zà-ÿа-я]{{1,3}}){{1,2}} $)")
_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+")
_IS_HAN = re.compile(f"[{HAN}]")
_SHORTEST_PREDICATE = 3
"""In words or Chinese characters, as in "is a town"."""
_LOOK_AROUND = 4


def has_gap(line: str) -> bool:
    """Whether a line holds a marker for a template."""
    return GAP in line or SOUND in line


def without_leading_gaps(line: str) -> str:
    """Drop the boxes and notices that open a line. One gap stays if the line goes on as if after its subject."""
    leading = _LEADING.match(line)
    if leading is None:
        return line
    rest = line[leading.end() :]
    return GAP + " " + rest if continues_sentence(rest) else rest


def continues_sentence(text: str) -> bool:
    """Whether a text starts in the middle of a sentence."""
    return text[:1].islower() or text.startswith(_PREDICATE_OPENINGS)


def without_stranded_words(text: str) -> str:
    """Remove the markers from plain text, and with each gap the words that make no sense without it."""
    text = _RUNS.sub(_gap_or_nothing, BRACKETS.sub(_whole_pieces, text))
    if GAP in text:
        text = "".join(_whole_part(sentence) if GAP in sentence else sentence for sentence in sentences(text))
    return _MARKERS.sub("", text)


def _whole_pieces(brackets: re.Match[str]) -> str:
    """The brackets without the pieces that have a gap. `tidy` removes the separators that this leaves."""
    if not has_gap(brackets[1]):
        return brackets[0]
    inside = BRACKETS.sub(_whole_pieces, brackets[1].replace(SOUND, ""))
    inside = _PIECE.sub(lambda piece: " " if GAP in piece[0] else piece[0], inside)
    return f"{brackets[0][0]}{inside or ' '}{brackets[0][-1]}"


def _gap_or_nothing(run: re.Match[str]) -> str:
    """Nothing, for a template that stands where notes stand: after a name or a sentence, or attached to a word."""
    before = run.string[max(run.start() - _LOOK_AROUND, 0) : run.start()]
    after = run.string[run.end() : run.end() + _LOOK_AROUND].lstrip()
    last, shown = before[-1:], before.rstrip(f' "”」{LINK_END}')
    if shown.endswith((NAME_END, ")", "）", "》")):
        return ""
    if shown.endswith(_SENTENCE_ENDS):
        return GAP if last in " 。" and continues_sentence(after) else ""
    is_attached = last.isalnum() or last in (",", ";", '"', "”", LINK_END)
    return "" if is_attached and not _IS_HAN.search(before) else GAP


def _whole_part(sentence: str) -> str:
    """What is still a sentence without the gap. Only one that opens with the page's name is worth cutting down."""
    first = _clause_at(sentence, 0)
    if NAME_END not in first:
        return ""
    rest = sentence[len(first) + 1 :]
    is_chinese = bool(_IS_HAN.search(sentence)) and (sentence.endswith("。") or "，" in sentence)
    if GAP not in first and not _has_predicate(first):
        # "X, born on … in Lyon, is a climber."
        aside = _clause_at(rest, 0)
        rest = rest[len(aside) + 1 :]
        if GAP in aside and rest.strip() and GAP not in rest:
            return first + ("，" if is_chinese else "") + rest
    elif GAP not in first:
        # "X is a station, near …."
        end = len(first)
        while GAP not in (clause := _clause_at(sentence, end + 1)):
            end += len(clause) + 1
        return sentence[:end] + ("。" if is_chinese else ". ")
    # "X is a [[station]] on the …."
    kept = _UP_TO_PREPOSITION.match(sentence.partition(GAP)[0])
    return kept[0] + ". " if kept and _has_predicate(kept[0]) else ""


def _clause_at(sentence: str, start: int) -> str:
    return _CLAUSE.match(sentence, start)[0]  # type: ignore[index]


def _has_predicate(clause: str) -> bool:
    return len(_WORD.findall(BRACKETS.sub("", clause).rpartition(NAME_END)[2])) >= _SHORTEST_PREDICATE
