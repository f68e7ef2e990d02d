"""Edits written into a result's layers, and the journal that lets them be undone and carried over.

The layers always hold the curated list, so styles, tables and exports need know nothing of edits.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFeature,
    QgsGeometry,
    QgsProject,
    QgsVectorLayer,
)

from ....core.arrays import even_steps
from ....core.briefing.curation import (
    MUTED,
    Action,
    Curated,
    Edit,
    adopt_hand_edits,
    curate,
    fingerprints_of,
    with_fingerprints,
)
from ....core.briefing.event_list import EventList
from ....core.briefing.search import TweetSearch
from ....core.errors import TweetAtlasError
from ....core.events.result import Event
from ....core.progress import Progress
from ....core.projection import WGS84
from ..reading.source import Source, storage_of
from ..record import read_record
from ..writing.columns import TIME, attributes
from ..writing.sinks import as_geometries
from .indexes import read_events

JOURNAL_FORMAT = 1

_JOURNAL_KEY = "tweet_atlas/journal"
_NOISE = "noise"
_SAMPLE_TWEETS = 500
_NUMBERING = ("event_id", "part_of", "label")
_MEASURES = tuple(item.name for item in fields(Event) if item.name not in (*_NUMBERING, "footprint"))
_EDITING = (
    Qgis.VectorProviderCapability.ChangeAttributeValues,
    Qgis.VectorProviderCapability.ChangeGeometries,
    Qgis.VectorProviderCapability.AddFeatures,
    Qgis.VectorProviderCapability.DeleteFeatures,
)


@dataclass(frozen=True)
class Standing:
    """A result as it stands before an edit. `origins` has the found ids of each event that it lists."""

    search: TweetSearch
    found: EventList
    edits: list[Edit]
    origins: dict[int, tuple[int, ...]]


# Gives the edits that the result is to have.
Revision = Callable[[Standing, Progress], Sequence[Edit]]


@dataclass(frozen=True)
class Journal:
    """A result's edits, and what the finder gave before them.

    events, tweets: the found events, and the `fid`, `event_id` and `role` of tweets that an edit may change.
    origins, labels: of the events that were last written. They tell changes made by hand since.
    notes: for each found id, the values of fields that the user added, which a hidden event must not lose.
    span, sample: the collection's first and last time, and some fingerprints, by which another run knows it.
    """

    edits: list[Edit] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    tweets: dict[str, Any] = field(default_factory=dict)
    origins: list[tuple[int, ...]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    notes: dict[str, dict[str, Any]] = field(default_factory=dict)
    span: tuple[float, float] = (0, 0)
    sample: list[int] = field(default_factory=list)

    def to_json(self) -> str:
        def plain(value: Any) -> Any:
            if isinstance(value, (Edit, Event)):
                return vars(value)
            if isinstance(value, Action):
                return value.name
            return value.wkb_hex if isinstance(value, shapely.Geometry) else value.tolist()

        return json.dumps({"format": JOURNAL_FORMAT, **vars(self)}, default=plain)

    @classmethod
    def from_json(cls, text: str) -> Journal:
        content = json.loads(text)
        if content.pop("format") > JOURNAL_FORMAT:
            raise TweetAtlasError("This result was edited by a later Tweet Atlas. Update the plugin.")
        edits = [
            Edit(
                Action[edit["action"]],
                tuple(edit["events"]),
                edit["text"],
                edit["title"],
                np.array(edit["fingerprints"], np.int64),
            )
            for edit in content.pop("edits")
        ]
        events = [
            replace(
                Event(**event),
                keywords=tuple(event["keywords"]),
                footprint=shapely.from_wkb(event["footprint"]),
            )
            for event in content.pop("events")
        ]
        return cls(edits, events, origins=list(map(tuple, content.pop("origins"))), **content)


@dataclass(frozen=True)
class Rewrite:
    """What must change in the layers, worked out in the background. Keys and `deleted` are feature ids.

    `rows` gives field values, and with "footprint" a shape. `added` are such values for new rows.
    `new_ids` has the id that each event gets, by the one that it has now, and 0 if it goes.
    """

    journal: Journal
    journal_text: str
    new_ids: dict[int, int]
    tweets: dict[int, dict[int, Any]]
    tweets_before: dict[int, dict[int, Any]]
    rows: dict[int, dict[str, Any]]
    added: list[dict[str, Any]]
    deleted: list[int]


def stored_journal(events: QgsVectorLayer) -> Callable[[], Journal | None]:
    """What reads a result's journal on any thread. It gives None for a result that was never edited."""
    path, text = _journal_path(events), events.customProperty(_JOURNAL_KEY)

    def read() -> Journal | None:
        try:
            if path is not None:
                return Journal.from_json(path.read_text(encoding="utf-8")) if path.exists() else None
            return Journal.from_json(text) if text else None
        except (OSError, ValueError, KeyError, TypeError, shapely.errors.GEOSException) as error:
            raise TweetAtlasError(
                f"The edits in {path or 'the project'} cannot be read ({error}). Restore that file, or "
                "delete it to go on from the list as it stands."
            ) from None

    return read


def has_journal(events: QgsVectorLayer) -> bool:
    path = _journal_path(events)
    return path.exists() if path else bool(events.customProperty(_JOURNAL_KEY))


def check_editable(tweets: QgsVectorLayer | None, events: QgsVectorLayer | None) -> None:
    if tweets is None or events is None:
        raise TweetAtlasError("Edits need both the Events layer and its tweets. Add them to the project.")
    for layer in (tweets, events):
        if layer.isEditable():
            raise TweetAtlasError(f'"{layer.name()}" is being edited in QGIS. Turn off Toggle Editing first.')
        if layer.subsetString():
            raise TweetAtlasError(f'"{layer.name()}" has a filter, so counts would be wrong. Clear it first.')
        if layer.readOnly() or not all(layer.dataProvider().capabilities() & need for need in _EDITING):
            raise TweetAtlasError(f'"{layer.name()}" is read-only. Run again to get a result that is not.')


def plan_rewrite(
    tweets: Source,
    events: Source,
    search: TweetSearch,
    journal: Journal | None,
    revise: Revision,
    progress: Progress,
) -> Rewrite:
    """`search` holds the tweets of `tweets`, in the same order."""
    rows = tweets.read([tweets.field(name, "An edit") for name in ("event_id", "role")], progress.part(0, 0))
    if len(tweets.ids) != len(search.tweets):
        raise tweets.changed()
    by_fid = read_events(events, progress.part(0, 0))
    present, role = (
        EventList(list(by_fid.values()), rows.numbers("event_id").astype(np.int64)),
        rows.texts("role"),
    )
    if len({event.event_id for event in present.events} - {0}) < len(present.events):
        raise TweetAtlasError(
            f'Each row of "{events.name}" needs a rank of its own. Mend its event_id field.'
        )
    found, found_role, edits = _as_found(journal, tweets.ids, present, role, search)
    # The origins of each row. One that the journal does not know was found so, or added by hand.
    written = dict(enumerate(journal.origins, 1)) if journal else {}
    unknown = [event.event_id for event in present.events if event.event_id not in written]
    newest = found.events[len(found.events) - len(unknown) :]
    written.update({number: (event.event_id,) for number, event in zip(unknown, newest, strict=True)})

    edits = list(revise(Standing(search, found, edits, written), progress.part(0, 0.7)))
    curated = curate(search, found, edits, progress.part(0.7, 1))
    event_id = curated.listed.event_id
    new_role = np.where((found.event_id > 0) & (event_id == 0), _NOISE, found_role)
    new_role[curated.muted] = MUTED

    changed = np.flatnonzero((event_id != present.event_id) | (new_role != role))
    id_field, role_field = (tweets.fields.lookupField(name) for name in ("event_id", "role"))

    def tweet_values(ids: np.ndarray, roles: np.ndarray) -> dict[int, dict[int, Any]]:
        values = zip(tweets.ids[changed].tolist(), ids[changed].tolist(), roles[changed], strict=True)
        return {fid: {id_field: number or None, role_field: name} for fid, number, name in values}

    notes = {**(journal.notes if journal else {}), **_notes(events, by_fid, written, progress.part(1, 1))}
    kept = np.flatnonzero((found.event_id > 0) | curated.muted)
    time = search.tweets.time if search.tweets.time is not None else np.zeros(1)
    journal = Journal(
        edits,
        found.events,
        {"fid": tweets.ids[kept], "event_id": found.event_id[kept], "role": found_role[kept]},
        curated.origins,
        [event.label for event in curated.listed.events],
        notes,
        (float(np.nanmin(time)), float(np.nanmax(time))),
        fingerprints_of(search.tweets, even_steps(len(role), _SAMPLE_TWEETS)).tolist(),
    )
    new_id = {origin: number for number, origins in enumerate(curated.origins, 1) for origin in origins}
    return Rewrite(
        journal,
        journal.to_json(),
        {number: new_id.get(origins[0], 0) for number, origins in written.items()},
        tweet_values(event_id, new_role),
        tweet_values(present.event_id, role),
        *_row_changes(by_fid, written, curated, notes),
    )


def write_rewrite(rewrite: Rewrite, tweets: QgsVectorLayer, events: QgsVectorLayer) -> None:
    """On the main thread. The journal is written aside first, so that a full disk changes nothing."""
    check_editable(tweets, events)
    path = _journal_path(events)
    draft = path and path.with_suffix(".draft")
    try:
        if draft:
            draft.write_text(rewrite.journal_text, encoding="utf-8")
        _check(tweets, tweets.dataProvider().changeAttributeValues(rewrite.tweets))
        try:
            _write_events(rewrite, events)
        except TweetAtlasError:
            tweets.dataProvider().changeAttributeValues(rewrite.tweets_before)
            raise
        if draft and path:
            draft.replace(path)
        else:
            events.setCustomProperty(_JOURNAL_KEY, rewrite.journal_text)
    except OSError as error:
        raise TweetAtlasError(f"The edit cannot be saved in {path}: {error.strerror}.") from None
    finally:
        if draft:
            draft.unlink(missing_ok=True)
        for layer in (tweets, events):
            layer.reload()
            layer.updateExtents()
            layer.triggerRepaint()


def _journal_path(events: QgsVectorLayer) -> Path | None:
    """Beside the file, so that it stays true to the layers whether or not the project is saved."""
    table = storage_of(events).table
    if table is None or not table.path.is_file():
        return None
    return table.path.with_name(f"{table.path.stem}.edits-{read_record(events)['run'][:8]}.json")


def _as_found(
    journal: Journal | None, fids: np.ndarray, present: EventList, role: np.ndarray, search: TweetSearch
) -> tuple[EventList, np.ndarray, list[Edit]]:
    """The events and roles that the finder gave, and the edits since."""
    if journal is None:
        return present, role, []
    stored_fids = np.array(journal.tweets["fid"], np.int64)
    _, rows, stored = np.intersect1d(fids, stored_fids, assume_unique=True, return_indices=True)
    event_id, found_role = np.zeros(len(fids), np.int64), role.copy()
    event_id[rows] = np.array(journal.tweets["event_id"], np.int64)[stored]
    found_role[rows] = np.array(journal.tweets["role"], object)[stored]
    found, by_hand = adopt_hand_edits(
        EventList(journal.events, event_id), journal.origins, journal.labels, present, role == MUTED
    )
    return (
        found,
        found_role,
        journal.edits + [with_fingerprints(edit, search.tweets, found) for edit in by_hand],
    )


def _notes(
    events: Source, by_fid: dict[int, Event], written: dict[int, tuple[int, ...]], progress: Progress
) -> dict[str, dict[str, Any]]:
    names = [name for name in events.fields.names() if name not in (*_NUMBERING, *_MEASURES, events.key)]
    if not names:
        return {}
    columns = events.read(names, progress).columns
    return {
        str(written[event.event_id][0]): {
            name: value for name in names if isinstance(value := columns[name][row], (str, int, float))
        }
        for row, event in enumerate(by_fid.values())
    }


def _row_changes(
    by_fid: dict[int, Event],
    written: dict[int, tuple[int, ...]],
    curated: Curated,
    notes: dict[str, dict[str, Any]],
) -> tuple[dict[int, dict[str, Any]], list[dict[str, Any]], list[int]]:
    """An event keeps its row, and with it what the user has changed there, unless its tweets change."""
    fid_of = {written[event.event_id][0]: fid for fid, event in by_fid.items()}
    rows, added = {}, []
    for event, origins in zip(curated.listed.events, curated.origins, strict=True):
        values = {name: getattr(event, name) for name in (*_NUMBERING, *_MEASURES, "footprint")}
        values.update(keywords=", ".join(event.keywords), place=event.place or None)
        if (fid := fid_of.pop(origins[0], None)) is None:
            added.append({**notes.get(str(origins[0]), {}), **values})
        elif by_fid[fid].tweets != event.tweets or written[by_fid[fid].event_id] != origins:
            rows[fid] = values
        elif any(getattr(by_fid[fid], name) != values[name] for name in _NUMBERING):
            rows[fid] = {name: values[name] for name in _NUMBERING}
    return rows, added, list(fid_of.values())


def _write_events(rewrite: Rewrite, layer: QgsVectorLayer) -> None:
    provider = layer.dataProvider()
    columns = provider.fields()
    to_layer = QgsCoordinateTransform(QgsCoordinateReferenceSystem(WGS84), layer.crs(), QgsProject.instance())

    def by_field(values: dict[str, Any]) -> dict[int, Any]:
        return {
            index: attributes(TIME, [np.nan if value is None else value])[0]
            if name in ("start", "end", "peak") or columns.at(index).isDateOrTime()
            else value
            for name, value in values.items()
            if name != "footprint" and (index := columns.lookupField(name)) >= 0
        }

    def geometry(values: dict[str, Any]) -> QgsGeometry:
        if not values["footprint"]:
            return QgsGeometry()
        (shape,) = as_geometries(np.array([values["footprint"]], object))
        shape.transform(to_layer)
        return shape

    new_rows = [QgsFeature(columns) for _ in rewrite.added]
    for feature, values in zip(new_rows, rewrite.added, strict=True):
        feature.setGeometry(geometry(values))
        for index, value in by_field(values).items():
            feature.setAttribute(index, value)
    shapes = {fid: geometry(values) for fid, values in rewrite.rows.items() if "footprint" in values}
    _check(layer, provider.changeFeatures({fid: by_field(row) for fid, row in rewrite.rows.items()}, shapes))
    # A shapefile numbers its features anew after a deletion, so that comes after the changes by id.
    _check(layer, not rewrite.deleted or provider.deleteFeatures(rewrite.deleted))
    _check(layer, not new_rows or provider.addFeatures(new_rows)[0])


def _check(layer: QgsVectorLayer, succeeded: bool) -> None:
    if not succeeded:
        cause = "; ".join(layer.dataProvider().errors()[-1:]) or "no cause given"
        raise TweetAtlasError(
            f'"{layer.name()}" refused the edit: {cause}. Is the disk full, or the file in use?'
        )
