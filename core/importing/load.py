"""A file of tweets in memory, for notebooks and scripts."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from ..progress import SILENT, Progress
from ..tweets import Tweets
from .importer import import_batches
from .records.batches import Skipped
from .records.reading import read_batches
from .result import Counts, Imported
from .settings import ImportSettings
from .values.axes import LandTest


@dataclass(frozen=True)
class Loaded:
    """`columns` has every field of `importtweets`, the file's own included; None or NaN is no value."""

    tweets: Tweets
    columns: dict[str, np.ndarray]
    counts: Counts
    skipped: list[Skipped]
    roles: dict[str, str]


def load_tweets(
    path: str | Path,
    settings: ImportSettings | None = None,
    progress: Progress = SILENT,
    on_land: LandTest | None = None,
) -> Loaded:
    """Read a file, folder or archive as `importtweets` does. `on_land` helps to catch swapped axes."""
    settings = settings or ImportSettings()
    with (
        closing(read_batches(path, progress.part(0, 0.8), settings.encoding)) as batches,
        import_batches(Path(path).name, batches, settings, progress, on_land) as imported,
    ):
        return gather(imported, progress.part(0.8, 1))


def gather(imported: Imported, progress: Progress = SILENT) -> Loaded:
    lons, lats, parts = zip(*imported.batches(progress), strict=True)
    columns = {name: _joined([part[name] for part in parts], kind) for name, kind in imported.fields.items()}
    columns["is_retweet"] = columns["is_retweet"].astype(bool)
    sizes = np.nan_to_num(columns["uncertainty_m"], nan=np.inf)
    tweets = Tweets(
        np.concatenate(lons),
        np.concatenate(lats),
        columns["time"] if np.isfinite(columns["time"]).any() else None,
        columns["text"] if any(columns["text"]) else None,
        columns["user"] if any(columns["user"]) else None,
        np.where(columns["precision"] == "place", sizes, 0),
    )
    skipped = [
        Skipped(file, line, reason, content or "")
        for part in imported.skipped(progress)
        for file, line, reason, content in zip(*part.values(), strict=True)
    ]
    return Loaded(tweets, columns, imported.counts, skipped, imported.roles)


def _joined(parts: list[Any], kind: type) -> np.ndarray:
    if kind is float:
        return np.concatenate([np.asarray(part, float) for part in parts])
    return np.fromiter(chain.from_iterable(parts), object, sum(map(len, parts)))
