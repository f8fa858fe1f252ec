"""Which column of a table, or key of a flat JSON record, holds which field."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from kb_builder.io.reading import Fault
from kb_builder.sources.flags import FLAGS
from spacy_primal.errors import PrimalError
from spacy_primal.text import fold

# The usual headers, folded, without spaces and marks. Of several in one table, the earliest here is taken.
_HEADERS = {
    "expression": "expression term word headword lemma name entry entity entityname concept keyword phrase preflabel "
    "preferredterm termname 词条 词条名 词条名称 词语 词目 词汇 单词 词 术语 术语名称 名称 名词 "
    "实体 实体名 实体名称 中文名 名字 关键词 begriff wort stichwort "
    "bezeichnung label subject title 标题 titel canonicalname acronym abbreviation abbr 缩写 缩略语 简称 abkürzung",
    "description": "description definition gloss meaning explanation desc def abstract summary "
    "释义 定义 解释 描述 摘要 简介 含义 词义 意思 义项描述 义项 说明 "
    "beschreibung bedeutung erklärung sense text content 内容 正文 "
    "definitions meanings senses expansion standsfor fullform longform",
    "id": "id senseid entityid kbid qid identifier termid conceptid 编号 义项编号 标识",
    "lang": "lang language langcode languagecode 语言 语种 sprache",
    "title": "title fullname 标题 全称 titel",
    "name": "name entityname canonicalname preferredname 实体名 实体名称",
    "aliases": "aliases alias synonyms synonym acronym acronyms abbreviation abbreviations abbr aka alsoknownas "
    "altlabel altlabels alternativenames othernames 别名 别称 又名 又称 同义词 简称 缩写 synonyme abkürzung",
    "iri": "iri uri url link 链接 网址",
    "count": "count frequency freq 频次 词频 频数 次数 anzahl häufigkeit",
    "primal": "primal isprimal 本义 是否本义",
    "types": "types type entitytype entitytypes instanceof category categories class "
    "类型 实体类型 类别 分类 typ kategorie",
    "broader": "broader broaderid broaderids parentid parentids parent parents broaderterm broaderterms broaderconcept "
    "hypernym hypernyms subclassof superclass 上级编号 上位词 上位概念 上级 父类 父级 oberbegriff",
    "case_sensitive": "casesensitive iscasesensitive matchcase exactcase 区分大小写 大小写敏感",
    "marked_only": "markedonly onlymarked donotfind neverfind donotmatch nevermatch noautolink 仅限标注 不自动匹配",
}
FIELDS = {field: names.split() for field, names in _HEADERS.items()}
_DESCRIPTION_ENDINGS = ("definition", "description", "meaning", "释义", "定义")
"""As in `short_definition`, which serves where no header is a usual one."""
_REMARK = re.compile(r"(?<=\S)\s*\(.*\)")
_MARKS = re.compile(r"[\W_]+")


@dataclass(frozen=True)
class Columns:
    """The positions of a table's columns.

    Attributes:
        single: By field, the column of each field that has one value.
        aliases: The columns of aliases.
        relations: By field, the columns of `types` and `broader`, whose cells may list several values.
        flags: By field, the columns of `case_sensitive` and `marked_only`.
        ignored: The columns that hold no field.
    """

    single: dict[str, int]
    aliases: list[int]
    relations: dict[str, list[int]]
    flags: dict[str, int]
    ignored: list[int]

    @property
    def complete(self) -> bool:
        """Whether the two fields that every sense needs are there."""
        return "expression" in self.single and "description" in self.single


@lru_cache(maxsize=4096)
def plain_header(header: str) -> str:
    """A header as `FIELDS` spells it: folded, without marks, spaces and a remark in brackets."""
    return _MARKS.sub("", _REMARK.sub("", fold(header)))


def match_columns(header: Sequence[str], chosen: Mapping[str, str | int]) -> Columns:
    """Give each field the column that the user chose for it, or else the one with a usual header."""
    if unknown := chosen.keys() - FIELDS.keys():
        raise PrimalError(f'"{min(unknown)}" is no field.\nIn `columns=`, name one of: {", ".join(FIELDS)}.')
    found = {field: _positions(header, str(wanted)) for field, wanted in chosen.items()}
    free = [at for at in range(len(header)) if not any(at in taken for taken in found.values())]
    for field, names in FIELDS.items():
        if field not in chosen:
            usual = sorted((names.index(name), at) for at in free if (name := plain_header(header[at])) in names)
            found[field] = sorted(at for _, at in (usual if field == "aliases" else usual[:1]))
            free = [at for at in free if at not in found[field]]
    if "description" not in chosen and not found["description"]:
        found["description"] = [at for at in free if plain_header(header[at]).endswith(_DESCRIPTION_ENDINGS)][:1]
        free = [at for at in free if at not in found["description"]]
    aliases = found.pop("aliases")
    relations = {field: taken for field in ("types", "broader") if (taken := found.pop(field))}
    flags = {field: taken[0] for field in FLAGS if (taken := found.pop(field))}
    return Columns({field: taken[0] for field, taken in found.items() if taken}, aliases, relations, flags, free)


def missing_columns(header: Sequence[str], chosen: Mapping[str, str | int]) -> list[str]:
    """The columns that the user chose and the header lacks."""
    return [str(wanted) for wanted in chosen.values() if wanted != "" and not _positions(header, str(wanted))]


def _positions(header: Sequence[str], wanted: str) -> list[int]:
    """The columns with this header or number. `|` separates several, and nothing at all turns a field off."""
    names = [fold(name).strip() for name in header]
    numbers = [str(number) for number in range(1, len(header) + 1)]
    keys = [key for part in wanted.split("|") if (key := fold(part).strip())]
    return [(names if key in names else numbers).index(key) for key in keys if key in names or key in numbers]


def missing_column_fault(header: Sequence[str], chosen: Mapping[str, str | int]) -> Fault:
    """The fault of a header that lacks a needed column."""
    shown = ", ".join(f'"{name.strip()[:40]}"' for name in header[:20] if name.strip())
    if missing := missing_columns(header, chosen):
        return Fault(f'there is no "{missing[0]}" among {shown}.', "Correct `columns=`.")
    lacking = [field for field in ("expression", "description") if field not in match_columns(header, chosen).single]
    options = "`columns={" + ", ".join(f'"{field}": "NAME"' for field in lacking) + "}`"
    return Fault(f"found no {' and no '.join(lacking)} among {shown}.", f"Pass {options}; NAME may be a number from 1.")
