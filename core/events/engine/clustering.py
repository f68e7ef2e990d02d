"""Density-connected clusters from neighbour pairs: core tweets, their links, then the border."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import distinct, is_first
from ...progress import SILENT, Progress
from ...tallies import component_roots, links_to_roots
from .neighbours import Neighbours
from .pairs import Pairs

_LINKS_BEFORE_MERGING = 2_000_000


@dataclass(frozen=True)
class Clusters:
    """For each tweet of a pattern: its cluster (-1 for noise), whether it is core, and its neighbour count.

    Clusters are numbered from 0 in the order of their first core tweet.
    """

    label: np.ndarray
    core: np.ndarray
    sizes: np.ndarray


def cluster(
    neighbours: Neighbours,
    min_tweets: int,
    author: np.ndarray | None = None,
    diversity: float = 0.0,
    progress: Progress = SILENT,
) -> Clusters:
    """Generalised DBSCAN.

    A tweet is core when it has `min_tweets` neighbours, itself included, and distinct authors make up
    at least `diversity` of them. A border tweet joins its nearest core neighbour, the earliest on a tie.

    >>> points, time = np.array([[0.0, 0], [10, 0], [20, 0], [500, 0]]), np.arange(4.0)
    >>> cluster(Neighbours(points, time, eps_space=15, eps_time=60), min_tweets=3).label.tolist()
    [0, 0, 0, -1]
    """
    count = len(neighbours)
    core, sizes = np.zeros(count, bool), np.zeros(count, np.int32)
    authors = author if diversity > 0 else None
    settled = neighbours.map(
        lambda pairs: _core_flags(pairs, min_tweets, authors, diversity), progress.part(0, 0.7)
    )
    for tweets, flags, counts in settled:
        core[tweets], sizes[tweets] = flags, counts

    # Links wait for all flags: a block cannot know whether the tweets in its margin are core.
    nearest_core = np.where(core, np.arange(count, dtype=np.int32), -1)
    links = [np.empty((2, 0), np.int32)]
    waiting = 0
    joined = neighbours.map(lambda pairs: _join(pairs, core, neighbours), progress.part(0.7, 1))
    for block_links, border, their_core in joined:
        nearest_core[border] = their_core
        links.append(block_links)
        waiting += block_links.shape[1]
        if waiting > max(count, _LINKS_BEFORE_MERGING):
            links, waiting = [links_to_roots(count, *np.hstack(links))], 0
    root = component_roots(count, *np.hstack(links))
    number = np.cumsum(core & (root == np.arange(count)), dtype=np.int32) - 1
    return Clusters(np.where(nearest_core >= 0, number[root[nearest_core]], -1), core, sizes)


def _core_flags(
    pairs: Pairs, min_tweets: int, author: np.ndarray | None, diversity: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    sizes = pairs.sizes()
    core = sizes >= min_tweets
    if author is not None and core.any():
        authors = author[pairs.tweets]
        # No neighbourhood has more repeats of authors than its whole block, which settles the large ones.
        unsure = core & ((sizes - (len(authors) - len(distinct(authors)))) / sizes < diversity)
        if unsure.any():
            chosen = pairs.own.copy()
            chosen[pairs.own] = unsure
            core[unsure] = pairs.voices(chosen, authors) / sizes[unsure] >= diversity
    return pairs.tweets[pairs.own], core, sizes


def _join(
    pairs: Pairs, core: np.ndarray, neighbours: Neighbours
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As few links as join the block's core tweets; its own border tweets; and their nearest core tweets."""
    links, border, candidate = (pairs.tweets[part] for part in pairs.links(core[pairs.tweets]))
    order = np.lexsort((candidate, neighbours.separation(border, candidate), border))
    nearest = order[is_first(border[order])]
    return links, border[nearest], candidate[nearest]
