"""Score each group against the baseline, and tell events from landmarks and from neither."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import count_distinct, unique_pairs
from ...automation import Automation
from ...durations import DAY
from ...progress import Progress
from ...tallies import best_of, count_authors, extremes, look_up, squared_lengths, tally
from ..baseline import Baseline, Sites, sites_of
from ..model import LANDMARK_AUTHORS, LIFT, MINORITY, SEED_AUTHORS, WIDE_AUTHORS, llr
from ..pattern import PointPattern
from .bursts import Bursts
from .visits import Visits


@dataclass(frozen=True)
class Evidence:
    """`group` and `member` have a value for each tweet, and all else one for each group.

    member: would be in the group's event. In a crowd of the usual size, only those who use its words are.
    accounts, voices: the members' accounts, and those of them that speak for themselves.
    score, relayed_score: the log-likelihood ratio by voices, and as if every account were one.
    word: the group's strongest word, or -1.
    place: one number for the groups of all days at one spot.
    expected, controls: the authors there on an ordinary day, and how many days show that.
    """

    group: np.ndarray
    member: np.ndarray
    accounts: np.ndarray
    voices: np.ndarray
    diversity: np.ndarray
    score: np.ndarray
    relayed_score: np.ndarray
    word: np.ndarray
    place: np.ndarray
    expected: np.ndarray
    controls: np.ndarray


def weigh(
    pattern: PointPattern,
    visits: Visits,
    label: np.ndarray,
    bursts: Bursts,
    automation: Automation,
    baseline: Baseline,
    eps_space: float,
    progress: Progress,
) -> Evidence:
    """`label` is the group of each visit. The score adds two ratios: the crowd's and its strongest word's."""
    count = int(label.max(initial=-1)) + 1
    group, author = visits.to_tweets(label), pattern.author
    sites = _sites(group, pattern, count, eps_space)
    counts = baseline.of_crowds(sites, progress)
    on_topic, word, word_users, word_expected = _strongest_words(visits, label, count, bursts)

    accounts = count_authors(group, author, count)
    people = count_authors(np.where(automation.independent, group, -1), author, count)
    # A machine that happens to stand among people is no part of their crowd.
    bystander = automation.automated & ~on_topic & look_up(2 * people > accounts, group, False)
    group = np.where(bystander, -1, group)
    accounts = count_authors(group, author, count)

    crowd = np.minimum(accounts, counts.observed)
    crowded = crowd >= LIFT * counts.expected
    member = look_up(crowded, group, False) | (on_topic & (group >= 0))

    # With no other day to show what is usual there, a word must be one that the crowd shares.
    has_word = (counts.controls > 0) | (word_users >= MINORITY * accounts)

    def score(worth: np.ndarray | float) -> np.ndarray:
        # The first user of a word is free: some word has to be used.
        of_word = llr(word_users * worth - 1, word_expected) * has_word
        return of_word + (crowd >= LIFT * counts.lately) * llr(crowd * worth, counts.lately, counts.controls)

    members = np.where(member, group, -1)
    return Evidence(
        group=group,
        member=member,
        accounts=count_authors(members, author, count),
        voices=count_authors(np.where(automation.independent, members, -1), author, count),
        diversity=_diversity(group, author, count),
        score=score(people / np.maximum(accounts, 1)),
        relayed_score=score(1),
        word=word,
        place=_places(sites.centre, eps_space / 2),
        expected=counts.expected,
        controls=counts.controls,
    )


def find_landmarks(
    evidence: Evidence, pattern: PointPattern, automation: Automation, taken: np.ndarray, min_authors: int
) -> np.ndarray:
    """Each tweet's landmark, or -1: a place with several people at those hours even on an ordinary day."""
    people = np.where(automation.independent, evidence.group, -1)
    busy = (evidence.expected > LANDMARK_AUTHORS) & (
        count_authors(people, pattern.author, len(evidence.expected)) >= SEED_AUTHORS
    )
    place = np.where(taken, -1, look_up(np.where(busy, evidence.place, -1), evidence.group))
    visitors = count_authors(place, pattern.author)
    first, last = extremes(place, pattern.time, len(visitors))
    # The same few accounts, day after day, make no landmark, and nor does the crowd of a single day.
    kept = np.flatnonzero((visitors >= WIDE_AUTHORS * min_authors) & (last - first > DAY))
    rank = np.full(len(visitors), -1)
    rank[kept[np.argsort(-visitors[kept], kind="stable")]] = np.arange(len(kept))
    return look_up(rank, place)


def _sites(group: np.ndarray, pattern: PointPattern, count: int, eps_space: float) -> Sites:
    """The mean of a wide group may be where nobody is, so its nearest tweet stands for it."""
    sites = sites_of(group, pattern.points, pattern.time, count)
    rows = np.flatnonzero(look_up(sites.radius > eps_space / 2, group, False))
    nearest = best_of(group[rows], -squared_lengths(pattern.points[rows] - sites.centre[group[rows]]), count)
    centre = sites.centre.copy()
    centre[nearest >= 0] = pattern.points[rows[nearest[nearest >= 0]]]
    return replace(sites, centre=centre)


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
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The tweets whose author uses a burst of their group; and each group's best: word, users, expected."""
    inside = label[bursts.visit] >= 0
    visit = bursts.visit[inside]
    group, burst, pair = unique_pairs(label[visit], bursts.burst[inside])
    users, expected = count_distinct(pair, visits.author[visit], len(burst)), bursts.expected[burst]
    best = best_of(group, llr(users - 1, expected), count)
    on_topic = tally(visit[users[pair] >= SEED_AUTHORS], len(visits)) > 0
    return (
        look_up(on_topic, visits.of_tweet, False),
        look_up(bursts.word[burst], best),
        look_up(users, best, 0),
        look_up(expected, best, 1),
    )


def _diversity(group: np.ndarray, author: np.ndarray, count: int) -> np.ndarray:
    """Each group's accounts divided by its tweets, without the busiest account."""
    rows = np.flatnonzero(group >= 0)
    group, _, pair = unique_pairs(group[rows], author[rows])
    tweets = tally(pair).astype(float)
    by_others = tally(group, count, tweets) - extremes(group, tweets, count)[1]
    return (tally(group, count) - 1) / np.maximum(by_others, 1)
