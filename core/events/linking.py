"""Connected parts of a graph with very many links."""

from __future__ import annotations

import numpy as np


def stars(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Links from each linked node straight to its root."""
    root = roots(count, first, second)
    moved = np.flatnonzero(root != np.arange(count)).astype(np.int32)
    return np.array([moved, root[moved]])


def roots(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The lowest node that each node is connected to.

    Hooking each node to its lowest neighbour settles nearly all links of a dense cluster in one round,
    where scipy's connected_components would first sort them.
    """
    root = np.arange(count, dtype=first.dtype)
    while len(first):
        np.minimum.at(root, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(root, higher := root.take(root)):
            root = higher
        first, second = root.take(first), root.take(second)
        unsettled = first != second
        first, second = first.compress(unsettled), second.compress(unsettled)
    return root
