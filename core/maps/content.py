"""All that an export may show. Every format is made from this alone, and so is equally private."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import TweetAtlasError
from ..phrasing import counted
from ..progress import SILENT, Progress
from ..settings import Settings, setting
from ..tweets import Tweets
from .clock import Clock, usual_span
from .entries import MOST_ENTRIES, EntryWriter, Subject
from .groups import Findings, Group, event_groups, local_groups
from .masking import plain, region_name
from .plane import (
    Plane,
    author_numbers,
    blur,
    blur_lonely,
    degrees,
    frame_around,
    is_near_the_rest,
    snap,
    unit_vectors,
)
from .world import World

# Metres. Tweets that name only a larger place would pile up on its centre, and look like a crowd.
_VAGUEST_PLACE = 2_000
# How every author of the sample is named. Its map must not pass for a report of real events.
_SYNTHETIC_AUTHOR = "synthetic_"


@dataclass(frozen=True)
class MapOptions(Settings):
    """What the dock asks for. It has a time zone of its own."""

    title: str = setting("", "Title", "Named after the place if empty.")
    credits: str = setting("", "Credits", "Your name, the data's source.")
    top_n: int = setting(
        12, "Numbered in the key", "How many events or regions a printed map numbers.", minimum=1, maximum=60
    )
    basemap: bool = setting(True, "Use the basemap", "Draw the visible tiles and images under a printed map.")
    name_authors: bool = setting(False, "Name authors", "Show who wrote each tweet; keep mentions and links.")


@dataclass(frozen=True)
class ExportSettings(MapOptions):
    time_zone: str = setting("", "Time zone", "Such as Europe/Amsterdam. Left empty, times are in UTC.")


@dataclass(frozen=True)
class MapContent:
    """`points`, `author` and `time` have a value for each tweet, and are only ever published as counts."""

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
    author: np.ndarray | None
    time: np.ndarray | None


def prepare_map(
    findings: Findings,
    settings: ExportSettings,
    world: World | None = None,
    local_first: bool = False,
    progress: Progress = SILENT,
) -> MapContent:
    """The first subject sets the title and the frame: the events, if there are any and not `local_first`."""
    if findings.tweets.user is not None and not any(findings.tweets.user):
        findings = replace(findings, tweets=replace(findings.tweets, user=None))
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
    author = author_numbers(tweets, progress.part(0.5, 0.55))
    if noun == "event" and tweets.uncertainty is not None:
        vague = located & (tweets.uncertainty > _VAGUEST_PLACE)
        vague[np.concatenate([np.empty(0, int), *(group.rows for group in groups)])] = False
        if vague.any() and vague.sum() < located.sum():
            located = located & ~vague
            progress.info(f"Not on the map: {vague.sum():,} tweets name only a town or a larger place.")
    points = np.full((len(tweets), 2), np.nan)
    points[located] = snap(plane.project(tweets.lon[located], tweets.lat[located]))
    points = blur_lonely(points, author)
    span = None if tweets.time is None else usual_span(tweets.time)
    with_years = len({clock.at(time).year for time in span or ()}) > 1
    writer = EntryWriter(
        findings, plane, points, author, clock, with_years, settings.name_authors, progress.part(0.6, 1)
    )
    subjects = [writer.subject(*part) for part in found]
    if in_focus is None:
        focus = blur(snap(plane.project(*degrees(directions).T)))
    else:
        focus = np.array([subjects[0].entries[number].position for number in in_focus])

    is_synthetic = tweets.user is not None and all(user.startswith(_SYNTHETIC_AUTHOR) for user in tweets.user)
    if is_synthetic:
        place = "Synthetic sample"
    elif noun == "phrase" and findings.local is not None:
        place = region_name(findings.local.region[groups[0].rows[0]])
    else:
        place = world.place_of(directions[:: len(directions) // 200 + 1]) if world else ""
    headline = "what happened, where and when" if noun == "event" else "the most local tweets"
    summary = _summary(subjects[0], counted(len(tweets), "made-up tweet" if is_synthetic else "tweet"))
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
        author=author,
        time=tweets.time,
    )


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


def _summary(subject: Subject, among: str) -> str:
    if not subject.total:
        return f"No {'events' if subject.noun == 'event' else 'local tweets'} found in {among}"
    if subject.noun == "event":
        return f"{counted(subject.total, 'event')} found in {among}"
    return f"The {len(subject.rows):,} of {among} that say most about their region"


def _focus(tweets: Tweets, groups: Sequence[Group]) -> tuple[np.ndarray, np.ndarray | None]:
    """What the frame must hold: unit vectors, and which groups they are. Without any, the tweets serve."""
    directions = np.array([group.direction for group in groups[:MOST_ENTRIES]]).reshape(-1, 3)
    placed = np.flatnonzero(np.isfinite(directions[:, 0]))
    if len(placed):
        placed = placed[is_near_the_rest(directions[placed])]
        return directions[placed], placed
    directions = unit_vectors(tweets.lon[tweets.located], tweets.lat[tweets.located])
    return directions[is_near_the_rest(directions)], None
