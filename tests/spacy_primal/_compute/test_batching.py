import itertools

from hypothesis import given
from hypothesis import strategies as st

from spacy_primal._compute.batching import batches


@given(st.lists(st.integers(0, 15)))
def test_batches_keep_the_order_and_the_limits_and_are_full(sizes):
    cut = list(batches(sizes, int, 10, 4))
    assert [size for batch in cut for size in batch] == sizes
    assert all(0 < len(batch) <= 4 and (sum(batch) <= 10 or len(batch) == 1) for batch in cut)
    for batch, following in itertools.pairwise(cut):
        assert len(batch) == 4 or sum(batch) >= 10 or sum(batch) + following[0] > 10
