"""Whole GeoPackage tables through GDAL, which is far faster than a loop over features."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from osgeo import gdal, ogr
from qgis.core import Qgis, QgsVectorLayer

from ...core.errors import TweetAtlasError
from ...core.progress import CHUNK_ROWS, Progress
from .columns import REAL, TEXT, Column, attributes

_STYLES = "layer_styles"
_BOOKKEEPING = (
    "gpkg_",
    "rtree_",
    "sqlite_",
    "trigger_insert_feature_count_",
    "trigger_delete_feature_count_",
)
_POINT_WKB = np.dtype([("order", "u1"), ("type", "<u4"), ("xy", "<f8", 2)])

# Before GDAL 3.11.4 that reader now and then crashes, or invents rows, on a table with gaps in its ids.
_WITHOUT_THREADED_READER = {"OGR_GPKG_STREAM_BASE_IMPL": "YES", "OGR2OGR_USE_ARROW_API": "NO"}


@dataclass(frozen=True)
class Table:
    """A table of a GeoPackage. Without a name, it is the first."""

    path: Path
    name: str | None = None

    def layer_in(self, package: gdal.Dataset) -> ogr.Layer:
        # On first reading a table with an accent in its name, GDAL reports an error that is none.
        with (
            gdal.quiet_errors(),
            ogr.ExceptionMgr(useExceptions=False),
            gdal.ExceptionMgr(useExceptions=False),
        ):
            layer = package.GetLayerByName(self.name) if self.name else package.GetLayer(0)
            if layer is None:
                raise TweetAtlasError(f'{self.path.name} no longer has the table "{self.name}".')
            layer.GetLayerDefn()
        return layer


def holds(layer: QgsVectorLayer, uri: dict[str, Any]) -> bool:
    """Whether the layer is a table, known by its name, of a GeoPackage on disk."""
    is_package = layer.providerType() == "ogr" and layer.storageType() == "GPKG"
    return is_package and not (uri.get("layerId") or uri.get("vsiPrefix"))


def is_as_stored(layer: QgsVectorLayer, uri: dict[str, Any]) -> bool:
    """Whether the layer shows just what its file holds."""
    fields = layer.fields()
    return (
        all(fields.fieldOrigin(index) == Qgis.FieldOrigin.Provider for index in range(len(fields)))
        and layer.crs() == layer.dataProvider().crs()
        and not (layer.isEditable() or layer.subsetString() or uri.get("geometryType"))
    )


@contextmanager
def opened(path: Path, update: bool = False) -> Iterator[gdal.Dataset]:
    mode = gdal.OF_VECTOR | (gdal.OF_UPDATE if update else 0)
    with (
        failing_as(f"{path.name} could not be {'written' if update else 'read'}"),
        gdal.config_options(_WITHOUT_THREADED_READER if int(gdal.VersionInfo()) < 3_11_04_00 else {}),
        gdal.OpenEx(str(path), mode, allowed_drivers=["GPKG"]) as package,
    ):
        yield package


@contextmanager
def failing_as(failure: str) -> Iterator[None]:
    """GDAL raises errors meanwhile, on this thread only, since other plugins share it."""
    try:
        with gdal.ExceptionMgr(useExceptions=True), ogr.ExceptionMgr(useExceptions=True):
            yield
    except (RuntimeError, sqlite3.Error) as error:
        # SQLite's cause comes after the statement that met it.
        cause = re.split(r" failed: |\):\s+", str(error))[-1] or "no cause given"
        raise TweetAtlasError(f"{failure}: {cause}. Is the disk full, or the file in use?") from None


def table_names(path: Path) -> list[str]:
    """The user's tables in a file; none if it is not a GeoPackage."""
    try:
        with opened(path) as package:
            names = [package.GetLayer(index).GetName() for index in range(package.GetLayerCount())]
    except TweetAtlasError:
        return []
    return [name for name in names if name != _STYLES]


def read_batches(table: Table, names: list[str], points: bool) -> Iterator[list[np.ndarray]]:
    """Feature ids, then the named columns as `Rows` describes them, then points if asked for."""
    with opened(table.path) as package:
        layer = table.layer_in(package)
        key, geometry = layer.GetFIDColumn(), layer.GetGeometryColumn()
        ignored = [field.GetName() for field in layer.schema if field.GetName() not in names]
        layer.SetIgnoredFields(ignored + ([] if points else ["OGR_GEOMETRY"]))
        for batch in layer.GetArrowStreamAsNumPy([f"MAX_FEATURES_IN_BATCH={CHUNK_ROWS}", "TIMEZONE=UTC"]):
            columns = [np.array(batch[key]), *(_values(batch[name]) for name in names)]
            yield [*columns, _points(batch[geometry])] if points else columns


def copy_table(source: Table, target: Table, progress: Progress) -> None:
    """Copy a table into a new file, or over its namesake in an existing one, in one transaction."""

    def report(share: float, *_: object) -> bool:
        progress.on_share(progress.start + share * (progress.end - progress.start))
        return not progress.is_cancelled()

    try:
        with opened(source.path) as package, failing_as(f"{target.path.name} could not be written"):
            gdal.VectorTranslate(
                str(target.path),
                package,
                options=[
                    "-gt",
                    "unlimited",
                    "-preserve_fid",
                    *(["-overwrite"] if target.path.exists() else []),
                ],
                format="GPKG",
                layers=[source.layer_in(package).GetName()],
                layerName=target.name,
                callback=report,
            ).Close()
    finally:
        progress.check()


def clone_table(source: Table, target: Table, progress: Progress) -> None:
    """Copy a table into a new file. A package of that table alone is copied whole, index and all."""
    with opened(source.path) as package, failing_as(f"{target.path.name} could not be written"):
        name = source.layer_in(package).GetName()
        with package.ExecuteSQL("SELECT name FROM sqlite_master WHERE type <> 'index'") as listed:
            others = {row.GetField(0) for row in listed} - {name, _STYLES}
        # SQLite cannot rename a table by case alone.
        renamable = name == target.name or name.casefold() != str(target.name).casefold()
        alone = renamable and all(other.startswith(_BOOKKEEPING) for other in others)
        if alone:
            progress.report(0)
            package.ExecuteSQL(f"VACUUM INTO {literal(str(target.path))}")
    if not alone:
        copy_table(source, target, progress)
        return
    progress.report(0.8)
    with opened(target.path, update=True) as package:
        if package.GetLayerByName(_STYLES) is not None:
            package.DeleteLayer(_STYLES)
        if name != target.name:
            Table(target.path, name).layer_in(package).Rename(target.name)


def change_fields(
    table: Table,
    new_names: dict[str, str | None],
    ids: np.ndarray,
    columns: Sequence[Column],
    progress: Progress,
) -> None:
    """Rename fields (None removes one), then add columns whose values follow `ids`."""
    with opened(table.path, update=True) as package:
        layer = table.layer_in(package)
        if layer.GetFeatureCount() != len(ids):
            raise TweetAtlasError("The input layer changed during the run. Run it again.")
        for old, new in new_names.items():
            index = layer.GetLayerDefn().GetFieldIndex(old)
            if new is None:
                layer.DeleteField(index)
            else:
                layer.AlterFieldDefn(index, ogr.FieldDefn(new), ogr.ALTER_NAME_FLAG)
        for column in columns:
            layer.CreateField(
                ogr.FieldDefn(
                    column.name, {TEXT: ogr.OFTString, REAL: ogr.OFTReal}.get(column.kind, ogr.OFTInteger)
                )
            )
        name, key = layer.GetName(), layer.GetFIDColumn()
    _fill(table.path, name, key, ids, columns, progress)


def _fill(
    path: Path, name: str, key: str, ids: np.ndarray, columns: Sequence[Column], progress: Progress
) -> None:
    # Only quoted names enter the statement; values are bound.
    settings = ", ".join(f"{quoted(column.name)} = ?" for column in columns)
    statement = " ".join(["UPDATE", quoted(name), "SET", settings, "WHERE", quoted(key), "= ?"])
    with failing_as(f"{path.name} could not be written"), closing(sqlite3.connect(path)) as database:
        # The index's triggers name these functions, but fire only when a geometry or an id changes.
        for function in ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY"):
            database.create_function(function, 1, lambda _: None)
        database.execute("PRAGMA journal_mode = OFF")
        for rows in progress.chunks(len(ids)):
            values = [attributes(column.kind, column.values[rows]) for column in columns]
            database.executemany(statement, zip(*values, ids[rows].tolist(), strict=True))
        database.commit()


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _values(column: np.ndarray) -> np.ndarray:
    data, missing = np.ma.getdata(column), np.ma.getmaskarray(column)
    if data.dtype.kind == "M":
        return np.where(missing, np.nan, (data - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    values = data.tolist()
    if data.dtype.kind in "SO":
        values = [value.decode(errors="replace") if type(value) is bytes else value for value in values]
    plain = np.fromiter(values, object, len(values))
    plain[missing] = None
    return plain


def _points(geometries: np.ndarray) -> np.ndarray:
    blobs = geometries.tolist()
    present = np.fromiter((type(blob) is bytes for blob in blobs), bool, len(blobs))
    blobs = list(compress(blobs, present))
    points = np.full((len(present), 2), np.nan)
    packed = b"".join(blobs)
    if set(map(len, blobs)) == {_POINT_WKB.itemsize} and set(packed[:: _POINT_WKB.itemsize]) == {1}:
        points[present] = np.frombuffer(packed, _POINT_WKB)["xy"]
    else:
        centres = shapely.centroid(shapely.from_wkb(blobs, on_invalid="ignore"))
        points[present] = shapely.bounds(centres)[:, :2]
    return points


def clear_empty_geometries(table: Table) -> None:
    """QGIS's writer stores a missing geometry as an empty one, which expressions take for a position."""
    with opened(table.path, update=True) as package:
        layer = table.layer_in(package)
        name, column = quoted(layer.GetName()), quoted(layer.GetGeometryColumn())
        package.ExecuteSQL(" ".join(["UPDATE", name, "SET", column, "= NULL WHERE ST_IsEmpty(", column, ")"]))


def check_unlocked(path: Path) -> None:
    """Raise if another program, or an edit session, is writing to the file."""
    with opened(path, update=True) as package:
        # Cancel cannot act while SQLite waits for the lock, by default for five seconds.
        package.ReleaseResultSet(package.ExecuteSQL("PRAGMA busy_timeout = 1500"))
        package.ExecuteSQL("BEGIN IMMEDIATE")
        package.ExecuteSQL("ROLLBACK")
