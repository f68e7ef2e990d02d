"""Result layers as arrays, read in the background, so that browsing them costs nothing per tweet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.progress import Progress
from ...core.text.summary import NO_TOPIC
from ...core.tweets import number_names
from .rows import Rows
from .source import Source

_TIMELINE_BARS = 96
GROUPINGS = {"category": "Category", "topic_label": "Topic", "evidence": "Phrase"}


@dataclass(frozen=True)
class Activity:
    """Tweets per stretch of time: `edges` are seconds since 1970."""

    edges: np.ndarray
    all_tweets: np.ndarray
    in_events: np.ndarray


class EventIndex:
    """Events in order of rank, and the feature ids and times of the tweets in them."""

    def __init__(
        self, events: Source, tweets: Source | None, time_field: str | None, progress: Progress
    ) -> None:
        names = ("event_id", "label", "keywords", "example", "start", "end", "tweets", "users")
        rows = _read(events, names, progress)
        ranks = rows.numbers("event_id").astype(int)
        order = np.argsort(ranks)
        self.fid, self.rank = events.ids[order], ranks[order]
        self.label, self.keywords, self.example = (rows.texts(name)[order] for name in names[1:4])
        self.start, self.end = (rows.seconds(name, progress)[order] for name in names[4:6])
        self.tweets, self.users = (rows.numbers(name).astype(int)[order] for name in names[6:])
        self._words = [
            " ".join(parts).casefold() for parts in zip(self.label, self.keywords, self.example, strict=True)
        ]
        fids = event = times = np.empty(0, np.int64)
        if tweets is not None and time_field is not None:
            rows = _read(tweets, ("event_id", time_field), progress)
            fids, event = tweets.ids, rows.numbers("event_id").astype(int)
            times = rows.seconds(time_field, progress)
        members = event > 0
        self._tweet_fid, self._tweet_event, self._tweet_time = fids[members], event[members], times[members]
        self.activity = self._activity(times[np.isfinite(times)])

    def __len__(self) -> int:
        return len(self.rank)

    def matching(self, search: str, period: tuple[float, float] | None) -> np.ndarray:
        """The rows of events that have every word of `search` and overlap `period`."""
        keep = np.ones(len(self), bool)
        for word in search.casefold().split():
            keep &= np.fromiter((word in words for words in self._words), bool, len(self))
        if period is not None:
            keep &= (self.end >= period[0]) & (self.start <= period[1])
        return np.flatnonzero(keep)

    def tweets_of(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """Feature ids and times, earliest first."""
        members = np.flatnonzero(self._tweet_event == self.rank[row])
        members = members[np.argsort(self._tweet_time[members], kind="stable")]
        return self._tweet_fid[members], self._tweet_time[members]

    def rows_of_events(self, fids: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.isin(self.fid, fids))

    def rows_of_tweets(self, fids: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.isin(self.rank, self._tweet_event[np.isin(self._tweet_fid, fids)]))

    def _activity(self, times: np.ndarray) -> Activity | None:
        # A few stray dates must not squeeze everything else into one bar.
        usual = np.percentile(times, [0.1, 99.9]) if len(times) else times
        moments = np.concatenate([usual, self.start, self.end])
        moments = moments[np.isfinite(moments)]
        if not len(moments):
            return None
        span = moments.min(), max(moments.max(), moments.min() + _TIMELINE_BARS)
        counts, edges = np.histogram(times, _TIMELINE_BARS, span)
        return Activity(edges, counts, np.histogram(self._tweet_time, _TIMELINE_BARS, span)[0])


class LocalIndex:
    """Ranked tweets, ordered by region and then by rank. A row is a position in that order."""

    def __init__(self, source: Source, progress: Progress) -> None:
        groupings = [name for name in GROUPINGS if name in source.fields.names()]
        rows = _read(source, ("region", "local_rank", *groupings), progress)
        ranks = rows.numbers("local_rank").astype(int)
        region, self.regions = number_names(rows.texts("region"), progress)
        ranked = np.flatnonzero((ranks > 0) & (region >= 0))
        order = ranked[np.lexsort((ranks[ranked], region[ranked]))]
        self.fid, self.rank, self.region = source.ids[order], ranks[order], region[order]
        self.sizes = np.bincount(self.region, minlength=len(self.regions))
        numbered = {name: number_names(rows.texts(name)[order], progress) for name in groupings}
        self.groupings = {name: codes for name, codes in numbered.items() if codes[1]}

    def rows_of_region(self, region: int) -> np.ndarray:
        return np.arange(*np.searchsorted(self.region, [region, region + 1]))

    def groups(self, rows: np.ndarray, grouping: str) -> tuple[np.ndarray, np.ndarray]:
        """The groups among `rows` and their sizes: phrases by their best tweet, topics largest first."""
        codes, names = self.groupings[grouping][0][rows], self.groupings[grouping][1]
        groups, first, sizes = np.unique(codes[codes >= 0], return_index=True, return_counts=True)
        leftovers = np.array([names[group] == NO_TOPIC for group in groups], bool)
        order = np.argsort(first) if grouping == "evidence" else np.lexsort((first, -sizes, leftovers))
        return groups[order], sizes[order]

    def best_row(self, fids: np.ndarray) -> int | None:
        rows = np.flatnonzero(np.isin(self.fid, fids))
        return int(rows[np.argmin(self.rank[rows])]) if len(rows) else None


def _read(source: Source, names: Sequence[str], progress: Progress) -> Rows:
    for name in names:
        source.field(name, "The list")
    return source.read(names, progress)
