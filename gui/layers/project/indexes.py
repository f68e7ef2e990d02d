"""Results as arrays, read in the background, so that browsing them costs nothing per tweet."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....core.briefing.event_list import EventList
from ....core.events.result import SCALES, Event
from ....core.progress import Progress
from ....core.text.summary import NO_TOPIC
from ....core.text.words import normalise
from ....core.tweets import number_names
from ..reading.source import Source
from ..reading.values import Rows

GROUPINGS = {"category": "Category", "topic_label": "Topic", "evidence": "Phrase"}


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


_TIMELINE_BARS = 96
_NEEDED = ("event_id", "label", "keywords", "example", "start", "end", "tweets", "users")
# Results of release 0.1 lack these.
_OPTIONAL = ("score", "scale", "radius_m", "peak", "p_value", "part_of", "relayed", "place")


@dataclass(frozen=True)
class Activity:
    """The `marked` tweets per stretch of time, against all tweets or against their baseline.

    `edges` are seconds since 1970.
    """

    edges: np.ndarray
    background: np.ndarray
    marked: np.ndarray
    is_baseline: bool = False


class EventIndex:
    """The events in order of rank, with their feature ids. A row is a position in that order."""

    def __init__(
        self, events: Source, tweets: Source | None, time_field: str | None, progress: Progress
    ) -> None:
        read = read_events(events, progress)
        self._tweet_fid = event_id = self._tweet_time = np.empty(0, np.int64)
        if tweets is not None and time_field is not None:
            rows = tweets.read(
                [tweets.field(name, "The list") for name in ("event_id", time_field)], progress
            )
            self._tweet_fid, event_id = tweets.ids, rows.numbers("event_id").astype(np.int64)
            self._tweet_time = rows.seconds(time_field, progress)
        self.listed = EventList(list(read.values()), event_id)
        self.events = self.listed.events
        self.fid = np.array(sorted(read, key=lambda fid: read[fid].event_id), np.int64)
        self.rank, self.tweets, self.start, self.end, self.label, self.scale = (
            np.array([getattr(event, name) for event in self.events], kind)
            for name, kind in (
                ("event_id", np.int64),
                ("tweets", np.int64),
                ("start", float),
                ("end", float),
                ("label", object),
                ("scale", object),
            )
        )
        self._words = [
            normalise(" ".join(["", event.label, event.place, *event.keywords, event.example]))
            for event in self.events
        ]
        self.activity = self._activity()
        # False after the layers were changed by hand.
        self.counts_agree = not len(event_id) or (
            all(len(self.listed.rows_of(event.event_id)) == event.tweets for event in self.events)
            and np.isin(event_id[event_id > 0], self.rank).all()
        )

    def __len__(self) -> int:
        return len(self.events)

    def matching(self, search: str, period: tuple[float, float] | None, scale: str = "") -> np.ndarray:
        """The rows of events that have every word of `search`, overlap `period` and are of this `scale`."""
        keep = self.scale == scale if scale else np.ones(len(self), bool)
        for word in map(normalise, search.split()):
            keep &= np.fromiter((word in words for words in self._words), bool, len(self))
        if period is not None:
            keep &= (self.end >= period[0]) & (self.start <= period[1])
        return np.flatnonzero(keep)

    def tweets_of(self, *rows: int) -> tuple[np.ndarray, np.ndarray]:
        """Feature ids and times, earliest first. A wide event's include those of its parts."""
        each = [self.listed.rows_of(int(self.rank[row])) for row in rows]
        members = np.unique(np.concatenate([np.empty(0, np.int64), *each]))
        members = members[np.argsort(self._tweet_time[members], kind="stable")]
        return self._tweet_fid[members], self._tweet_time[members]

    def rows_of_ids(self, event_ids: list[int] | np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.isin(self.rank, event_ids))

    def rows_of_events(self, fids: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.isin(self.fid, fids))

    def rows_of_tweets(self, fids: np.ndarray) -> np.ndarray:
        return self.rows_of_ids(self.listed.event_id[np.isin(self._tweet_fid, fids)])

    def _activity(self) -> Activity | None:
        times = self._tweet_time[np.isfinite(self._tweet_time)]
        # A few stray dates must not squeeze everything else into one bar.
        usual = np.percentile(times, [0.1, 99.9]) if len(times) else times
        moments = np.concatenate([usual, self.start, self.end])
        moments = moments[np.isfinite(moments)]
        if not len(moments):
            return None
        span = float(moments.min()), float(max(moments.max(), moments.min() + _TIMELINE_BARS))
        counts, edges = np.histogram(times, _TIMELINE_BARS, span)
        in_events = self._tweet_time[self.listed.event_id > 0]
        return Activity(edges, counts, np.histogram(in_events, _TIMELINE_BARS, span)[0])


def read_events(source: Source, progress: Progress) -> dict[int, Event]:
    """The rows of an Events layer, by feature id."""
    names = [source.field(name, "The list") for name in _NEEDED]
    rows = source.read([*names, *(name for name in _OPTIONAL if name in source.fields.names())], progress)
    for name in _OPTIONAL:
        rows.columns.setdefault(name, np.full(len(source.ids), None))
    text = {name: rows.texts(name) for name in ("label", "keywords", "example", "scale", "place", "relayed")}
    time = {name: rows.seconds(name).tolist() for name in ("start", "end")}
    peak = rows.seconds("peak") if any(rows.columns["peak"]) else np.full(len(source.ids), np.nan)
    numbers = ("event_id", "tweets", "users", "score", "radius_m", "p_value", "part_of")
    number = {name: rows.numbers(name).tolist() for name in numbers}
    return {
        fid: Event(
            event_id=int(number["event_id"][row]),
            label=text["label"][row],
            keywords=tuple(filter(None, text["keywords"][row].split(", "))),
            start=time["start"][row],
            end=time["end"][row],
            tweets=int(number["tweets"][row]),
            users=int(number["users"][row]) or None,
            score=number["score"][row],
            example=text["example"][row],
            footprint=footprint,
            scale=text["scale"][row] or SCALES[0],
            radius_m=number["radius_m"][row] or None,
            peak=float(peak[row]) if np.isfinite(peak[row]) else None,
            p_value=None if rows.columns["p_value"][row] in (None, "") else number["p_value"][row],
            part_of=int(number["part_of"][row]) or None,
            relayed=text["relayed"][row].lower() in ("true", "1"),
            place=text["place"][row],
        )
        for row, (fid, footprint) in enumerate(zip(source.ids.tolist(), source.shapes(progress), strict=True))
    }
