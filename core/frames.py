"""pandas and GeoPandas frames as tweets, and results as frames. Both packages are imported on use."""

from __future__ import annotations

import importlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import shapely

from .archive.folder import RUN_FILE, TWEETS_FOLDER
from .errors import TweetAtlasError
from .events.result import ROLE_NAMES, Event, EventResult
from .importing.columns.names import named_for
from .importing.settings import CHOSEN_ROLES, NO_COLUMN, ImportSettings
from .importing.values.times import parse_times
from .local.ranking import LocalResult
from .places.locator import LocatedTweets
from .projection import WGS84
from .tweets import Tweets, as_texts

ROLES = ("lon", "lat", "time", "text", "user", "uncertainty", "id")
_PARQUET_SUFFIXES = (".parquet", ".geoparquet")
_TEXT_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".gz", ".bz2", ".xz", ".zip", ".tar")
# From 1973 to 2286. Other numbers are milliseconds, days or digits, which the importer tells apart.
_EPOCH_SECONDS = (1e8, 1e10)


def optional(module: str, extra: str) -> ModuleType:
    """Import a package that comes with one of pip's extras, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise TweetAtlasError(f'This needs {module}. Run: pip install "tweet-atlas[{extra}]"') from error


@dataclass(frozen=True)
class TweetTable(Tweets):
    """Tweets that keep their `source`: the frame, or the imported columns, that they were taken from."""

    source: Any = field(default_factory=dict, repr=False, compare=False)

    def take(self, rows: np.ndarray | slice) -> Tweets:
        taken, source = super().take(rows), self.source
        is_columns = isinstance(source, dict)
        vars(taken)["source"] = (
            {name: source[name][rows] for name in source} if is_columns else source.iloc[rows]
        )
        return taken

    def to_frame(self) -> Any:
        """A frame with a row for each tweet and every column of the source."""
        return tweets_frame(self, {})


def is_dask_frame(source: Any) -> bool:
    return hasattr(source, "to_delayed")


def is_parquet(source: Any) -> bool:
    return isinstance(source, (str, os.PathLike)) and bool(parquet_files(Path(source)))


def parquet_files(path: Path) -> list[Path]:
    """The file itself, or those below a folder. Of a folder of results, its tweets."""
    if (path / RUN_FILE).is_file():
        path /= TWEETS_FOLDER
    if not path.is_dir():
        return [path] if path.suffix.lower() in _PARQUET_SUFFIXES and path.exists() else []
    # Names that start so are Parquet writers' own bookkeeping.
    files = sorted(
        file
        for file in path.rglob("*")
        if not any(name[0] in "._" for name in file.relative_to(path).parts) and file.is_file()
    )
    parquet = [file for file in files if file.suffix.lower() in _PARQUET_SUFFIXES]
    if parquet and (others := [file for file in files if file.suffix.lower() in _TEXT_SUFFIXES]):
        raise TweetAtlasError(
            f"{path} holds both Parquet and other data, such as {others[0].name}. Keep them apart."
        )
    return parquet


def read_parquet(source: Any) -> Any:
    parquet = optional("pyarrow.parquet", "dask")
    frames = []
    for file in parquet_files(Path(source)):
        with reading_parquet(file), parquet.ParquetFile(file) as opened:
            frames.append(from_arrow(opened.read()))
    return optional("pandas", "frames").concat(frames, ignore_index=frames[0].index.name is None)


@contextmanager
def reading_parquet(file: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise TweetAtlasError(f"{file} cannot be read as Parquet: {error}") from None


def from_arrow(table: Any) -> Any:
    """A pyarrow table as a frame. GeoParquet gives a GeoPandas frame."""
    # As floats, 64-bit ids with a gap among them would lose their last digits.
    frame = table.to_pandas(integer_object_nulls=True)
    if geo := json.loads((table.schema.metadata or {}).get(b"geo", "{}")):
        name, geopandas = geo["primary_column"], optional("geopandas", "frames")
        frame[name] = geopandas.GeoSeries.from_wkb(frame[name], crs=geo["columns"][name].get("crs", WGS84))
        return geopandas.GeoDataFrame(frame, geometry=name)
    return frame


def import_settings(options: Mapping[str, Any]) -> ImportSettings:
    """The options of `read_tweets` for a file."""
    if "uncertainty" in options:
        raise TweetAtlasError("UNCERTAINTY_FIELD is for frames. In a file, call that column uncertainty_m.")
    columns = {role: options[role] for role in CHOSEN_ROLES if options.get(role) is not None}
    settings = {name: value for name, value in options.items() if name not in ROLES}
    for role, name in columns.items():
        settings[f"{role}_column"] = NO_COLUMN if name is False else str(name)
    return ImportSettings(**settings)


def frame_options(options: Mapping[str, Any]) -> tuple[dict[str, Any], str]:
    """The options of `read_tweets` for a frame: its chosen columns, and its time zone."""
    if unfit := options.keys() - {*ROLES, "time_zone"}:
        raise TweetAtlasError(
            f"`{min(unfit)}` is for files that are imported, and not for frames or Parquet."
        )
    return {role: options[role] for role in ROLES if role in options}, options.get("time_zone", "")


def choose_columns(names: Sequence[Any], chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The column for each of `ROLES` that has one: as `chosen`, else by its name. False stands for none."""
    columns: dict[str, Any] = {}
    for role in ROLES:
        name = chosen.get(role)
        if name is None:
            known = [name for name in names if isinstance(name, str)]
            name = next(iter(named_for(role, known) or [role] * (role in known)), False)
        elif name is not False and name not in names:
            raise TweetAtlasError(
                f"{role.upper()}_FIELD is {name!r}, but the columns are {', '.join(map(str, names))}."
            )
        if name is not False:
            columns[role] = name
    return columns


def from_frame(frame: Any, chosen: Mapping[str, Any], time_zone: str = "") -> TweetTable:
    """One tweet for each row, in order. A geometry is the position, unless `lon` is chosen."""
    if frame.columns.has_duplicates:
        raise TweetAtlasError(f"Several columns are called {frame.columns[frame.columns.duplicated()][0]!r}.")
    columns = {role: frame[name] for role, name in choose_columns(list(frame.columns), chosen).items()}
    columns.pop("id", None)
    if getattr(frame, "active_geometry_name", None) is not None and chosen.get("lon") is None:
        columns["lon"], columns["lat"] = _positions(frame.geometry)
    for axis in ("lon", "lat"):
        columns.setdefault(axis, np.full(len(frame), np.nan))
    for role in columns.keys() & {"text", "user"}:
        columns[role] = columns[role].astype(object).where(columns[role].notna(), "")
    if "time" in columns:
        columns["time"] = _times(columns["time"], time_zone)
    tweets = TweetTable(**columns, source=frame)
    if "precision" in frame and "uncertainty_m" in frame and chosen.get("uncertainty") is None:
        # An import leaves the uncertainty empty for a place of unknown size.
        is_place = frame["precision"].isin(["place"]).to_numpy(bool)
        uncertainty = np.where(is_place & np.isnan(tweets.uncertainty), np.inf, tweets.uncertainty)  # type: ignore[arg-type]
        return replace(tweets, uncertainty=uncertainty)
    return tweets


def _positions(geometry: Any) -> tuple[np.ndarray, np.ndarray]:
    points = np.asarray(geometry if geometry.crs is None else geometry.to_crs(WGS84))
    points = np.where(shapely.is_empty(points), np.array(None), points)
    if (shapely.get_type_id(points) > shapely.GeometryType.POINT).any():
        raise TweetAtlasError(
            "The frame's geometry must be points. Take its centroids, or name LON_FIELD and LAT_FIELD."
        )
    return shapely.get_x(points), shapely.get_y(points)


def _times(column: Any, time_zone: str) -> Any:
    kind = optional("pandas", "frames").api.types.infer_dtype(column)
    if kind in ("datetime64", "datetime", "date", "empty"):
        is_naive = kind == "datetime64" and column.dt.tz is None
        if not (time_zone and is_naive):
            return column
    elif kind in ("integer", "floating") and column.dropna().between(*_EPOCH_SECONDS).all():
        return column
    return parse_times(as_texts(column), str(column.name), zone=time_zone)


def shapes_and_names(frame: Any, name: str | None) -> tuple[np.ndarray, list[str]]:
    """Of a GeoPandas frame: its shapes in WGS 84, and the column `name`, or else its first of text."""
    if getattr(frame, "active_geometry_name", None) is None:
        raise TweetAtlasError(f"Shapes must come as a GeoPandas frame, and not as {type(frame).__name__}.")
    if name is None:
        is_text = optional("pandas", "frames").api.types.is_string_dtype
        named = [column for column in frame if str(column).lower() == "name"]
        name = next(iter(named or [column for column in frame if is_text(frame[column].dropna())]), None)
    elif name not in frame:
        raise TweetAtlasError(f"NAME_FIELD is {name!r}, but the columns are {', '.join(map(str, frame))}.")
    shapes = frame.geometry if frame.crs is None else frame.geometry.to_crs(WGS84)
    return np.asarray(shapes), as_texts(frame.index if name is None else frame[name]).tolist()


def as_timestamps(seconds: Any) -> Any:
    """Seconds since 1970, or NaN, as pandas times in UTC."""
    return optional("pandas", "frames").DatetimeIndex(as_datetime64(seconds), tz="UTC")


def as_datetime64(seconds: Any) -> np.ndarray:
    return np.round(np.asarray(seconds, float) * 1e6).astype("datetime64[us]")


def tweets_frame(tweets: Tweets, added: Mapping[str, Any]) -> Any:
    """The tweets' source with further columns. A frame keeps its index and its class."""
    source = tweets.source if isinstance(tweets, TweetTable) else {}
    if not isinstance(source, dict):
        return source.assign(**added)
    columns = source or {role: getattr(tweets, role) for role in ("time", "user", "text", "uncertainty")}
    columns = {name: column for name, column in columns.items() if column is not None}
    if "time" in columns:
        columns["time"] = as_timestamps(columns["time"])
    return optional("pandas", "frames").DataFrame({**columns, "lon": tweets.lon, "lat": tweets.lat, **added})


def events_frame(events: Sequence[Event], key: str = "event_id") -> Any:
    """The fields of the `EVENTS` or `LANDMARKS` layer. Without GeoPandas, `geometry` is a plain column."""
    pandas = optional("pandas", "frames")
    kinds = {
        "event_id": "int64", "label": str, "keywords": str, "start": None, "end": None, "tweets": "int64",
        "users": "Int64", "score": float, "example": str, "place": str,
    }  # fmt: skip
    if key == "event_id":
        kinds |= {
            "scale": str, "radius_m": float, "peak": None, "p_value": float, "part_of": "Int64",
            "relayed": bool,
        }  # fmt: skip
    values = {name: [getattr(event, name) for event in events] for name in kinds}
    values["keywords"] = list(map(", ".join, values["keywords"]))
    frame = pandas.DataFrame(
        {
            name: as_timestamps(values[name]) if kind is None else pandas.Series(values[name], dtype=kind)
            for name, kind in kinds.items()
        }
    ).rename(columns={"event_id": key})
    footprints = [event.footprint for event in events]
    if find_spec("geopandas") is None:
        return frame.assign(geometry=footprints)
    return optional("geopandas", "frames").GeoDataFrame(frame, geometry=footprints, crs=WGS84)


def _integers_or_none(numbers: np.ndarray) -> Any:
    """0 becomes a missing value, as in the layers."""
    return optional("pandas", "frames").arrays.IntegerArray(numbers.astype(np.int64), numbers == 0)


def values_of(result: Any) -> dict[str, Any]:
    """A dataclass's fields, without the copies that `asdict` makes."""
    return {item.name: getattr(result, item.name) for item in fields(result)}


class EventFrames:
    """The frames that events in memory and events in a folder both give."""

    events: list[Event]
    landmarks: list[Event]

    def events_frame(self) -> Any:
        """A row for each event, strongest first, with its footprint as the geometry."""
        return events_frame(self.events)

    def landmarks_frame(self) -> Any:
        """A row for each place that is busy on every day."""
        return events_frame(self.landmarks, "landmark_id")

    def __repr__(self) -> str:
        return f"<{len(self.events):,} events and {len(self.landmarks):,} landmarks>"


@dataclass(frozen=True, repr=False)
class FoundEvents(EventFrames, EventResult):
    """An `EventResult` with the `tweets` that it is of."""

    tweets: Tweets = field(kw_only=True)

    def tweets_frame(self) -> Any:
        """The input with `event_id`, which is missing outside events, and `role`."""
        role = optional("pandas", "frames").Categorical.from_codes(self.role, ROLE_NAMES)
        return tweets_frame(self.tweets, {"event_id": _integers_or_none(self.event_id), "role": role})


@dataclass(frozen=True, repr=False)
class RankedTweets(LocalResult):
    """A `LocalResult` with the `tweets` that it is of."""

    tweets: Tweets = field(kw_only=True)

    def tweets_frame(self) -> Any:
        """The input with `region`, `specificity`, `local_rank` and `evidence`."""
        added = {
            "region": self.regions.name_of_tweet,
            "specificity": self.specificity,
            "local_rank": _integers_or_none(self.rank),
            "evidence": self.evidence,
        }
        return tweets_frame(self.tweets, added)

    def phrases_frame(self) -> Any:
        """Each region's phrases, best first, with the factors of their scores."""
        columns = values_of(self.phrases)
        factors = columns.pop("factors")
        return optional("pandas", "frames").DataFrame({**columns, **factors})

    def __repr__(self) -> str:
        return f"<{np.count_nonzero(self.rank):,} ranked tweets in {len(self.regions):,} regions>"


@dataclass(frozen=True, repr=False)
class PlacedTweets(LocatedTweets):
    """`LocatedTweets` that give frames."""

    def tweets_frame(self) -> Any:
        """The input with `lon`, `lat`, `precision` and `uncertainty_m`, and with new points if it had any."""
        tweets = self.tweets
        added = {"lon": tweets.lon, "lat": tweets.lat, "precision": self.precision}
        frame = tweets_frame(tweets, {**added, "uncertainty_m": tweets.uncertainty})
        if (geometry := getattr(frame, "active_geometry_name", None)) is not None:
            points = np.where(tweets.located, shapely.points(tweets.lon, tweets.lat), None)
            placed = optional("geopandas", "frames").GeoSeries(points, frame.index, WGS84)
            frame[geometry] = placed.to_crs(frame.crs or WGS84).array
        return frame

    def mentions_frame(self) -> Any:
        """A row for each place that a text names. `row` counts the input's rows from 0."""
        columns = values_of(self.mentions)
        del columns["kind"]
        frame = optional("pandas", "frames").DataFrame(columns)
        return frame.rename(columns={"text": "row", "uncertainty": "uncertainty_m"})

    def __repr__(self) -> str:
        return f"<{np.count_nonzero(self.placed):,} of {len(self.tweets):,} tweets placed>"
