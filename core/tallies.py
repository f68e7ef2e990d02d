"""Counts and choices within groups, for all groups at once."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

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
    return np.append(values, missing)[places]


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
    """The connected group of each node, given links."""
    graph = sparse.coo_matrix((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(graph, directed=False)[1]


def incidence(label: np.ndarray, groups: int) -> sparse.csr_matrix:
    """Groups x items, with a 1 for each member."""
    members = np.flatnonzero(label >= 0)
    ones = np.ones(len(members), np.float32)
    return sparse.csr_matrix((ones, (label[members], members)), shape=(groups, len(label)))


def squared_lengths(vectors: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", vectors, vectors)
