import pytest

ITEMS = "\n* [[Ely (river)]], a river\n* [[Ely, Nevada]], a city\n"


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "'''Ely''' may refer to:" + ITEMS + "{{Some new index}}"),
        ("en", "'''Ely''' is a name. Places that bear it include:" + ITEMS + "{{Set index article}}"),
        ("ko", "'''Ely'''는 여러 곳의 이름이다." + ITEMS),
        ("fi", "'''Ely''' voi tarkoittaa:\n== Paikat ==" + ITEMS),
        ("en", "* {{annotated link|Ely (river)}}\n* {{ill|Ely, Nevada|fr}}\n{{dab}}"),
        ("en", "== See also ==\n=== Towns ===\n* [[Elyria]]\n== Places ==" + ITEMS + "{{dab}}"),
    ],
)
def test_a_list_of_namesakes_is_no_sense_under_any_template(grouped, dump, lang, text):
    found = grouped(dump([(1, "Ely", text)], lang))
    assert (found.senses("Ely", "id"), found.entry("Ely").labels) == (["Ely_(river)", "Ely,_Nevada"], None)


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("ru", "{{Значения}}\n'''Ely''' — город.\n== Улицы ==\n* [[Мост]]\n* [[Рынок]]"),
        ("ru", "'''Ely''' — город.{{Пояснение|а|б}}"),
        ("en", "'''Ely''' is a novel.\n== Films ==" + ITEMS),
        ("en", "'''Ely''' is a town with these wards:\n* [[North Ely]]\n* [[South Ely]]"),
        ("en", "'''Ely''' is a surname. " + "It has a long history. " * 40 + ITEMS + "{{surname}}"),
    ],
)
def test_an_article_with_a_hatnote_or_a_list_stays(grouped, dump, lang, text):
    assert grouped(dump([(1, "Ely", text)], lang)).senses("Ely", "id") == ["Ely"]


def test_a_list_or_a_section_is_not_the_primal_of_a_name_that_redirects_to_it(grouped, dump):
    pages = [
        (1, "List of cats", "This is a list."),
        (2, "Farm", "A farm is land."),
        (3, "Tom", "#REDIRECT [[List of cats]]"),
        (4, "Rex", "#REDIRECT [[Farm#Dogs]]"),
        (5, "Tom (film)", "A film."),
        (6, "Rex (band)", "A band."),
    ]
    path = dump(pages)
    path.write_text(path.read_text().replace('title="Farm#Dogs"', 'title="Farm"'))
    found = grouped(path)
    assert [(found.senses(name), found.entry(name).labels) for name in ("Tom", "Rex")] == [
        (["A film."], None),
        (["A band."], None),
    ]
    assert "List of cats" not in found.expressions and found.summary.records == len(pages)


@pytest.mark.parametrize(
    "lead",
    ["Ely peut désigner :", "Ely most commonly refers to:", "Ely is a surname. People with the surname include:"],
)
def test_what_is_left_of_a_list_in_extracted_text_is_no_sense(grouped, file, lead):
    docs = f'<doc id="1" url="?curid=1" title="Ely">\nEly\n\n{lead}\n</doc>\n'
    docs += '<doc id="2" url="?curid=2" title="Ely (river)">\nEly (river)\n\nA river.\n</doc>\n'
    triples = "".join(
        f'<http://dbpedia.org/resource/{name}> <http://www.w3.org/2000/01/rdf-schema#comment> "{text}"@en .\n'
        for name, text in (("Ely", lead), ("Ely_(river)", "A river."))
    )
    assert grouped(file(docs)).senses("Ely") == grouped(file(triples, "a.nt")).senses("Ely") == ["A river."]


@pytest.mark.parametrize("heading", ["'''{}:'''", "'''{}''':", "; {}", ";'''{}'''"])
def test_a_bold_line_is_a_heading(grouped, dump, heading):
    see_also, places = heading.format("Siehe auch"), heading.format("Orte")
    text = f"'''Ely''' steht für:\n{see_also}\n* [[Elyria]]\n{places}{ITEMS}{see_also}\n* [[Elie]]\n"
    assert grouped(dump([(1, "Ely", text)], "de")).senses("Ely", "id") == ["Ely_(river)", "Ely,_Nevada"]
    article = f"'''Ely''' is a novel.\n\n{heading.format('Films')}{ITEMS}"
    assert grouped(dump([(1, "Ely", article)])).senses("Ely", "id") == ["Ely"]
