import pytest


@pytest.fixture
def kb(make_kb, ranked):
    return make_kb(
        [
            ranked(
                "apple",
                ("Q89", "The fruit of a tree.", 0.8, {"prior": 0.5, "votes": {"pattern": 0.7, "relation": 0.1}}),
                (
                    "Q312",
                    "A computer maker.",
                    0.15,
                    {"derived_from": "Q89", "votes": {"pattern": 0.2, "relation": 0.6}},
                ),
                ("Q9", "A film about the maker.", 0.04, {"derived_from": "Q312", "title": "Apple (film)"}),
                ("Q10", "A singer's surname.", 0.01, {}),
            ),
            ranked("apple", ("F1", "Une marque.", 1.0, {}), lang="fr"),
            ranked("苹果", ("水果", "一种水果。", 0.55, {}), ("公司", "一家公司。", 0.45, {}), lang="zh"),
            ranked("Newton", ("N1", "A village.", 0.5, {}), ("N2", "Another village.", 0.5, {}), has_primal=0.3),
            ranked("Straße", ("S1", "Ein Weg.", 1.0, {}), ("S2", "Ein Film.", 0.0, {}), lang="de", basis="label"),
            ranked("apple pie"),
        ]
    )


@pytest.fixture
def countries(make_kb, ranked):
    """A KB in which an entity has every field, and stands under an alias and in a second language."""
    fields = {"name": "Germany", "iri": "https://kb.test/Q183", "types": ("Q6256", "Q7"), "broader": ("Q46",)}
    return make_kb(
        [
            ranked("country", ("Q6256", "A state.", 1.0, {})),
            ranked("Europe", ("Q46", "A continent.", 1.0, {})),
            ranked("FRG", ("Q183", "A country.", 1.0, fields | {"by_alias": True})),
            ranked("Germany", ("Q183", "A country.", 1.0, fields | {"aliases": ("FRG", "Deutschland")})),
            ranked("德国", ("Q183", "一个国家。", 1.0, {}), lang="zh"),
        ]
    )
