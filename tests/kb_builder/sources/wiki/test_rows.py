import pytest

TEXTS = {
    "Mast (ship)": "A mast is a spar.\n\nKinds\nThere are many.",
    "Mast": "Mast may refer to:\n\nSailing\n Mast (ship), a spar\n Mast, Ohio, a town\n"
    ' Masts of note, a book\n "Mast" (song) (1999)\n\nSee also\n Mastic',
    "Mast, Ohio": "Mast is a town.",
    "Mast (song)": "Mast is a song.",
    "Oar": "An oar is a pole.",
    "Oar (band)": "Oar is a band.",
}
ROWS = [
    {"id": str(9 - at), "url": f"https://simple.wikipedia.org/wiki/{title}", "title": title, "text": text}
    for at, (title, text) in enumerate(TEXTS.items())
]


@pytest.mark.parametrize("writer", ["jsonl", "parquet"])
def test_rows_of_plain_text_group_and_label_as_a_dump_does(grouped, request, writer):
    found = grouped(request.getfixturevalue(writer)(ROWS))
    assert found.senses("Mast", "title", lang="en") == ["Mast (song)", "Mast, Ohio", "Mast (ship)", None]
    assert found.senses("Mast")[2:] == ["A mast is a spar.", "Masts of note, a book"]
    assert found.entry("Mast").labels is None
    assert found.senses("Oar", "id") == ["Oar_(band)", "Oar"] and found.entry("Oar").labels == ("Oar",)


@pytest.mark.parametrize("writer", ["jsonl", "parquet"])
def test_enterprise_gives_abstracts_redirects_lists_and_links(grouped, request, writer):
    def page(number, name, abstract, wikitext, redirects=(), namespace=0):
        return {
            "name": name,
            "identifier": number,
            "abstract": abstract,
            "url": f"https://en.wikipedia.org/wiki/{name}",
            "namespace": {"identifier": namespace},
            "in_language": {"identifier": "en"},
            "redirects": [{"name": name} for name in redirects],
            "article_body": {"wikitext": wikitext},
        }

    pages = [
        page(1, "Mast (ship)", "A mast is a 9 m spar.\nMore.", "A '''mast''' is a {{x}} spar.", ["Mainmast"]),
        page(2, "Mast", "Mast may refer to:", "* [[Mast (ship)]]\n* [[Mast, Ohio]], a town\n{{disambiguation}}"),
        page(3, "Sail", "A sail is a sheet.", "A '''sail''' hangs from a [[Mast (ship)|mast]]."),
        page(4, "Category:Boats", "Boats.", "Boats.", namespace=14),
    ]
    found = grouped(request.getfixturevalue(writer)(pages))
    assert [(s.id, s.count) for s in found.entry("Mast").senses] == [("Mast_(ship)", 1), ("Mast,_Ohio", 0)]
    assert found.senses("Mainmast") == ["A mast is a 9 m spar."] and "Category:Boats" not in found.expressions


def test_a_row_without_wikitext_is_a_list_by_its_short_description(grouped, jsonl):
    page = {"identifier": 1, "url": "https://en.wikipedia.org/wiki/Mast", "in_language": {"identifier": "en"}}
    pages = [
        page | {"name": "Mast", "description": "Topics referred to by the same term"},
        page | {"name": "Mast (ship)", "description": "A spar"},
    ]
    assert grouped(jsonl(pages)).senses("Mast") == ["A spar"]
