"""Workbooks, databases and GIS files, through GDAL."""

from __future__ import annotations

import re
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..errors import TweetAtlasError
from ..progress import Progress
from ..projection import WGS84, reproject
from .batches import BATCH_ROWS, Batch, Skipped, by_column
from .files import File, UnreadableFile, check_unpacking
from .grid import SAMPLE_ROWS, find_grid

# Only drivers of files that hold their own data: a virtual layer could point anywhere.
DRIVERS = {
    ".xlsx": "XLSX", ".xlsm": "XLSX", ".xls": "XLS", ".ods": "ODS", ".gpkg": "GPKG", ".sqlite": "SQLite",
    ".sqlite3": "SQLite", ".db": "SQLite", ".shp": "ESRI Shapefile", ".dbf": "ESRI Shapefile",
    ".geojson": "GeoJSON", ".fgb": "FlatGeobuf", ".parquet": "Parquet", ".feather": "Arrow",
    ".arrow": "Arrow", ".kml": "LIBKML KML", ".kmz": "LIBKML", ".gpx": "GPX", ".gml": "GML",
    ".mif": "MapInfo File", ".gdb": "OpenFileGDB",
}  # fmt: skip
_WORKBOOKS = ("XLSX", "XLS", "ODS")
_WORKBOOK, _DAYS_TO_1904 = "xl/workbook.xml", 1462
_FROM_1904 = re.compile(rb'date1904="(1|true)"').search
_SHEET_DATE = re.compile(r"\d{4}/(0[1-9]|1[0-2])/(0[1-9]|[12]\d|3[01])( [\d:.]+)?").fullmatch


def read_with_gdal(file: File, progress: Progress) -> Iterator[Batch]:
    try:
        from osgeo import gdal, ogr, osr
    except ImportError:
        raise TweetAtlasError(
            f"Reading {file.name} needs GDAL. Install it, or save the file as CSV."
        ) from None
    driver = DRIVERS[file.suffix]
    from_1904 = _inspect_package(file)
    with ExitStack() as stack:
        try:
            # GDAL's settings are shared with other plugins, so they change for this call and thread only.
            options = {f"OGR_{driver}_HEADERS": "DISABLE", f"OGR_{driver}_FIELD_TYPES": "STRING"}
            if driver == "XLS":
                del options["OGR_XLS_FIELD_TYPES"]
            stack.enter_context(gdal.config_options(options if driver in _WORKBOOKS else {}))
            for module in (gdal, ogr, osr):
                stack.enter_context(module.ExceptionMgr(useExceptions=True))
            location = _unpacked(file, stack) if driver in _WORKBOOKS else file.location
            allowed = [driver, *driver.split()]
            data = stack.enter_context(gdal.OpenEx(location, gdal.OF_VECTOR, allowed_drivers=allowed))
            layers = [data.GetLayer(index) for index in range(data.GetLayerCount())]
            layers = [layer for layer in layers if layer.GetName() != "layer_styles"]
            for index, layer in enumerate(layers):
                read: Any = partial(_read_sheet, from_1904=from_1904) if driver in _WORKBOOKS else _read_layer
                sheet = layer.GetName() if len(layers) > 1 else ""
                part = progress.step(index, len(layers))
                yield from read(layer, file.name, sheet, part)
        except (RuntimeError, ValueError) as error:
            raise UnreadableFile(f"it is damaged, locked or not a {file.suffix} file ({error})") from None


def _unpacked(file: File, stack: ExitStack) -> str:
    """GDAL does not open a workbook inside an archive."""
    if not file.location.startswith("/vsizip/"):
        return file.location
    path = Path(stack.enter_context(TemporaryDirectory()), f"workbook{file.suffix}")
    with file.open() as source, path.open("wb") as target:
        shutil.copyfileobj(source, target)
    return str(path)


def _inspect_package(file: File) -> bool:
    """Check the unpacked size, and tell whether dates count from 1904, which GDAL overlooks."""
    if file.suffix not in (".xlsx", ".xlsm", ".ods", ".kmz"):
        return False
    try:
        with file.open() as stream, zipfile.ZipFile(stream) as archive:
            check_unpacking(file.name, file.size, sum(part.file_size for part in archive.infolist()))
            return _WORKBOOK in archive.namelist() and bool(_FROM_1904(archive.read(_WORKBOOK)))
    except (zipfile.BadZipFile, zlib.error):
        raise UnreadableFile(f"it is damaged, has a password or is not a {file.suffix} file") from None


def _from_1904(cell: str) -> str:
    if not _SHEET_DATE(cell):
        return cell
    return str(np.datetime64(cell[:10].replace("/", "-")) + np.timedelta64(_DAYS_TO_1904, "D")) + cell[10:]


def _features(layer: Any, progress: Progress) -> Iterator[Any]:
    count = max(layer.GetFeatureCount(), 1)
    for number, feature in enumerate(iter(layer.GetNextFeature, None)):
        if number % 500 == 0:
            progress.report(min(number / count, 1))
        yield feature


def _cells(feature: Any) -> list[str]:
    # GDAL hands over bytes where a file's text is not UTF-8.
    cells = map(feature.GetFieldAsString, range(feature.GetFieldCount()))
    return [cell.decode(errors="replace") if isinstance(cell, bytes) else cell for cell in cells]


def _read_sheet(layer: Any, name: str, sheet: str, progress: Progress, from_1904: bool) -> Iterator[Batch]:
    numbered = ((feature.GetFID(), _cells(feature)) for feature in _features(layer, progress))
    if from_1904:
        numbered = ((line, list(map(_from_1904, row))) for line, row in numbered)
    filled = ((line, row) for line, row in numbered if "".join(row).strip())
    sample = list(islice(filled, SAMPLE_ROWS))
    if not sample:
        return
    grid = find_grid([row for _, row in sample])
    rest = chain(sample[grid.start :], filled)
    while part := list(islice(rest, BATCH_ROWS)):
        reasons = {line: grid.reason_to_skip(row) for line, row in part}
        kept = {line: row for line, row in part if not reasons[line]}
        skipped = [Skipped(name, line, reasons[line], ", ".join(row)) for line, row in part if reasons[line]]
        yield Batch(name, list(kept), by_column(grid.names, chain(*kept.values())), skipped, sheet)


def _read_layer(layer: Any, name: str, sheet: str, progress: Progress) -> Iterator[Batch]:
    names = [field.GetName() for field in layer.schema]
    # A database's key, such as the tweet's id, is no field to GDAL.
    key = layer.GetFIDColumn() if layer.GetFIDColumn() not in ("fid", "ogc_fid", *names) else ""
    features, first = _features(layer, progress), 1
    while part := list(islice(features, BATCH_ROWS)):
        columns = by_column(names, chain(*map(_cells, part)))
        if key:
            columns[key] = [str(feature.GetFID()) for feature in part]
        if layer.GetLayerDefn().GetGeomFieldCount():
            columns.update(_positions(part, layer.GetSpatialRef()))
        yield Batch(name, range(first, first + len(part)), columns, (), sheet)
        first += len(part)


def _positions(features: list[Any], crs: Any) -> dict[str, list[str]]:
    """A point is a position, and any other shape a place."""
    shapes = (feature.GetGeometryRef() for feature in features)
    bounds = np.array(
        [shape.GetEnvelope() if shape and not shape.IsEmpty() else [np.nan] * 4 for shape in shapes]
    )
    source = crs.ExportToWkt() if crs else WGS84
    low, high = (reproject(x, y, source, WGS84).tolist() for x, y in (bounds.T[::2], bounds.T[1::2]))
    pairs = list(zip(low, high, np.isfinite(bounds[:, 0]).tolist(), strict=True))
    positions = {
        "point_lon_lat": [str(start) if known and start == end else "" for start, end, known in pairs]
    }
    boxes = [str(start + end) if known and start != end else "" for start, end, known in pairs]
    return {**positions, "place_box": boxes} if any(boxes) else positions
