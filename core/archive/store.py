"""The archive as Parquet, ordered so that any box of time and space can be read without the rest."""

from __future__ import annotations

import csv
import os
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from ..arrays import is_first, pack_pairs, starts_of, unpack_pairs
from ..durations import DAY
from ..errors import TweetAtlasError
from ..frames import (
    as_datetime64,
    choose_columns,
    frame_options,
    from_arrow,
    from_frame,
    import_settings,
    is_dask_frame,
    is_parquet,
    optional,
    parquet_files,
    reading_parquet,
)
from ..hashing import mix_bits
from ..importing.load import stream_tweets
from ..importing.result import SKIPPED_FIELDS, Counts
from ..progress import Progress
from ..tweets import Tweets, as_texts
from .folder import SKIPPED_FILE
from .partitions import Box, Margin
from .workers import current_client, replacing, results_of, run_jobs

# `_row` packs the number of a part and a row in it. `_usable` marks a tweet with a time and a place.
_ALWAYS_READ = ("_row", "_seconds", "lon", "lat")
# With time and position, these tell a repeat.
_IDENTITY = ("tweet_id", "user", "text")
_RESERVED = {*_ALWAYS_READ, *_IDENTITY, "uncertainty_m", "_usable", "time", "event_id", "role"}
_PART_ROWS, _GROUP_ROWS, _SAMPLE_ROWS = 250_000, 4096, 500_000


@dataclass(frozen=True)
class Part:
    """One file: its tweets, those of them that can be in events, and the span of their times."""

    path: Path
    tweets: int
    usable: int
    start: float
    end: float
    schema: pa.Schema


@dataclass(frozen=True)
class Store:
    """`imported` has the counts of an import, and is None for frames and Parquet, whose rows all stay."""

    parts: list[Part]
    schema: pa.Schema
    imported: Counts | None

    @property
    def usable(self) -> int:
        return sum(part.usable for part in self.parts)

    def read(self, box: Box, margin: Margin | None = None, columns: list[str] | None = None) -> pa.Table:
        """The usable tweets in a box and its margin, in order of time, each once; with at least `columns`."""
        may_repeat = self.imported is not None and len(self.parts) > 1
        if columns is not None:
            columns = list(dict.fromkeys([*_ALWAYS_READ, *columns, *_IDENTITY * may_repeat]))
        reach = margin or Margin()
        start, end = box.start - reach.seconds, box.end + reach.seconds
        time, lon, lat = map(ds.field, ("_seconds", "lon", "lat"))
        aside = float(reach.degrees_east(max(abs(box.south), abs(box.north)))) + 1e-9
        around = ds.field("_usable") & (time >= start) & (time < end)
        around &= (lat >= box.south - reach.degrees) & (lat <= box.north + reach.degrees)
        around &= reduce(
            or_,
            ((lon >= box.west - aside + turn) & (lon <= box.east + aside + turn) for turn in (-360, 0, 360)),
        )
        tables = [self.schema.empty_table().select(columns or self.schema.names)]
        for part in self.parts:
            if part.start < end and part.end >= start:
                table = self.read_part(part, around, columns)
                held = box.holds(points_of(table), margin)
                tables.append(table if held.all() else table.filter(held))
        table = pa.concat_tables(tables)
        del tables
        order = np.lexsort((table["_row"].to_numpy(), table["_seconds"].to_numpy()))
        if may_repeat:
            order = order[~_are_repeats(table)[order]]
        return table.take(order)

    def read_part(self, part: Part, condition: Any = None, columns: list[str] | None = None) -> pa.Table:
        return ds.dataset(part.path, self.schema).to_table(columns, filter=condition, use_threads=False)

    def sample(self, progress: Progress) -> tuple[np.ndarray, int]:
        """3 x tweets of time and position, and how many each stands for. Their order plays no part."""
        every = -(-self.usable // _SAMPLE_ROWS)
        return np.hstack(run_jobs(_sample_of, [(part.path, every) for part in self.parts], progress)), every

    def for_users(self, table: pa.Table) -> pa.Table:
        """Stored rows as they are handed out. A tweet without an id gets the number of its row."""
        ids = table["tweet_id"]
        if ids.null_count:
            part, row = unpack_pairs(table["_row"].to_numpy())
            number = starts_of(np.array([part.tweets for part in self.parts]))[part] + row + 1
            ids = ids.combine_chunks().fill_null(pa.array(number).cast(pa.string()))
        time = pa.array(as_datetime64(table["_seconds"].to_numpy()), pa.timestamp("us", "UTC"))
        rest = table.drop_columns(["_row", "_seconds", "_usable", "tweet_id"])
        return rest.add_column(0, "time", time).add_column(0, "tweet_id", ids)


def points_of(table: pa.Table) -> np.ndarray:
    """3 x tweets: time, longitude and latitude."""
    return np.array([table[name].to_numpy() for name in ("_seconds", "lon", "lat")])


def tweets_of(table: pa.Table) -> Tweets:
    time, lon, lat = points_of(table)
    text, user = (table[name].to_numpy() for name in ("text", "user"))
    return Tweets(
        lon,
        lat,
        time,
        text if any(text) else None,
        user if any(user) else None,
        table["uncertainty_m"].to_numpy(),
    )


def store_tweets(source: Any, options: Mapping[str, Any], folder: Path, progress: Progress) -> Store:
    """Write any source into `folder`, one part at a time. `options` are those of `read_tweets`."""
    imported = None
    if is_dask_frame(source):
        parts = _store_dask_frame(source, frame_options(options), folder, progress)
    elif is_parquet(source):
        pieces, reading = enumerate(_row_groups(Path(source))), frame_options(options)
        parts = run_jobs(_store_row_groups, [(*piece, reading, folder, n) for n, piece in pieces], progress)
    elif isinstance(source, (str, os.PathLike)):
        parts, imported = _store_file(Path(source), options, folder, progress)
    elif isinstance(source, Tweets):
        known = getattr(source, "source", {})
        ids = {"tweet_id": pa.array(as_texts(known["tweet_id"]), pa.string())} if "tweet_id" in known else {}
        parts = [_store_part(source, ids, folder, 0)]
    elif hasattr(source, "iloc"):
        parts = [_store_frame(source, frame_options(options), folder, 0)]
    else:
        raise TweetAtlasError(f"Give a path, a data frame or Tweets, and not {type(source).__name__}.")
    if not any(part.tweets for part in parts):
        raise TweetAtlasError("There are no tweets to analyse: the input is empty.")
    return Store(parts, _common_schema(parts), imported)


def _common_schema(parts: list[Part]) -> pa.Schema:
    """Every column of any part. One whose type differs between parts is read as text."""
    kinds: dict[str, set[pa.DataType]] = {}
    for part in parts:
        for column in part.schema:
            kinds.setdefault(column.name, set()).update({column.type} - {pa.null()})
    return pa.schema({name: found.pop() if len(found) == 1 else pa.string() for name, found in kinds.items()})


def _store_file(
    path: Path, options: Mapping[str, Any], folder: Path, progress: Progress
) -> tuple[list[Part], Counts]:
    parts, counts = list[Part](), Counts()
    with (folder / SKIPPED_FILE).open("w", encoding="utf-8", newline="") as file:
        skipped = csv.writer(file)
        skipped.writerow(SKIPPED_FIELDS)
        for loaded in stream_tweets(path, import_settings(options), progress, _PART_ROWS):
            kinds = {"is_retweet": pa.bool_()}
            others = {
                name: pa.array(column, kinds.get(name, pa.string()))
                for name, column in loaded.columns.items()
                if name not in ("time", "user", "text", "uncertainty_m")
            }
            parts.append(_store_part(loaded.tweets, others, folder, len(parts)))
            counts += loaded.counts
            skipped.writerows(map(_as_cells, map(astuple, loaded.skipped)))
    return parts, counts


def _as_cells(values: tuple[Any, ...]) -> list[Any]:
    """A spreadsheet would run a text that starts like a formula."""
    return [f"'{value}" if str(value).startswith(("=", "+", "-", "@")) else value for value in values]


def _store_dask_frame(frame: Any, reading: Any, folder: Path, progress: Progress) -> list[Part]:
    dask, client = optional("dask", "dask"), current_client()
    jobs = [
        dask.delayed(_store_frame)(piece, reading, folder, number)
        for number, piece in enumerate(frame.to_delayed())
    ]
    return list(dask.compute(*jobs)) if client is None else results_of(client.compute(jobs), progress)


def _row_groups(path: Path) -> Iterator[tuple[Path, list[int]]]:
    """Runs of row groups that each make about one part."""
    for file in parquet_files(path):
        with reading_parquet(file):
            footer = pq.read_metadata(file)
        rows = np.array(
            [footer.row_group(group).num_rows for group in range(footer.num_row_groups)], np.int64
        )
        run = starts_of(rows)[:-1] // _PART_ROWS
        yield from ((file.resolve(), np.flatnonzero(run == number).tolist()) for number in np.unique(run))


def _store_row_groups(
    file: Path, groups: list[int], reading: Any, folder: Path, number: int, progress: Progress
) -> Part:
    progress.check()
    with reading_parquet(file), pq.ParquetFile(file) as parquet:
        frame = from_arrow(parquet.read_row_groups(groups, use_threads=False))
    return _store_frame(frame, reading, folder, number)


def _store_frame(frame: Any, reading: Any, folder: Path, number: int) -> Part:
    if frame.index.name not in (None, "__null_dask_index__") and frame.index.name not in frame:
        frame = frame.reset_index()
    roles = choose_columns(list(frame.columns), reading[0])
    others = {}
    for name in frame.columns:
        if name == roles.get("id"):
            others["tweet_id"] = pa.array(frame[name].astype("string")).cast(pa.string())
        elif name not in (*roles.values(), "event_id", "role", getattr(frame, "active_geometry_name", None)):
            others[f"source_{name}" if name in _RESERVED else str(name)] = _as_arrow(frame[name])
    return _store_part(from_frame(frame, *reading), others, folder, number)


def _as_arrow(column: Any) -> pa.Array:
    try:
        array = pa.array(column)
    except pa.ArrowException:  # Values of mixed types.
        return pa.array(column.astype("string")).cast(pa.string())
    return array.cast(array.type.value_type) if pa.types.is_dictionary(array.type) else array


def _store_part(tweets: Tweets, others: Mapping[str, pa.Array], folder: Path, number: int) -> Part:
    count = len(tweets)
    time = np.full(count, np.nan) if tweets.time is None else tweets.time
    uncertainty = np.zeros(count) if tweets.uncertainty is None else np.fmax(tweets.uncertainty, 0)
    usable = tweets.located & np.isfinite(time) & np.isfinite(uncertainty)
    texts = {
        name: pa.array([""] * count if column is None else column, pa.large_string())
        for name, column in (("user", tweets.user), ("text", tweets.text))
    }
    table = pa.table(
        {
            "_row": pack_pairs(number, np.arange(count)),
            "_usable": usable,
            "_seconds": time,
            "tweet_id": pa.nulls(count, pa.string()),
            **texts,
            "lon": tweets.lon,
            "lat": tweets.lat,
            "uncertainty_m": uncertainty,
            **others,
        }
    )
    # Parquet notes each row group's range of values, so a box is quick to read if near tweets lie together.
    month, band = np.floor(time / (32 * DAY)), np.floor(tweets.lat / 10)
    path = folder / f"part-{number:05}.parquet"
    with replacing(path) as unfinished:
        pq.write_table(
            table.take(np.lexsort((tweets.lon, band, month, usable))),
            unfinished,
            _GROUP_ROWS,
            use_dictionary=False,
            write_statistics=["_usable", "_seconds", "lon", "lat"],
        )
    start, end = time[usable].min(initial=np.inf), time[usable].max(initial=-np.inf)
    return Part(path, count, int(usable.sum()), float(start), float(end), table.schema)


def _sample_of(path: Path, every: int, progress: Progress) -> np.ndarray:
    progress.check()
    points = points_of(pq.read_table(path, columns=["_seconds", "lon", "lat"], filters=ds.field("_usable")))
    return points[:, _hash_points(points) % np.uint64(every) == 0]


def _hash_points(points: np.ndarray) -> np.ndarray:
    time, lon, lat = np.ascontiguousarray(points).view(np.uint64)
    return mix_bits(mix_bits(mix_bits(time) ^ lon) ^ lat)


def _are_repeats(table: pa.Table) -> np.ndarray:
    """An import merges repeats within a part. This marks those that are of a tweet in an earlier part."""
    spot = _hash_points(points_of(table))
    order = np.lexsort((table["_row"].to_numpy(), spot))
    is_new = is_first(spot[order])
    tied = order[~(is_new & np.append(is_new[1:], True))]
    names = [table[name].take(tied).to_pylist() for name in _IDENTITY]
    repeats, first = np.zeros(len(table), bool), dict[Any, int]()
    for row, key in zip(tied.tolist(), zip(spot[tied].tolist(), *names, strict=True), strict=True):
        repeats[row] = first.setdefault(key, row) != row
    return repeats
