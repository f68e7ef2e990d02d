"""Edits to a list of events. The curated list is always what the finder gave, with the edits replayed."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np

from ..arrays import pack_pairs, unpack_pairs
from ..events.result import Event
from ..progress import SILENT, Progress
from ..tweets import Tweets
from .event_list import EventList, measured_again
from .search import TweetSearch

# The `role` that a muted tweet has in its layer.
MUTED = "muted"


class Action(Enum):
    RENAME = "rename"
    MERGE = "merge"
    HIDE = "hide"
    MUTE = "mute"


@dataclass(frozen=True)
class Edit:
    """`events` are ids as the finder gave them. `text` is the new name, or the query to mute.

    `title` tells the user what was done. `fingerprints` are those of the events' tweets, by which another
    run knows them. An edit whose events this run lacks waits, without `events`, for a run that has them.
    """

    action: Action
    events: tuple[int, ...] = ()
    text: str = ""
    title: str = ""
    fingerprints: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64), compare=False, repr=False)

    @property
    def applies(self) -> bool:
        return self.action is Action.MUTE or len(self.events) > (self.action is Action.MERGE)


@dataclass(frozen=True)
class Curated:
    """`listed` is numbered from 1 without gaps. `origins` has the found ids of each event, the best first."""

    listed: EventList
    origins: list[tuple[int, ...]]
    muted: np.ndarray


def muted_queries(edits: Iterable[Edit]) -> list[str]:
    return [edit.text for edit in edits if edit.action is Action.MUTE]


def curate(
    search: TweetSearch, found: EventList, edits: Sequence[Edit], progress: Progress = SILENT
) -> Curated:
    """Replay the edits. Hidden and muted tweets leave every event, and an event without tweets goes."""
    muted = search.find_any(muted_queries(edits), progress.part(0, 0.7))
    hidden = {number for edit in edits if edit.action is Action.HIDE for number in edit.events}
    groups = [group for group in _merged_groups(found, edits) if hidden.isdisjoint(group)]
    listed = _regrouped(found, groups, muted)
    groups = [group for number, group in enumerate(groups, 1) if len(listed.rows_of(number))]
    listed = _regrouped(found, groups, muted)

    number_of = {origin: number for number, group in enumerate(groups, 1) for origin in group}
    names = {
        number_of.get(edit.events[0]): edit.text
        for edit in edits
        if edit.action is Action.RENAME and edit.applies
    }
    events = []
    for event, group in zip(listed.events, groups, strict=True):
        progress.check()
        rows = listed.rows_of(event.event_id)
        if len(group) > 1 or len(rows) != event.tweets:
            before = np.unique(np.concatenate([found.rows_of(origin) for origin in group]))
            again = measured_again([found[origin] for origin in group], search, before, rows)
            event = replace(again, event_id=event.event_id, part_of=event.part_of)
        events.append(replace(event, label=names.get(event.event_id, event.label)))
    return Curated(EventList(events, listed.event_id), groups, muted)


def fingerprints_of(tweets: Tweets, rows: np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """An integer for each tweet that is the same in any collection: its minute, and a checksum."""
    blank = np.full(len(rows), "", object)
    user, text = (blank if column is None else column[rows] for column in (tweets.user, tweets.text))
    checksum = np.empty(len(rows), np.int64)
    for some in progress.chunks(len(rows)):
        checksum[some] = [zlib.crc32(line.encode(errors="replace")) for line in user[some] + " " + text[some]]
    return pack_pairs(_minutes(tweets)[rows], checksum)


def shares_tweets(tweets: Tweets, fingerprints: np.ndarray) -> bool:
    same_minute = np.flatnonzero(np.isin(_minutes(tweets), unpack_pairs(fingerprints)[0]))
    return bool(np.isin(fingerprints_of(tweets, same_minute), fingerprints).any())


def with_fingerprints(edit: Edit, tweets: Tweets, found: EventList) -> Edit:
    """The edit, ready to be carried over. One that was carried here keeps the tweets that it knew, too."""
    rows = np.flatnonzero(np.isin(found.event_id, edit.events))
    return replace(edit, fingerprints=np.union1d(edit.fingerprints, fingerprints_of(tweets, rows)))


def carry_over(
    edits: Sequence[Edit],
    tweets: Tweets,
    found: EventList,
    earlier_span: tuple[float, float],
    progress: Progress = SILENT,
) -> list[Edit]:
    """Another run's edits, aimed at the events of this one that are mostly made of the edited tweets.

    Only tweets from the `earlier_span` of time vote, so an event that went on in a longer collection is still
    known, while a large event that swallowed a hidden one is not hidden with it.
    """
    time = np.zeros(len(tweets)) if tweets.time is None else tweets.time
    rows = np.flatnonzero((found.event_id > 0) & (time >= earlier_span[0]) & (time <= earlier_span[1]))
    event, fingerprints = found.event_id[rows], fingerprints_of(tweets, rows, progress)
    size = np.bincount(event, minlength=1)
    carried = []
    for edit in edits:
        shared = np.bincount(event[np.isin(fingerprints, edit.fingerprints)], minlength=len(size))
        heirs = np.flatnonzero(2 * shared > size)
        if edit.action is Action.RENAME:
            heirs = heirs[heirs == np.argmax(shared)]
        carried.append(with_fingerprints(replace(edit, events=tuple(heirs.tolist())), tweets, found))
    return carried


def adopt_hand_edits(
    found: EventList,
    origins: Sequence[tuple[int, ...]],
    labels: Sequence[str],
    present: EventList,
    muted: np.ndarray,
) -> tuple[EventList, list[Edit]]:
    """Take in what was changed in the attribute tables since a curation wrote these `origins` and `labels`.

    Tweets that were moved, and events that were added, count as found so. Names and deletions become edits.
    """
    group_of = dict(enumerate(origins, 1))
    added = [event for event in present.events if event.event_id not in group_of]
    first_free = max((event.event_id for event in found.events), default=0) + 1
    group_of.update({event.event_id: (number,) for number, event in enumerate(added, first_free)})
    added = [replace(event, event_id=group_of[event.event_id][0], part_of=None) for event in added]

    written = _mapped(found.event_id, {origin: at for at, group in enumerate(origins, 1) for origin in group})
    moved = present.event_id != np.where(muted, 0, written)
    best = _mapped(present.event_id, {number: group[0] for number, group in group_of.items()})
    edits = []
    for number, label in enumerate(labels, 1):
        if number in present and (name := present[number].label) != label:
            edits.append(Edit(Action.RENAME, group_of[number], name, f"Rename “{label}” to “{name}”"))
        elif number not in present:
            edits.append(Edit(Action.HIDE, group_of[number], title=f"Hide “{label}”"))
    return EventList([*found.events, *added], np.where(moved, best, found.event_id)), edits


def _merged_groups(found: EventList, edits: Sequence[Edit]) -> list[tuple[int, ...]]:
    """The found ids that make up each event, in order of their best rank."""
    group_of: dict[int, tuple[int, ...]] = {event.event_id: (event.event_id,) for event in found.events}
    for edit in edits:
        if edit.action is Action.MERGE:
            merged = tuple(sorted({origin for number in edit.events for origin in group_of.get(number, ())}))
            group_of.update(dict.fromkeys(merged, merged))
    return sorted(set(group_of.values()))


def _regrouped(found: EventList, groups: list[tuple[int, ...]], muted: np.ndarray) -> EventList:
    """One event for each group, as yet with the counts of its best member."""
    number_of = {origin: number for number, group in enumerate(groups, 1) for origin in group}
    events: list[Event] = []
    for number, group in enumerate(groups, 1):
        # Following the member with the fewest wholes above it, no event can become a part of itself.
        wholes = min((found.wholes_of(origin) for origin in group), key=len)
        part_of = next((number_of[whole] for whole in wholes if number_of.get(whole, number) != number), None)
        events.append(replace(found[group[0]], event_id=number, part_of=part_of))
    return EventList(events, np.where(muted, 0, _mapped(found.event_id, number_of)))


def _mapped(event_id: np.ndarray, new_id: Mapping[int, int]) -> np.ndarray:
    """0 for an id that has no new one."""
    old, position = np.unique(event_id[event_id > 0], return_inverse=True)
    mapped = np.zeros(len(event_id), np.int64)
    mapped[event_id > 0] = np.array([new_id.get(number, 0) for number in old.tolist()], np.int64)[position]
    return mapped


def _minutes(tweets: Tweets) -> np.ndarray:
    time = np.zeros(len(tweets)) if tweets.time is None else np.nan_to_num(tweets.time)
    return (time // 60).astype(np.int64)
