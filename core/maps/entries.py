"""Groups of tweets as an export may show them: text masked, positions in cells, quotes within a budget."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import shapely
from shapely import affinity

from ..arrays import even_steps
from ..durations import MINUTE
from ..events.result import Event
from ..phrasing import counted, shortened
from ..places.reverse_geocoding import name_circles
from ..progress import Progress
from ..reports.palette import ACCENT_COLOUR, event_colour
from ..text.summary import NO_TOPIC
from ..tweets import Tweets
from .clock import Clock, busiest_moment
from .groups import Findings, Group, commonest
from .masking import STAND_INS, Fragments, Mask, make_mask, plain, region_name
from .plane import CELL, Cells, Plane, degrees, finest_cells, publishable_middle, publishable_outline, snap
from .whereabouts import without_whereabouts

MOST_ENTRIES = 1_000
MOST_QUOTES = 6_000
_QUOTES_OF_EVENT = 200
_LONGEST_TEXT, _LONGEST_LABEL = 400, 80
_KEYWORDS = 12
_SCALE_NOTES = {
    "district": "district-wide",
    "city": "city-wide",
    "region": "region-wide",
    "everywhere": "everywhere",
}
# Metres that an event of each scale reaches where its layer does not say.
_USUAL_RADIUS = {"district": 1_000, "city": 8_000, "region": 40_000}
_WIDEST_TOWN = 10_000
_NESTING = 1.06
_RANKINGS = {
    "event": "Number 1 stands out most from what is usual at its place and time. It need not be the largest.",
    "authors": "Number 1 has the most authors.",
    "region": "Number 1 has the most local tweets.",
    "phrase": "Number 1 is used by the most authors.",
}


@dataclass(frozen=True)
class Quote:
    text: str
    time: float
    author: str
    evidence: str
    topic: str
    category: str


@dataclass(frozen=True)
class TopicCells:
    """The publishable cells of an entry's tweets of one topic and category."""

    topic: str
    category: str
    cells: Cells


@dataclass(frozen=True)
class Entry:
    """A numbered event, region or phrase, in the map's plane.

    position: the centre of a publishable cell; NaN for an entry that is nowhere, or everywhere.
    area: the outline of an event wider than a venue, else None.
    cells: where its tweets are; a region's or a phrase's are split by topic and category.
    """

    number: int
    label: str
    keywords: tuple[str, ...]
    themes: tuple[str, ...]
    place: str
    when: str
    peak: str
    colour: str
    tweets: int
    authors: int | None
    start: float
    end: float
    scale: str
    part_of: int | None
    relayed: bool
    position: np.ndarray
    area: shapely.Polygon | None
    cells: tuple[TopicCells, ...]
    times: np.ndarray
    quotes: tuple[Quote, ...]

    @property
    def size(self) -> str:
        tweets = counted(self.tweets, "tweet")
        return f"{tweets} by {counted(self.authors, 'author')}" if self.authors else tweets

    @property
    def notes(self) -> list[str]:
        """Such as ["city-wide", "part of 2", "relayed"]."""
        notes = (
            _SCALE_NOTES.get(self.scale),
            self.part_of and f"part of {self.part_of}",
            self.relayed and "relayed",
        )
        return [note for note in notes if isinstance(note, str)]

    @property
    def extent(self) -> np.ndarray:
        """[[west, south], [east, north]]."""
        return np.array([self.position] * 2) if self.area is None else np.reshape(self.area.bounds, (2, 2))


@dataclass(frozen=True)
class Subject:
    """`noun` is "event", "region" or "phrase". `entries` are the top of `total`; `rows` are their tweets."""

    noun: str
    entries: list[Entry]
    total: int
    rows: np.ndarray
    ranking: str


@dataclass(frozen=True)
class EntryWriter:
    findings: Findings
    plane: Plane
    points: np.ndarray
    author: np.ndarray | None
    clock: Clock
    with_years: bool
    name_authors: bool
    progress: Progress

    def subject(self, noun: str, groups: list[Group], total: int) -> Subject:
        rows = np.concatenate([np.empty(0, int), *(group.rows for group in groups)])
        groups = groups[:MOST_ENTRIES]
        each = _share_out([len(group.rows) for group in groups], MOST_QUOTES)
        quoted = [
            self._typical(group, min(each, _QUOTES_OF_EVENT)) if noun == "event" else group.rows[:each]
            for group in groups
        ]
        texts: list[str] = []
        fragments = []
        for group, picks in zip(groups, quoted, strict=True):
            self.progress.check()
            example = group.event.example if group.event else ""
            terms = [group.label, *group.keywords[:_KEYWORDS], *self._themes(group)]
            terms += chain.from_iterable(self._notes(row) for row in picks.tolist())
            fragments.append(Fragments(terms, [example, *self._texts(group.rows)]))
            texts += [*terms, example, *self._texts(picks), *fragments[-1].texts()]
        mask = make_mask(self.findings.tweets, texts, self.progress, self.name_authors)
        entries = [
            self._entry(noun, group, place, picks, mask, doubtful.screen(mask))
            for group, place, picks, doubtful in zip(
                groups, _places(noun, groups), quoted, fragments, strict=True
            )
        ]
        by = "authors" if noun == "event" and self.findings.ranked_by_authors else noun
        return Subject(noun, _nested(entries), total, rows, _RANKINGS[by])

    def _entry(
        self, noun: str, group: Group, place: str, quoted: np.ndarray, mask: Mask, screen: Mask
    ) -> Entry:
        """`mask` is for tweets, and `screen` for the terms that were drawn from them."""
        self.progress.check()
        event, time = group.event, self.findings.tweets.time
        times = np.empty(0) if time is None else time[group.rows]
        start, end = (event.start, event.end) if event else (np.nan, np.nan)
        quotes = tuple(self._quote(row, mask, screen) for row in quoted.tolist())
        if not quotes and event and event.example:
            quotes = (Quote(shortened(mask(event.example), _LONGEST_TEXT), np.nan, "", "", "", ""),)
        label_mask = region_name if noun == "region" else mask if _is_renamed(group) else screen
        label = ", ".join(_terms(group.label.split(", "), label_mask))
        located = group.rows[np.isfinite(self.points[group.rows, 0])]
        position = self._position(group, located)
        return Entry(
            number=group.number,
            label=shortened(label, _LONGEST_LABEL) or f"{noun.capitalize()} {group.number}",
            keywords=_terms(group.keywords[:_KEYWORDS], screen),
            themes=_terms(self._themes(group), screen),
            place=shortened(without_whereabouts(region_name(place)), _LONGEST_LABEL),
            when=self.clock.period(start, end, self.with_years),
            peak=self.clock.peak(event.peak or busiest_moment(times), start, end) if event else "",
            colour=event_colour(group.number) if event else ACCENT_COLOUR,
            tweets=group.tweets,
            authors=group.authors,
            start=start,
            end=end,
            scale=event.scale if event else "",
            part_of=group.part_of,
            relayed=bool(event and event.relayed),
            position=position,
            area=self._area(event, position) if event else None,
            cells=(TopicCells("", "", self._cells(located)),)
            if event
            else self._topic_cells(located, screen),
            times=times,
            quotes=quotes,
        )

    def _position(self, group: Group, located: np.ndarray) -> np.ndarray:
        """Among its tweets; without any, in the middle of its footprint."""
        if len(located) and np.isfinite(group.direction).all():
            return publishable_middle(self.points[located], self._authors(located))
        middle = snap(self.plane.project(*degrees(group.direction[None]).T))
        return publishable_middle(middle[np.isfinite(middle[:, 0])], None)

    def _area(self, event: Event, position: np.ndarray) -> shapely.Polygon | None:
        """A footprint's corners may be tweets, so it is coarsened. A district, too small, is a disc."""
        if event.scale not in _USUAL_RADIUS or not np.isfinite(position).all():
            return None
        if event.scale != "district" and event.footprint:
            corners = self.plane.project(*shapely.get_coordinates(event.footprint).T)
            if np.isfinite(corners).all():
                return publishable_outline(corners)
        radius = event.radius_m or _USUAL_RADIUS[event.scale]
        return shapely.Point(position).buffer(CELL * np.ceil(radius / CELL), quad_segs=12)

    def _cells(self, rows: np.ndarray) -> Cells:
        return finest_cells(self.points[rows], self._authors(rows), smallest_cell(self.findings.tweets, rows))

    def _topic_cells(self, rows: np.ndarray, screen: Mask) -> tuple[TopicCells, ...]:
        by_topic: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for row in rows.tolist():
            by_topic[tuple(self._notes(row)[1:])].append(row)
        return tuple(
            TopicCells(_note(topic, screen), _note(category, screen), self._cells(np.array(members)))
            for (topic, category), members in sorted(by_topic.items())
        )

    def _authors(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.author is None else self.author[rows]

    def _quote(self, row: int, mask: Mask, screen: Mask) -> Quote:
        tweets = self.findings.tweets
        return Quote(
            "" if tweets.text is None else shortened(mask(tweets.text[row]), _LONGEST_TEXT),
            np.nan if tweets.time is None else tweets.time[row] // MINUTE * MINUTE,
            shortened(plain(tweets.user[row]), _LONGEST_LABEL)
            if self.name_authors and tweets.user is not None
            else "",
            *(_note(note, screen) for note in self._notes(row)),
        )

    def _texts(self, rows: np.ndarray) -> list[str]:
        text = self.findings.tweets.text
        return [] if text is None else text[rows].tolist()

    def _notes(self, row: int) -> list[str]:
        """A tweet's evidence, topic and category."""
        findings = self.findings
        evidence = None if findings.local is None else findings.local.evidence
        return [
            "" if column is None else column[row] for column in (evidence, findings.topic, findings.category)
        ]

    def _themes(self, group: Group) -> list[str]:
        """Its three commonest categories, or else its commonest topic."""
        for column, most in ((self.findings.category, 3), (self.findings.topic, 1)):
            if column is not None and (themes := commonest(sorted(column[group.rows]))):
                return [theme for theme in themes if theme != NO_TOPIC][:most]
        return []

    def _typical(self, group: Group, most: int) -> np.ndarray:
        """The example, then different texts spread over the event's time, whatever the order of the rows."""
        tweets = self.findings.tweets
        if tweets.text is None:
            return group.rows[:0]
        times = np.zeros(len(group.rows)) if tweets.time is None else np.nan_to_num(tweets.time[group.rows])
        first: dict[str, int] = {}
        for _, text, row in sorted(
            zip(times.tolist(), tweets.text[group.rows], group.rows.tolist(), strict=True)
        ):
            first.setdefault(text, row)
        first.pop("", None)
        example = [first.pop(group.event.example)] if group.event and group.event.example in first else []
        others = list(first.values())
        picks = even_steps(len(others), most - len(example))
        return np.array([*example, *(others[pick] for pick in picks)], int)


def relayed_note(entries: Sequence[Entry]) -> str:
    return "Relayed events rest on feeds and copies, not on witnesses." * any(
        entry.relayed for entry in entries
    )


def tweets_of_largest_circle(entries: Sequence[Entry]) -> float:
    """Beside a wide event of thousands, a handful of tweets at a venue must not get the largest circle."""
    mapped = [entry for entry in entries if np.isfinite(entry.position).all()]
    return max([1, *(entry.tweets / (1 if entry.area is None else 10) for entry in mapped)])


def smallest_cell(tweets: Tweets, rows: np.ndarray) -> float:
    """Metres. Smaller cells would show tweets that name only a town as a crowd on its centre."""
    if tweets.uncertainty is None or not len(rows):
        return CELL
    return float(np.median(np.clip(np.nan_to_num(tweets.uncertainty[rows]), CELL, _WIDEST_TOWN)))


def _places(noun: str, groups: list[Group]) -> list[str]:
    """Where each is, in words: as its layer has it, or else by the gazetteer. A region is its own name."""
    if noun == "region" or not groups:
        return [""] * len(groups)
    lon, lat = degrees(np.array([group.direction for group in groups])).T
    radius = np.array([(group.event and group.event.radius_m) or 0 for group in groups])
    given = np.array([group.event.place if group.event else "" for group in groups], object)
    missing = given == ""
    given[missing] = name_circles(lon[missing], lat[missing], radius[missing])
    is_everywhere = [bool(group.event and group.event.scale == "everywhere") for group in groups]
    return np.where((given == "") & is_everywhere, "All over the collection", given).tolist()


def _nested(entries: list[Entry]) -> list[Entry]:
    """Events that only name one town share its outline. Each is drawn around the last, so that all show."""
    earlier: Counter[bytes] = Counter()
    nested = []
    for entry in entries:
        if entry.area is not None:
            outline = entry.area.wkb
            if earlier[outline]:
                factor = _NESTING ** min(earlier[outline], 6)
                entry = replace(entry, area=affinity.scale(entry.area, factor, factor, origin="centroid"))
            earlier[outline] += 1
        nested.append(entry)
    return nested


def _is_renamed(group: Group) -> bool:
    """A finder makes its labels of keywords, so a label without any is in the user's own words."""
    keywords = {keyword.casefold() for keyword in group.keywords if keyword}
    return bool(keywords) and keywords.isdisjoint(group.label.casefold().split(", "))


def _note(text: str, screen: Mask) -> str:
    return shortened(screen(text), _LONGEST_LABEL)


def _terms(terms: Sequence[str], mask: Mask) -> tuple[str, ...]:
    """Masked, and without those of which nothing is left."""
    masked = (shortened(mask(term), _LONGEST_LABEL) for term in terms)
    return tuple(dict.fromkeys(term for term in masked if set(term.split()) - STAND_INS))


def _share_out(sizes: list[int], budget: int) -> int:
    """The most that each may take, so that together they keep to the budget."""
    caps = np.arange(1, budget + 1)
    return int(caps[np.minimum(caps[:, None], np.array(sizes, int)).sum(axis=1) <= budget].max())
