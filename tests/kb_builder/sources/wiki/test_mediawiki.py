import json

import pytest

from kb_builder import read

PAGES = [
    (30, "Apple (band)", "'''Apple''' was a band."),
    (20, "Apple Inc.", "'''Apple Inc.''' is a firm."),
    (10, "Apple", "The '''apple''' is a fruit."),
    (
        40,
        "Apple (disambiguation)",
        "'''Apple''' may be:\n* [[Apple Computer]], a firm\n* ''[[Apple (film)|Apple]]'', a film\n"
        "* [[Apple Hill (disambiguation)]], places\n"
        "* Apple, a horse in [[Tale]]\n== See also ==\n* [[Pineapple]]\n{{Disambiguation|geo}}",
    ),
    (50, "Apple Computer", "#REDIRECT [[Apple Inc.]]"),
    (51, "AAPL", "#REDIRECT [[Apple Computer]]"),
    (52, "Apples (disambiguation)", "#REDIRECT [[Apple (disambiguation)]]"),
    (53, "Lost", "#REDIRECT [[Nowhere]]"),
    (60, "Tale", "A tale of [[apple]], [[apple]]s, [[Apple_Inc.|Apple]], [[AAPL|Apple]] and [[AAPL|the firm]]."),
    (61, "Saga", "A saga of [[Apple Inc.|Apple]], [[Apple Inc.|Cupertino]] and [[apple Inc.|''Cupertino'']]."),
    (70, "Category:Fruit", "Fruit."),
]


@pytest.fixture
def wiki(grouped, dump):
    return grouped(dump(PAGES))


def test_pages_and_listed_senses_group_under_the_title_in_the_order_of_creation(wiki):
    assert wiki.senses("Apple") == [
        "The apple is a fruit.",
        "Apple Inc. is a firm.",
        "Apple was a band.",
        "Apple, a film",
        "Apple, a horse in Tale",
    ]
    assert wiki.entry("Apple").ordered and wiki.entry("Apple").lang == "en"
    assert wiki.senses("Apple", "iri")[2] == "https://en.wiki.example/wiki/Apple_(band)"


def test_the_article_at_the_bare_title_is_the_primal(wiki):
    assert wiki.entry("Apple").labels == ("Apple",)


def test_redirects_become_aliases_through_chains(wiki):
    assert wiki.senses("AAPL", "id") == wiki.senses("Apple Computer", "id") == ["Apple_Inc."]
    assert not {"Lost", "Apples", "Pineapple", "Apple (disambiguation)"} & wiki.expressions


def test_anchors_give_counts_and_those_that_recur_give_aliases(wiki):
    assert wiki.senses("Apple", "count") == [1, 3, 0, 0, 0]
    assert (wiki.senses("Cupertino", "id"), wiki.senses("Cupertino", "count")) == (["Apple_Inc."], [2])
    assert "the firm" not in wiki.expressions


def test_every_page_is_accounted_for(wiki):
    assert wiki.summary.records == len(PAGES)
    assert sorted(wiki.summary.left_out.values()) == [1, 1, 1]


def test_the_parts_of_a_dump_are_joined(wiki, grouped, dump):
    assert grouped(dump(PAGES[:3]), dump(PAGES[3:], name="part2")).entries == wiki.entries


def test_a_list_at_the_bare_title_leaves_the_primal_open(grouped, dump):
    pages = [(1, "Ada", "* [[Ada (food)]]\n{{geodis}}"), (2, "Ada (food)", "A dish."), (3, "ADA", "An act.")]
    entry = grouped(dump(pages)).entry("Ada")
    assert (entry.labels, len(entry.senses)) == (None, 2)


def test_the_sense_that_opens_a_list_is_the_primal_though_a_slice_lacks_its_article(grouped, dump):
    text = "An '''[[animal]]''' is an organism.\n\nIt may also be:\n* [[Animal (film)]], a film"
    found = grouped(dump([(1, "Animal (disambiguation)", text)]))
    assert found.senses("Animal") == ["An animal is an organism.", "Animal (film), a film"]
    assert found.entry("Animal").labels == ("Animal",)


def test_a_redirect_at_the_bare_title_names_the_primal(dump):
    pages = [(1, "Danzig (band)", "A band."), (2, "Gdańsk", "A city."), (3, "Danzig", "#REDIRECT [[Gdańsk]]")]
    assert {entry.expression: entry.labels for entry in read(dump(pages))} == {
        "Danzig": ("Gdańsk",),
        "Gdańsk": ("Gdańsk",),
    }


def test_a_request_for_disambiguation_does_not_make_a_disambiguation_page(grouped, dump):
    found = grouped(dump([(1, "A", "A is [[b]]{{Disambiguation needed|date=2020}}.{{Italic disambiguation}}")]))
    assert found.senses("A") == ["A is b."]


def test_chinese_links_find_their_page_in_either_script(grouped, dump):
    pages = [
        (1, "蘋果", "'''蘋果'''是-{zh-hans:水果;zh-hant:生果}-。"),
        (2, "苹果（电影）", "《'''苹果'''》是电影，片中有[[苹果]]。"),
    ]
    found = grouped(dump(pages, "zh"))
    assert found.senses("蘋果") == ["蘋果是水果。", "《苹果》是电影，片中有苹果。"]
    assert found.senses("蘋果", "count") == [1, 0]


DOCS = [
    (9, "R&amp;B (album)", "R&amp;B (album)\n\nR&amp;B () is an album.&lt;ref&gt;\nMore."),
    (3, "R&B", 'R&B\n\nR&B is music, as on &lt;a href="R%26B%20%28album%29"&gt;R&amp;B&lt;/a&gt;.'),
    (4, "Empty", "Empty\n\n"),
    (5, "Mars", "Mars\n\nMars may refer to:"),
]


@pytest.mark.parametrize("as_json", [False, True])
def test_a_wikiextractor_folder_reads_like_a_dump(grouped, file, as_json):
    for number, title, text in DOCS:
        url = f"https://simple.wikipedia.org/wiki?curid={number}"
        record = json.dumps({"id": str(number), "url": url, "title": title, "text": text})
        doc = f'<doc id="{number}" url="{url}" title="{title}">\n{text}\n</doc>\n'
        folder = file(record if as_json else doc, f"AA/wiki_0{number}").parent
    found = grouped(folder, aliases=False)
    (entry,) = found.entries
    assert found.senses("R&B") == ["R&B is music, as on R&B.", "R&B is an album."]
    assert (entry.lang, entry.labels, entry.ordered, entry.senses[1].count) == ("en", ("R&B",), True, 1)
    assert found.summary.left_out.total() == 2


@pytest.mark.parametrize("mark", ["<!-- {{disambig}} -->", "{{Needs disambiguation|date=May}}"])
def test_an_article_is_not_lost_to_what_only_looks_like_a_disambiguation_template(grouped, dump, mark):
    assert grouped(dump([(1, "Ely", f"'''Ely''' is a town.{mark}")])).senses("Ely") == ["Ely is a town."]


def test_a_lead_may_call_its_page_by_the_magic_word(grouped, dump):
    assert grouped(dump([(1, "Ely", "'''{{PAGENAME}}''' is a town.")])).senses("Ely") == ["Ely is a town."]


@pytest.mark.parametrize(
    ("before", "lead"),
    [
        ("", "A noun is a word that names a thing, and can be:"),
        ("", "四书是儒家的经典，分别是："),
        ('"More information:" "A guide"\n', "Ely is a town."),
        ("For other uses, see Ely (name).\n", "Ely is a town."),
    ],
)
def test_wikiextractor_s_lead_follows_a_hatnote_and_may_announce_a_list(grouped, file, before, lead):
    found = grouped(file(f'<doc id="1" url="?curid=1" title="Ely">\nEly\n\n{before}{lead}\n</doc>\n'))
    assert found.senses("Ely") == [lead]
