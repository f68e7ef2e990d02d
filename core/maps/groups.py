"""What a map numbers: events, regions, or the phrases of one region. Nothing here is masked yet."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from ..errors import TweetAtlasError
from ..events.describing import describe
from ..events.pattern import make_pattern
from ..events.result import Event
from ..local.regions import natural_key
from ..progress import Progress
from ..text.summary import TOP_SHARE
from ..tweets import Tweets, number_names
from .plane import unit_vectors

_FEWEST_LOCAL = 10
_PHRASES = 8


@dataclass(frozen=True)
class LocalColumns:
    """For each tweet: its region ("" for none), rank there (0 for none), specificity and evidence.

    `outlines` are the regions in WGS 84, where polygons gave them.
    """

    region: np.ndarray
    rank: np.ndarray
    specificity: np.ndarray
    evidence: np.ndarray
    outlines: dict[str, shapely.Geometry] = field(default_factory=dict)


@dataclass(frozen=True)
class Findings:
    """Tweets and what was found in them. `event_id` is 0 for none; `topic` and `category` are "" for none.

    Without `events`, the events are described afresh from their tweets. `mentioned` marks the tweets that
    were placed by their text or profile. Tweet-SCAN's events are `ranked_by_authors`.
    """

    tweets: Tweets
    event_id: np.ndarray | None = None
    events: Sequence[Event] | None = None
    local: LocalColumns | None = None
    topic: np.ndarray | None = None
    category: np.ndarray | None = None
    mentioned: np.ndarray | None = None
    ranked_by_authors: bool = False


@dataclass(frozen=True)
class Group:
    """`rows` are its tweets, the best to quote first. `direction` is a unit vector, NaN for nowhere.

    `event` is the event that it stands for, if any, and `part_of` the number of the group that holds it.
    """

    number: int
    label: str
    keywords: tuple[str, ...]
    rows: np.ndarray
    direction: np.ndarray
    tweets: int
    authors: int | None = None
    event: Event | None = None
    part_of: int | None = None


def event_groups(
    findings: Findings, listed: Collection[int], most: int, progress: Progress
) -> tuple[list[Group], int]:
    """The top events, numbered from 1 without gaps, and how many there are.

    Only the `listed` ids count, if there are any, and no event whose tweets were all filtered out.
    """
    tweets, event_id = findings.tweets, findings.event_id
    own_rows = {} if event_id is None else _rows_by_number(event_id)
    events = _described(tweets, own_rows, progress) if findings.events is None else findings.events
    by_id = {event.event_id: event for event in events}
    if unknown := sorted(set(listed) - by_id.keys()):
        raise TweetAtlasError(f"EVENT_IDS has {unknown[0]}, but no event has that event_id.")
    # A tweet carries only its narrowest event's id, and belongs to the wider ones too.
    members: defaultdict[int, list[np.ndarray]] = defaultdict(list)
    for key in by_id.keys() & own_rows.keys():
        for holder in (key, *_wider_events(key, by_id)):
            members[holder].append(own_rows[key])
    shown = [key for key in sorted(set(listed) or by_id) if event_id is None or key in members]
    number = {key: place for place, key in enumerate(shown[:most], 1)}
    groups = []
    for key in number:
        progress.check()
        event, rows = by_id[key], np.sort(np.concatenate([np.empty(0, np.int64), *members[key]]))
        direction = _middle(tweets, rows)
        if not len(rows) and event.footprint:
            direction = unit_vectors(*np.array(event.footprint.centroid.coords[0]))
        if event.scale == "everywhere":
            direction = np.full(3, np.nan)
        part_of = next((number[wider] for wider in _wider_events(key, by_id) if wider in number), None)
        facts = (event.label, event.keywords, rows, direction, event.tweets, event.users)
        groups.append(Group(number[key], *facts, event, part_of))
    return groups, len(shown)


def local_groups(findings: Findings, local: LocalColumns, progress: Progress) -> tuple[list[Group], bool]:
    """Regions and True, or for a single region its phrases and False. The largest come first."""
    codes, names = number_names(local.region, progress)
    chosen = {}
    for number, rows in _rows_by_number(np.where(local.rank > 0, codes + 1, 0)).items():
        if len(best := _most_local(findings, local, rows)):
            chosen[names[number - 1]] = best
    by_region = len(chosen) != 1 or not any(local.evidence[next(iter(chosen.values()))])
    if by_region:
        parts = sorted(chosen.items(), key=lambda item: (-len(item[1]), natural_key(item[0])))
    else:
        (best,) = chosen.values()
        phrases, _ = number_names([phrase.casefold() for phrase in local.evidence[best]])
        parts = [(local.evidence[best[at[0]]], best[at]) for at in _rows_by_number(phrases + 1).values()]
        parts.sort(key=lambda part: -(_authors(findings.tweets, part[1]) or len(part[1])))
    tweets, groups = findings.tweets, []
    for number, (label, rows) in enumerate(parts, 1):
        progress.check()
        keywords = commonest(local.evidence[rows])[:_PHRASES] if by_region else []
        authors = _authors(tweets, rows)
        groups.append(Group(number, label, tuple(keywords), rows, _middle(tweets, rows), len(rows), authors))
    return groups, by_region


def commonest(phrases: Iterable[str]) -> list[str]:
    """Distinct phrases whatever their case, the most used first, each as it was first written."""
    written: dict[str, str] = {}
    uses = Counter(written.setdefault(phrase.casefold(), phrase) for phrase in phrases if phrase)
    return [phrase for phrase, _ in uses.most_common()]


def _wider_events(event_id: int, by_id: dict[int, Event]) -> list[int]:
    """The ids of the events that hold this one, the narrowest first. An edited table may hold a cycle."""
    chain = [event_id]
    while (wider := by_id[chain[-1]].part_of) is not None and wider in by_id and wider not in chain:
        chain.append(wider)
    return chain[1:]


def _most_local(findings: Findings, local: LocalColumns, rows: np.ndarray) -> np.ndarray:
    """Those that were given a topic, or else the top of the ranking."""
    rows = rows[np.argsort(local.rank[rows], kind="stable")]
    if findings.topic is not None and any(findings.topic[rows]):
        return rows[findings.topic[rows] != ""]
    best = rows[: max(int(np.ceil(TOP_SHARE * len(rows))), _FEWEST_LOCAL)]
    return best[local.specificity[best] > 0]


def _described(tweets: Tweets, members: dict[int, np.ndarray], progress: Progress) -> list[Event]:
    if not members:
        return []
    pattern = make_pattern(replace(tweets, uncertainty=None), np.inf, progress=progress.part(0, 0.5).quiet())
    number = np.zeros(len(tweets), np.int64)
    for event_id, rows in members.items():
        number[rows] = event_id
    # With 0 put in front, "no event" is always label -1.
    event_ids, label = np.unique(np.append(0, number[pattern.rows]), return_inverse=True)
    return [
        replace(event, event_id=int(event_ids[event.event_id]))
        for event in describe(pattern, label[1:] - 1, progress.part(0.5, 1))
    ]


def _rows_by_number(numbers: np.ndarray) -> dict[int, np.ndarray]:
    """The rows of each number above 0, in the numbers' order."""
    rows = np.flatnonzero(numbers > 0)
    rows = rows[np.argsort(numbers[rows], kind="stable")]
    present, starts = np.unique(numbers[rows], return_index=True)
    return dict(zip(present.tolist(), np.split(rows, starts[1:]), strict=False))


def _authors(tweets: Tweets, rows: np.ndarray) -> int | None:
    return None if tweets.user is None else len(set(tweets.user[rows]))


def _middle(tweets: Tweets, rows: np.ndarray) -> np.ndarray:
    places = Tweets(tweets.lon[rows], tweets.lat[rows])
    if not places.located.any():
        return np.full(3, np.nan)
    return np.median(unit_vectors(places.lon[places.located], places.lat[places.located]), axis=0)
