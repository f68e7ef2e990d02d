"""The bulk way to write a GeoPackage: GDAL defines an empty table, and SQL fills it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
from osgeo import gdal, ogr, osr

from ....core.errors import TweetAtlasError
from ....core.progress import Progress
from ..geopackage import (
    DatabaseTable,
    add_index,
    create,
    execute,
    interrupted_by,
    literal,
    opened,
    quoted,
    writing,
)
from .columns import BOOLEAN, INTEGER, LONG, REAL, TEXT, TIME, Column, free_name

_VALUES_PER_INSERT = 150
_FIELD_TYPES = {
    TEXT: ogr.OFTString,
    INTEGER: ogr.OFTInteger,
    LONG: ogr.OFTInteger64,
    REAL: ogr.OFTReal,
    BOOLEAN: ogr.OFTInteger,
    TIME: ogr.OFTDateTime,
}


def add_field(layer: ogr.Layer, column: Column) -> None:
    field = ogr.FieldDefn(column.name, _FIELD_TYPES[column.kind])
    if column.kind == BOOLEAN:
        field.SetSubType(ogr.OFSTBoolean)
    layer.CreateField(field)


def insert_rows(
    table: DatabaseTable, names: Sequence[str], batches: Iterable[Sequence[Sequence[Any]]]
) -> None:
    """Each batch has a list of cells for each name.

    For drafts only: Python's SQLite and GDAL's may be two libraries, which do not see each other's locks.
    """
    # Only quoted names enter the statement; values are bound.
    start = " ".join(["INSERT INTO", quoted(str(table.name)), "(", ", ".join(map(quoted, names)), ") VALUES"])
    marks, together = f"({', '.join('?' * len(names))})", max(_VALUES_PER_INSERT // len(names), 1)
    with closing(sqlite3.connect(table.path)) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        # GDAL's trigger counts the rows one by one, which takes as long as storing them.
        query = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?"
        triggers, count = dict(database.execute(query, [table.name])), 0
        for name in triggers:
            database.execute(" ".join(["DROP TRIGGER", quoted(name)]))
        for batch in batches:
            rest = len(batch[0]) % together
            groups = (column[rest + row :: together] for row in range(together) for column in batch)
            database.executemany(start + marks, zip(*(column[:rest] for column in batch), strict=True))
            database.executemany(start + ", ".join([marks] * together), zip(*groups, strict=True))
            count += len(batch[0])
        for definition in triggers.values():
            database.execute(definition)
        if triggers:
            recount = "UPDATE gpkg_ogr_contents SET feature_count = feature_count + ? WHERE table_name = ?"
            database.execute(recount, [count, table.name])
        database.commit()


def cells(column: Column, values: Sequence[Any] | np.ndarray) -> Sequence[Any]:
    """SQLite stores NaN as NULL, and takes it far faster than None, which Python first tries to adapt."""
    if column.kind == TIME:
        seconds = np.ma.filled(np.ma.asarray(values, float), np.nan)
        known = np.isfinite(seconds)
        texts = np.full(len(seconds), np.nan, object)
        texts[known] = np.datetime_as_string(np.round(seconds[known] * 1000).astype("M8[ms]"), timezone="UTC")
        return texts.tolist()
    plain = values.tolist() if isinstance(values, np.ndarray) else values
    if column.kind == BOOLEAN:
        return [np.nan if value is None else int(value) for value in plain]
    return [np.nan if value is None else value for value in plain] if None in plain else plain


def copy_with_columns(
    source: DatabaseTable,
    draft: DatabaseTable,
    new_names: Mapping[str, str | None],
    ids: np.ndarray,
    columns: Sequence[Column],
    progress: Progress,
) -> bool:
    """Copy a table into a new file, with fields renamed (None leaves one out) and columns added.

    The columns' values follow `ids`, the feature ids. Returns whether the table still had just those.
    """
    added = DatabaseTable(draft.path.with_name("added columns"), "added")
    with writing(draft.path):
        _store_columns(added, ids, columns, progress.part(0, 0.4))
        create(draft.path).Close()
    with opened(draft.path, draft=True) as package:
        copy = _TableCopy(source, package, draft, new_names, columns, progress)
        # GDAL's own SQL names no database, so it must not run while the input is attached.
        _attach(package, source=source.path, results=added.path)
        copied = copy.fill()
        in_source = execute(package, "SELECT count(*) FROM", f"source.{quoted(str(source.name))}")
        execute(package, "DETACH source")
    added.path.unlink()
    progress.report(1)
    # Rows are joined by id, so the ids are the same if none was left over on either side.
    return copied == len(ids) == in_source


def replace_table(draft: DatabaseTable, target: DatabaseTable, progress: Progress) -> None:
    """Copy a table into a package, over its namesake. Cancel or a failure leaves the package as it was."""
    with _recounting_on_failure(target), opened(target.path, update=True) as package:
        # Closing takes back what is not committed. After a rollback, GDAL would write a wrong feature count.
        package.StartTransaction()
        copy = _TableCopy(draft, package, target, {}, (), progress)
        _attach(package, source=draft.path)
        copy.fill()
        add_index(package, target, progress)
        progress.report(1)
        package.CommitTransaction()


class _TableCopy:
    """Making one defines `target` in `package`, empty and like `source`."""

    def __init__(
        self,
        source: DatabaseTable,
        package: gdal.Dataset,
        target: DatabaseTable,
        new_names: Mapping[str, str | None],
        columns: Sequence[Column],
        progress: Progress,
    ) -> None:
        progress.check()
        self._package, self._progress = package, progress
        with opened(source.path) as source_package:
            original = source.layer_in(source_package)
            self._original, self._geometry = original.GetName(), original.GetGeometryColumn()
            layer, self._values = _define_like(original, package, str(target.name), new_names)
            for column in columns:
                add_field(layer, column)
                self._values[column.name] = f"added.{quoted(column.name)}"
            layer.SyncToDisk()
            self._name = layer.GetName()
            self._rows = f"source.{quoted(self._original)} AS old"
            if columns:
                # CROSS JOIN makes SQLite walk the runs, and look each one up by id.
                in_run = f'old.{quoted(original.GetFIDColumn())} BETWEEN added."first id" AND added."last id"'
                self._rows = f"results.added CROSS JOIN {self._rows} ON {in_run}"
            if self._geometry:
                # Each geometry names its CRS by a number, which need not be the same in the two files.
                value, number = f"old.{quoted(self._geometry)}", _crs_number(package, self._name)
                is_same = number == _crs_number(source_package, self._original)
                self._values[self._geometry] = value if is_same else f"SetSRID({value}, {number})"
            # An index is copied many times faster than it is built, but its nodes are sized to the pages.
            self._copies_index = _has_table(
                source_package, f"rtree_{self._original}_{self._geometry}_node"
            ) and (execute(source_package, "PRAGMA page_size") == execute(package, "PRAGMA page_size"))
        if self._copies_index:
            add_index(package, target, progress)

    def fill(self) -> int:
        """Copy the rows of the database that is attached as `source`, and return their number."""
        package, table = self._package, f"main.{quoted(self._name)}"
        fields, values = ", ".join(map(quoted, self._values)), ", ".join(self._values.values())
        with interrupted_by(package.AbortSQL, self._progress), _without_triggers(package, self._name):
            execute(package, "INSERT INTO", table, "(", fields, ") SELECT", values, "FROM", self._rows)
            count = execute(package, "SELECT changes()")
            for part in ("node", "parent", "rowid") if self._copies_index else ():
                old, new = (
                    quoted(f"rtree_{name}_{self._geometry}_{part}") for name in (self._original, self._name)
                )
                execute(package, "DELETE FROM", f"main.{new}")
                execute(package, "INSERT INTO", f"main.{new}", "SELECT * FROM", f"source.{old}")
        _store_count(package, self._name, count)
        return count


def _store_columns(
    table: DatabaseTable, ids: np.ndarray, columns: Sequence[Column], progress: Progress
) -> None:
    """One row for each run of consecutive ids with the same values, since most tweets are in no event."""
    values = [_as_array(column) for column in columns]
    starts_run = np.ones(len(ids), bool)
    starts_run[1:] = np.diff(ids) != 1
    for part in values:
        data, is_null = np.ma.getdata(part), np.ma.getmaskarray(part)
        starts_run[1:] |= (data[1:] != data[:-1]) | (is_null[1:] != is_null[:-1])
    firsts, lasts = np.flatnonzero(starts_run), np.flatnonzero(np.roll(starts_run, -1))
    names = ["first id", "last id", *(column.name for column in columns)]
    with closing(sqlite3.connect(table.path)) as database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute(f"CREATE TABLE added ({', '.join(map(quoted, names))})")
    batches = (
        [
            ids[firsts[runs]].tolist(),
            ids[lasts[runs]].tolist(),
            *(cells(column, part[firsts[runs]]) for column, part in zip(columns, values, strict=True)),
        ]
        for runs in progress.chunks(len(firsts))
    )
    insert_rows(table, names, batches)


def _as_array(column: Column) -> np.ndarray:
    """SQLite would store a numpy scalar from a list as a blob, and infinity as a number."""
    if column.kind == REAL:
        return np.ma.masked_invalid(np.ma.asarray(column.values, float))
    if isinstance(column.values, np.ndarray):
        return column.values
    return np.array([v.item() if isinstance(v, np.generic) else v for v in column.values], object)


def _attach(package: gdal.Dataset, **files: Path) -> None:
    for schema, path in files.items():
        execute(package, "ATTACH", literal(str(path)), "AS", schema)


def _define_like(
    original: ogr.Layer, package: gdal.Dataset, name: str, new_names: Mapping[str, str | None]
) -> tuple[ogr.Layer, dict[str, str]]:
    """The new, empty table; and for its key and each field, the SQL for its value in the `old` row."""
    key, geometry = original.GetFIDColumn(), original.GetGeometryColumn()
    values = {new_names.get(key) or key: f"old.{quoted(key)}"}
    options = [f"FID={new_names.get(key) or key}", "SPATIAL_INDEX=NO", "OVERWRITE=YES"]
    options += [f"GEOMETRY_NAME={geometry}"] if geometry else []
    layer = package.CreateLayer(name, original.GetSpatialRef(), original.GetGeomType(), options)
    for field in original.schema:
        if (new_name := new_names.get(field.GetName(), field.GetName())) is not None:
            layer.CreateField(_renamed(field, new_name))
            values[new_name] = f"old.{quoted(field.GetName())}"
    return layer, values


@contextmanager
def _without_triggers(package: gdal.Dataset, table: str) -> Iterator[None]:
    """They would keep the table's count and index, row by row. After a failure the table is not kept."""
    query = ["SELECT name, sql FROM main.sqlite_master WHERE type = 'trigger' AND tbl_name =", literal(table)]
    with package.ExecuteSQL(" ".join(query)) as rows:
        triggers = {row.GetField(0): row.GetField(1) for row in rows}
    for name in triggers:
        execute(package, "DROP TRIGGER", f"main.{quoted(name)}")
    yield
    for definition in triggers.values():
        execute(package, definition)


def _has_table(package: gdal.Dataset, name: str) -> bool:
    return execute(package, "SELECT count(*) FROM main.sqlite_master WHERE name =", literal(name)) > 0


def _store_count(package: gdal.Dataset, table: str, count: int | None) -> None:
    """Only packages that GDAL made have a place for it. None has it counted again."""
    if _has_table(package, "gpkg_ogr_contents"):
        value, where = "NULL" if count is None else str(count), f"lower(table_name) = lower({literal(table)})"
        execute(package, "UPDATE main.gpkg_ogr_contents SET feature_count =", value, "WHERE", where)


def _renamed(field: ogr.FieldDefn, name: str) -> ogr.FieldDefn:
    """Its type and descriptions, without constraints that later edits of the result would run into."""
    copy = ogr.FieldDefn(name, field.GetType())
    copy.SetSubType(field.GetSubType())
    copy.SetWidth(field.GetWidth())
    copy.SetAlternativeName(field.GetAlternativeName())
    copy.SetComment(field.GetComment())
    return copy


def _crs_number(package: gdal.Dataset, table: str) -> int:
    where = f"lower(table_name) = lower({literal(table)})"
    return execute(package, "SELECT srs_id FROM gpkg_geometry_columns WHERE", where)


@contextmanager
def _recounting_on_failure(table: DatabaseTable) -> Iterator[None]:
    """On a full disk SQLite ends the transaction itself, and GDAL goes on to store the new table's count
    and extent with the old one.
    """
    try:
        yield
    except TweetAtlasError:
        with suppress(TweetAtlasError), opened(table.path, update=True) as package:
            name = table.layer_in(package).GetName()
            _store_count(package, name, None)
            execute(package, "RECOMPUTE EXTENT ON", name)
        raise


_EPSG = 4326
# A GeoPackage geometry: "GP", version 0, little-endian without envelope, the CRS, then the point as WKB.
_POINT = np.dtype([("header", "S4"), ("crs", "<i4"), ("order", "u1"), ("type", "<u4"), ("xy", "<f8", 2)])


def write_points(
    table: DatabaseTable,
    columns: Sequence[Column],
    batches: Iterable[tuple[np.ndarray, np.ndarray, Sequence[Sequence[Any] | np.ndarray]]],
) -> None:
    """Each batch has WGS 84 longitudes and latitudes, and for each column an array or plain Python values."""
    names = [column.name for column in columns]
    geometry = free_name("geom", names)
    rows = (
        [_geometries(lon, lat), *(cells(column, part) for column, part in zip(columns, values, strict=True))]
        for lon, lat, values in batches
    )
    with writing(table.path):
        _create(table, columns, geometry)
        insert_rows(table, [geometry, *names], rows)


def _create(table: DatabaseTable, columns: Sequence[Column], geometry: str) -> None:
    # A user's own "fid" need not be a unique integer, so it must not become the key.
    key = free_name("fid", [column.name for column in columns])
    options = [f"FID={key}", f"GEOMETRY_NAME={geometry}", "SPATIAL_INDEX=NO"]
    with osr.ExceptionMgr(useExceptions=True), create(table.path) as package:
        crs = osr.SpatialReference()
        crs.ImportFromEPSG(_EPSG)
        layer = package.CreateLayer(table.name, crs, ogr.wkbPoint, options)
        for column in columns:
            add_field(layer, column)


def _geometries(lon: np.ndarray, lat: np.ndarray) -> list[bytes | None]:
    points = np.empty(len(lon), _POINT)
    points["header"], points["crs"], points["order"], points["type"] = b"GP\0\1", _EPSG, 1, 1
    points["xy"] = np.column_stack([lon, lat])
    blobs = points.view(f"V{_POINT.itemsize}").astype(object)
    blobs[np.isnan(lon)] = None
    return blobs.tolist()
