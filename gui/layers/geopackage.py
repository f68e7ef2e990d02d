"""A GeoPackage, or another SQLite database, through GDAL: opening it, SQL, its index and Cancel."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

from osgeo import gdal, ogr

from ...core.errors import TweetAtlasError
from ...core.progress import Progress

STYLES = "layer_styles"
_POLL_SECONDS = 0.05
# Before GDAL 3.11.4 its threaded reader can crash, or invent rows, on a table with gaps in its ids.
_WITHOUT_THREADED_READER = {"OGR_GPKG_STREAM_BASE_IMPL": "YES", "OGR2OGR_USE_ARROW_API": "NO"}


@dataclass(frozen=True)
class DatabaseTable:
    """A table of a database. Without a name, it is the first."""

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
def opened(path: Path, update: bool = False, draft: bool = False) -> Iterator[gdal.Dataset]:
    """A `draft` is opened to update, without waiting for the disk: after a failure it is thrown away."""
    mode = gdal.OF_VECTOR | (gdal.OF_UPDATE if update or draft else 0)
    drivers = ["GPKG"] if path.suffix.lower() == ".gpkg" else ["GPKG", "SQLite"]
    with (
        writing(path) if update or draft else failing_as(f"{path.name} could not be read"),
        gdal.config_options(_WITHOUT_THREADED_READER if int(gdal.VersionInfo()) < 3_11_04_00 else {}),
        gdal.OpenEx(str(path), mode, allowed_drivers=drivers) as package,
    ):
        if draft:
            execute(package, "PRAGMA synchronous = OFF")
        yield package


def writing(path: Path) -> AbstractContextManager[None]:
    return failing_as(f"{path.name} could not be written")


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
    """The user's tables in a file; none if it is no database."""
    try:
        with opened(path) as package:
            names = [package.GetLayer(index).GetName() for index in range(package.GetLayerCount())]
    except TweetAtlasError:
        return []
    return [name for name in names if name != STYLES]


def create(path: Path) -> gdal.Dataset:
    """A new, empty draft."""
    with gdal.config_option("OGR_SQLITE_SYNCHRONOUS", "OFF"):
        return gdal.GetDriverByName("GPKG").Create(str(path), 0, 0, 0, gdal.GDT_Unknown)


def execute(package: gdal.Dataset, *words: str) -> Any:
    """Run SQL whose names and texts are quoted already. Returns the first value of its answer, if any."""
    rows = package.ExecuteSQL(" ".join(words))
    if rows is None:
        return None
    with rows:
        first = rows.GetNextFeature()
        return first.GetField(0) if first is not None else None


def add_index(package: gdal.Dataset, table: DatabaseTable, progress: Progress) -> None:
    """Give a table its spatial index if it has none, and its extent. Left to GDAL, this ignores Cancel."""
    layer = table.layer_in(package)
    if not layer.GetGeometryColumn():
        return
    if not layer.TestCapability(ogr.OLCFastSpatialFilter):
        # An interrupted write ends the transaction, so none may be left for GDAL to do afterwards.
        layer.SyncToDisk()
        names = ", ".join(map(literal, (layer.GetName(), layer.GetGeometryColumn())))
        with interrupted_by(package.AbortSQL, progress):
            execute(package, "SELECT CreateSpatialIndex(", names, ")")
    execute(package, "RECOMPUTE EXTENT ON", layer.GetName())


def clear_empty_geometries(table: DatabaseTable, progress: Progress) -> None:
    """QGIS's writer stores a missing geometry as an empty one, which expressions take for a position."""
    with opened(table.path, update=True) as package, interrupted_by(package.AbortSQL, progress):
        layer = table.layer_in(package)
        name, column = quoted(layer.GetName()), quoted(layer.GetGeometryColumn())
        execute(package, "UPDATE", name, "SET", column, "= NULL WHERE ST_IsEmpty(", column, ")")


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def check_unlocked(path: Path) -> None:
    """Raise if another program, or an edit session, is writing to the file."""
    with opened(path, update=True) as package:
        # Cancel cannot act while SQLite waits for the lock, by default for five seconds.
        execute(package, "PRAGMA busy_timeout = 1500")
        execute(package, "BEGIN IMMEDIATE")
        # GDAL would take ROLLBACK to be about a transaction of its own.
        execute(package, "END")


@contextmanager
def interrupted_by(stop: Callable[[], object], progress: Progress) -> Iterator[None]:
    """On Cancel, another thread calls `stop` until the block ends. Its outcome is then `Cancelled`."""
    done = Event()

    def watch() -> None:
        while not done.wait(_POLL_SECONDS):
            if progress.is_cancelled():
                stop()

    progress.check()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(watch)
        try:
            yield
        finally:
            done.set()
            progress.check()
