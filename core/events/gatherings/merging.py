"""Join the fragments of an event that a pause, a second entrance or a second hashtag has parted."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import pack_pairs, unpack_pairs
from ...tallies import best_of, components, count_authors, look_up, squared_lengths, tally
from ..baseline import sites_of
from ..model import GAP, LEAST_LLR, LIFT, NEAREST, PAUSE
from ..settings import ScanSettings
from .bursts import Bursts
from .visits import Visits


def merge_fragments(visits: Visits, label: np.ndarray, bursts: Bursts, settings: ScanSettings) -> np.ndarray:
    """A group joins one nearby that has the same leading word, or a larger one whose leading word it uses."""
    group = label[bursts.visit]
    inside = np.flatnonzero(group >= 0)
    if not len(inside):
        return label
    authors = count_authors(label, visits.author)
    burst = bursts.burst[inside]
    terms, term = np.unique(pack_pairs(group[inside], bursts.word[burst]), return_inverse=True)
    users = count_authors(term, visits.author[bursts.visit[inside]])
    weight = np.bincount(term, np.log(bursts.authors / bursts.expected)[burst])
    groups, words = unpack_pairs(terms)
    lead = look_up(words, best_of(groups, weight, len(authors)))

    part, whole = _adjacent(visits, label, len(authors), settings)
    wanted = pack_pairs(part, lead[whole])
    found = np.minimum(np.searchsorted(terms, wanted), len(terms) - 1)
    follows = users[found] >= max(0.5, 1 - settings.eps_text) * authors[part]
    joins = (terms[found] == wanted) & (
        (lead[part] == lead[whole]) | (follows & (authors[part] <= authors[whole]))
    )
    return look_up(components(len(authors), part[joins], whole[joins]).astype(int), label)


def _adjacent(
    visits: Visits, label: np.ndarray, count: int, settings: ScanSettings
) -> tuple[np.ndarray, np.ndarray]:
    sites = sites_of(label, visits.points, visits.time, count)
    middle = (sites.start + sites.end) / 2
    space = np.column_stack([sites.centre / GAP / settings.eps_space, middle / PAUSE / settings.eps_time])
    nearest = cKDTree(space).query(space, 2 * NEAREST, distance_upper_bound=4)[1]
    first, column = np.nonzero(nearest < count)
    second = nearest[first, column]
    reach = GAP * settings.eps_space + sites.radius[first] + sites.radius[second]
    pause = np.maximum(sites.start[first] - sites.end[second], sites.start[second] - sites.end[first])
    near = squared_lengths(sites.centre[first] - sites.centre[second]) <= reach**2
    rate = tally(label, count) / (sites.end - sites.start + settings.eps_time)
    missed = np.minimum(rate[first], rate[second]) * (pause - settings.eps_time)
    # A pause that even the quieter side would have filled parts two shows.
    near &= (pause <= PAUSE * settings.eps_time) & (missed <= LIFT * LEAST_LLR)
    return first[near], second[near]
