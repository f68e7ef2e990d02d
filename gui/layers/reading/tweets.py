"""A layer as `Tweets`, with its fields named by the user or detected."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ....core.errors import TweetAtlasError
from ....core.importing.columns.roles import detect_columns
from ....core.progress import Progress
from ....core.tweets import Tweets
from .source import Source
from .values import Rows

_SAMPLE_ROWS = 200
# The values of `precision` that come with an uncertainty.
_INEXACT = ("place", "text", "profile")
# The second is what a shapefile leaves of the first.
_PLACE_SIZE_FIELDS = ("uncertainty_m", "uncertaint")


def find_fields(source: Source, chosen: Mapping[str, str]) -> dict[str, str]:
    """The field for each role in `chosen` ("text", "time", "user", "id"), detected where its name is ""."""
    detected = {} if all(chosen.values()) else detect_columns(source.sample(_SAMPLE_ROWS))
    return {
        role: source.field(name, f"{role.upper()}_FIELD") if name else detected[role]
        for role, name in chosen.items()
        if name or role in detected
    }


def read_tweets(
    source: Source, fields: Mapping[str, str], progress: Progress, also: Sequence[str] = ()
) -> tuple[Tweets, Rows]:
    """The tweets, and the rows that they came from, which hold the fields in `also` too."""
    of_places = [name for name in ("precision", *_PLACE_SIZE_FIELDS) if name in source.fields.names()]
    rows = source.read([*fields.values(), *of_places, *also], progress.part(0, 0.9), positions=True)
    if not len(rows.lon):
        raise TweetAtlasError(
            f'The layer "{source.name}" is empty. Check its filter, and its selection if that is used.'
        )
    time = rows.seconds(fields["time"], progress.part(0.9, 1)) if "time" in fields else None
    text, user = (rows.columns[fields[role]] if role in fields else None for role in ("text", "user"))
    return Tweets(rows.lon, rows.lat, time, text, user, _uncertainty(rows)), rows


def _uncertainty(rows: Rows) -> np.ndarray | None:
    """From our own fields for it. A place of unknown size is too coarse for any distance."""
    if "precision" not in rows.columns:
        return None
    places = np.flatnonzero(np.any([rows.columns["precision"] == kind for kind in _INEXACT], axis=0))
    metres = np.zeros(len(rows.lon))
    name = next((name for name in _PLACE_SIZE_FIELDS if name in rows.columns), None)
    sizes = rows.columns[name][places] if name else [None] * len(places)
    try:
        metres[places] = [np.inf if size is None or size == "" else float(size) for size in sizes]
    except (TypeError, ValueError):
        raise TweetAtlasError(f"The field {name} must hold metres or nothing. Mend or rename it.") from None
    return metres
