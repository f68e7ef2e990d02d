"""Which candidates of all scales are reported: each event once, with its parts, and ranked."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from ..arrays import unique_pairs
from ..automation import Automation
from ..durations import DAY
from ..tallies import (
    best_of,
    components,
    count_authors,
    extremes,
    incidence,
    look_up,
    quantiles,
    renumber,
    squared_lengths,
    tally,
)
from ..text.term_matrix import TermMatrix
from ..text.words import Words
from .baseline import sites_of
from .describing import RankedEvents
from .gatherings.evidence import Evidence
from .model import (
    GAP,
    LEAST_LLR,
    LIFT,
    MINORITY,
    SCALE_RADII,
    SEED_AUTHORS,
    WIDE_AUTHORS,
    is_one_festival,
    llr,
    p_value,
)
from .pattern import PointPattern
from .rings import post_one_text, relay_one_message
from .settings import FindSettings
from .wide.kinship import WideEvent


@dataclass(frozen=True)
class Gatherings:
    """Events of one kind: each tweet's `label` or -1, and for each event its score and strongest word."""

    label: np.ndarray
    score: np.ndarray
    word: np.ndarray

    def __len__(self) -> int:
        return len(self.score)

    def only(self, keep: np.ndarray) -> Gatherings:
        return Gatherings(renumber(self.label, keep), self.score[keep], self.word[keep])


def is_significant(score: np.ndarray, tweets: int, settings: FindSettings) -> np.ndarray:
    return (score >= settings.min_score) & (p_value(score, tweets) <= settings.max_p_value)


def judge_gatherings(
    evidence: Evidence,
    pattern: PointPattern,
    words: Words | None,
    terms: TermMatrix | None,
    settings: FindSettings,
) -> Gatherings:
    """The groups that are events. Feeds may make one, if they tell of one thing at one place."""
    label = np.where(evidence.member, evidence.group, -1)
    witnessed = ~is_relayed(evidence.voices, evidence.accounts)
    keep = is_significant(np.where(witnessed, evidence.score, evidence.relayed_score), len(pattern), settings)
    keep &= (evidence.accounts >= settings.min_authors) & (evidence.diversity >= settings.user_diversity)
    found = Gatherings(label, evidence.score, evidence.word)
    if words is None or terms is None:
        return found.only(keep)
    relays = np.where(look_up(keep & ~witnessed, label, False), label, -1)
    is_local = look_up(terms.frequency, evidence.word, np.inf) <= LIFT**2 * tally(label, len(keep))
    keep &= witnessed | (
        is_local & relay_one_message(relays, pattern.time, words, len(keep), settings.eps_time)
    )
    return _join_days(found.only(keep), pattern, terms, settings)


def _join_days(
    found: Gatherings, pattern: PointPattern, terms: TermMatrix, settings: FindSettings
) -> Gatherings:
    """A festival's days are one event."""
    sites = sites_of(found.label, pattern.points, pattern.time, len(found))
    space = np.column_stack([sites.centre / (GAP * settings.eps_space), sites.start / (2 * DAY)])
    first, second = cKDTree(space).query_pairs(1, p=np.inf, output_type="ndarray").T
    rows = np.flatnonzero(found.label >= 0)
    start, end = (quantiles(found.label[rows], pattern.time[rows], share) for share in (0.1, 0.9))
    night, length = np.maximum(start[first] - end[second], start[second] - end[first]), end - start
    event, author, _ = unique_pairs(found.label[rows], pattern.author[rows])
    attends, authors = _attendance(event, author, len(found), pattern), tally(event, len(found))
    returning = np.asarray(attends[first].multiply(attends[second]).sum(axis=1)).ravel()
    joins = is_one_festival(
        night,
        np.minimum(length[first], length[second]),
        returning,
        np.minimum(authors[first], authors[second]),
    )
    # Events x words: how many of its tweets have the word.
    echo = (incidence(found.label[rows], len(found)) @ terms.uses[rows]).tocsr()
    sizes = tally(found.label, len(found))
    for one, other in ((first, second), (second, first)):
        if len(one):
            joins &= (found.word[other] >= 0) & (
                np.asarray(echo[one, found.word[other]]).ravel() >= MINORITY * sizes[one]
            )
    # At the same hours, they were told apart by their words for a reason.
    joins &= (night > settings.eps_time) | (found.word[first] == found.word[second])
    whole = components(len(found), first[joins], second[joins])
    leader = best_of(whole, found.score, len(tally(whole)))
    # The days' evidence is of separate tweets, so it adds up.
    return Gatherings(look_up(whole, found.label), tally(whole, 0, found.score), found.word[leader])


def combine(
    pattern: PointPattern,
    gatherings: Gatherings,
    wide: list[WideEvent],
    owner: np.ndarray,
    words: Words | None,
    terms: TermMatrix | None,
    automation: Automation,
    settings: FindSettings,
) -> RankedEvents:
    """`owner` is each tweet's wide event or -1. A tweet goes to its narrowest event."""
    lead_score = np.array([event.lead.score for event in wide])
    everywhere = np.array([event.core is None for event in wide], bool)
    # Talk without a place has passed one comparison fewer. It counts in full only if it takes over the talk.
    weight = np.clip(np.array([event.share for event in wide]) / MINORITY, MINORITY, 1)
    wide_score = np.array([event.score for event in wide]) * np.where(everywhere, weight, 1)
    is_kept = is_significant(lead_score, len(pattern), settings) & (wide_score >= settings.min_score)
    is_kept &= count_authors(owner, pattern.author, len(wide)) >= WIDE_AUTHORS * settings.min_authors
    is_kept &= ~_voices(owner, pattern, automation, len(wide))[1]
    is_kept &= ~_are_gatherings(owner, gatherings, pattern, len(wide))
    if words is not None:
        is_kept &= ~post_one_text(owner, words, automation, len(wide))
        gatherings = gatherings.only(~post_one_text(gatherings.label, words, automation, len(gatherings)))

    remote = _remote(pattern, wide, owner)
    host = _hosts(gatherings, np.where(look_up(is_kept, owner, False), owner, -1))
    is_distinct = host < 0
    for part in np.flatnonzero(host >= 0).tolist():
        members = np.flatnonzero(owner == host[part])
        is_distinct[part] = terms is not None and _has_own_word(
            gatherings, part, members, pattern, terms, automation
        )
    is_inside = _hosts(gatherings, np.where(remote, -1, owner)) == host

    # Gatherings are numbered first, then wide events.
    offset = len(gatherings)
    whole = np.where(is_kept, offset + np.arange(len(wide)), -1)
    successor = np.where(is_distinct, np.arange(offset), look_up(whole, host))
    label = np.where(gatherings.label >= 0, look_up(successor, gatherings.label), look_up(whole, owner))
    parent = np.append(np.where(is_inside, host, -1), [event.parent for event in wide]).astype(np.int64)
    score = np.append(gatherings.score, wide_score)
    voices, relayed = _voices(label, pattern, automation, len(score))
    unranked = RankedEvents(
        label=label,
        remote=remote & (label >= offset),
        score=score,
        p_value=p_value(np.append(gatherings.score, lead_score), len(pattern)),
        parent=look_up(whole, parent),
        lead=np.append(np.full(offset, -1), [event.name for event in wide]).astype(np.int64),
        relayed=relayed,
        everywhere=np.append(np.zeros(offset, bool), everywhere),
    )
    return _ranked(unranked, voices)


def _voices(
    label: np.ndarray, pattern: PointPattern, automation: Automation, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each event's independent authors, and whether it rests on feeds and copies instead."""
    voices = count_authors(np.where(automation.independent, label, -1), pattern.author, count)
    return voices, is_relayed(voices, count_authors(label, pattern.author, count))


def is_relayed(voices: np.ndarray, accounts: np.ndarray) -> np.ndarray:
    return (2 * voices < accounts) | (voices < SEED_AUTHORS)


def _ranked(found: RankedEvents, voices: np.ndarray) -> RankedEvents:
    """By score, with a whole before its parts and relayed events last. Events without tweets go."""
    count, score, relayed = len(voices), found.score, found.relayed
    # Mere talk cannot hold an event that outranks it.
    outranks = look_up(found.everywhere, found.parent, False) & (look_up(score, found.parent) < score)
    parent = np.where(outranks, -1, found.parent)
    for _ in SCALE_RADII:
        score = np.maximum(score, extremes(parent, score, count)[1])
    present = tally(found.label, count) > 0
    score = np.where(relayed, np.minimum(score, score[present & ~relayed].min(initial=np.inf)), score)
    # Rounding keeps the order of near ties the same on every processor.
    order = np.lexsort((parent >= 0, -voices * relayed, -score.round(6), relayed))
    order = order[present[order]]
    rank = np.full(count, -1)
    rank[order] = np.arange(len(order))
    return RankedEvents(
        label=look_up(rank, found.label),
        remote=found.remote,
        score=score.round(6)[order],
        p_value=found.p_value[order],
        parent=look_up(rank, parent[order]),
        lead=found.lead[order],
        relayed=relayed[order],
        everywhere=found.everywhere[order],
    )


def _hosts(gatherings: Gatherings, owner: np.ndarray) -> np.ndarray:
    """For each gathering, the wide event that has the most of its tweets, if that is no small share."""
    both = np.flatnonzero((gatherings.label >= 0) & (owner >= 0))
    gathering, host, pair = unique_pairs(gatherings.label[both], owner[both])
    share = tally(pair) / tally(gatherings.label, len(gatherings))[gathering]
    return look_up(np.where(share >= MINORITY, host, -1), best_of(gathering, share, len(gatherings)))


def _are_gatherings(
    owner: np.ndarray, gatherings: Gatherings, pattern: PointPattern, count: int
) -> np.ndarray:
    """The wide events that are only the talk around one gathering: many of their authors were there."""
    rows, attending = np.flatnonzero(owner >= 0), np.flatnonzero(gatherings.label >= 0)
    event, author, _ = unique_pairs(owner[rows], pattern.author[rows])
    gathering, visitor, _ = unique_pairs(gatherings.label[attending], pattern.author[attending])
    shared = (
        _attendance(event, author, count, pattern)
        @ _attendance(gathering, visitor, len(gatherings), pattern).T
    ).tocoo()
    start, end = extremes(owner, pattern.time, count)
    opens, closes = extremes(gatherings.label, pattern.time, len(gatherings))
    same = shared.data >= MINORITY * tally(event, count)[shared.row]
    same &= (opens[shared.col] <= end[shared.row]) & (start[shared.row] <= closes[shared.col])
    # A venue could not take in those who give only a town.
    exact = 2 * tally(owner, count, pattern.uncertainty <= SCALE_RADII[0]) > tally(owner, count)
    # If the rest are close by, the gathering is rather the middle of a larger event.
    outside = rows[gatherings.label[rows] < 0]
    centre = sites_of(np.where(gatherings.label >= 0, owner, -1), pattern.points, pattern.time, count).centre
    is_close = squared_lengths(pattern.points[outside] - centre[owner[outside]]) <= SCALE_RADII[1] ** 2
    close, others = tally(owner[outside], count, is_close), tally(owner[outside], count)
    spills_over = (close >= (1 - MINORITY) * others) & (close >= MINORITY * tally(owner, count))
    return exact & ~spills_over & (tally(shared.row[same], count) > 0)


def _attendance(
    event: np.ndarray, author: np.ndarray, count: int, pattern: PointPattern
) -> sparse.csr_matrix:
    """Events x authors, with a 1 for each of these distinct pairs."""
    return sparse.csr_matrix((np.ones(len(event)), (event, author)), (count, len(pattern)))


def _has_own_word(
    gatherings: Gatherings,
    part: int,
    members: np.ndarray,
    pattern: PointPattern,
    terms: TermMatrix,
    automation: Automation,
) -> bool:
    """Whether a gathering is more than a piece of a wide event: the rest nearby do not use its word."""
    rows = np.flatnonzero((gatherings.label == part) & automation.independent)
    if gatherings.word[part] < 0 or len(rows) < SEED_AUTHORS:
        return False
    others = members[gatherings.label[members] != part]
    in_others = np.count_nonzero(terms.uses[others].indices == gatherings.word[part])
    if in_others >= len(rows):
        return False
    metres = squared_lengths(pattern.points[others] - pattern.points[rows].mean(axis=0))
    nearby = others[np.argsort(metres, kind="stable")[: int(LIFT**2) * len(rows)]]
    cases, controls = (
        int((terms.uses[some].indices == gatherings.word[part]).sum()) for some in (rows, nearby)
    )
    ratio = max(len(nearby), 1) / len(rows)
    return bool(cases >= LIFT * controls / ratio and llr(cases, controls / ratio, ratio) >= LEAST_LLR)


def _remote(pattern: PointPattern, wide: list[WideEvent], owner: np.ndarray) -> np.ndarray:
    """The tweets of wide events that lie outside their event's core."""
    remote, rows = np.zeros(len(pattern), bool), np.flatnonzero(owner >= 0)
    if len(rows):
        centre = np.array([(event.core or event.window).centre for event in wide])[owner[rows]]
        radius = np.array([event.radius for event in wide])[owner[rows]]
        remote[rows] = squared_lengths(pattern.points[rows] - centre) > radius**2
    return remote
