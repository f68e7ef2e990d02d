"""Result layers read back for an export."""

from __future__ import annotations

import numpy as np

from ...core.errors import TweetAtlasError
from ...core.events.result import SCALES, Event
from ...core.maps.groups import Findings, LocalColumns
from ...core.progress import Progress
from ..layers.reading.places import recorded_outlines
from ..layers.reading.source import Source
from ..layers.reading.tweets import find_fields, read_tweets
from ..layers.reading.values import Rows

_LOCAL_FIELDS = ("region", "specificity", "local_rank", "evidence")
_TOPIC_FIELDS = ("topic_label", "topic_where", "category")
_EVENT_FIELDS = ("event_id", "label", "keywords", "start", "end", "tweets", "users", "example")
# Tweet-SCAN's events, and those of version 0.1, lack these.
_SCALE_FIELDS = ("scale", "radius_m", "peak", "part_of", "relayed", "place")


def is_event_output(source: Source) -> bool:
    return source.record.get("algorithm") in ("findevents", "tweetscan")


def read_findings(
    source: Source, events: Source | None, chosen: dict[str, str], progress: Progress
) -> Findings:
    """`chosen` names the text, time and user fields; an empty name means the one that the analysis used."""
    if not source.has_points:
        raise TweetAtlasError(
            f'The layer "{source.name}" has no points. Give the tweets as INPUT, and their events as EVENTS.'
        )
    names = source.fields.names()
    used = {role: source.record.get("parameters", {}).get(f"{role.upper()}_FIELD") for role in chosen}
    fields = find_fields(
        source, {role: name or (used[role] if used[role] in names else "") for role, name in chosen.items()}
    )
    if events is not None:
        _check_pair(source, events)
    present = [name for name in ("event_id", "role", *_LOCAL_FIELDS, *_TOPIC_FIELDS) if name in names]
    is_local = set(_LOCAL_FIELDS) <= set(present)
    if is_local and events is None and "role" not in names:
        # Such an event_id is the user's own field.
        present = [name for name in present if name != "event_id"]
    try:
        tweets, rows = read_tweets(source, fields, progress.part(0, 0.9), present)
    except TweetAtlasError as error:
        # Times that neither the analysis nor the user asked for are not worth failing over.
        if chosen["time"] or used["time"] or not fields.pop("time", None):
            raise
        tweets, rows = read_tweets(source, fields, progress.part(0, 0.9), present)
        progress.warn(f"The map shows no times. {error}")
    if "role" in present and (muted := rows.texts("role") == "muted").any():
        kept = np.flatnonzero(~muted)
        columns = {name: column[kept] for name, column in rows.columns.items()}
        tweets, rows = tweets.take(kept), Rows(columns, rows.lon[kept], rows.lat[kept])
    local = None
    if is_local:
        rank, specificity = (rows.numbers(name) for name in ("local_rank", "specificity"))
        local = LocalColumns(
            rows.texts("region"), rank, specificity, rows.texts("evidence"), recorded_outlines(source)
        )
    # A field called "category" is a result only beside a topic.
    topic, category = (
        rows.texts(name) if {name, "topic_label"} <= set(present) else None
        for name in ("topic_label", "category")
    )
    if topic is not None and "topic_where" in present:
        where = rows.texts("topic_where")
        named = (topic != "") & (where != "")
        topic[named] += " · " + where[named]
    return Findings(
        tweets,
        rows.numbers("event_id").astype(np.int64) if "event_id" in present else None,
        None if events is None else _read_events(events, progress.part(0.9, 1)),
        local,
        topic,
        category,
        np.isin(rows.texts("precision"), ("text", "profile")) if "precision" in rows.columns else None,
        source.record.get("algorithm") == "tweetscan",
    )


def _check_pair(tweets: Source, events: Source) -> None:
    if missing := [name for name in ("event_id", "label") if name not in events.fields.names()]:
        raise TweetAtlasError(
            f'The EVENTS layer "{events.name}" has no field {missing[0]}. Give the Events of Find events.'
        )
    runs = [source.record.get("run") for source in (tweets, events)]
    if is_event_output(tweets) and all(runs) and runs[0] != runs[1]:
        raise TweetAtlasError(
            f'"{tweets.name}" and "{events.name}" come from different runs, whose event numbers differ. '
            "Give the two layers of one run, or leave EVENTS empty."
        )


def _read_events(source: Source, progress: Progress) -> list[Event]:
    rows = source.read(
        [name for name in _EVENT_FIELDS + _SCALE_FIELDS if name in source.fields.names()], progress
    )
    for name in _EVENT_FIELDS + _SCALE_FIELDS:
        rows.columns.setdefault(name, np.full(len(rows.lon), None))
    start, end, peak = (rows.seconds(name) for name in ("start", "end", "peak"))
    radius, relayed = (
        rows.numbers("radius_m"),
        [text.lower() in ("1", "true") for text in rows.texts("relayed")],
    )
    numbers, tweets, users, part_of = (
        rows.numbers(name).astype(int).tolist() for name in ("event_id", "tweets", "users", "part_of")
    )
    labels, keywords, examples, scales, places = (
        rows.texts(name) for name in ("label", "keywords", "example", "scale", "place")
    )
    return [
        Event(
            event_id=numbers[row],
            label=labels[row],
            keywords=tuple(keywords[row].split(", ")),
            start=start[row],
            end=end[row],
            tweets=tweets[row],
            users=users[row] or None,
            score=np.nan,
            example=examples[row],
            footprint=footprint,
            scale=scales[row] if scales[row] in SCALES else SCALES[0],
            radius_m=radius[row] or None,
            peak=peak[row] if np.isfinite(peak[row]) else None,
            part_of=part_of[row] or None,
            relayed=relayed[row],
            place=places[row],
        )
        for row, footprint in enumerate(source.shapes(progress.part(1, 1)))
        if numbers[row] > 0
    ]
