import pytest

from spacy_primal.errors import PrimalError


def wiki(*pages, header=""):
    body = "".join(f"<page><title>{title}</title><ns>0</ns>{revisions}</page>" for title, revisions in pages)
    return f'<mediawiki xml:lang="en"><siteinfo>{header}</siteinfo>{body}</mediawiki>'


def revision(text, fields=""):
    return f"<revision>{fields}<text>{text}</text></revision>"


@pytest.mark.parametrize(
    "other",
    [
        revision("Old.", "<id>11</id><timestamp>2004-01-01T00:00:00Z</timestamp>"),
        revision("Old.", "<id>9</id><timestamp>2020-01-01T00:00:00Z</timestamp>"),
        '<revision><id>12</id><timestamp>2021-01-01T00:00:00Z</timestamp><text deleted="deleted"/></revision>',
    ],
)
def test_the_newest_visible_revision_is_read(grouped, file, other):
    newest = revision("New.", "<id>10</id><timestamp>2020-01-01T00:00:00Z</timestamp>")
    assert grouped(file(wiki(("Ely", newest + other)))).senses("Ely") == ["New."]


def test_a_case_sensitive_wiki_s_links_keep_their_case(grouped, file):
    pages = ("eel", revision("A fish.")), ("Eel", revision("A river.")), ("Pie", revision("Of [[eel]], [[eel]]."))
    found = grouped(file(wiki(*pages, header="<case>case-sensitive</case>")))
    assert found.senses("eel", "count") == [2, 0]


def test_wikibase_entities_are_refused(grouped, file):
    with pytest.raises(PrimalError, match="JSON dump"):
        grouped(file(wiki(("Q5", revision('{"type":"item"}', "<model>wikibase-item</model>")))))
