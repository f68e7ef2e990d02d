"""Join the partitions' events into the archive's: each once, whole across borders, and ranked.

An event as one partition sees it is a piece. Pieces are numbered through all partitions, in their order.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import shapely
from scipy.spatial import cKDTree

from ..arrays import pack_pairs, starts_of, unique_pairs
from ..events.model import SCALE_RADII
from ..events.result import SCALES, Event, Role
from ..events.settings import FindSettings
from ..hashing import mix_bits
from ..places.gazetteer import on_sphere
from ..progress import Progress
from ..tallies import best_of, components, extremes, look_up, renumber, tally
from ..text.words import normalise
from .analysis import ArchiveRun, PartitionEvents
from .word_counts import load_arrays, save_arrays

# A landmark's authors are counted exactly up to about this many in a partition, and by a sample beyond.
_AUTHORS_COUNTED = 1000


@dataclass(frozen=True)
class Stitched:
    """`event_id` turns the `event` in each partition's file "settled" into the archive's id."""

    events: list[Event]
    landmarks: list[Event]
    event_id: np.ndarray


def stitch(run: ArchiveRun, found: list[PartitionEvents], progress: Progress) -> Stitched:
    """Holds the events and the claims on tweets in margins, but only one partition's labels at a time."""
    pieces = _Pieces(run, found)
    event_of_piece, stand_in = pieces.join(progress.part(0, 0.3))
    members = _members(event_of_piece, pieces.events, pieces.own)
    count, lead = len(members), np.array([numbers[0] for numbers in members], np.int64)
    size = np.array([pieces.events[piece].tweets for piece in lead], np.int64)
    parent = look_up(stand_in, pieces.parent[lead])
    parent = np.where(look_up(size, parent, 0) > size, parent, -1)

    marks = [landmark for partition in found for landmark in partition.landmarks]
    landmark_of_piece = _join_landmarks(found, run.settings.eps_space / 2)
    mark_members = _members(landmark_of_piece, marks, np.zeros(len(marks)))
    first_mark = starts_of(np.array([len(partition.landmarks) for partition in found]))
    authors = np.array([marks[numbers[0]].users or 1 for numbers in mark_members], float)
    sampled = np.where(tally(landmark_of_piece) > 1, np.minimum(_AUTHORS_COUNTED / authors, 1), 1)
    of_events, of_landmarks = _Totals(parent, np.ones(count)), _Totals(np.full(len(authors), -1), sampled)

    for number in range(len(found)):
        progress.report(0.3 + 0.6 * number / len(found))
        labels = load_arrays(run.file("labels", number))
        event, role = pieces.settle(number, labels, event_of_piece, parent)
        save_arrays(run.file("settled", number), row=labels["row"], event=event, role=role)
        of_events.add(event, labels["time"], labels["author"])
        landmark = look_up(landmark_of_piece[first_mark[number] :], labels["landmark"])
        of_landmarks.add(np.where(event < 0, landmark, -1), labels["time"], labels["author"])

    areas = len({box.area for box in run.boxes})
    events = of_events.applied(
        [
            _whole([pieces.events[piece] for piece in numbers], 2 * len(pieces.areas(numbers)) > areas)
            for numbers in members
        ]
    )
    landmarks = of_landmarks.applied([marks[numbers[0]] for numbers in mark_members])
    if len(found) == 1:
        return Stitched(found[0].events, found[0].landmarks, np.arange(1, count + 1))
    ranked, event_id = _ranked(events, parent, isinstance(run.settings, FindSettings))
    return Stitched(ranked, _ranked(landmarks, np.full(len(landmarks), -1), False)[0], event_id)


class _Pieces:
    """The arrays have a value for each piece, except `claims`, which are sorted by their tweet's home."""

    def __init__(self, run: ArchiveRun, found: list[PartitionEvents]) -> None:
        self._run = run
        self.events = [event for partition in found for event in partition.events]
        counts = np.array([len(partition.events) for partition in found])
        self._first, self.partition = starts_of(counts), np.repeat(np.arange(len(found)), counts)
        self.own = np.concatenate([partition.own for partition in found])
        part_of = np.array([event.part_of or 0 for event in self.events], np.int64)
        self.parent = np.where(part_of > 0, self._first[self.partition] + part_of - 1, -1)
        claims = np.concatenate([partition.claims for partition in found])
        claims["event"] += np.repeat(self._first[:-1], [len(partition.claims) for partition in found])
        self.claims = claims[np.argsort(claims["home"], kind="stable")]
        self._first_claim = starts_of(tally(self.claims["home"], len(found)))

    def areas(self, pieces: list[int]) -> set[tuple[float, ...]]:
        return {self._run.boxes[number].area for number in self.partition[pieces].tolist()}

    def join(self, progress: Progress) -> tuple[np.ndarray, np.ndarray]:
        """Each piece's event, or -1 if it is dropped; and the same with the event that stands in for it."""
        count, claimant = len(self.events), self.claims["event"].astype(np.int64)
        # For each claim: the piece in which the tweet's own partition has it, and whether as a core tweet.
        holder, is_core = np.full(len(claimant), -1), np.zeros(len(claimant), bool)
        for number in range(len(self._run.boxes)):
            progress.report(number / len(self._run.boxes))
            labels, some = load_arrays(self._run.file("labels", number)), self._claims_on(number)
            at = np.searchsorted(labels["row"], self.claims["row"][some])
            holder[some] = np.where(labels["event"][at] < 0, -1, self._first[number] + labels["event"][at])
            is_core[some] = labels["role"][at] == Role.CORE

        if not isinstance(self._run.settings, FindSettings):
            # DBSCAN's clusters are one if they share a core tweet.
            links = self.claims["is_link"] & is_core
            event = _kept(components(count, claimant[links], holder[links]), self.own > 0)
            return event, event

        # Two pieces are one event if each has most of its tweets beyond the border in the other.
        piece_abroad, _, visit = unique_pairs(claimant, self.claims["home"])
        held = np.flatnonzero(holder >= 0)
        piece, other, pair = unique_pairs(claimant[held], holder[held])
        abroad = np.zeros(len(piece))
        abroad[pair] = tally(visit)[visit[held]]
        agrees = 2 * tally(pair, len(piece)) > abroad
        mutual = agrees & np.isin(pack_pairs(other, piece), pack_pairs(piece, other)[agrees])
        # Where the sides disagree, the one with most of the tweets decides.
        is_kept = (self.own > 0) & (self.own >= extremes(piece_abroad, tally(visit).astype(float), count)[1])
        is_kept[piece[mutual]] = True
        first, second = np.hstack([[piece[mutual], other[mutual]], self._same_talk(is_kept)])
        event = _kept(components(count, first, second), is_kept)
        likeliest = look_up(other, best_of(piece, tally(pair, len(piece)), count))
        return event, np.where(event >= 0, event, look_up(event, likeliest))

    def _same_talk(self, is_kept: np.ndarray) -> np.ndarray:
        """2 x links between regional events of different areas that have one leading word and one time."""
        by_word = defaultdict(list)
        for piece in np.flatnonzero(is_kept).tolist():
            event = self.events[piece]
            if event.scale in SCALES[3:] and event.keywords:
                by_word[normalise(event.keywords[0])].append(piece)
        links = [
            pair
            for pieces in by_word.values()
            for pair in combinations(pieces, 2)
            if _coincide(*(self.events[piece] for piece in pair)) and len(self.areas(list(pair))) > 1
        ]
        return np.array(links, np.int64).reshape(-1, 2).T

    def settle(
        self, number: int, labels: dict[str, np.ndarray], event_of_piece: np.ndarray, parent: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The event and role of a partition's tweets. An event that it missed may take the free ones."""
        here = event_of_piece[self._first[number] : self._first[number + 1]]
        event, role = look_up(here, labels["event"]), labels["role"]
        role[(event < 0) & (labels["event"] >= 0)] = Role.NOISE
        if isinstance(self._run.settings, FindSettings):
            claims = self.claims[self._claims_on(number)]
            at, claimant = np.searchsorted(labels["row"], claims["row"]), event_of_piece[claims["event"]]
            is_free = (event[at] < 0) | (event[at] == look_up(parent, claimant))
            granted = (claimant >= 0) & is_free & ~np.isin(claimant, here)
            event[at[granted]], role[at[granted]] = claimant[granted], claims["role"][granted]
        return event, role

    def _claims_on(self, number: int) -> slice:
        return slice(self._first_claim[number], self._first_claim[number + 1])


def _kept(component: np.ndarray, is_kept: np.ndarray) -> np.ndarray:
    """Components numbered anew, with -1 for those without a kept piece."""
    return renumber(component, tally(component, 0, is_kept) > 0)


def _members(whole: np.ndarray, pieces: list[Event], own: np.ndarray) -> list[list[int]]:
    """The pieces of each whole, led by the one that sees most of it."""
    members: list[list[int]] = [[] for _ in range(int(whole.max(initial=-1)) + 1)]
    for piece in np.lexsort((-own, -np.array([event.tweets for event in pieces]))).tolist():
        if whole[piece] >= 0:
            members[whole[piece]].append(piece)
    return members


def _centres(events: list[Event]) -> np.ndarray:
    """Events x 3, in metres."""
    centroids = shapely.centroid(np.array([event.footprint for event in events], object))
    return on_sphere(shapely.get_x(centroids), shapely.get_y(centroids))


def _coincide(one: Event, other: Event) -> bool:
    overlap = min(one.end, other.end) - max(one.start, other.start)
    if 2 * overlap < min(one.end - one.start, other.end - other.start):
        return False
    apart = np.linalg.norm(np.subtract(*_centres([one, other])))
    return SCALES[-1] in (one.scale, other.scale) or apart <= 2 * (
        (one.radius_m or 0) + (other.radius_m or 0)
    )


def _join_landmarks(found: list[PartitionEvents], reach: float) -> np.ndarray:
    """A number for each piece of a landmark: that of the nearest known one within reach, or a new one."""
    known, numbers = np.empty((0, 3)), [np.empty(0, np.int64)]
    for partition in found:
        if partition.landmarks:
            centres = _centres(partition.landmarks)
            nearest = cKDTree(known).query(centres, distance_upper_bound=reach)[1]
            is_new = nearest == len(known)
            numbers.append(np.where(is_new, len(known) + np.cumsum(is_new) - 1, nearest))
            known = np.vstack([known, centres[is_new]])
    return np.concatenate(numbers)


def _whole(pieces: list[Event], in_most_areas: bool) -> Event:
    """The leading piece, stretched over the others. What fills only one area of many is not everywhere."""
    lead = pieces[0]
    if len(pieces) == 1 and (in_most_areas or lead.scale != SCALES[-1]):
        return lead
    centres, radii = _centres(pieces), np.array([piece.radius_m or 0 for piece in pieces])
    apart = np.linalg.norm(centres - centres[0], axis=1)
    footprint, radius = lead.footprint, radii[0]
    # A piece whose middle lies within the leading one shows the same area again.
    if (beyond := apart > radius).any():
        radius = max(np.ceil(((apart + radii)[beyond].max() + radius) / 2), radii.max())
        footprint = shapely.convex_hull(shapely.geometrycollections([piece.footprint for piece in pieces]))
    is_everywhere = lead.scale == SCALES[-1] and in_most_areas
    scale = SCALES[-1] if is_everywhere else SCALES[int(np.searchsorted(SCALE_RADII, radius))]
    return replace(lead, footprint=footprint, radius_m=float(radius), scale=scale)


class _Totals:
    """Each event's tweets, times and authors, with those of its parts, added up over the partitions.

    `sampled` is the share of its authors that are counted.
    """

    def __init__(self, parent: np.ndarray, sampled: np.ndarray) -> None:
        self._parent, self._sampled, count = parent, sampled, len(parent)
        self._tweets = np.zeros(count, np.int64)
        self._start, self._end = np.full(count, np.inf), np.full(count, -np.inf)
        # A hash of each distinct pair of an event and an author, and that pair's event.
        self._visits, self._events = [np.empty(0, np.uint64)], [np.empty(0, np.int32)]

    def add(self, event: np.ndarray, time: np.ndarray, author: np.ndarray) -> None:
        while (inside := event >= 0).any():
            event, time, author = event[inside], time[inside], author[inside]
            start, end = extremes(event, time, len(self._parent))
            self._tweets += tally(event, len(self._parent))
            self._start, self._end = np.minimum(self._start, start), np.maximum(self._end, end)
            visit = mix_bits(author ^ mix_bits(event.astype(np.uint64)))
            counted = np.flatnonzero(visit / 2.0**64 <= self._sampled[event])
            visits, first = np.unique(visit[counted], return_index=True)
            self._visits.append(visits)
            self._events.append(event[counted[first]].astype(np.int32))
            event = self._parent[event]

    def applied(self, events: list[Event]) -> list[Event]:
        first = np.unique(np.concatenate(self._visits), return_index=True)[1]
        users = np.round(tally(np.concatenate(self._events)[first], len(events)) / self._sampled)
        return [
            replace(
                event,
                tweets=int(self._tweets[number]),
                start=float(self._start[number]),
                end=float(self._end[number]),
                users=None if event.users is None else int(users[number]),
                score=event.score if event.p_value is not None else float(users[number]),
            )
            for number, event in enumerate(events)
        ]


def _ranked(events: list[Event], parent: np.ndarray, is_tested: bool) -> tuple[list[Event], np.ndarray]:
    """In the order that the finders use, without those left with no tweets; and each given event's id."""
    score, relayed, tweets, start = (
        np.array([getattr(event, name) for event in events], float)
        for name in ("score", "relayed", "tweets", "start")
    )
    for _ in SCALE_RADII:
        score = np.maximum(score, extremes(parent, score, len(events))[1])
    order = np.lexsort((start, parent >= 0 if is_tested else -tweets, -score, relayed))
    order = order[tweets[order] > 0]
    event_id = np.zeros(len(events), np.int64)
    event_id[order] = np.arange(1, len(order) + 1)
    part_of = look_up(event_id, parent, 0)
    return [
        replace(
            events[number],
            event_id=int(event_id[number]),
            score=float(score[number]),
            part_of=int(part_of[number]) or None,
        )
        for number in order.tolist()
    ], event_id
