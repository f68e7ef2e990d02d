"""An analysis of an archive from end to end, and the folder of results that it leaves."""

from __future__ import annotations

import json
import shutil
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import reduce
from operator import add
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import shapely

from .. import VERSION
from ..errors import TweetAtlasError
from ..events.result import ROLE_NAMES, Event, Role
from ..events.settings import FindSettings, ScanSettings
from ..frames import EventFrames, events_frame, optional
from ..hashing import mix_bits
from ..phrasing import counted
from ..places.own_places import OwnPlaces
from ..progress import Progress
from ..projection import WGS84
from ..tallies import look_up
from .analysis import ArchiveRun, analyse_partition, count_partition, margin_for
from .folder import (
    EVENTS_FILE,
    FOLDER_FORMAT,
    RESULT_NAMES,
    RUN_FILE,
    SKIPPED_FILE,
    TWEETS_FOLDER,
    ArchiveSettings,
)
from .partitions import Box, Margin, plan_partitions
from .stitching import stitch
from .store import Part, Store, store_tweets
from .word_counts import WordCounts, load_arrays
from .workers import replacing, run_jobs

# The GeoPackage has about this many of the events' tweets at most, so that QGIS opens it at once.
TWEETS_SHOWN = 300_000
_SHOWN_COLUMNS = [
    "tweet_id",
    "time",
    "user",
    "text",
    "precision",
    "uncertainty_m",
    "is_retweet",
    "event_id",
    "role",
]
_SCRATCH = ".unfinished-"


@dataclass(frozen=True, repr=False)
class ArchiveEvents(EventFrames):
    """The events of an archive. Its tweets are in `folder`, and `roles` counts those of each role."""

    events: list[Event]
    landmarks: list[Event]
    folder: Path
    roles: dict[str, int]
    partitions: int

    def tweets_frame(self) -> Any:
        """A Dask frame of every tweet, with `event_id` and `role`. The order is not the input's."""
        return optional("dask.dataframe", "dask").read_parquet(self.folder / TWEETS_FOLDER)


def find_archive_events(
    source: Any,
    options: Mapping[str, Any],
    settings: ScanSettings,
    archive: ArchiveSettings,
    places: OwnPlaces | None,
    folder: Path,
    progress: Progress,
) -> ArchiveEvents:
    """Run the finder that `settings` are for. `options` are those of `read_tweets`."""
    with staged_folder(folder, source) as (scratch, results):
        store = store_tweets(source, options, scratch, progress.part(0, 0.15))
        run = ArchiveRun(
            store, _plan(store, settings, archive, progress.part(0.15, 0.16)), settings, places, scratch
        )
        numbers, tweets, halfway = range(len(run.boxes)), store.usable, 0.16
        if run.shares_counts:
            halfway = 0.35
            tweets = sum(run_jobs(count_partition, [(run, n) for n in numbers], progress.part(0.16, halfway)))
            reduce(add, (WordCounts.load(run.file("counts", n)) for n in numbers)).save(run.file("total"))
        found = run_jobs(analyse_partition, [(run, n, tweets) for n in numbers], progress.part(halfway, 0.88))
        for warning in sorted(set.intersection(*(set(partition.warnings) for partition in found))):
            progress.warn(warning)
        whole = stitch(run, found, progress.part(0.88, 0.9))

        step = progress.part(0.9, 0.97)
        shown = _shares_shown(whole.events)
        by_event = whole.event_id, shown
        roles = sum(
            run_jobs(_write_partition, [(run, n, *by_event, results) for n in numbers], step), Counter[str]()
        )
        roles["excluded"] += _write_unusable(store, results, progress.part(0.97, 0.98))
        tweets_shown = _write_geopackage(run, whole.events, whole.landmarks, results / EVENTS_FILE)
        summary = {
            "algorithm": "findevents" if isinstance(settings, FindSettings) else "tweetscan",
            "parameters": settings.as_parameters(),
            "partitions": len(run.boxes),
            "events": len(whole.events),
            "roles": dict(sorted(roles.items())),
            "tweets_shown": tweets_shown,
        }
        finish(store, scratch, results, summary, sum(roles.values()), progress)
    if not whole.events:
        losses = [loss for partition in found for loss in partition.losses]
        worst = max(losses, key=lambda loss: loss.tweets)
        progress.warn(f"No events were found. Most tweets {worst.condition}. {worst.remedy}")
    return ArchiveEvents(whole.events, whole.landmarks, folder, dict(roles), len(run.boxes))


def import_archive(source: Any, options: Mapping[str, Any], folder: Path, progress: Progress) -> int:
    """Write a source as Parquet. Returns the number of tweets."""
    with staged_folder(folder, source) as (scratch, results):
        store = store_tweets(source, options, scratch, progress.part(0, 0.8))
        boxes, margin = [Box()], Margin(seconds=1)
        if store.usable:
            sample, every = store.sample(progress.part(0.8, 0.82))
            boxes = plan_partitions(sample, ArchiveSettings().partition_tweets / every, margin)
        jobs = [(store, box, results / TWEETS_FOLDER / f"part-{n:05}.parquet") for n, box in enumerate(boxes)]
        tweets = sum(run_jobs(_write_box, jobs, progress.part(0.82, 0.98)))
        tweets += _write_unusable(store, results, progress.part(0.98, 1), with_roles=False)
        finish(store, scratch, results, {"algorithm": "importtweets"}, tweets, progress)
    return tweets


@contextmanager
def staged_folder(folder: Path, source: Any = None) -> Iterator[tuple[Path, Path]]:
    """Folders for working files and for results, which replace earlier ones only if the block ends well."""
    folder = folder.resolve()
    if isinstance(source, (str, Path)) and folder.is_relative_to(Path(source).resolve()):
        raise TweetAtlasError(f"The results would go into the input, {source}. Name a folder outside it.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        is_empty = all(entry.name.startswith(".") for entry in folder.iterdir())
        if not (is_empty or (folder / RUN_FILE).exists()):
            raise TweetAtlasError(
                f"{folder} holds other files. Name a new folder, or one of earlier results."
            )
        if isinstance(source, (str, Path)) and Path(source).resolve().is_relative_to(folder):
            raise TweetAtlasError(f"The results would replace the input, {source}. Name another folder.")
        scratch = Path(mkdtemp(prefix=_SCRATCH, dir=folder))
    except OSError as error:
        raise TweetAtlasError(f"Results cannot be written to {folder}: {error.strerror}.") from None
    try:
        results = scratch / "results"
        (results / TWEETS_FOLDER).mkdir(parents=True)
        yield scratch, results
        # A killed worker may have left half a file.
        for unfinished in (results / TWEETS_FOLDER).glob(".*"):
            unfinished.unlink()
        for name in RESULT_NAMES:
            if (folder / name).exists():
                (folder / name).rename(scratch / f"earlier-{name}")
            if (results / name).exists():
                (results / name).rename(folder / name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def finish(
    store: Store, scratch: Path, results: Path, summary: dict[str, Any], tweets: int, progress: Progress
) -> None:
    """Account for every row that was read, and describe the run."""
    if counts := store.imported:
        stored = sum(part.tweets for part in store.parts)
        summary = {
            **summary,
            "read": counts.read,
            "merged": counts.merged + stored - tweets,
            "skipped": counts.skipped,
        }
        if stored > tweets:
            progress.info(f"Further repeats, far apart in the input, were merged: {stored - tweets:,}.")
        if counts.skipped:
            (scratch / SKIPPED_FILE).rename(results / SKIPPED_FILE)
    describe_run(results, {**summary, "tweets": tweets})


def describe_run(results: Path, summary: Mapping[str, Any]) -> None:
    record = {"format": FOLDER_FORMAT, "version": VERSION, **summary}
    (results / RUN_FILE).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")


def _plan(store: Store, settings: ScanSettings, archive: ArchiveSettings, progress: Progress) -> list[Box]:
    tweets = sum(part.tweets for part in store.parts)
    if not store.usable:
        raise TweetAtlasError(
            f"None of the {tweets:,} tweets has both a time and a position. "
            "Name their columns in TIME_FIELD, LON_FIELD and LAT_FIELD."
        )
    if tweets > store.usable:
        progress.warn(
            f"Left out of events: {tweets - store.usable:,} of {tweets:,} tweets have no time, no position "
            "or only a place of unknown size."
        )
    if store.usable <= archive.partition_tweets:
        return [Box()]
    (sample, every), margin = store.sample(progress), margin_for(settings)
    boxes = plan_partitions(sample, archive.partition_tweets / every, margin)
    loads = [every * int(box.holds(sample, margin).sum()) for box in boxes]
    progress.info(f"{store.usable:,} tweets make {counted(len(boxes), 'partition')}.")
    if max(loads) > 1.1 * archive.partition_tweets:
        progress.warn(
            f"One place is too busy to divide further, so the largest partition has about {max(loads):,} "
            "tweets, and needs that much more memory."
        )
    if isinstance(settings, FindSettings) and len({box.area for box in boxes}) > 1:
        progress.warn(
            "The archive is cut in space. An event wider than a city is judged within each area, so it may "
            "be named and divided otherwise than in one piece. A larger PARTITION_TWEETS makes fewer areas."
        )
    if len(boxes) > 1 and getattr(settings, "uses_text", False):
        progress.warn("Each partition trains its own topic model, so the events depend on PARTITION_TWEETS.")
    return boxes


def _shares_shown(events: list[Event]) -> np.ndarray:
    """By event id: the share of its tweets that the GeoPackage gets. Small events keep all of theirs."""
    sizes = np.array([1, *(event.tweets for event in events)], float)
    # The most for each event that keeps the sum within bounds.
    ordered = np.sort(sizes)
    most = ((TWEETS_SHOWN - np.cumsum(ordered) + ordered) / np.arange(len(sizes), 0, -1)).max()
    return np.append(0, np.minimum(most / sizes[1:], 1))


def _write_partition(
    run: ArchiveRun, number: int, event_id: np.ndarray, shown: np.ndarray, results: Path, progress: Progress
) -> Counter[str]:
    """Write the partition's own tweets, and set aside those to be shown. Returns the count of each role."""
    progress.check()
    table, labels = run.store.read(run.boxes[number]), load_arrays(run.file("settled", number))
    row = table["_row"].to_numpy()
    at = np.searchsorted(labels["row"], row)
    ids, role = look_up(event_id, labels["event"][at], 0), labels["role"][at]
    table = _with_roles(run.store.for_users(table), ids, role)
    write_parquet(table, results / TWEETS_FOLDER / f"part-{number:05}.parquet")
    is_shown = mix_bits(row.astype(np.uint64)) / 2.0**64 < shown[ids]
    write_parquet(table.filter(is_shown), run.file("shown", number).with_suffix(".parquet"))
    return Counter({name: int(np.count_nonzero(role == code)) for code, name in enumerate(ROLE_NAMES)})


def _write_box(store: Store, box: Box, path: Path, progress: Progress) -> int:
    progress.check()
    table = store.read(box)
    write_parquet(store.for_users(table), path)
    return len(table)


def _write_unusable(store: Store, results: Path, progress: Progress, with_roles: bool = True) -> int:
    jobs = [
        (store, part, results / TWEETS_FOLDER / f"unplaced-{number:05}.parquet", with_roles)
        for number, part in enumerate(store.parts)
        if part.usable < part.tweets
    ]
    return sum(run_jobs(_write_unusable_of, jobs, progress))


def _write_unusable_of(store: Store, part: Part, path: Path, with_roles: bool, progress: Progress) -> int:
    progress.check()
    table = store.for_users(store.read_part(part, ~ds.field("_usable")))
    none = np.zeros(len(table), np.int64)
    write_parquet(_with_roles(table, none, none + Role.EXCLUDED) if with_roles else table, path)
    return len(table)


def _with_roles(table: pa.Table, event_id: np.ndarray, role: np.ndarray) -> pa.Table:
    table = table.append_column("event_id", pa.array(event_id, pa.int64(), mask=event_id == 0))
    return table.append_column("role", pa.array(ROLE_NAMES).take(role))


def write_parquet(table: pa.Table, path: Path) -> None:
    with replacing(path) as unfinished:
        pq.write_table(table, unfinished, 128_000)


def _write_geopackage(run: ArchiveRun, events: list[Event], landmarks: list[Event], path: Path) -> int:
    """The layers that QGIS shows. Returns how many tweets they have."""
    geopandas = optional("geopandas", "dask")
    files = [run.file("shown", number).with_suffix(".parquet") for number in range(len(run.boxes))]
    tweets = pa.concat_tables(map(pq.read_table, files)).to_pandas()
    points = shapely.points(tweets["lon"].to_numpy(), tweets["lat"].to_numpy())
    if "precision" not in tweets:
        tweets["precision"] = np.where(tweets["uncertainty_m"] > 0, "place", "exact")
    tweets = geopandas.GeoDataFrame(tweets.filter(_SHOWN_COLUMNS), geometry=points, crs=WGS84)
    for name, frame, shape in (
        ("events", events_frame(events), "Polygon"),
        ("landmarks", events_frame(landmarks, "landmark_id"), "Polygon"),
        ("tweets", tweets, "Point"),
    ):
        # Later versions of the format make older GDALs warn.
        frame.to_file(path, layer=name, geometry_type=shape, index=False, dataset_options={"VERSION": "1.3"})
    return len(tweets)
