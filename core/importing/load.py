"""A file of tweets in memory, for notebooks and scripts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..progress import SILENT, Progress
from ..tweets import Tweets
from .importer import Imported, import_batches, import_in_parts, read_batches
from .notes import ImportReport
from .records.batches import Skipped
from .result import Counts
from .settings import ImportSettings


@dataclass(frozen=True)
class Loaded:
    """`columns` has every field of `importtweets`, the file's own included; None or NaN is no value."""

    tweets: Tweets
    columns: dict[str, np.ndarray]
    counts: Counts
    skipped: list[Skipped]
    roles: dict[str, str]
    report: ImportReport


def load_tweets(
    path: str | Path, settings: ImportSettings | None = None, progress: Progress = SILENT
) -> Loaded:
    """Read a file, folder or archive as `importtweets` does."""
    settings = settings or ImportSettings()
    with (
        closing(read_batches(path, progress.part(0, 0.8), settings.encoding)) as batches,
        import_batches(Path(path).name, batches, settings, progress) as imported,
    ):
        return gather(imported, progress.part(0.8, 1))


def stream_tweets(
    path: str | Path, settings: ImportSettings | None = None, progress: Progress = SILENT, rows: int = 250_000
) -> Iterator[Loaded]:
    """Read a source of any size in parts of about `rows` rows, holding one at a time.

    The order of dates and of axes is settled by the first part that tells it. Repeats are merged within a
    part only. The file's own columns stay text, and later parts may have more of them. The last part has
    the `report`.
    """
    settings = settings or ImportSettings()
    with (
        closing(read_batches(path, progress, settings.encoding)) as batches,
        closing(import_in_parts(Path(path).name, batches, settings, progress, rows)) as parts,
    ):
        yield from map(gather, parts)


def gather(imported: Imported, progress: Progress = SILENT) -> Loaded:
    parts = [{**values, 0: lon, 1: lat} for lon, lat, values in imported.batches(progress)]
    lon, lat = (_joined(parts, axis, float) for axis in (0, 1))
    columns = {name: _joined(parts, name, kind) for name, kind in imported.fields.items()}
    columns["is_retweet"] = columns["is_retweet"].astype(bool)
    is_coarse = np.isfinite(lon) & (columns["precision"] != "exact")
    tweets = Tweets(
        lon,
        lat,
        columns["time"] if np.isfinite(columns["time"]).any() else None,
        columns["text"] if any(columns["text"]) else None,
        columns["user"] if any(columns["user"]) else None,
        np.where(is_coarse, np.nan_to_num(columns["uncertainty_m"], nan=np.inf), 0),
    )
    skipped = [
        Skipped(file, line, reason, content or "")
        for part in imported.skipped(progress)
        for file, line, reason, content in zip(*part.values(), strict=True)
    ]
    return Loaded(tweets, columns, imported.counts, skipped, imported.roles, imported.report)


def _joined(parts: list[dict[Any, Any]], name: str | int, kind: type) -> np.ndarray:
    pieces = [part.pop(name) for part in parts]
    if kind is float:
        return np.concatenate([np.empty(0), *(np.asarray(piece, float) for piece in pieces)])
    return np.fromiter(chain.from_iterable(pieces), object, sum(map(len, pieces)))
