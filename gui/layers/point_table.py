"""Arrays of points into a new GeoPackage, by the bulk way."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from osgeo import ogr, osr

from .bulk import add_field, cells, insert_rows
from .columns import Column, free_name
from .geopackage import Table, create, writing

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
    geometry = free_name("geom", names)
    rows = (
        [_geometries(lon, lat), *(cells(column, part) for column, part in zip(columns, values, strict=True))]
        for lon, lat, values in batches
    )
    with writing(table.path):
        _create(table, columns, geometry)
        insert_rows(table, [geometry, *names], rows)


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


def _geometries(lon: np.ndarray, lat: np.ndarray) -> list[bytes | None]:
    points = np.empty(len(lon), _POINT)
    points["header"], points["crs"], points["order"], points["type"] = b"GP\0\1", _EPSG, 1, 1
    points["xy"] = np.column_stack([lon, lat])
    blobs = points.view(f"V{_POINT.itemsize}").astype(object)
    blobs[np.isnan(lon)] = None
    return blobs.tolist()
