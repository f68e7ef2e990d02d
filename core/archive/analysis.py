"""The jobs of one partition: count its words, and run an event finder on it and its margin."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..durations import DAY
from ..events.finder import EventFinder
from ..events.model import CONTROL_DAYS, SCALE_RADII
from ..events.pattern import PointPattern
from ..events.result import Event, EventResult, Loss, Role
from ..events.settings import FindSettings, ScanSettings
from ..events.tweetscan import tweet_scan
from ..hashing import hash_texts, mix_bits
from ..places.own_places import OwnPlaces
from ..progress import Progress
from ..tallies import tally
from ..text.term_matrix import TermMatrix, term_matrix
from ..text.words import Words
from ..tweets import Tweets, account_key, number_names
from .partitions import Box, Margin
from .store import Store, points_of, tweets_of
from .word_counts import WordCounts, count_words, load_words, save_arrays

# A tweet in the margin that a partition puts in an event. `home` numbers the partition that owns it.
# `is_link` marks a core tweet that lies so far from the margin's edge that it is surely one.
CLAIM = np.dtype([("row", "i8"), ("home", "i4"), ("event", "i4"), ("role", "u1"), ("is_link", "?")])


@dataclass(frozen=True)
class ArchiveRun:
    """What every job of one analysis is told. Files go to `scratch`, which all workers must see."""

    store: Store
    boxes: list[Box]
    settings: ScanSettings
    places: OwnPlaces | None
    scratch: Path

    @property
    def shares_counts(self) -> bool:
        return isinstance(self.settings, FindSettings) and len(self.boxes) > 1

    def file(self, name: str, partition: int = 0) -> Path:
        return self.scratch / f"{name}-{partition:05}.npz"


@dataclass(frozen=True)
class PartitionEvents:
    """One partition's events and landmarks, as far as it sees them. Its own tweets' labels are in a file.

    `own` counts each event's tweets that the partition owns, without those of its parts.
    """

    events: list[Event]
    landmarks: list[Event]
    own: np.ndarray
    claims: np.ndarray
    losses: list[Loss]
    warnings: list[str]


def margin_for(settings: ScanSettings) -> Margin:
    """The finder needs the days that it compares with, and a whole city. Tweet-SCAN needs neighbours."""
    steps = Margin(max(20 * settings.eps_time, DAY), 20 * settings.eps_space)
    if not isinstance(settings, FindSettings):
        return steps
    return Margin(
        max(CONTROL_DAYS) * DAY + max(steps.seconds, 2 * DAY), max(steps.metres, 2 * SCALE_RADII[2])
    )


def count_partition(run: ArchiveRun, number: int, progress: Progress) -> int:
    """Save the partition's tokens and word counts. Returns how many tweets it owns."""
    box = run.boxes[number]
    table = run.store.read(box, margin_for(run.settings), ["text"])
    is_own, texts = box.holds(points_of(table)), table["text"].to_numpy()
    del table
    count_words(texts, is_own, run.file("words", number), progress).save(run.file("counts", number))
    return int(is_own.sum())


def analyse_partition(
    run: ArchiveRun, number: int, collection_tweets: int, progress: Progress
) -> PartitionEvents:
    box, margin, warnings = run.boxes[number], margin_for(run.settings), list[str]()
    table = run.store.read(box, margin, ["user", "text", "uncertainty_m"])
    tweets, row, points = tweets_of(table), table["_row"].to_numpy().copy(), points_of(table)
    del table
    # Arrow keeps what it frees for later use, and the analysis needs that memory now.
    pa.default_memory_pool().release_unused()
    if not len(tweets):
        none = np.empty(0, np.int32)
        result = EventResult(none, none.astype(np.uint8), [], [], [])
    else:
        result = _find(run, number, tweets, collection_tweets, replace(progress, warn=warnings.append))

    is_own = box.holds(points)
    own = np.flatnonzero(is_own)
    own = own[np.argsort(row[own])]
    landmark_id = np.zeros_like(result.event_id) if result.landmark_id is None else result.landmark_id
    save_arrays(
        run.file("labels", number),
        row=row[own],
        time=points[0, own],
        author=_author_hashes(tweets.user, row, own, (result.event_id > 0) | (landmark_id > 0)),
        event=result.event_id[own] - 1,
        landmark=landmark_id[own] - 1,
        role=result.role[own],
    )

    own_tweets = tally(result.event_id[own] - 1, len(result.events))
    is_needed = np.append(False, own_tweets > 0)
    # A whole ranks before its parts.
    for event in reversed(result.events):
        if event.part_of and is_needed[event.event_id]:
            is_needed[event.part_of] = True
    abroad = np.flatnonzero(~is_own & is_needed[result.event_id])
    claims = np.zeros(len(abroad), CLAIM)
    claims["row"], claims["event"], claims["role"] = (
        row[abroad],
        result.event_id[abroad] - 1,
        result.role[abroad],
    )
    inner = Margin(margin.seconds / 2, margin.metres / 2)
    claims["is_link"] = (claims["role"] == Role.CORE) & box.holds(points[:, abroad], inner)
    for home, other in enumerate(run.boxes):
        claims["home"][other.holds(points[:, abroad])] = home
    return PartitionEvents(result.events, result.landmarks, own_tweets, claims, result.losses, warnings)


def _find(
    run: ArchiveRun, number: int, tweets: Tweets, collection_tweets: int, progress: Progress
) -> EventResult:
    settings = run.settings
    if not isinstance(settings, FindSettings):
        return tweet_scan(tweets, settings, progress)  # type: ignore[arg-type]
    if not run.shares_counts:
        return EventFinder(tweets).result(settings, progress, run.places)
    share = len(tweets) / collection_tweets
    settings = replace(settings, max_p_value=_chance_in(share, settings.max_p_value))
    result = _PartitionFinder(tweets, run, number, collection_tweets).result(settings, progress, run.places)
    events = [replace(event, p_value=_chance_in(1 / share, event.p_value or 0)) for event in result.events]
    return replace(result, events=events)


def _chance_in(times: float, p_value: float) -> float:
    """A false alarm's chance in a collection that is so many times as large: their number is Poisson."""
    return 1.0 if p_value == 1 else float(-np.expm1(times * np.log1p(-p_value)))


class _PartitionFinder(EventFinder):
    """Takes the saved tokens, and holds each word to its frequency in the whole archive."""

    def __init__(self, tweets: Tweets, run: ArchiveRun, number: int, collection_tweets: int) -> None:
        super().__init__(tweets)
        self._run, self._number, self._collection_tweets = run, number, collection_tweets

    def read_texts(self, pattern: PointPattern, progress: Progress) -> tuple[Words, TermMatrix]:
        words, hashes = load_words(self._run.file("words", self._number))
        words = words.take(pattern.rows)
        terms = term_matrix(words, progress)
        frequency = np.maximum(WordCounts.load(self._run.file("total")).of(hashes), terms.frequency)
        return words, replace(
            terms, collection_frequency=frequency, collection_tweets=self._collection_tweets
        )


def _author_hashes(
    user: np.ndarray | None, row: np.ndarray, own: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """For the `own` tweets that are wanted, a number for the author that all partitions agree on."""
    hashes = mix_bits(row[own].astype(np.uint64))
    if user is not None:
        some = np.flatnonzero(wanted[own])
        spelling, names = number_names(user[own[some]])
        named = spelling >= 0
        hashes[some[named]] = hash_texts(list(map(account_key, names)))[spelling[named]]
    return hashes
