"""Points straight into a new GeoPackage through SQLite, several times faster than feature by feature."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

import numpy as np
from osgeo import ogr, osr

from .columns import BOOLEAN, TIME, Column, free_name
from .geopackage import Table, add_field, create, quoted, writing

_EPSG = 4326
# A GeoPackage geometry: "GP", version 0, little-endian without envelope, the CRS, then the point as WKB.
_POINT = np.dtype([("header", "S4"), ("crs", "<i4"), ("order", "u1"), ("type", "<u4"), ("xy", "<f8", 2)])


def write_points(
    table: Table,
    columns: Sequence[Column],
    batches: Iterable[tuple[np.ndarray, np.ndarray, Sequence[Sequence[Any] | np.ndarray]]],
) -> None:
    """Each batch has WGS 84 longitudes and latitudes, and for each column an array or plain Python values."""
    names = [column.name for column in columns]
    geometry, name = free_name("geom", names), str(table.name)
    fields, marks = ", ".join(map(quoted, [geometry, *names])), ", ".join("?" * (len(names) + 1))
    # Only quoted names enter the statement; values are bound.
    statement = " ".join(["INSERT INTO", quoted(name), "(", fields, ") VALUES (", marks, ")"])
    with writing(table.path):
        _create(table, columns, geometry)
        with closing(sqlite3.connect(table.path)) as database:
            database.execute("PRAGMA journal_mode = OFF")
            for lon, lat, values in batches:
                cells = [_cells(column, part) for column, part in zip(columns, values, strict=True)]
                database.executemany(statement, zip(_geometries(lon, lat), *cells, strict=True))
            database.commit()


def _create(table: Table, columns: Sequence[Column], geometry: str) -> None:
    # A user's own "fid" need not be a unique integer, so it must not become the key.
    key = free_name("fid", [column.name for column in columns])
    options = [f"FID={key}", f"GEOMETRY_NAME={geometry}", "SPATIAL_INDEX=NO"]
    with osr.ExceptionMgr(useExceptions=True), create(table.path) as package:
        crs = osr.SpatialReference()
        crs.ImportFromEPSG(_EPSG)
        layer = package.CreateLayer(table.name, crs, ogr.wkbPoint, options)
        for column in columns:
            add_field(layer, column)


def _cells(column: Column, values: Sequence[Any] | np.ndarray) -> Sequence[Any]:
    """SQLite stores NaN as NULL, and takes it far faster than None, which Python first tries to adapt."""
    if column.kind == TIME:
        known = np.isfinite(values)
        moments = np.round(np.where(known, values, 0) * 1000).astype("M8[ms]")
        cells = np.datetime_as_string(moments, timezone="UTC").astype(object)
        cells[~known] = np.nan
        return cells.tolist()
    plain = values.tolist() if isinstance(values, np.ndarray) else values
    if column.kind == BOOLEAN:
        return [np.nan if value is None else int(value) for value in plain]
    return [np.nan if value is None else value for value in plain] if None in plain else plain


def _geometries(lon: np.ndarray, lat: np.ndarray) -> list[bytes | None]:
    points = np.empty(len(lon), _POINT)
    points["header"], points["crs"], points["order"], points["type"] = b"GP\0\1", _EPSG, 1, 1
    points["xy"] = np.column_stack([lon, lat])
    blobs = points.view(f"V{_POINT.itemsize}").astype(object)
    blobs[np.isnan(lon)] = None
    return blobs.tolist()
