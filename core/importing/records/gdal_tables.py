"""Workbooks, databases and GIS files, through GDAL."""

from __future__ import annotations

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from ...errors import TweetAtlasError
from ...progress import SILENT, Progress
from ...projection import WGS84, reproject
from ..containers import (
    ENCODING_HINT,
    RESULT_MARK,
    File,
    UnreadableFile,
    check_unpacking,
    on_disk,
    standard_name,
)
from .batches import BATCH_ROWS, Batch, Skipped, by_column
from .header import SAMPLE_ROWS, find_grid

_SHAPEFILE = "ESRI Shapefile"
# Only drivers of files that hold their own data: a virtual layer could point anywhere.
DRIVERS = {
    ".xlsx": "XLSX", ".xlsm": "XLSX", ".xls": "XLS", ".ods": "ODS", ".gpkg": "GPKG", ".sqlite": "SQLite",
    ".sqlite3": "SQLite", ".db": "SQLite", ".shp": _SHAPEFILE, ".dbf": _SHAPEFILE,
    ".geojson": "GeoJSON", ".fgb": "FlatGeobuf", ".parquet": "Parquet", ".feather": "Arrow",
    ".arrow": "Arrow", ".kml": "LIBKML KML", ".kmz": "LIBKML", ".gpx": "GPX", ".gml": "GML",
    ".mif": "MapInfo File", ".gdb": "OpenFileGDB",
}  # fmt: skip
_WORKBOOKS = ("XLSX", "XLS", "ODS")
_WORKBOOK, _DAYS_TO_1904 = "xl/workbook.xml", 1462
_LATIN = "ISO-8859-1"
_NOT_ASCII = re.compile("[^\0-\x7f]").search
_NOT_DECODED = re.compile("[\udc80-\udcff]").search
_FROM_1904 = re.compile(rb'date1904="(1|true)"').search
_SHEET_DATE = re.compile(r"\d{4}/(0[1-9]|1[0-2])/(0[1-9]|[12]\d|3[01])( [\d:.]+)?").fullmatch


def read_with_gdal(file: File, encoding: str, progress: Progress) -> Iterator[Batch]:
    """`encoding` is for a shapefile that does not name its own."""
    is_workbook, from_1904 = DRIVERS[file.suffix] in _WORKBOOKS, _inspect_package(file)
    read: Any = partial(_read_sheet, from_1904=from_1904) if is_workbook else _read_layer
    with ExitStack() as stack:
        try:
            data, is_latin = _opened(file, stack), False
            if DRIVERS[file.suffix] == _SHAPEFILE:
                stated = data.GetLayer(0).GetMetadata("SHAPEFILE")
                named = stated.get("ENCODING_FROM_CPG") or (encoding and standard_name(encoding))
                marked = stated.get("ENCODING_FROM_LDID", "")
                is_latin = not named and marked == _LATIN
                # QGIS turns GDAL's own choice off, for the whole process, once it has written a shapefile.
                data = _opened(file, stack, f"ENCODING={(named or marked).upper()}")
            layers = {layer.GetName(): layer for layer in map(data.GetLayer, range(data.GetLayerCount()))}
            styles = [style.items() for style in layers.pop("layer_styles", ())]
            results = {
                style.get("f_table_name") for style in styles if RESULT_MARK in str(style.get("styleQML"))
            }
            batches = (
                replace(batch, is_result=name in results)
                for index, (name, layer) in enumerate(layers.items())
                for batch in read(
                    layer, file.name, name * (len(layers) > 1), progress.step(index, len(layers))
                )
            )
            yield from _watching_text(batches, is_latin, progress)
        except (RuntimeError, ValueError) as error:
            raise UnreadableFile(f"it is damaged, locked or not a {file.suffix} file ({error})") from None


def _opened(file: File, stack: ExitStack, *open_options: str) -> Any:
    try:
        from osgeo import gdal, ogr, osr
    except ImportError:
        raise TweetAtlasError(
            f"Reading {file.name} needs GDAL. Install it, or save the file as CSV."
        ) from None
    driver, location = DRIVERS[file.suffix], file.location
    if driver in _WORKBOOKS:
        options = {f"OGR_{driver}_HEADERS": "DISABLE"}
        if driver != "XLS":
            options[f"OGR_{driver}_FIELD_TYPES"] = "STRING"
        # GDAL's settings are shared with other plugins, so they change for this call and thread only.
        stack.enter_context(gdal.config_options(options))
        # GDAL does not open a workbook inside an archive.
        location = on_disk(file, stack, SILENT)
    for module in (gdal, ogr, osr):
        stack.enter_context(module.ExceptionMgr(useExceptions=True))
    return stack.enter_context(
        gdal.OpenEx(location, gdal.OF_VECTOR, [driver, *driver.split()], list(open_options))
    )


def _watching_text(batches: Iterator[Batch], is_latin: bool, progress: Progress) -> Iterator[Batch]:
    """Warns once of text that may be misread. Many programs mark a shapefile as Latin whatever it holds."""
    is_suspect = _NOT_ASCII if is_latin else _NOT_DECODED
    for batch in batches:
        yield batch
        if any(is_suspect("".join(cells)) for cells in batch.columns.values()):
            cause = f"is read as {_LATIN} (Western)" if is_latin else "has text that is not in UTF-8"
            remedy = ENCODING_HINT if batch.file.lower().endswith((".shp", ".dbf")) else "Save it in UTF-8."
            progress.warn(f"{batch.file} {cause}. {remedy}")
            break
    yield from batches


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
    # Where a file's text is not UTF-8, GDAL hands over bytes or, in later versions, surrogates.
    cells = map(feature.GetFieldAsString, range(feature.GetFieldCount()))
    return [cell.decode(errors="surrogateescape") if isinstance(cell, bytes) else cell for cell in cells]


def _read_sheet(layer: Any, name: str, sheet: str, progress: Progress, from_1904: bool) -> Iterator[Batch]:
    numbered = ((feature.GetFID(), _cells(feature)) for feature in _features(layer, progress))
    if from_1904:
        numbered = ((line, list(map(_from_1904, row))) for line, row in numbered)
    filled = ((line, row) for line, row in numbered if "".join(row).strip())
    sample = list(islice(filled, SAMPLE_ROWS))
    if not sample:
        return
    layout = find_grid([row for _, row in sample])
    rest = chain(sample[layout.start :], filled)
    while part := list(islice(rest, BATCH_ROWS)):
        reasons = {line: layout.reason_to_skip(row) for line, row in part}
        kept = {line: row for line, row in part if not reasons[line]}
        skipped = [Skipped(name, line, reasons[line], ", ".join(row)) for line, row in part if reasons[line]]
        yield Batch(name, list(kept), by_column(layout.names, chain(*kept.values())), skipped, sheet)


def _read_layer(layer: Any, name: str, sheet: str, progress: Progress) -> Iterator[Batch]:
    names = [field.GetName() for field in layer.schema]
    lists = [
        field.GetName() for field in layer.schema if field.GetFieldTypeName(field.GetType()).endswith("List")
    ]
    # A database's key, such as the tweet's id, is no field to GDAL.
    key = layer.GetFIDColumn() if layer.GetFIDColumn() not in ("fid", "ogc_fid", *names) else ""
    features, first = _features(layer, progress), 1
    while part := list(islice(features, BATCH_ROWS)):
        columns = by_column(names, chain(*map(_cells, part)))
        for listed in lists:
            columns[listed] = [json.dumps(cell) if (cell := feature[listed]) else "" for feature in part]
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
