import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from nodecast.graph.hashing import number


def check(chunks, kind):
    column = pa.chunked_array(chunks, kind)[1:]
    first = {}
    expected = [first.setdefault(name, len(first)) for name in column.to_pylist()]
    names, codes = number(column)
    assert (names.to_pylist(), codes.tolist()) == (list(first), expected)


@given(st.lists(st.lists(st.text("a\0ÿ", min_size=1, max_size=12), min_size=2), min_size=1), st.booleans())
def test_text_is_numbered_as_a_dictionary_does(chunks, large):
    check(chunks, pa.large_string() if large else pa.string())


def test_a_table_that_has_to_grow():
    check([np.random.default_rng(0).integers(-150_000, 150_000, 400_000).astype(str).tolist()], pa.string())
