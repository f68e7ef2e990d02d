"""Which groups are events, which are landmarks, and which are neither."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ...durations import DAY
from ...progress import Progress
from ...tallies import best_of, extremes, incidence, look_up, renumber, surprise, tally, voices
from ...text.wording import Wording
from ..scene import Scene
from .bursts import LIFT, Bursts
from .grouping import SEED_AUTHORS
from .usual import BASE_AUTHORS, History, sites_of
from .visits import Visits

# An author whose words at one place each come more often than this, on average, counts as half or less.
REPEATS = 3.0
MACHINE_REPEATS = 3 * REPEATS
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
    diversity: np.ndarray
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
    on_topic, words, users = _strongest_words(visits, label, count, bursts)

    repeats = _repeats(look_up(place, group), scene.voice, wording, progress.part(0.7, 1))
    heads, authors, _ = _authorship(group, scene.voice, repeats, count)
    # A machine that happens to stand among people is no part of their crowd.
    machine = (repeats > MACHINE_REPEATS) & ~on_topic & look_up(2 * authors > heads, group, False)
    group = np.where(machine, -1, group)
    heads, authors, diversity = _authorship(group, scene.voice, repeats, count)
    return Evidence(group, on_topic, place, authors, diversity, usual, words, users * authors / heads)


def judge(
    evidence: Evidence, scene: Scene, min_authors: int, min_score: float, min_diversity: float
) -> Verdict:
    """An event is an unusual crowd or, in a crowd of the usual size, those who use an unusual word."""
    usual = np.nan_to_num(evidence.usual)
    crowded = evidence.authors >= LIFT * usual
    score = evidence.words + crowded * surprise(evidence.authors, usual + BASE_AUTHORS)
    authors = np.where(crowded, evidence.authors, evidence.word_authors)
    # A part of an author is rounded, so that one fan who repeats a tag does not sink an event.
    is_event = (np.round(authors) >= min_authors) & (score >= min_score)
    is_event &= evidence.diversity >= min_diversity
    event = np.where(look_up(crowded, evidence.group, False) | evidence.on_topic, evidence.group, -1)
    event, event_score = _ranked(event, score, is_event)

    busy = np.where(
        (usual >= BUSY_AUTHORS) & (np.round(evidence.authors) >= SEED_AUTHORS), evidence.place, -1
    )
    place = np.where(event < 0, look_up(busy, evidence.group), -1)
    visitors = voices(place, scene.voice)
    first, last = extremes(place, scene.time, len(visitors))
    # The same few accounts, day after day, make no landmark, and nor does the crowd of a single day.
    landmark, landmark_score = _ranked(place, visitors, (visitors >= 2 * min_authors) & (last - first > DAY))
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


def _strongest_words(
    visits: Visits, label: np.ndarray, count: int, bursts: Bursts
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tweets whose author uses a burst of their group; and each group's best: its surprise and users."""
    inside = label[bursts.visit] >= 0
    visit, burst = bursts.visit[inside], bursts.burst[inside]
    terms, term = np.unique(label[visit] << 32 | burst, return_inverse=True)
    users = voices(term, visits.voice[visit])
    strength = surprise(users - 1, bursts.expected[terms & 0xFFFFFFFF])
    best = best_of(terms >> 32, strength, count)
    on_topic = tally(visit[users[term] >= SEED_AUTHORS], len(visits)) > 0
    return look_up(on_topic, visits.of_tweet, False), look_up(strength, best, 0), look_up(users, best, 0)


def _authorship(
    group: np.ndarray, voice: np.ndarray, repeats: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each group's accounts, what they are worth as authors, and accounts per tweet without the busiest."""
    rows = np.flatnonzero(group >= 0)
    _, first, tweets = np.unique(group[rows] << 32 | voice[rows], return_index=True, return_counts=True)
    group, repeats = group[rows[first]], repeats[rows[first]]
    heads = tally(group, count)
    worth = np.where(repeats > REPEATS, np.minimum(0.5, REPEATS / repeats), 1)
    by_others = tally(group, count, tweets) - extremes(group, tweets.astype(float), count)[1]
    return heads, tally(group, count, worth), (heads - 1) / np.maximum(by_others, 1)


def _repeats(place: np.ndarray, voice: np.ndarray, wording: Wording | None, progress: Progress) -> np.ndarray:
    """For each tweet, how often its author uses each of their words at its place; 1 for the occasional."""
    if wording is None:
        return np.ones(len(place))
    rows = np.flatnonzero(place >= 0)
    regular = np.unique(place[rows] << 32 | voice[rows], return_inverse=True)[1]
    often = tally(regular) > REPEATS
    label = np.full(len(place), -1)
    label[rows] = renumber(regular, often)
    tweets_of = incidence(label, int(often.sum()))
    repeats = np.ones(tweets_of.shape[0])
    for some in progress.chunks(len(repeats), 5000):
        _, speaker, uses = wording.said_by(tweets_of[some])
        count = some.stop - some.start
        repeats[some] = np.maximum(tally(speaker, count, uses) / np.maximum(tally(speaker, count), 1), 1)
    return look_up(repeats, label, 1)
