"""Events with their tweets, their parts and their wholes; and an event measured again after an edit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np
import shapely
from shapely.affinity import translate

from ..events.footprints import footprints
from ..events.model import SCALE_RADII
from ..events.result import SCALES, Event
from ..phrasing import counted
from ..places.reverse_geocoding import name_area
from ..text.words import normalise
from ..tweets import Tweets
from .curves import curve_of
from .search import TweetSearch


class EventList:
    """`events` in order of rank, and for each tweet the `event_id` of its narrowest event, or 0.

    Indexing and `in` go by event id.
    """

    def __init__(self, events: Sequence[Event], event_id: np.ndarray) -> None:
        self.events, self.event_id = sorted(events, key=lambda event: event.event_id), event_id
        self._by_id = {event.event_id: event for event in self.events}
        self._parts: defaultdict[int, list[int]] = defaultdict(list)
        for event in self.events:
            for whole in self.wholes_of(event.event_id):
                self._parts[whole].append(event.event_id)
        members = np.flatnonzero(event_id > 0)
        members = members[np.argsort(event_id[members], kind="stable")]
        numbers, starts = np.unique(event_id[members], return_index=True)
        self._own_rows = dict(zip(numbers.tolist(), np.split(members, starts[1:]), strict=False))

    def __getitem__(self, event_id: int) -> Event:
        return self._by_id[event_id]

    def __contains__(self, event_id: object) -> bool:
        return event_id in self._by_id

    def wholes_of(self, event_id: int) -> list[int]:
        """The events that hold this one, the narrowest first. A loop, made by hand, ends the chain."""
        ids = [event_id]
        while (whole := self[ids[-1]].part_of) is not None and whole in self and whole not in ids:
            ids.append(whole)
        return ids[1:]

    def parts_of(self, event_id: int) -> list[int]:
        """The events within this one at any depth, in order of rank."""
        return self._parts.get(event_id, [])

    def rows_of(self, event_id: int) -> np.ndarray:
        """An event's own tweets, and those of its parts."""
        none = np.empty(0, np.int64)
        numbers = (event_id, *self.parts_of(event_id))
        return np.concatenate([self._own_rows.get(number, none) for number in numbers])


def has_typed_label(event: Event) -> bool:
    """A finder makes its labels of keywords, so a label without any is in the user's own words."""
    keywords = {keyword.casefold() for keyword in event.keywords}
    return bool(keywords) and keywords.isdisjoint(event.label.casefold().split(", "))


def measured_again(
    origins: Sequence[Event], search: TweetSearch, rows_before: np.ndarray, rows: np.ndarray
) -> Event:
    """One event in place of `origins`, the best first, whose tweets were `rows_before` and are now `rows`."""
    tweets, best = search.tweets, origins[0]
    widest = max(origins, key=lambda event: event.radius_m or 0)
    ranked_keywords = chain.from_iterable(zip_longest(*(event.keywords for event in origins)))
    keywords = tuple(dict.fromkeys(filter(None, ranked_keywords)))
    footprint = _footprint(origins, tweets, rows_before, rows)
    event = replace(
        best,
        keywords=keywords[: max(len(event.keywords) for event in origins)],
        tweets=len(rows),
        users=len(np.unique(search.person[rows])) if search.has_authors else None,
        footprint=footprint,
        scale=widest.scale,
        place=widest.place,
        relayed=all(event.relayed for event in origins),
    )
    if widest.radius_m and widest.footprint and footprint:
        before, after = shapely.minimum_bounding_radius([widest.footprint, footprint])
        radius = float(widest.radius_m * after / before)
        if tweets.uncertainty is not None:
            radius = max(radius, min(widest.radius_m, float(np.median(tweets.uncertainty[rows]))))
        event = replace(event, radius_m=radius, scale=_scale(origins, radius))
        if len({origin.place for origin in origins}) > 1 and radius > 2 * widest.radius_m:
            event = replace(event, place=name_area(tweets.lon[rows], tweets.lat[rows]))
    if tweets.time is not None and (curve := curve_of(tweets.time[rows])):
        start, end = float(np.nanmin(tweets.time[rows])), float(np.nanmax(tweets.time[rows]))
        peak = None if best.peak is None else float(np.clip(curve.peak(best.peak), start, end))
        event = replace(event, start=start, end=end, peak=peak)
    if tweets.text is not None and len(np.setdiff1d(rows_before, rows)):
        event = _in_remaining_words(event, tweets.text[rows].tolist())
    return replace(event, label=best.label) if has_typed_label(best) else event


def _scale(origins: Sequence[Event], radius: float) -> str:
    """By the radius, as the finder has it. Talk from everywhere does not take a placed event off the map."""
    if all(event.scale == SCALES[-1] for event in origins):
        return SCALES[-1]
    return SCALES[min(int(np.searchsorted(SCALE_RADII, radius)), len(SCALES) - 2)]


def _footprint(
    origins: Sequence[Event], tweets: Tweets, rows_before: np.ndarray, rows: np.ndarray
) -> shapely.Polygon:
    """The finder's footprints joined, then cut back to the tweets that remain or widened to those gained."""
    shapes = [event.footprint for event in origins if event.footprint]
    gained = np.setdiff1d(rows, rows_before)
    hull_before, hull = (_hull(tweets.take(some)) for some in (rows_before, gained if len(gained) else rows))
    if not shapes or hull is None or hull_before is None:
        return origins[0].footprint or hull
    # Shapes on either side of the antimeridian must be given in the same turn of longitude.
    hull_before, hull, *shapes = (
        translate(shape, 360 * round((shapes[0].bounds[0] - shape.bounds[0]) / 360))
        for shape in (hull_before, hull, *shapes)
    )
    # Tweets that were moved in by hand count as found there, and show only in the number.
    if len(gained) or len(rows) > sum(event.tweets for event in origins):
        return shapely.GeometryCollection([*shapes, hull]).convex_hull
    joined = shapely.GeometryCollection(shapes).convex_hull
    if hull.covers(hull_before):
        return joined
    # The finder leaves room for uncertain positions, and that margin stays.
    margin = max(np.sqrt(joined.area / np.pi) - np.sqrt(hull_before.area / np.pi), 0)
    cut = joined.intersection(hull.buffer(margin, 2))
    return cut.convex_hull if cut.area else hull


def _hull(tweets: Tweets) -> shapely.Polygon | None:
    lon, lat = tweets.lon[tweets.located], tweets.lat[tweets.located]
    return footprints(lon, lat, np.zeros(len(lon), np.int64), 1)[0] if len(lon) else None


def _in_remaining_words(event: Event, texts: list[str]) -> Event:
    """A label, keyword or example that came from lost tweets must not outlive them."""
    plain = [normalise(text) for text in texts]
    everything = " ".join(plain)

    def still_said(terms: Sequence[str]) -> tuple[str, ...]:
        return tuple(term for term in terms if all(normalise(word) in everything for word in term.split()))

    keywords = still_said(event.keywords)
    label = ", ".join(still_said(event.label.split(", ")) or keywords[:2]) or counted(len(texts), "tweet")
    example = event.example
    if example not in texts:
        words = [normalise(keyword) for keyword in keywords]
        example = texts[int(np.argmax([sum(word in text for word in words) for text in plain]))]
    return replace(event, label=label, keywords=keywords, example=example)
