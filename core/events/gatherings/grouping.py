"""Divide gatherings into groups by shared words or a shared spot, and join the fragments of one event."""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from ...arrays import pack_pairs, starts_of, unique_pairs, unpack_pairs
from ...progress import Progress
from ...tallies import (
    best_of,
    components,
    count_authors,
    incidence,
    look_up,
    renumber,
    squared_lengths,
    tally,
)
from ...threads import map_on_threads
from ..baseline import Baseline, Sites, sites_of
from ..engine.clustering import cluster
from ..engine.neighbours import Neighbours
from ..model import GAP, LEAST_LLR, LIFT, MINORITY, NEAREST, PAUSE, ROUNDS, SEED_AUTHORS, SPOT
from ..settings import ScanSettings
from .bursts import Bursts
from .mixture import assign_visits
from .visits import Visits

# A wide gathering is compared with other days at so many of its visits.
_PROBES = 8


def find_spots(visits: Visits, baseline: Baseline, settings: ScanSettings, progress: Progress) -> np.ndarray:
    """Each visit's spot, or -1: its gathering where that is one crowd, else a tight cluster within it."""
    count = len(tally(visits.gathering))
    sprawls = sites_of(visits.gathering, visits.points, visits.time, count).radius > settings.eps_space
    wide = np.flatnonzero(sprawls & (tally(visits.gathering) >= 3 * _PROBES))
    sprawls[wide] = ~_unusual_throughout(visits, wide, baseline, progress.part(0, 0.2))
    rows = np.flatnonzero(sprawls[visits.gathering])
    spot = pack_pairs(visits.gathering, 0)
    if len(rows):
        rows = rows[np.argsort(visits.time[rows], kind="stable")]
        reach = SPOT * settings.eps_space, settings.eps_time
        close = Neighbours(visits.points[rows], visits.time[rows], *reach, progress.part(0.2, 0.3))
        spot[rows] |= cluster(close, SEED_AUTHORS, progress=progress.part(0.3, 1)).label
    return _numbered(spot)


def _unusual_throughout(
    visits: Visits, gatherings: np.ndarray, baseline: Baseline, progress: Progress
) -> np.ndarray:
    """Which gatherings are far busier than usual in most parts: a parade is, a high street is not."""
    sizes = tally(visits.gathering)
    steps = sizes[gatherings, None] * (np.arange(_PROBES) + 0.5) // _PROBES
    probes = (starts_of(sizes)[gatherings, None] + steps.astype(int)).ravel()
    time = visits.time[probes]
    sites = Sites(visits.points[probes], np.full(len(probes), np.inf), time, time)
    counts = baseline.of_crowds(sites, progress)
    unusual = (counts.observed >= LIFT * (counts.expected + 1)) & (counts.controls > 0)
    return unusual.reshape(-1, _PROBES).mean(axis=1) >= 1 - MINORITY


def find_groups(
    visits: Visits, spot: np.ndarray, bursts: Bursts, settings: ScanSettings, progress: Progress
) -> np.ndarray:
    """Each visit's group, or -1 for a passer-by."""

    def of_some(batch: slice) -> np.ndarray:
        some, their_bursts = visits.take(batch), bursts.among(batch)
        seed = _seeds(some, spot[batch], _topics(some, their_bursts, settings.eps_text))
        return assign_visits(some, seed, their_bursts, settings, progress)

    labels, groups = [np.empty(0, int)], 0
    for label in map_on_threads(of_some, visits.batches(), progress):
        labels.append(np.where(label >= 0, label + groups, -1))
        groups += label.max() + 1
    label = np.concatenate(labels)
    return renumber(label, tally(label) > 0)


def _topics(visits: Visits, bursts: Bursts, eps_text: float) -> np.ndarray:
    """Visits start under their strongest burst; then each topic joins a larger one that uses its words."""
    strength, users = bursts.llr, tally(bursts.burst, len(bursts))
    label = look_up(bursts.burst, best_of(bursts.visit, strength[bursts.burst], len(visits)))
    used = bursts.matrix(len(visits))
    for _ in range(ROUNDS if len(bursts) else 0):
        label = renumber(label, tally(label) > 0)
        sizes = tally(label)
        profile = incidence(label, len(sizes)) @ used
        # Pick one of a topic's words, then another user of it: how often are they in the other topic?
        flow = (profile @ sparse.diags(strength / users / (users - 1)) @ profile.T).tocoo()
        share = flow.data / (profile @ (strength / users))[flow.row]
        rank = np.argsort(np.argsort(sizes, kind="stable"))
        # Topics that all draw on one stock of words lean on no single other, but have little of their own.
        hollow = tally(flow.row, len(sizes), share * (flow.col != flow.row)) >= 1 - eps_text / 2
        leans = (share >= 1 - eps_text) | hollow[flow.row]
        able = np.flatnonzero((rank[flow.col] > rank[flow.row]) & leans)
        if not len(able):
            break
        best = best_of(flow.row[able], share[able], len(sizes))
        best = able[best[best >= 0]]
        label = look_up(components(len(sizes), flow.row[best], flow.col[best]), label)
    return renumber(label, count_authors(label, visits.author) >= SEED_AUTHORS)


def _seeds(visits: Visits, spot: np.ndarray, topic: np.ndarray) -> np.ndarray:
    """The topics, and the spots that have none. A spot where few speak up goes to its main topic."""
    spot = _numbered(spot)
    sizes, vocal = tally(spot), tally(spot, 0, topic >= 0)
    both = (spot >= 0) & (topic >= 0)
    spots, topics, pair = unique_pairs(spot[both], topic[both])
    main = look_up(topics, best_of(spots, tally(pair), len(sizes)))
    own = np.arange(len(sizes)) + topic.max() + 1
    seed_of_spot = np.select([vocal < 2, vocal < MINORITY * sizes], [own, main], -1)
    seed = np.where(topic >= 0, topic, look_up(seed_of_spot, spot))
    return renumber(seed, count_authors(seed, visits.author) >= SEED_AUTHORS)


def _numbered(label: np.ndarray) -> np.ndarray:
    """Labels of any size as 0, 1, 2 and so on; -1 stays."""
    return np.unique(np.append(label, -1), return_inverse=True)[1][:-1] - 1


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
