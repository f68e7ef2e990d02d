"""A one-page brief of an event or of followed words. All in it is masked, as in any other export."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

import numpy as np
import shapely

from .. import VERSION
from ..arrays import even_steps
from ..durations import DAY
from ..errors import TweetAtlasError
from ..events.result import SCALES, Event
from ..maps.clock import Clock
from ..maps.masking import STAND_INS, Fragments, make_mask, plain, region_name
from ..maps.plane import (
    COARSE_CELL,
    FEWEST_AUTHORS,
    Plane,
    blur_lonely,
    distance_text,
    finest_cells,
    publishable_cells,
    snap,
)
from ..maps.themes import CREDIT
from ..maps.whereabouts import without_whereabouts
from ..phrasing import counted, shortened
from ..progress import SILENT, Progress
from ..resources import templates
from ..settings import Settings, setting
from ..text.words import normalise
from .charts import Patch, curve_picture, map_picture
from .course import Course, course_of
from .curves import curve_of
from .event_list import EventList, has_typed_label
from .following import (
    FEWEST_FOR_NONE,
    FEWEST_MATCHING,
    SHARE_COLOURS,
    UNRATED,
    Followed,
    plane_for,
    tweet_uncertainty,
)
from .search import TweetSearch, parse_query

_PHASE_COLOURS = ("#c42a42", "#ee7733", "#f6cd6b")
_LONGEST_QUOTE, _LONGEST_TERM = 280, 80
_MOST_PARTS, _MOST_AREAS = 4, 6
_MOST_TEXTS_SCREENED = 20_000
_CELLS_ACROSS = 24
# How every author of the sample is named. Its brief must not pass for a report of real events.
_SYNTHETIC_AUTHOR = "synthetic_"


@dataclass(frozen=True)
class BriefSettings(Settings):
    time_zone: str = setting("", "Time zone", "Such as Europe/Amsterdam. Left empty, times are in UTC.")
    name_authors: bool = setting(False, "Name authors", "Show who wrote each tweet; keep mentions and links.")


@dataclass(frozen=True)
class Note:
    """A short block beside the map. A `colour` ties it to the pictures."""

    heading: str
    lines: list[str]
    colour: str = ""


@dataclass(frozen=True)
class Brief:
    """`figures` are (value, what it is), and `quotes` (when, text, author). Pictures are PNG, or empty."""

    title: str
    subtitle: str
    figures: list[tuple[str, str]]
    curve: bytes
    map_title: str
    map: bytes
    notes: list[Note]
    quotes: list[tuple[str, str, str]]
    footer: str

    def with_credits(self, credits: str) -> Brief:
        """Such as your name and the data's source."""
        return (
            replace(self, footer=f"{plain(credits).rstrip('.')}. {self.footer}") if plain(credits) else self
        )

    def html(self, for_qt: bool = False) -> str:
        """A page that needs no other file. `for_qt` gives the subset of HTML that Qt's documents draw."""
        pictures = {"curve": self.curve, "map": self.map}
        sources = {name: f"data:image/png;base64,{b64encode(png).decode()}" for name, png in pictures.items()}
        page = templates(trim_blocks=True, lstrip_blocks=True).get_template("brief.html")
        return page.render(brief=self, sources=sources, for_qt=for_qt)


def event_brief(
    search: TweetSearch,
    listed: EventList,
    event_id: int,
    settings: BriefSettings | None = None,
    progress: Progress = SILENT,
) -> Brief:
    """How one event began and spread, what was said in each phase, its parts, and its best tweets."""
    settings, event, rows = settings or BriefSettings(), listed[event_id], listed.rows_of(event_id)
    if not len(rows):
        raise TweetAtlasError(f'"{event.label}" has no tweets. Check the filter of its layer of tweets.')
    tweets, clock = search.tweets, Clock(settings.time_zone)
    # The footprint of a venue holds all its tweets, and talk from everywhere has no outside.
    course = course_of(search, rows, footprint=event.footprint if event.scale in SCALES[1:-1] else None)
    parts, wholes = ([listed[other] for other in of(event_id)] for of in (listed.parts_of, listed.wholes_of))
    related = [*parts[:_MOST_PARTS], *wholes[:1]]
    sources = np.concatenate([rows, *(listed.rows_of(whole.event_id) for whole in wholes[:1])])
    labels = [other.label for other in (event, *related)]
    masked = _Masked(search, sources, course, labels, settings, progress.part(0.2, 0.7))
    colours = _PHASE_COLOURS[: len(course.phases)]

    figures = [_count(len(rows), "tweet")]
    if search.has_authors:
        figures.append(_count(len(np.unique(search.person[rows])), "author"))
    picture = b""
    if tweets.time is not None and (curve := curve_of(tweets.time[rows])):
        onset = curve.onset(tweets.time[rows])
        marks = {"Onset": onset, "Peak": max(curve.peak(event.peak), onset)}
        phase = np.searchsorted([phase.end for phase in course.phases[:-1]], curve.edges[:-1])
        picture = curve_picture(curve, clock, [colours[number] for number in phase], marks)
        for name, moment in marks.items():
            day, _, hour = clock.moment(moment).partition(", ")
            figures.append((hour, f"{name.lower()}, {day}"))
    figures.append((_area_text(course.phases[-1].square_km), "area reached"))

    notes = []
    for one, colour in zip(course.phases, colours, strict=True):
        growth = f"{counted(len(one.rows), 'tweet')}; area so far {_area_text(one.square_km)}"
        heading = ", from ".join(filter(None, (one.name, clock.moment(one.start))))
        notes.append(Note(heading, [growth, masked.terms(one.words)], colour))
    if len(course.afar):
        afar = f"{counted(len(course.afar), 'tweet')}, counted but not mapped"
        notes.append(Note("From farther away", [afar]))
    if parts:
        lines = [_part_text(part, masked, clock) for part in parts[:_MOST_PARTS]]
        more = [f"and {len(parts) - _MOST_PARTS:,} more"] if len(parts) > _MOST_PARTS else []
        notes.append(Note(counted(len(parts), "part"), lines + more))
    if wholes:
        notes.append(Note("Part of", [_part_text(wholes[0], masked, clock)]))
    progress.report(0.8)
    about = [_place_text(event.place), clock.period(event.start, event.end, True), _scale_text(event)]
    return Brief(
        title=masked.label(event),
        subtitle=" · ".join(filter(None, about)),
        figures=figures,
        curve=picture,
        map_title="How it spread",
        map=_spread_picture(search, course, colours),
        notes=notes,
        quotes=masked.quotes(clock),
        footer=_footer(search, settings, clock),
    )


def words_brief(
    search: TweetSearch,
    followed: Followed,
    settings: BriefSettings | None = None,
    progress: Progress = SILENT,
) -> Brief:
    """When and where some words were said, against the usual, and the best tweets that say them."""
    settings, rows = settings or BriefSettings(), followed.rows
    if not len(rows):
        raise TweetAtlasError(f"No tweet says “{followed.query}”, so there is nothing to brief on.")
    clock, course = Clock(settings.time_zone), course_of(search, rows, in_phases=False)
    masked = _Masked(search, rows, course, [], settings, progress.part(0.2, 0.7), followed.query)
    people = "authors" if search.has_authors else "tweets"
    figures = [_count(len(rows), "tweet")]
    if search.has_authors:
        figures.append(_count(followed.all_matching, "author"))
    figures.append((percent(followed.all_matching / followed.all_authors), f"of all {people}"))
    picture, span = b"", followed.period
    if (curve := followed.curve) is not None:
        span = span or (curve.edges[0], curve.edges[-1] - 1)
        inside = (curve.edges[1:] > span[0]) & (curve.edges[:-1] < span[1])
        colours = np.where(inside, SHARE_COLOURS[2], UNRATED[1][0]).tolist()
        picture = curve_picture(curve, clock, colours, {})
        if followed.period is None:
            busiest = clock.period(*curve.edges[curve.peak_bin : curve.peak_bin + 2])
            day, _, hours = busiest.partition(", ")
            figures.append((hours, f"busiest, {day}") if curve.step < DAY / 2 else (day, "busiest"))

    # In a small area, even one or two who say the words could be told from their neighbours.
    few_match = (followed.matching > 0) & (followed.matching < FEWEST_AUTHORS)
    is_crowd = (followed.authors >= FEWEST_AUTHORS) & ~few_match & search.has_authors
    shown = (followed.authors > 0) & (is_crowd | (followed.areas.width >= COARSE_CELL))
    asked = [word for term in parse_query(followed.query) for word in term.words]
    others = [
        word for word in course.phases[0].words if not any(fnmatchcase(normalise(word), one) for one in asked)
    ]
    top = [area for area in followed.ranked_areas() if shown[area]][:_MOST_AREAS]
    lines = [
        f"{_place_text(name)}: {percent(followed.share[area])} "
        f"({followed.matching[area]:,} of {followed.authors[area]:,})"
        for area, name in zip(top, followed.areas.names_of(top), strict=True)
    ]
    notes = [Note("Highest shares", lines), Note("Said with it", [masked.terms(others)])]
    if withheld := int(((followed.matching > 0) & ~shown).sum()):
        notes.append(Note("Not shown", [f"{counted(withheld, 'small area')} where only one or two say it"]))
    progress.report(0.8)
    return Brief(
        title=f"Who says “{shortened(masked.mask(followed.query.replace('from:', '@')), _LONGEST_TERM)}”",
        subtitle="" if span is None else clock.period(*span, True) if followed.period else clock.dates(*span),
        figures=figures,
        curve=picture,
        map_title="Where",
        map=_share_picture(search, followed, shown, people),
        notes=[note for note in notes if any(note.lines)],
        quotes=masked.quotes(clock),
        footer=_footer(search, settings, clock),
    )


def percent(share: float) -> str:
    """
    >>> percent(0.00042), percent(0.0314), percent(0.5), percent(1)
    ('0.042%', '3.1%', '50%', '100%')
    """
    return f"{_two_digits(100 * share)}%"


class _Masked:
    """The brief's quotes, words and labels as they may be published. `rows` are the tweets they came from."""

    def __init__(
        self,
        search: TweetSearch,
        rows: np.ndarray,
        course: Course,
        labels: list[str],
        settings: BriefSettings,
        progress: Progress,
        query: str = "",
    ) -> None:
        self._tweets, self._quoted, self._name_authors = search.tweets, course.quotes, settings.name_authors
        self._text = np.full(len(search.tweets), "") if search.tweets.text is None else search.tweets.text
        terms = [*labels, *(word for phase in course.phases for word in phase.words)]
        fragments = Fragments(terms, self._text[rows[even_steps(len(rows), _MOST_TEXTS_SCREENED)]].tolist())
        texts = [query, *terms, *self._text[course.quotes], *fragments.texts()]
        self.mask = make_mask(search.tweets, texts, progress, settings.name_authors)
        self._screen = fragments.screen(self.mask)

    def terms(self, terms: Sequence[str]) -> str:
        screened = (shortened(self._screen(term), _LONGEST_TERM) for term in terms)
        return ", ".join(term for term in screened if set(term.split()) - STAND_INS)

    def label(self, event: Event) -> str:
        if has_typed_label(event):
            return shortened(self.mask(event.label), _LONGEST_TERM)
        return self.terms(event.label.split(", ")) or f"Event {event.event_id}"

    def quotes(self, clock: Clock) -> list[tuple[str, str, str]]:
        time, user = self._tweets.time, self._tweets.user if self._name_authors else None
        return [
            (
                "" if time is None else clock.moment(time[row]),
                shortened(self.mask(self._text[row]), _LONGEST_QUOTE),
                "" if user is None else shortened(plain(user[row]), _LONGEST_TERM),
            )
            for row in self._quoted
        ]


def _spread_picture(search: TweetSearch, course: Course, colours: Sequence[str]) -> bytes:
    """Each cell in the colour of the first phase by whose end it could be published."""
    tweets = search.tweets
    rows = np.concatenate([phase.rows for phase in course.phases])
    phase = np.repeat(np.arange(len(course.phases)), [len(phase.rows) for phase in course.phases])
    if not (located := tweets.located[rows] & ~np.isin(rows, course.afar)).any():
        return b""
    rows, phase = rows[located], phase[located]
    plane = plane_for(tweets, rows)
    points = snap(plane.project(tweets.lon[rows], tweets.lat[rows]))
    bulk = np.nanquantile(points, [0.03, 0.97], axis=0)
    uncertainty = tweet_uncertainty(tweets)[rows]
    smallest = max(np.ptp(bulk, axis=0).max() / _CELLS_ACROSS, np.quantile(uncertainty, 0.5, method="lower"))
    fits = np.isfinite(points[:, 0]) & (uncertainty <= max(smallest, COARSE_CELL))
    author = search.author[rows[fits]] if search.has_authors else None
    points, phase = blur_lonely(points[fits], author), phase[fits]
    size = finest_cells(points, author, smallest).size
    patches, drawn = [], set[tuple[int, int]]()
    for number, colour in enumerate(colours):
        so_far = phase <= number
        cells = publishable_cells(points[so_far], size, None if author is None else author[so_far])
        places = list(map(tuple, cells.index.tolist()))
        is_new = np.array([place not in drawn for place in places], bool)
        drawn.update(places)
        patches.append(Patch(shapely.polygons(cells.corners()[is_new]), colour, course.phases[number].name))
    # The frame is published too, so it is set by whole cells.
    centres = cells.centres()
    focus = cells.corners()[((centres >= bulk[0] - size) & (centres <= bulk[1] + size)).all(axis=1)]
    focus = (focus if len(focus) else cells.corners()).reshape(-1, 2)
    return map_picture(
        plane, focus, patches[::-1], f"Hexagons of {distance_text(size)}, first reached in the"
    )


def _share_picture(search: TweetSearch, followed: Followed, shown: np.ndarray, people: str) -> bytes:
    if not shown.any():
        return b""
    plane: Plane = plane_for(search.tweets, followed.areas.tweet)
    shapes = shapely.transform(followed.areas.shapes[shown], lambda at: plane.project(*at.T))
    on_map = np.isfinite(shapely.bounds(shapes)).all(axis=1)
    matching, authors = followed.matching[shown], followed.authors[shown]
    rated = len(UNRATED) - 1 + np.searchsorted(followed.class_breaks()[:-1], followed.share[shown])
    level = np.select([matching >= FEWEST_MATCHING, matching > 0, authors >= FEWEST_FOR_NONE], [rated, 2, 1])
    looks = [*UNRATED[::-1], *followed.share_classes()]
    patches = [Patch(shapes[on_map & (level == number)], *look) for number, look in enumerate(looks)]
    focus = shapely.bounds(shapes[on_map & followed.main_areas()[shown]]).reshape(-1, 2)
    focus = focus if len(focus) else shapely.bounds(shapes[on_map]).reshape(-1, 2)
    size = followed.areas.hexagon_size
    where = f"hexagons of {distance_text(size)}" if size else "each area"
    return map_picture(plane, focus, patches, f"Share of {people} in {where}")


def _count(number: int, noun: str) -> tuple[str, str]:
    """
    >>> _count(1, "author"), _count(1200, "tweet")
    (('1', 'author'), ('1,200', 'tweets'))
    """
    value, _, meaning = counted(number, noun).partition(" ")
    return value, meaning


def _part_text(event: Event, masked: _Masked, clock: Clock) -> str:
    facts = filter(
        None, (_place_text(event.place), clock.moment(event.start), counted(event.tweets, "tweet"))
    )
    return f"{masked.label(event)} ({'; '.join(facts)})"


def _place_text(name: str) -> str:
    return shortened(without_whereabouts(region_name(name)), _LONGEST_TERM)


def _scale_text(event: Event) -> str:
    scale = {"venue": "", "everywhere": "talked of everywhere"}.get(event.scale, f"{event.scale}-wide")
    return ", ".join(filter(None, (scale, "relayed by feeds, not witnessed" * event.relayed)))


def _area_text(square_km: float) -> str:
    return f"{_two_digits(square_km)} km²" if square_km >= 0.01 else "< 0.01 km²"


def _two_digits(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.10g}"


def _footer(search: TweetSearch, settings: BriefSettings, clock: Clock) -> str:
    users = search.tweets.user
    is_synthetic = users is not None and all(user.startswith(_SYNTHETIC_AUTHOR) for user in users)
    sentences = (
        f"From {counted(len(search.tweets), 'made-up tweet' if is_synthetic else 'tweet')}",
        "What they say is not verified",
        f"Times are in {clock.name}",
        "Authors are not named" * (not settings.name_authors),
        "Positions are approximate",
        f"For {counted(search.mentioned, 'tweet')}, they are places mentioned and not where the author was"
        * bool(search.mentioned),
        CREDIT,
        f"Made with Tweet Atlas {VERSION}",
    )
    return " ".join(f"{sentence.rstrip('.')}." for sentence in sentences if sentence)
