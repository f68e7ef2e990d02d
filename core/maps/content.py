"""All that an export may show. Every format is made from this alone, and so is equally private."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ..errors import TweetAtlasError
from ..phrasing import counted
from ..places.geography import zone_of_points
from ..places.reverse_geocoding import name_area
from ..progress import SILENT, Progress
from ..tweets import Tweets
from .clock import Clock, usual_span
from .entries import MOST_ENTRIES, EntryWriter, Subject, smallest_cell
from .groups import Findings, Group, event_groups, local_groups
from .masking import plain, region_name
from .plane import (
    Plane,
    author_numbers,
    blur,
    blur_lonely,
    degrees,
    frame_around,
    is_inside,
    is_near_the_rest,
    snap,
    unit_vectors,
)
from .settings import ExportSettings
from .themes import REGION_COLOUR

# Metres. Tweets that name only a larger place would pile up on its centre, and look like a crowd.
_VAGUEST_PLACE = 2_000
# How every author of the sample is named. Its map must not pass for a report of real events.
_SYNTHETIC_AUTHOR = "synthetic_"
_ALWAYS_FRAMED = 5
# Regions with under this share of the largest one's local tweets are where a few people were on a trip.
_SMALL_REGION = 0.05


@dataclass(frozen=True)
class Underlay:
    """Shapes in WGS 84 to draw under the results, each with its name or ""."""

    shapes: np.ndarray
    names: np.ndarray
    colour: str = REGION_COLOUR
    credit: str = ""


@dataclass(frozen=True)
class MapContent:
    """`points`, `author` and `time` have a value for each tweet, and are only ever published as counts.

    `caveats` are sentences that every format prints. `regions` are the borders of those of local tweets.
    """

    title: str
    subtitle: str
    credits: str
    caveats: str
    clock: Clock
    span: tuple[float, float] | None
    with_years: bool
    plane: Plane
    frame: np.ndarray
    subjects: list[Subject]
    points: np.ndarray
    author: np.ndarray | None
    time: np.ndarray | None
    smallest_cell: float
    regions: Underlay | None


def prepare_map(
    findings: Findings,
    settings: ExportSettings,
    local_first: bool = False,
    progress: Progress = SILENT,
) -> MapContent:
    """The first subject sets the title and the frame: the events, if there are any and not `local_first`."""
    if findings.tweets.user is not None and not any(findings.tweets.user):
        findings = replace(findings, tweets=replace(findings.tweets, user=None))
    tweets = findings.tweets
    located = tweets.located
    if not located.any():
        raise TweetAtlasError(
            "No tweet has a position, so there is nothing to map. Export the table instead."
        )
    if not located.all():
        progress.info(f"Not on the map: {(~located).sum():,} of {len(tweets):,} tweets have no position.")
    lon, lat = tweets.lon[located], tweets.lat[located]
    clock = Clock(settings.time_zone.strip() or zone_of_points(lon, lat))
    found = _groups(findings, _listed(settings.event_ids), progress.part(0, 0.5))
    found.sort(key=lambda part: (not part[1], local_first and part[0] == "event"))
    noun, groups, _ = found[0]

    framed = groups[: settings.top_n]
    if noun == "region":
        framed += [
            group for group in groups[settings.top_n :] if group.tweets >= _SMALL_REGION * groups[0].tweets
        ]
    directions, in_focus = _focus(tweets, framed)
    plane = Plane.around(directions)
    author = author_numbers(tweets, progress.part(0.5, 0.55))
    if noun == "event":
        located = _without_vague(tweets, groups, progress)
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
        focus = np.vstack([subjects[0].entries[number].extent for number in in_focus])

    frame = frame_around(focus, points)
    mentioned = 0 if findings.mentioned is None else int((findings.mentioned & tweets.located).sum())
    is_by_mention = 2 * mentioned > len(lon)

    is_synthetic = tweets.user is not None and all(user.startswith(_SYNTHETIC_AUTHOR) for user in tweets.user)
    if is_synthetic:
        place = "Synthetic sample"
    elif noun == "phrase" and findings.local is not None:
        place = region_name(findings.local.region[groups[0].rows[0]])
    else:
        # Posts name places all over the world, so theirs is the area on the map. So it is if that holds most.
        shown = is_inside(points, frame)
        if not (shown.any() and (is_by_mention or 2 * shown.sum() > located.sum())):
            shown = tweets.located
        place = name_area(tweets.lon[shown], tweets.lat[shown])
    headline = "what happened, where and when" if noun == "event" else "the most local tweets"
    among = counted(len(tweets), "made-up tweet" if is_synthetic else "tweet")
    summary = _summary(subjects[0], among, is_selection=bool(settings.event_ids.strip()))
    subtitle = f"{summary}, {clock.dates(*span)}" if span else summary
    outlines = {} if findings.local is None else findings.local.outlines
    return MapContent(
        title=plain(settings.title) or (f"{place}: {headline}" if place else headline.capitalize()),
        subtitle=f"{subtitle}, mapped by the places they mention" if is_by_mention else subtitle,
        credits=plain(settings.credits),
        caveats=_caveats(mentioned, len(lon), settings),
        clock=clock,
        span=span,
        with_years=with_years,
        plane=plane,
        frame=frame,
        subjects=subjects,
        points=points,
        author=author,
        time=tweets.time,
        smallest_cell=smallest_cell(tweets, np.flatnonzero(located)),
        regions=Underlay(shapely.boundary([*outlines.values()]), np.full(len(outlines), ""))
        if outlines
        else None,
    )


def _listed(event_ids: str) -> list[int]:
    try:
        return [int(number) for number in event_ids.replace(",", " ").split()]
    except ValueError:
        raise TweetAtlasError(f'EVENT_IDS is "{event_ids}". Give whole numbers, such as 3,7,12.') from None


def _without_vague(tweets: Tweets, groups: Sequence[Group], progress: Progress) -> np.ndarray:
    """Which tweets the backdrop counts. Where most name only a town, all count, in cells to match."""
    if tweets.uncertainty is None:
        return tweets.located
    vague = tweets.located & (tweets.uncertainty > _VAGUEST_PLACE)
    if 2 * vague.sum() > tweets.located.sum():
        return tweets.located
    vague[np.concatenate([np.empty(0, int), *(group.rows for group in groups)])] = False
    if vague.any():
        progress.info(f"Not on the map: {vague.sum():,} tweets name only a town or a larger place.")
    return tweets.located & ~vague


def _caveats(mentioned: int, located: int, settings: ExportSettings) -> str:
    sentences = ["Positions are approximate" + ("." if settings.name_authors else "; authors are not named.")]
    if mentioned:
        which = "These" if mentioned == located else f"For {counted(mentioned, 'tweet')}, these"
        sentences.append(f"{which} are places mentioned in a text or profile, not where the author was.")
    return " ".join(sentences)


def _groups(findings: Findings, listed: list[int], progress: Progress) -> list[tuple[str, list[Group], int]]:
    found = []
    if findings.event_id is not None or findings.events is not None:
        found.append(("event", *event_groups(findings, listed, MOST_ENTRIES, progress.part(0, 0.7))))
    if findings.local is not None:
        groups, by_region = local_groups(findings, findings.local, progress.part(0.7, 1))
        found.append(("region" if by_region else "phrase", groups, len(groups)))
    if not found:
        raise TweetAtlasError(
            "INPUT holds no results: it has neither event_id nor region, specificity and local_rank. "
            "Run Find events or Find local tweets, and export the tweets that it gives."
        )
    return found


def _summary(subject: Subject, among: str, is_selection: bool) -> str:
    if not subject.total:
        return f"No {'events' if subject.noun == 'event' else 'local tweets'} found in {among}"
    if subject.noun == "event":
        return f"{counted(subject.total, 'selected event' if is_selection else 'event')} found in {among}"
    return f"The {len(subject.rows):,} of {among} that say most about their region"


def _focus(tweets: Tweets, groups: Sequence[Group]) -> tuple[np.ndarray, np.ndarray | None]:
    """What the frame must hold: unit vectors, and which groups they are. Without any, the tweets serve."""
    directions = np.array([group.direction for group in groups[:MOST_ENTRIES]]).reshape(-1, 3)
    placed = np.flatnonzero(np.isfinite(directions[:, 0]))
    crowd = unit_vectors(tweets.lon[tweets.located], tweets.lat[tweets.located])
    if len(placed):
        # However far off, a leading event that covers a city or a region is what the map is about.
        is_wide = np.array(
            [bool(group.event and group.event.scale in ("city", "region")) for group in groups]
        )
        leads = is_wide[placed] & (placed < _ALWAYS_FRAMED)
        placed = placed[is_near_the_rest(directions[placed], crowd) | leads]
        return directions[placed], placed
    return crowd[is_near_the_rest(crowd)], None
