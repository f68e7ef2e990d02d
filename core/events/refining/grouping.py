"""Divide gatherings into groups: seeds from shared words or a shared spot, then everyone who fits them."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from ...arrays import starts_of
from ...progress import Progress
from ...tallies import best_of, components, incidence, look_up, renumber, tally, voices
from ...threads import map_on_threads
from ..clustering import cluster
from ..neighbours import Neighbours
from ..settings import ScanSettings
from .attaching import attach
from .bursts import LIFT, Bursts
from .usual import BASE_AUTHORS, History, Sites, sites_of
from .visits import Visits

# Two people who share a word or a spot are a coincidence or a couple.
SEED_AUTHORS = 3
MERGING_ROUNDS = 4
# The reach within one venue, as a share of EPS_SPACE.
SPOT = 0.25
# With fewer than this share of a spot in topics, the silent are the crowd and not passers-by.
FEW_SPEAK = 0.2
# A wide gathering is compared with other days at so many of its visits.
PROBES = 8


def find_spots(visits: Visits, history: History, settings: ScanSettings, progress: Progress) -> np.ndarray:
    """Each visit's spot, or -1: its gathering where that is one crowd, else a tight cluster within it."""
    count = len(tally(visits.gathering))
    sprawls = sites_of(visits.gathering, visits.points, visits.time, count).radius > settings.eps_space
    wide = np.flatnonzero(sprawls & (tally(visits.gathering) >= 3 * PROBES))
    sprawls[wide] = ~_unusual_throughout(visits, wide, history, progress.part(0, 0.2))
    rows = np.flatnonzero(sprawls[visits.gathering])
    spot = visits.gathering << 32
    if len(rows):
        rows = rows[np.argsort(visits.time[rows], kind="stable")]
        reach = SPOT * settings.eps_space, settings.eps_time
        close = Neighbours(visits.points[rows], visits.time[rows], *reach, progress.part(0.2, 0.3))
        spot[rows] |= cluster(close, SEED_AUTHORS, progress=progress.part(0.3, 1)).label
    return _numbered(spot)


def _unusual_throughout(
    visits: Visits, gatherings: np.ndarray, history: History, progress: Progress
) -> np.ndarray:
    """Which gatherings are far busier than usual in most parts: a parade is, a high street is not."""
    sizes = tally(visits.gathering)
    tweets_each = tally(visits.to_tweets(visits.gathering))[gatherings, None] / sizes[gatherings, None]
    steps = sizes[gatherings, None] * (np.arange(PROBES) + 0.5) // PROBES
    probes = (starts_of(sizes)[gatherings, None] + steps.astype(int)).ravel()
    time = visits.time[probes]
    sites = Sites(visits.points[probes], np.full(len(probes), np.inf), time, time)
    usual = history.at_places(sites, progress).reshape(-1, PROBES)
    crowd = visits.crowd[probes].reshape(-1, PROBES) / tweets_each
    return np.mean(crowd >= LIFT * (usual + 2 * BASE_AUTHORS), axis=1) >= 0.75


def find_groups(
    visits: Visits, spot: np.ndarray, bursts: Bursts, settings: ScanSettings, progress: Progress
) -> np.ndarray:
    """Each visit's group, or -1 for a passer-by."""

    def of_some(batch: slice) -> np.ndarray:
        some, their_bursts = visits.take(batch), bursts.among(batch)
        seed = _seeds(some, spot[batch], _topics(some, their_bursts, settings.eps_text))
        return attach(some, seed, their_bursts, settings, progress)

    labels, groups = [np.empty(0, int)], 0
    for label in map_on_threads(of_some, visits.batches(), progress):
        labels.append(np.where(label >= 0, label + groups, -1))
        groups += label.max() + 1
    label = np.concatenate(labels)
    return renumber(label, tally(label) > 0)


def _topics(visits: Visits, bursts: Bursts, eps_text: float) -> np.ndarray:
    """Visits start under their strongest burst; then each topic joins a larger one that uses its words."""
    strength, users = bursts.surprise, tally(bursts.burst, len(bursts))
    label = look_up(bursts.burst, best_of(bursts.visit, strength[bursts.burst], len(visits)))
    used = bursts.matrix(len(visits))
    for _ in range(MERGING_ROUNDS if len(bursts) else 0):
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
    return renumber(label, voices(label, visits.voice) >= SEED_AUTHORS)


def _seeds(visits: Visits, spot: np.ndarray, topic: np.ndarray) -> np.ndarray:
    """The topics, and the spots that have none. A spot where few speak up goes to its main topic."""
    spot = _numbered(spot)
    sizes, vocal = tally(spot), tally(spot, 0, topic >= 0)
    both = (spot >= 0) & (topic >= 0)
    pairs, members = np.unique(spot[both] << 32 | topic[both], return_counts=True)
    main = look_up(pairs & 0xFFFFFFFF, best_of(pairs >> 32, members, len(sizes)))
    own = np.arange(len(sizes)) + topic.max() + 1
    seed_of_spot = np.select([vocal < 2, vocal < FEW_SPEAK * sizes], [own, main], -1)
    seed = np.where(topic >= 0, topic, look_up(seed_of_spot, spot))
    return renumber(seed, voices(seed, visits.voice) >= SEED_AUTHORS)


def _numbered(label: np.ndarray) -> np.ndarray:
    """Labels of any size as 0, 1, 2 and so on; -1 stays."""
    return np.unique(np.append(label, -1), return_inverse=True)[1][:-1] - 1
