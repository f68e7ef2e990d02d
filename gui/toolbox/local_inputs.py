"""What the two algorithms for local tweets share: their inputs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.errors import TweetAtlasError
from ...core.local.settings import RECENT_TWEETS, Scheme
from ...core.progress import Progress
from .base import POLYGONS, TABLE, Algorithm
from .run import Run

if TYPE_CHECKING:
    from ...core.local.network import Network
    from ...core.local.regions import Regions
    from ...core.tweets import Tweets
    from ..layers.reading.source import Source
    from ..layers.reading.values import Rows

LOCAL_GROUP = "Local tweets"

_USER = "user|author|account|screen|handle|source|from|follower"
_REGION = "region|state|provin|district|county|city|location|place|home"
_FRIEND = "friend|target|follow(ed|ee|ing|s)|^to"


def add_inputs(algorithm: Algorithm) -> None:
    algorithm.add_source(kind=TABLE)
    algorithm.add_tweet_fields("text", "user")
    algorithm.add_field(
        "REGION_FIELD",
        "Region field",
        help="Names each tweet's region. With neither this nor polygons, states and provinces are used.",
    )
    algorithm.add_source(
        "REGIONS", "Region polygons", POLYGONS, True, "Districts, a grid or any other areas."
    )
    algorithm.add_field(
        "REGION_NAME_FIELD",
        "Name field of the polygons",
        "REGIONS",
        help="Detected when left empty. Choose it to make polygons that share a name one region.",
    )
    algorithm.add_source("USERS", "Users' regions", TABLE, True, "For LCWC: a table with user and region.")
    algorithm.add_source("FRIENDS", "Friends", TABLE, True, "For LCWC: a table with user and friend.")


def read_inputs(
    run: Run, scheme: Scheme, progress: Progress, also: Sequence[str] = ()
) -> tuple[Tweets, Regions, Network, list[np.ndarray]]:
    """What `scheme` needs. The last are the columns of the fields in `also`."""
    from ...core.local.network import Network
    from ...core.local.regions import regions_from_names
    from ..layers.reading.places import regions_from_layer, regions_from_world_map
    from ..layers.reading.tweets import find_fields

    source = run.sources["INPUT"]
    field = _region_field(run, source)
    contacts = [
        name for name in ("mentions", "reply_to") if scheme.uses_network and name in source.fields.names()
    ]
    time = find_fields(source, {"time": ""}).get("time") if scheme.uses_network else None
    tweets, rows = run.tweets(progress.part(0, 0.5), [*also, *contacts, *filter(None, (field, time))])
    if time:
        tweets = _with_times(tweets, rows, time, progress.part(0.5, 0.5))
    if field:
        progress.info(f"Regions: the field {field}.")
        regions = regions_from_names(rows.texts(field), progress.part(0.5, 0.9))
    elif "REGIONS" in run.sources:
        name_field = run.field("REGION_NAME_FIELD", "REGIONS")
        regions = regions_from_layer(tweets, run.sources["REGIONS"], name_field, progress.part(0.5, 0.9))
    else:
        regions = regions_from_world_map(tweets, progress.part(0.5, 0.9))
    known: dict[str, Any] = {name: rows.texts(name) for name in contacts}
    for name, role, pattern in (("USERS", "region", _REGION), ("FRIENDS", "friend", _FRIEND)):
        if scheme.uses_homes and name in run.sources:
            known[name.lower()] = _read_pairs(run.sources[name], name, role, pattern, progress.part(0.9, 0.9))
    return tweets, regions, Network(**known), [rows.columns[name] for name in also]


def _with_times(tweets: Tweets, rows: Rows, field: str, progress: Progress) -> Tweets:
    """Times only tell which of an author's tweets are the latest, so a run can do without them."""
    try:
        timed = replace(tweets, time=rows.seconds(field, progress))
    except TweetAtlasError as error:
        progress.warn(f"Friends come from all of an author's tweets, not the last {RECENT_TWEETS}. {error}")
        return tweets
    progress.info(f"Friends come from each author's last {RECENT_TWEETS} tweets, by the field {field}.")
    return timed


def _region_field(run: Run, source: Source) -> str | None:
    field = run.field("REGION_FIELD")
    if field and "REGIONS" in run.sources:
        raise TweetAtlasError("Both REGION_FIELD and REGIONS are given. Clear one of them.")
    if field or source.has_points:
        return field
    if "REGIONS" in run.sources or source.fields.lookupField("region") < 0:
        raise TweetAtlasError(
            f'The layer "{source.name}" has no points. '
            "Choose a REGION_FIELD, or open its file with Import tweets."
        )
    return source.field("region", "REGION_FIELD")


def _read_pairs(
    source: Source, parameter: str, role: str, pattern: str, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """The columns user and `role`: found by name, or else the table's only two in their order."""
    names = [name for name in source.fields.names() if name != "fid"]

    def best(exact: str, pattern: str, but: str | None = None) -> str | None:
        found = [name for name in names if name != but and re.search(pattern, name.strip(), re.IGNORECASE)]
        return min(found, key=lambda name: name.strip().casefold() != exact, default=None)

    second = best(role, pattern)
    first = best("user", _USER, second)
    if len(names) == 2:
        first = first or next(name for name in names if name != second)
        second = second or next(name for name in names if name != first)
    if first is None or second is None:
        raise TweetAtlasError(
            f'{parameter} needs the fields user and {role}, but "{source.name}" has: {", ".join(names)}. '
            "Rename them."
        )
    progress.info(f"{parameter}: user = {first}, {role} = {second}")
    rows = source.read([first, second], progress)
    return rows.texts(first), rows.texts(second)
