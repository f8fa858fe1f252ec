"""Wikidata, Baidu Baike and the dictionaries."""

import json

import pytest


def item(id_, labels, instance_of=None, **more):
    def terms(texts):
        return {code: {"language": code, "value": text} for code, text in texts.items()}

    snaks = [{"snaktype": "novalue"}, {"datavalue": {"value": instance_of}}]
    claims = {"P31": [{"mainsnak": snak} for snak in snaks]} if instance_of else []
    return {"id": id_, "labels": terms(labels), "claims": claims, "descriptions": terms(more.get("about", {})) or []}


def test_wikidata_gives_things_in_the_chosen_languages(grouped, file):
    apple = item("Q89", {"en": "apple", "de": "Apfel", "zh-tw": "蘋果", "zh-hk": "平果"}, about={"zh": "水果"})
    items = [
        apple | {"aliases": {"en": [{"language": "en", "value": "pome"}]}},
        item("Q42", {"mul": "Adams"}, about={"de": "Autor"}),
        item("Q1", {"en": "Apple"}, {"numeric-id": 4167410}),
        item("Q2", {"en": "Category:Apple"}, {"id": "Q4167836"}),
        item("Q3", {"fr": "pomme"}),
        item("P31", {"en": "instance of"}),
    ]
    path = file("[\n" + ",\n".join(json.dumps(one) for one in items) + "\n]\n")
    found = grouped(path)
    assert found.expressions == {"apple", "pome", "蘋果", "平果", "Adams"}
    assert found.senses("平果") == ["水果"]
    assert found.senses("apple", "iri") == ["http://www.wikidata.org/entity/Q89"]
    assert (found.summary.records, len(found.summary.left_out)) == (6, 4)
    assert grouped(path, lang="de,fr").expressions == {"Apfel", "Adams", "pomme"}


def test_duel_takes_the_abstract_before_the_sense_s_gloss(grouped, jsonl):
    def subject(id_, name, **facts):
        data = [{"predicate": predicate, "object": value} for predicate, value in facts.items()]
        return {"subject_id": id_, "subject": name, "alias": [name, "林檎"], "data": data}

    path = jsonl(
        [
            subject("1", "苹果", 义项描述="水果", 摘要="本词条缺少图片。蔷薇科果树[1]。"),
            subject("2", "苹果（电影）", 义项描述="影片"),
        ]
    )
    found = grouped(path)
    assert found.senses("苹果", lang="zh") == found.senses("林檎") == ["蔷薇科果树。", "影片"]
    assert found.senses("苹果", "id") == ["1", "2"]


def test_cn_dbpedia_groups_scattered_triples_and_keeps_quotation_marks(grouped, file):
    rows = [
        "苹果[水果]\tBaiduCARD\t<a>蔷薇科</a>果树",
        '"1+8"广场\t地点\t咸宁',
        "苹果（电影）\tBaiduTAG\t影片",
        "苹果[水果]\t别名\t林檎、频婆",
    ]
    found = grouped(file("\n".join(rows)))
    assert found.senses("苹果") == ["蔷薇科果树", "电影"]
    assert found.senses("频婆", "id") == ["苹果[水果]"]
    assert '"1+8"广场' in found.expressions


def test_wiktionary_keeps_its_order_across_parts_of_speech(grouped, jsonl):
    nouns = [{"glosses": ["A bird."]}, {"glosses": ["A bird.", "A female one."]}, {"tags": ["no-gloss"]}]
    forms = [{"form": "falcons", "tags": ["plural"]}, {"form": "faucon", "tags": ["alternative"]}]
    lines = [
        {"word": "falcon", "lang_code": "en", "senses": nouns, "forms": forms},
        {"word": "falcons", "lang_code": "en", "senses": [{"glosses": ["plural"], "form_of": [{"word": "falcon"}]}]},
        {"word": "falcon", "lang_code": "fr", "senses": [{"glosses": ["A jet."]}]},
        {"word": "falcon", "lang_code": "en", "senses": [{"glosses": ["To hunt."]}]},
    ]
    found = grouped(jsonl(lines), lang="en")
    assert found.senses("falcon") == ["A bird.", "A female one.", "To hunt."]
    assert found.entry("falcon").ordered and found.expressions == {"falcon", "faucon"}
    assert found.summary.records == 6


def test_a_wordnet_keeps_its_numbering_and_borrows_definitions_through_the_index(grouped, file):
    def lexicon(lang, body):
        return file(f'<LexicalResource><Lexicon language="{lang}">{body}</Lexicon></LexicalResource>', lang)

    english = """
    <LexicalEntry><Lemma writtenForm="bank" partOfSpeech="v"/><Sense synset="c"/></LexicalEntry>
    <LexicalEntry><Lemma writtenForm="bank" partOfSpeech="n"/>
      <Sense synset="b" n="1"/><Sense synset="a" n="0"><Count>25</Count></Sense></LexicalEntry>
    <Synset id="a" ili="i1"><Definition>a slope</Definition></Synset>
    <Synset id="b" ili=""><Definition>a firm</Definition></Synset>
    <Synset id="c"><Definition>to tip</Definition></Synset>
    """
    chinese = '<LexicalEntry><Lemma writtenForm="岸"/><Sense synset="z"/></LexicalEntry><Synset id="z" ili="i1"/>'
    found = grouped(lexicon("zh", chinese), lexicon("en", english))
    assert found.senses("bank") == ["a slope", "a firm", "to tip"]
    assert found.senses("bank", "count") == [25, None, None] and found.entry("bank").ordered
    assert found.senses("岸", lang="zh") == ["a slope"]


def test_baike_s_repetition_of_the_name_is_no_description(grouped, file):
    found = grouped(file("林檎\t义项描述\t林檎\n林檎\tBaiduCARD\t一种果树\n"))
    assert found.senses("林檎") == ["一种果树"]


def test_wikidata_s_default_terms_count_in_every_language(grouped, jsonl):
    alias = {"aliases": {"mul": [{"language": "mul", "value": "H2O"}]}}
    path = jsonl([item("Q1", {"de": "Wasser"}) | alias, item("Q2", {"mul": "Rossi"})])
    assert grouped(path, lang="de").expressions == {"Wasser", "H2O", "Rossi"}
    assert grouped(path, lang="zh").expressions == {"Rossi"}


def test_wikidata_s_pages_are_no_senses(grouped, jsonl):
    pages = [item(f"Q{n}", {"en": "Ash"}, {"id": f"Q{n}"}) for n in (13406463, 15623926, 4663903, 14204246, 17633526)]
    rare_class = item("Q1", {"en": "Ash"}, {"id": "Q7"}, about={"en": "Wikimedia albums-by-genre category"})
    thing = item("Q2", {"en": "Ash"}, about={"en": "Wikimedia chapter"})
    assert grouped(jsonl([*pages, rare_class, thing])).senses("Ash", "id") == ["Q2"]


@pytest.mark.parametrize(
    ("lang", "expression"),
    [
        *[("zh", "网络"), ("zh-SG", "网络"), ("zh-Hant", "網路"), ("cmn-Hant", "網路"), ("zh-HK", "網絡")],
        *[("yue", "網"), ("no", "nett"), ("sr", "мрежа"), ("sr-Latn", "mreža"), ("tl", "lambat")],
    ],
)
def test_wikidata_gives_the_chosen_script_under_any_of_its_codes(grouped, jsonl, lang, expression):
    labels = {"zh-hk": "網絡", "zh-tw": "網路", "zh-cn": "网络", "zh-yue": "網", "nb": "nett", "tl": "lambat"}
    labels |= {"sr-el": "mreža", "sr-ec": "мрежа", "no such code": "?", "mul": "Net"}
    (entry,) = grouped(jsonl([item("Q1", labels, about=labels)]), lang=lang, aliases=False).entries
    assert (entry.expression, entry.senses[0].description) == (expression, expression)


@pytest.mark.parametrize("indent", [None, 2])
def test_wikidatas_answer_for_some_entities_is_read_like_its_dump(grouped, file, indent):
    item = {"id": "Q7", "labels": {"en": {"language": "en", "value": "oar"}}, "aliases": [], "claims": []}
    answer = {"entities": {"Q7": item, "Q8": {"id": "Q8", "missing": ""}}, "success": 1}
    assert grouped(file(json.dumps(answer, indent=indent))).senses("oar", "id") == ["Q7"]
