"""All that an export may show. Text is masked and positions are snapped here, once, for every format."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ..errors import TweetAtlasError
from ..progress import SILENT, Progress
from ..settings import Settings, setting
from ..text.summary import NO_TOPIC
from ..tweets import Tweets, number_names
from .map_clock import Clock, usual_span
from .map_entries import Findings, Group, commonest, event_groups, local_groups
from .map_plane import (
    FEWEST_AUTHORS,
    Plane,
    blur,
    blur_lonely,
    degrees,
    frame_around,
    is_near_the_rest,
    snap,
    unit_vectors,
)
from .map_world import World
from .masking import ACCOUNT, LINK, NUMBER, make_mask, plain, without_accounts, without_positions
from .palette import ACCENT_COLOUR, event_colour

MOST_ENTRIES = 1_000
MOST_QUOTES = 6_000
_QUOTES_OF_EVENT = 200
_LONGEST_TEXT, _LONGEST_LABEL = 400, 80


@dataclass(frozen=True)
class ExportSettings(Settings):
    title: str = setting("", "Title", "Left empty, it names the subject and the place.")
    credits: str = setting("", "Credits", "Your name and the data's source, for the foot of the map.")
    top_n: int = setting(
        12, "Numbered in the key", "How many events or regions a printed map numbers.", minimum=1, maximum=60
    )
    time_zone: str = setting("", "Time zone", "Such as Europe/Amsterdam. Left empty, times are in UTC.")
    basemap: bool = setting(
        True, "Use the project's basemap", "Draw the visible tile and raster layers under a printed map."
    )
    name_authors: bool = setting(
        False, "Name authors", "Show who wrote each tweet, and keep mentions and links.", advanced=True
    )


@dataclass(frozen=True)
class Quote:
    text: str
    time: float
    author: str
    evidence: str
    topic: str
    category: str


@dataclass(frozen=True)
class Entry:
    """A numbered event, region or phrase. `position` and `points` are centres of cells, or NaN."""

    number: int
    label: str
    keywords: tuple[str, ...]
    themes: tuple[str, ...]
    when: str
    size: str
    colour: str
    tweets: int
    start: float
    end: float
    position: np.ndarray
    points: np.ndarray
    times: np.ndarray
    quotes: tuple[Quote, ...]


@dataclass(frozen=True)
class Subject:
    """`noun` is "event", "region" or "phrase". `entries` are the top of `total`; `rows` are their tweets."""

    noun: str
    entries: list[Entry]
    total: int
    rows: np.ndarray


@dataclass(frozen=True)
class MapContent:
    """`points`, `voice` and `time` have a value for each tweet, and are only ever published as counts."""

    title: str
    subtitle: str
    credits: str
    privacy: str
    clock: Clock
    span: tuple[float, float] | None
    with_years: bool
    plane: Plane
    frame: np.ndarray
    subjects: list[Subject]
    points: np.ndarray
    voice: np.ndarray | None
    time: np.ndarray | None


def prepare_map(
    findings: Findings,
    settings: ExportSettings,
    world: World | None = None,
    local_first: bool = False,
    progress: Progress = SILENT,
) -> MapContent:
    """The first subject sets the title and the frame: the events, if there are any and not `local_first`."""
    tweets, clock = findings.tweets, Clock(settings.time_zone)
    located = tweets.located
    if not located.any():
        raise TweetAtlasError(
            "No tweet has a position, so there is nothing to map. Export the table instead."
        )
    if not located.all():
        progress.info(f"Not on the map: {(~located).sum():,} of {len(tweets):,} tweets have no position.")
    found = _groups(findings, progress.part(0, 0.5))
    found.sort(key=lambda part: (not part[1], local_first and part[0] == "event"))
    noun, groups, _ = found[0]

    framed = groups if noun == "region" else groups[: settings.top_n]
    directions, in_focus = _focus(tweets, framed)
    plane = Plane.around(directions)
    voice = None if tweets.user is None else number_names(tweets.user, progress.part(0.5, 0.55))[0] + 1
    points = np.full((len(tweets), 2), np.nan)
    points[located] = snap(plane.project(tweets.lon[located], tweets.lat[located]))
    points = blur_lonely(points, voice)
    span = None if tweets.time is None else usual_span(tweets.time)
    with_years = len({clock.at(time).year for time in span or ()}) > 1
    writer = _Writer(findings, plane, points, clock, with_years, settings.name_authors, progress.part(0.6, 1))
    subjects = [writer.subject(*part) for part in found]
    if in_focus is None:
        focus = blur(snap(plane.project(*degrees(directions).T)))
    else:
        focus = np.array([subjects[0].entries[number].position for number in in_focus])

    if noun == "phrase" and findings.local is not None:
        place = without_accounts(findings.local.region[groups[0].rows[0]])
    else:
        place = world.place_of(directions[:: len(directions) // 200 + 1]) if world else ""
    headline = "what happened, where and when" if noun == "event" else "the most local tweets"
    summary = _summary(subjects[0], len(tweets))
    return MapContent(
        title=plain(settings.title) or (f"{place}: {headline}" if place else headline.capitalize()),
        subtitle=f"{summary}, {clock.dates(*span)}" if span else summary,
        credits=plain(settings.credits),
        privacy="Positions are approximate" + ("." if settings.name_authors else "; authors are not named."),
        clock=clock,
        span=span,
        with_years=with_years,
        plane=plane,
        frame=frame_around(focus, points),
        subjects=subjects,
        points=points,
        voice=voice,
        time=tweets.time,
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _groups(findings: Findings, progress: Progress) -> list[tuple[str, list[Group], int]]:
    found = []
    if findings.event_id is not None or findings.events is not None:
        found.append(("event", *event_groups(findings, MOST_ENTRIES, progress.part(0, 0.7))))
    if findings.local is not None:
        groups, by_region = local_groups(findings, findings.local, progress.part(0.7, 1))
        found.append(("region" if by_region else "phrase", groups, len(groups)))
    if not found:
        raise TweetAtlasError(
            "INPUT holds no results: it has neither event_id nor region, specificity and local_rank. "
            "Run Find events or Find local tweets, and export the tweets that it gives."
        )
    return found


def _summary(subject: Subject, tweets: int) -> str:
    among = counted(tweets, "tweet")
    if not subject.total:
        return f"No {'events' if subject.noun == 'event' else 'local tweets'} found in {among}"
    if subject.noun == "event":
        return f"{counted(subject.total, 'event')} found in {among}"
    return f"The {len(subject.rows):,} that say most about their region, out of {among}"


def _focus(tweets: Tweets, groups: Sequence[Group]) -> tuple[np.ndarray, np.ndarray | None]:
    """What the frame must hold: unit vectors, and which groups they are. Without any, the tweets serve."""
    directions = np.array([group.direction for group in groups[:MOST_ENTRIES]]).reshape(-1, 3)
    placed = np.flatnonzero(np.isfinite(directions[:, 0]))
    if len(placed):
        placed = placed[is_near_the_rest(directions[placed])]
        return directions[placed], placed
    directions = unit_vectors(tweets.lon[tweets.located], tweets.lat[tweets.located])
    return directions[is_near_the_rest(directions)], None


@dataclass(frozen=True)
class _Writer:
    findings: Findings
    plane: Plane
    points: np.ndarray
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
        mask = self._mask(groups, np.concatenate([np.empty(0, int), *quoted]))
        directions = np.array([group.direction for group in groups]).reshape(-1, 3)
        positions = snap(self.plane.project(*degrees(directions).T))
        few = np.array([(group.authors or group.tweets) < FEWEST_AUTHORS for group in groups], bool)
        few &= np.isfinite(positions[:, 0])
        positions[few] = blur(positions[few])
        entries = [self._entry(noun, *parts, mask) for parts in zip(groups, quoted, positions, strict=True)]
        return Subject(noun, entries, total, rows)

    def _entry(
        self, noun: str, group: Group, quoted: np.ndarray, position: np.ndarray, mask: Callable[[str], str]
    ) -> Entry:
        self.progress.check()
        size = counted(group.tweets, "tweet")
        time = self.findings.tweets.time
        quotes = tuple(self._quote(row, mask) for row in quoted.tolist())
        if not quotes and group.example:
            quotes = (Quote(_cut(mask(group.example), _LONGEST_TEXT), np.nan, "", "", "", ""),)
        # A region keeps its name even if an account has the same.
        label = ", ".join(_terms(group.label.split(", "), without_accounts if noun == "region" else mask))
        return Entry(
            number=group.number,
            label=_cut(label, _LONGEST_LABEL) or f"{noun.capitalize()} {group.number}",
            keywords=_terms(group.keywords[:12], mask),
            themes=_terms(self._themes(group), mask),
            when=self.clock.period(group.start, group.end, self.with_years),
            size=f"{size} by {counted(group.authors, 'author')}" if group.authors else size,
            colour=event_colour(group.number) if noun == "event" else ACCENT_COLOUR,
            tweets=group.tweets,
            start=group.start,
            end=group.end,
            position=position,
            points=self.points[group.rows],
            times=np.empty(0) if time is None else time[group.rows],
            quotes=quotes,
        )

    def _quote(self, row: int, mask: Callable[[str], str]) -> Quote:
        tweets = self.findings.tweets
        text, *labels = ("" if column is None else mask(column[row]) for column in self._text_columns())
        return Quote(
            _cut(text, _LONGEST_TEXT),
            np.nan if tweets.time is None else tweets.time[row] // 60 * 60,
            _cut(plain(tweets.user[row]), _LONGEST_LABEL)
            if self.name_authors and tweets.user is not None
            else "",
            *(_cut(label, _LONGEST_LABEL) for label in labels),
        )

    def _text_columns(self) -> list[np.ndarray | None]:
        findings = self.findings
        evidence = None if findings.local is None else findings.local.evidence
        return [findings.tweets.text, evidence, findings.topic, findings.category]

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
        example = [first.pop(group.example)] if group.example in first else []
        others = list(first.values())
        picks = np.linspace(0, len(others) - 1, min(most - len(example), len(others))).astype(int)
        return np.array([*example, *(others[pick] for pick in picks)], int)

    def _mask(self, groups: list[Group], quoted: np.ndarray) -> Callable[[str], str]:
        if self.name_authors:
            return without_positions
        texts = chain(
            *(column[quoted] for column in self._text_columns() if column is not None),
            *((group.label, group.example, *group.keywords, *self._themes(group)) for group in groups),
        )
        return make_mask(self.findings.tweets, texts, self.progress)


def _terms(terms: Sequence[str], mask: Callable[[str], str]) -> tuple[str, ...]:
    """Masked, and without those of which nothing is left."""
    masked = (_cut(mask(term), _LONGEST_LABEL) for term in terms)
    return tuple(dict.fromkeys(term for term in masked if set(term.split()) - {ACCOUNT, LINK, NUMBER}))


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _share_out(sizes: list[int], budget: int) -> int:
    """The most that each may take, so that together they keep to the budget."""
    caps = np.arange(1, budget + 1)
    return int(caps[np.minimum(caps[:, None], np.array(sizes, int)).sum(axis=1) <= budget].max())
