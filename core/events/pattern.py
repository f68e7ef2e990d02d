"""The tweets that can take part in events, in metres and in an order that the data alone settles."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import by_first_appearance, is_first
from ..errors import TweetAtlasError
from ..hashing import hash_texts
from ..progress import SILENT, Progress
from ..projection import to_metres
from ..tweets import Tweets, number_authors
from .result import Loss


@dataclass(frozen=True)
class PointPattern:
    """The `rows` of `source`, sorted by time, then position, author and text.

    Whatever is computed in this order, ties included, is the same however the input was ordered.
    """

    source: Tweets
    rows: np.ndarray
    lon: np.ndarray
    lat: np.ndarray
    time: np.ndarray
    points: np.ndarray
    uncertainty: np.ndarray
    named_author: np.ndarray | None
    excluded: list[Loss]

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def author(self) -> np.ndarray:
        """Authors, or a number of its own for each tweet where the data names none."""
        return np.arange(len(self), dtype=np.int32) if self.named_author is None else self.named_author

    @property
    def has_authors(self) -> bool:
        return self.named_author is not None

    def take(self, some: np.ndarray) -> PointPattern:
        """Some of these tweets, in the same order."""
        return replace(
            self,
            rows=self.rows[some],
            lon=self.lon[some],
            lat=self.lat[some],
            time=self.time[some],
            # Laid out by axis, as the indexes need it, so that they share it and make no copy.
            points=np.asfortranarray(self.points[some]),
            uncertainty=self.uncertainty[some],
            named_author=None if self.named_author is None else self.named_author[some],
        )

    def spread(self, values: np.ndarray, fill: int) -> np.ndarray:
        """Values of the pattern's tweets as one value for each input tweet."""
        spread = np.full(len(self.source), fill, values.dtype)
        spread[self.rows] = values
        return spread


def make_pattern(
    tweets: Tweets, eps_space: float | None, metric_crs: str = "", progress: Progress = SILENT
) -> PointPattern:
    """Leave out tweets with no position, no time or a place coarser than `eps_space`, and say how many.

    Without `eps_space`, a place of any known size will do.
    """
    if not len(tweets):
        raise TweetAtlasError("There are no tweets to analyse: the input is empty.")
    if tweets.time is None:
        raise TweetAtlasError("Finding events needs the time of each tweet. Name its field in TIME_FIELD.")
    located = tweets.located
    timed = located & np.isfinite(tweets.time)
    uncertainty = np.zeros(len(tweets)) if tweets.uncertainty is None else np.fmax(tweets.uncertainty, 0)
    usable = timed & (np.isfinite(uncertainty) if eps_space is None else uncertainty <= eps_space)
    too_coarse = int((timed & ~usable).sum())
    excluded = [
        Loss(
            "have no position",
            int((~located).sum()),
            "Locate tweets can place them by the names in their text.",
        ),
        Loss("have no time", int((located & ~timed).sum()), "Check that TIME_FIELD names the right field."),
        Loss("have only a place of unknown size", too_coarse, "Import them with their places' boxes.")
        if eps_space is None
        else Loss(
            f"have only a place coarser than {eps_space:g} m",
            too_coarse,
            "Raise the distance (EPS_SPACE) to take in larger places.",
        ),
    ]
    for loss in excluded:
        if loss.tweets:
            progress.warn(f"Left out of events: {loss.tweets:,} of {len(tweets):,} tweets {loss.condition}.")
    rows = _canonical_order(tweets, tweets.time, np.flatnonzero(usable), progress.part(0, 0.3))
    lon, lat = tweets.lon[rows], tweets.lat[rows]
    points = to_metres(lon, lat, metric_crs, progress.part(0.3, 0.7))
    author = _authors(tweets, rows, progress.part(0.7, 1))
    return PointPattern(
        tweets, rows, lon, lat, tweets.time[rows], points, uncertainty[rows], author, excluded
    )


def _canonical_order(tweets: Tweets, time: np.ndarray, rows: np.ndarray, progress: Progress) -> np.ndarray:
    rows = rows[np.argsort(time[rows])]
    # Each further key sorts only the tweets that are still tied, which are few.
    places, new_run = np.arange(len(rows)), is_first(time[rows])
    for column in (tweets.lon, tweets.lat, tweets.user, tweets.text):
        progress.check()
        tied = ~(new_run & np.append(new_run[1:], True))
        places, new_run = places[tied], new_run[tied]
        if column is None or not len(places):
            continue
        keys = column[rows[places]]
        if keys.dtype == object:
            keys = hash_texts(keys, progress).view(np.int64)
        order = np.lexsort((keys, np.cumsum(new_run)))
        rows[places] = rows[places[order]]
        new_run |= is_first(keys[order])
    return rows


def _authors(tweets: Tweets, rows: np.ndarray, progress: Progress) -> np.ndarray | None:
    # Names are read in the order that they lie in memory, which is much quicker than the pattern's.
    codes = np.empty(0, np.int32) if tweets.user is None else number_authors(tweets.user, progress)[rows]
    named = np.flatnonzero(codes >= 0)
    if not len(named):
        if len(rows):
            progress.warn("The tweets name no authors, so author diversity is not applied.")
        return None
    codes[named] = by_first_appearance(codes[named])
    unnamed = codes < 0
    if unnamed.any():
        progress.info(f"{unnamed.sum():,} tweets name no author; each counts as an author of its own.")
        codes[unnamed] = codes.max() + 1 + np.arange(unnamed.sum())
    return codes
