"""Counts and choices within groups, for all groups at once."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from .arrays import count_distinct, is_first, starts_of


def rank_in_run(ordered: np.ndarray) -> np.ndarray:
    """Each value's place, from 0, within its run of equal values."""
    places = np.arange(len(ordered))
    return places - np.maximum.accumulate(np.where(is_first(ordered), places, 0))


def best_of(group: np.ndarray, merit: np.ndarray, groups: int) -> np.ndarray:
    """The place of each group's greatest merit, the first on a tie; -1 for an empty group."""
    greatest = np.full(groups, -np.inf)
    np.maximum.at(greatest, group, merit.astype(float))
    places = np.flatnonzero(merit == greatest[group])
    best = np.full(groups, len(group))
    np.minimum.at(best, group[places], places)
    return np.where(best < len(group), best, -1)


def renumber(label: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """Labels of the kept groups counted from 0, and -1 for all others."""
    return look_up(np.where(keep, np.cumsum(keep) - 1, -1), label)


def look_up(values: np.ndarray, places: np.ndarray, missing: float = -1) -> np.ndarray:
    """`values[places]`, with `missing` for place -1."""
    return np.concatenate((values, [missing]))[places]


def tally(label: np.ndarray, groups: int = 0, weights: np.ndarray | None = None) -> np.ndarray:
    """The size or total weight of each group. Label -1 is no group."""
    return np.bincount(label + 1, weights, groups + 1)[1:]


def count_authors(label: np.ndarray, author: np.ndarray, groups: int = 0) -> np.ndarray:
    """The distinct authors of each group. Label -1 is no group."""
    inside = label >= 0
    return count_distinct(label[inside], author[inside], groups)


def extremes(label: np.ndarray, values: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest value of each group. Label -1 is no group."""
    least, greatest = np.full(groups + 1, np.inf), np.full(groups + 1, -np.inf)
    # `at` is quick only where the types agree.
    values = values.astype(float, copy=False)
    np.minimum.at(least, label, values)
    np.maximum.at(greatest, label, values)
    return least[:groups], greatest[:groups]


def quantiles(group: np.ndarray, values: np.ndarray, share: float) -> np.ndarray:
    """The value that this share of each group's lie below. Every group must have some."""
    sizes = tally(group)
    return values[
        np.lexsort((values, group))[starts_of(sizes)[:-1] + (share * (sizes - 1)).round().astype(np.int64)]
    ]


def components(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The connected component of each of `count` nodes, given links. Numbers follow their lowest nodes."""
    root = component_roots(count, first, second)
    return (np.cumsum(root == np.arange(count), dtype=np.int32) - 1)[root]


def links_to_roots(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The fewest links that give the same components, as (2, links): from each other node to its root."""
    root = component_roots(count, first, second)
    moved = np.flatnonzero(root != np.arange(count)).astype(np.int32)
    return np.array([moved, root[moved]])


def component_roots(count: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The lowest node that each node is connected to.

    Hooking each node to its lowest neighbour settles nearly all links of a dense cluster in one round,
    where scipy's connected_components would first sort them and take four times as long.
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


def incidence(label: np.ndarray, groups: int) -> sparse.csr_matrix:
    """Groups x items, with a 1 for each member."""
    members = np.flatnonzero(label >= 0)
    ones = np.ones(len(members), np.float32)
    return sparse.csr_matrix((ones, (label[members], members)), shape=(groups, len(label)))


def squared_lengths(vectors: np.ndarray) -> np.ndarray:
    """Of each row. With few columns, one at a time is far quicker than a sum along the rows."""
    total = np.zeros(len(vectors))
    for axis in vectors.T:
        total += axis * axis
    return total
