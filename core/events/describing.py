"""Turn clusters into events that can be read: counts, times, extents, words and places."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import count_distinct, pack_pairs, starts_of, unpack_pairs
from ..phrasing import counted
from ..places.own_places import OwnPlaces
from ..places.reverse_geocoding import name_area, name_circles
from ..progress import SILENT, Progress
from ..tallies import best_of, extremes, quantiles, rank_in_run, squared_lengths, tally
from ..text.words import Words
from .footprints import MARGIN_METRES, footprints
from .model import SCALE_RADII
from .naming import name_clusters
from .pattern import PointPattern
from .result import SCALES, Event

# The radius holds this share of an event's tweets, and its peak is the shortest time that holds the rest.
_BULK = 0.9


@dataclass(frozen=True)
class RankedEvents:
    """Ranked clusters. The first two have a value for each tweet, and the rest one for each cluster.

    label: the tweet's narrowest cluster, or -1.
    remote: the tweet is about its event but from elsewhere, and so no part of its footprint.
    parent: the cluster that holds this one, or -1.
    lead: the word that a wide event was found by; -1 for a gathering.
    """

    label: np.ndarray
    remote: np.ndarray
    score: np.ndarray
    p_value: np.ndarray
    parent: np.ndarray
    lead: np.ndarray
    relayed: np.ndarray
    everywhere: np.ndarray

    @classmethod
    def of_clusters(cls, label: np.ndarray, author: np.ndarray) -> RankedEvents:
        """Untested clusters, each scored by its number of authors."""
        inside = label >= 0
        authors = count_distinct(label[inside], author[inside], 0)
        none, no = np.full(len(authors), -1), np.zeros(len(authors), bool)
        return cls(
            label, np.zeros(len(label), bool), authors, np.full(len(authors), np.nan), none, none, no, no
        )

    def members(self) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a cluster and a tweet that it or one of its parts has, sorted."""
        rows = np.flatnonzero(self.label >= 0)
        cluster, keys = self.label[rows], [np.empty(0, np.int64)]
        while len(rows):
            keys.append(pack_pairs(cluster, rows))
            cluster = self.parent[cluster]
            cluster, rows = cluster[cluster >= 0], rows[cluster >= 0]
        return unpack_pairs(np.sort(np.concatenate(keys)))


def describe(
    pattern: PointPattern,
    found: RankedEvents | np.ndarray,
    progress: Progress = SILENT,
    words: Words | None = None,
    places: OwnPlaces | None = None,
) -> list[Event]:
    """One event for each cluster, with the cluster's number plus 1 as its id. Bare labels are `of_clusters`.

    `words`, of the whole pattern, spares tokenising. `places` are the user's, whose names win where they fit.
    """
    if not isinstance(found, RankedEvents):
        found = RankedEvents.of_clusters(found, pattern.author)
    count = len(found.score)
    if not count:
        return []
    cluster, rows = found.members()
    sizes, authors = tally(cluster), count_distinct(cluster, pattern.author[rows], count)
    start, end = extremes(cluster, pattern.time[rows], count)
    peak = _peaks(cluster, pattern.time[rows])
    names = name_clusters(pattern, found.label, found.lead, words, progress.part(0, 0.7))
    extent = _Extent(pattern, found, cluster, rows)
    place = extent.place_names(places)
    progress.report(1)
    return [
        Event(
            event_id=number + 1,
            label=name.label or _plain_label(sizes[number], start[number]),
            keywords=name.keywords,
            start=float(start[number]),
            end=float(end[number]),
            tweets=int(sizes[number]),
            users=None if not pattern.has_authors else int(authors[number]),
            score=float(found.score[number]),
            example=name.example,
            footprint=extent.footprints[number],
            scale=SCALES[extent.scale[number]],
            radius_m=float(np.ceil(extent.radius[number])),
            peak=float(peak[number]),
            p_value=None if np.isnan(found.p_value[number]) else float(found.p_value[number]),
            part_of=int(found.parent[number]) + 1 or None,
            relayed=bool(found.relayed[number]),
            place=place[number],
        )
        for number, name in enumerate(names)
    ]


class _Extent:
    """Each cluster's radius, scale and footprint."""

    def __init__(
        self, pattern: PointPattern, found: RankedEvents, cluster: np.ndarray, rows: np.ndarray
    ) -> None:
        count, is_wide = len(found.score), found.lead >= 0
        coarsest = extremes(cluster, pattern.uncertainty[rows], count)[1]
        on_site = ~found.remote[rows] | (tally(cluster, count, ~found.remote[rows]) == 0)[cluster]
        cluster, rows = cluster[on_site], rows[on_site]
        points = pattern.points[rows]
        centre = np.column_stack([quantiles(cluster, axis, 0.5) for axis in points.T])
        metres = np.sqrt(squared_lengths(points - centre[cluster]))
        reach = quantiles(cluster, metres, _BULK)
        self.radius = np.maximum(np.maximum(reach, coarsest), MARGIN_METRES)
        self.scale = np.where(found.everywhere, len(SCALES) - 1, np.searchsorted(SCALE_RADII, self.radius))

        # A few far tweets would draw a wide event's outline, so it is that of the bulk.
        outlined = ~is_wide[cluster] | (metres <= reach[cluster])
        margin = np.maximum(quantiles(cluster, pattern.uncertainty[rows], 0.5), is_wide * reach * (1 - _BULK))
        self._cluster, self._lon, self._lat = (
            cluster[outlined],
            pattern.lon[rows[outlined]],
            pattern.lat[rows[outlined]],
        )
        self._middle = best_of(self._cluster, -metres[outlined], count)
        self.footprints = footprints(
            self._lon, self._lat, self._cluster, count, np.maximum(margin, MARGIN_METRES)
        )

    def place_names(self, own: OwnPlaces | None) -> list[str]:
        """Beyond a city, the towns that its tweets come from say more than a circle does."""
        circle = (self.scale <= SCALES.index("city")) | (own is not None)
        lon, lat = (np.where(circle, axis[self._middle], np.nan) for axis in (self._lon, self._lat))
        names, bounds = name_circles(lon, lat, self.radius, own), starts_of(tally(self._cluster))
        for number in np.flatnonzero(self.scale > SCALES.index("city")).tolist():
            if own is None or names[number] not in own.names:
                some = slice(bounds[number], bounds[number + 1])
                names[number] = name_area(self._lon[some], self._lat[some], share=2 / 3)
        return names


def _peaks(cluster: np.ndarray, time: np.ndarray) -> np.ndarray:
    """The middle tweet of each cluster's densest run. Both arguments are sorted."""
    sizes = tally(cluster)
    run = np.minimum(np.maximum(sizes * (1 - _BULK), np.sqrt(sizes)).astype(np.int64), sizes - 1)
    first = np.flatnonzero(rank_in_run(cluster) + run[cluster] < sizes[cluster])
    best = first[best_of(cluster[first], time[first] - time[first + run[cluster[first]]], len(sizes))]
    return time[best + run // 2]


def _plain_label(tweets: int, start: float) -> str:
    moment = str(np.datetime64(int(start // 60), "m")).replace("T", " ")
    return f"{counted(tweets, 'tweet')} from {moment} UTC"
