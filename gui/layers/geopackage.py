"""Opening a GeoPackage through GDAL, and the steps that its writers share."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from osgeo import gdal, ogr

from ...core.errors import TweetAtlasError
from ...core.progress import Progress
from .columns import BOOLEAN, INTEGER, LONG, REAL, TEXT, TIME, Column
from .interrupting import interrupted_by

STYLES = "layer_styles"
_FIELD_TYPES = {
    TEXT: ogr.OFTString,
    INTEGER: ogr.OFTInteger,
    LONG: ogr.OFTInteger64,
    REAL: ogr.OFTReal,
    BOOLEAN: ogr.OFTInteger,
    TIME: ogr.OFTDateTime,
}
# Before GDAL 3.11.4 its threaded reader can crash, or invent rows, on a table with gaps in its ids.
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


@contextmanager
def opened(path: Path, update: bool = False) -> Iterator[gdal.Dataset]:
    mode = gdal.OF_VECTOR | (gdal.OF_UPDATE if update else 0)
    with (
        writing(path) if update else _failing_as(f"{path.name} could not be read"),
        gdal.config_options(_WITHOUT_THREADED_READER if int(gdal.VersionInfo()) < 3_11_04_00 else {}),
        gdal.OpenEx(str(path), mode, allowed_drivers=["GPKG"]) as package,
    ):
        yield package


def writing(path: Path) -> AbstractContextManager[None]:
    return _failing_as(f"{path.name} could not be written")


@contextmanager
def _failing_as(failure: str) -> Iterator[None]:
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
    return [name for name in names if name != STYLES]


def create(path: Path) -> gdal.Dataset:
    return gdal.GetDriverByName("GPKG").Create(str(path), 0, 0, 0, gdal.GDT_Unknown)


def add_field(layer: ogr.Layer, column: Column) -> None:
    field = ogr.FieldDefn(column.name, _FIELD_TYPES[column.kind])
    if column.kind == BOOLEAN:
        field.SetSubType(ogr.OFSTBoolean)
    layer.CreateField(field)


def add_index(package: gdal.Dataset, table: Table, progress: Progress) -> bool:
    """Give a table its spatial index, and say whether it lacked one. Left to GDAL, this ignores Cancel."""
    layer = table.layer_in(package)
    if not layer.GetGeometryColumn() or layer.TestCapability(ogr.OLCFastSpatialFilter):
        return False
    # An interrupted write ends the transaction, so none may be left for GDAL to do afterwards.
    layer.SyncToDisk()
    names = ", ".join(map(literal, (layer.GetName(), layer.GetGeometryColumn())))
    with interrupted_by(package.AbortSQL, progress):
        package.ReleaseResultSet(package.ExecuteSQL(" ".join(["SELECT CreateSpatialIndex(", names, ")"])))
    return True


def clear_empty_geometries(table: Table, progress: Progress) -> None:
    """QGIS's writer stores a missing geometry as an empty one, which expressions take for a position."""
    with opened(table.path, update=True) as package, interrupted_by(package.AbortSQL, progress):
        layer = table.layer_in(package)
        name, column = quoted(layer.GetName()), quoted(layer.GetGeometryColumn())
        package.ExecuteSQL(" ".join(["UPDATE", name, "SET", column, "= NULL WHERE ST_IsEmpty(", column, ")"]))


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def check_unlocked(path: Path) -> None:
    """Raise if another program, or an edit session, is writing to the file."""
    with opened(path, update=True) as package:
        # Cancel cannot act while SQLite waits for the lock, by default for five seconds.
        package.ReleaseResultSet(package.ExecuteSQL("PRAGMA busy_timeout = 1500"))
        package.ExecuteSQL("BEGIN IMMEDIATE")
        package.ExecuteSQL("ROLLBACK")
