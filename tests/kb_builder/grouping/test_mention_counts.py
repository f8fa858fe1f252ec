import pytest

from kb_builder.grouping.mentions import MentionCounts
from spacy_primal import Entry, Sense


def entity(name, description="", alias=None, **fields):
    sense = Sense(id=f"{name} {description}", description=description, aliases=(alias,) if alias else (), **fields)
    return Entry(expression=name, senses=(sense,))


def mentions(*entries):
    """The mentions of the first entry's sense under its alias, or None if it gets no such measure."""
    (sense,) = entries[0].senses
    counted = MentionCounts(lambda: entries).added(sense, entries[0].expression, sense.aliases[0])
    return dict(counted.popularity).get("mentions")


ANN, BO = entity("Ann Lee", "A poet.", "Lee"), entity("Bo Lee", "A judge.", "Lee")


@pytest.mark.parametrize(
    ("text", "count"),
    [("By Ann Lee.", 1), ("Ann Lee on Ann Lee's life", 1), ("By Ann Leeds.", 0), ("JoAnn Lee", 0), ("ann lee", 0)],
)
def test_a_description_counts_once_where_it_has_the_whole_name(text, count):
    assert mentions(ANN, BO, entity("Book", text)) == count


def test_a_chinese_name_is_found_in_either_script_without_spaces():
    rivals = entity("诸葛亮", "", "诸葛"), entity("诸葛瑾", "", "诸葛")
    assert mentions(*rivals, entity("出师表", "丞相諸葛亮所作")) == 1


def test_a_namesake_shares_the_mentions_and_does_not_add_to_them():
    books = [entity(f"Book {n}", "By Ann Lee.") for n in range(6)]
    namesakes = entity("Ann Lee", "Ann Lee is a pilot."), entity("Ann Lee (film)", "Ann Lee is a film.")
    assert mentions(ANN, BO, *books, *namesakes) == 3


def test_names_are_not_counted_where_that_could_decide_nothing():
    book = entity("Book", "By Ann Lee.")
    assert mentions(ANN, book) is None
    assert mentions(entity("Ann Lee", "", "Lee", popularity=(("sitelinks", 3),)), BO, book) is None
    assert mentions(entity("Ann Lee", "", "Lee", count=3), BO, book) is None
