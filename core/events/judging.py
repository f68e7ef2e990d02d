"""Which groups are events, which are landmarks, and which are neither."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..progress import Progress
from .bursts import LIFT, Bursts
from .grouping import SEED_AUTHORS
from .scene import Scene
from .tallies import best_of, incidence, look_up, renumber, surprise, tally, voices
from .usual import BASE_AUTHORS, History, sites_of
from .visits import Visits
from .wording import Wording

# An author counts in full until each of their words at a place comes this often on average.
REPEATS = 3.0
# A place with this many authors even on its quiet days is a landmark.
BUSY_AUTHORS = 1.0


@dataclass(frozen=True)
class Evidence:
    """`group` and `on_topic` have a value for each tweet, all else for each group.

    `authors` discounts those who repeat themselves, and `usual` is NaN with too few other days.
    `words` is the surprise of the group's strongest word, which `word_authors` of its authors use.
    """

    group: np.ndarray
    on_topic: np.ndarray
    place: np.ndarray
    authors: np.ndarray
    usual: np.ndarray
    words: np.ndarray
    word_authors: np.ndarray


@dataclass(frozen=True)
class Verdict:
    """For each tweet its event and its landmark, numbered by rank from 0, or -1; and their scores."""

    event: np.ndarray
    event_score: np.ndarray
    landmark: np.ndarray
    landmark_score: np.ndarray


def weigh(
    scene: Scene,
    visits: Visits,
    label: np.ndarray,
    bursts: Bursts,
    wording: Wording | None,
    history: History,
    eps_space: float,
    progress: Progress,
) -> Evidence:
    """`label` is the group of each visit."""
    count = int(label.max(initial=-1)) + 1
    group = visits.to_tweets(label)
    sites = sites_of(group, scene.points, scene.time, count)
    usual = history.at_places(sites, progress.part(0, 0.7))
    place = _places(sites.centre, eps_space / 2)
    heads = voices(group, scene.voice, count)
    authors = (
        heads
        if wording is None
        else _original_authors(group, place, scene.voice, wording, progress.part(0.7, 1))
    )

    inside = label[bursts.visit] >= 0
    visit, burst = bursts.visit[inside], bursts.burst[inside]
    terms, term = np.unique(label[visit] << 32 | burst, return_inverse=True)
    users = voices(term, visits.voice[visit])
    strength = surprise(users - 1, bursts.expected[terms & 0xFFFFFFFF])
    best = best_of(terms >> 32, strength, count)
    on_topic = np.zeros(len(visits) + 1, bool)
    on_topic[visit[users[term] > 2]] = True
    word_authors = look_up(users, best, 0) * authors / heads
    return Evidence(
        group, on_topic[visits.of_tweet], place, authors, usual, look_up(strength, best, 0), word_authors
    )


def judge(evidence: Evidence, voice: np.ndarray, min_authors: int, min_score: float) -> Verdict:
    """An event is an unusual crowd or, in a crowd of the usual size, those who use an unusual word."""
    usual = np.nan_to_num(evidence.usual)
    crowded = evidence.authors >= LIFT * usual
    score = evidence.words + crowded * surprise(evidence.authors, usual + BASE_AUTHORS)
    authors = np.where(crowded, evidence.authors, evidence.word_authors)
    # A part of an author is rounded, so that one fan who repeats a tag does not sink an event.
    is_event = (np.round(authors) >= min_authors) & (score >= min_score)
    event = np.where(look_up(crowded, evidence.group, False) | evidence.on_topic, evidence.group, -1)
    event, event_score = _ranked(event, score, is_event)

    busy = np.where(
        (usual >= BUSY_AUTHORS) & (np.round(evidence.authors) >= SEED_AUTHORS), evidence.place, -1
    )
    place = np.where(event < 0, look_up(busy, evidence.group), -1)
    visitors = voices(place, voice)
    # The same few accounts, day after day, make no landmark.
    landmark, landmark_score = _ranked(place, visitors, visitors >= 2 * min_authors)
    return Verdict(event, event_score, landmark, landmark_score)


def _ranked(label: np.ndarray, score: np.ndarray, keep: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(-score[keep], kind="stable")
    return look_up(np.argsort(order), renumber(label, keep)), score[keep][order]


def _places(centre: np.ndarray, reach: float) -> np.ndarray:
    """One number for the groups of all days at one place: each goes to the most used point within reach."""
    if not len(centre):
        return np.empty(0, int)
    points, point, groups = np.unique(
        np.round(2 * centre / reach), axis=0, return_inverse=True, return_counts=True
    )
    first, second = cKDTree(points).query_pairs(2, output_type="ndarray").T
    first, second = (
        np.concatenate([np.arange(len(points)), *ends]) for ends in ((first, second), (second, first))
    )
    order = np.lexsort((second, first))
    first, second = first[order], second[order]
    leader = second[best_of(first, groups[second], len(points))]
    return leader[point.ravel()]


def _original_authors(
    group: np.ndarray, place: np.ndarray, voice: np.ndarray, wording: Wording, progress: Progress
) -> np.ndarray:
    """Each group's authors, where one who keeps posting the same words at that place counts for less."""
    rows = np.flatnonzero(group >= 0)
    regular = np.unique(place[group[rows]] << 32 | voice[rows], return_inverse=True)[1]
    often = tally(regular) > REPEATS
    label = np.full(len(group), -1)
    label[rows] = renumber(regular, often)
    tweets_of = incidence(label, int(often.sum()))
    originality = np.ones(tweets_of.shape[0])
    for some in progress.chunks(len(originality), 5000):
        said = wording.said_by(tweets_of[some])
        originality[some] = np.minimum(
            1, (REPEATS * said.getnnz(axis=1) + 1e-9) / (said.sum(axis=1).A1 + 1e-9)
        )
    once = rows[np.unique(group[rows] << 32 | voice[rows], return_index=True)[1]]
    return tally(group[once], len(place), look_up(originality, label[once], 1))
