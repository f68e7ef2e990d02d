import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tweet_atlas.core.tallies import components, links_to_roots

NODES = 40


@given(st.lists(st.tuples(st.integers(0, NODES - 1), st.integers(0, NODES - 1)), max_size=60))
def test_components_are_those_of_scipy(links):
    first, second = np.array(links, np.int64).reshape(-1, 2).T
    graph = sparse.coo_matrix((np.ones(len(links)), (first, second)), shape=(NODES, NODES))
    count, expected = connected_components(graph, directed=False)
    assert np.array_equal(components(NODES, first, second), expected)
    fewest = links_to_roots(NODES, first, second)
    assert fewest.shape == (2, NODES - count)
    assert np.array_equal(components(NODES, *fewest), expected)
