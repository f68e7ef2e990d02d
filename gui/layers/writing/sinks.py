"""The general way to write any format: feature by feature, with every write checked."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, product, repeat
from typing import Any

import numpy as np
import shapely
from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureSink,
    QgsFields,
    QgsGeometry,
    QgsPointXY,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ....core.errors import TweetAtlasError
from ....core.progress import SILENT, Progress
from ..geopackage import DatabaseTable, clear_empty_geometries, interrupted_by
from .columns import BATCH_FEATURES, LONG, TEXT, attributes, free_name
from .destinations import driver_for


class Sink:
    _remedy = ""

    def __init__(self, name: str, writer: QgsFeatureSink, fields: QgsFields) -> None:
        self._name, self._writer, self._fields = name, writer, fields

    def add(
        self, columns: Sequence[Sequence[Any] | np.ndarray], geometries: Iterable[QgsGeometry] = ()
    ) -> None:
        """Add rows, given as one sequence for each field."""
        count, shapes = len(columns[0]), chain(geometries, repeat(QgsGeometry()))
        features = [QgsFeature() for _ in range(min(count, BATCH_FEATURES))]
        for rows in SILENT.chunks(count, BATCH_FEATURES):
            values = [
                attributes(field.type(), column[rows])
                for field, column in zip(self._fields, columns, strict=True)
            ]
            batch = features[: rows.stop - rows.start]
            for feature, row in zip(batch, zip(*values, strict=True), strict=True):
                feature.setAttributes(list(row))
                feature.setGeometry(next(shapes))
            self.add_features(batch)

    def add_features(self, features: list[QgsFeature]) -> None:
        written = self._writer.addFeatures(features, QgsFeatureSink.Flag.FastInsert)
        self._check(written[0] if isinstance(written, tuple) else written)

    def close(self, progress: Progress = SILENT) -> None:
        self._check(self._writer.flushBuffer())
        self.abandon()

    def abandon(self) -> None:
        # Dropping the writer is what closes its file.
        self._writer = None

    def _check(self, succeeded: bool) -> None:
        if not succeeded:
            cause = self._writer.lastError().strip() or "the disk may be full"
            raise TweetAtlasError(f"{self._name} could not be written: {cause[-300:]}{self._remedy}")


class HeldSink(Sink):
    """Keeps its features until the run has succeeded, for a destination that has no draft."""

    def __init__(self, name: str, fields: QgsFields, open_writer: Callable[[], QgsFeatureSink]) -> None:
        super().__init__(name, None, fields)
        self._open_writer = open_writer
        self._held: list[list[QgsFeature]] = []

    def add_features(self, features: list[QgsFeature]) -> None:
        self._held.append(list(map(QgsFeature, features)))

    def close(self, progress: Progress = SILENT) -> None:
        self._writer = self._open_writer()
        try:
            for features in self._held:
                super().add_features(features)
            super().close()
        finally:
            self.abandon()


def points(lon: np.ndarray, lat: np.ndarray) -> Iterator[QgsGeometry]:
    """Point geometries for `Sink.add`, null where the position is NaN."""
    for x, y in zip(lon.tolist(), lat.tolist(), strict=True):
        yield QgsGeometry.fromPointXY(QgsPointXY(x, y)) if x == x else QgsGeometry()


def as_geometries(shapes: np.ndarray) -> list[QgsGeometry]:
    """Shapely objects for `Sink.add`."""
    geometries = [QgsGeometry() for _ in shapes]
    for geometry, wkb in zip(geometries, shapely.to_wkb(shapes), strict=True):
        geometry.fromWkb(wkb)
    return geometries


_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_is_number = re.compile(r"[-+]?[0-9.,]+").fullmatch
_SHAPEFILE_TEXT_BYTES = 254
# A shapefile's long integers are read back as floats, which spoils a tweet id.
_SHAPEFILE_LARGEST_INTEGER = 2**53


def open_bare(uri: str, name: str = "") -> QgsVectorLayer:
    """A file's layer without its stored style, and without asking the user for a CRS."""
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    return QgsVectorLayer(uri, name, "ogr", options)


class FileSink(Sink):
    """`key` names a field of unique integers that a GeoPackage may take as its own key.

    `when_read` is given the finished layer, which can be slow to open again. It has no spatial index.
    """

    def __init__(
        self,
        table: DatabaseTable,
        fields: QgsFields,
        wkb_type: Qgis.WkbType,
        crs: QgsCoordinateReferenceSystem,
        key: str = "",
        when_read: Callable[[QgsVectorLayer], None] = lambda layer: None,
        driver: str = "",
    ) -> None:
        self._table, self._is_spatial = table, wkb_type != Qgis.WkbType.NoGeometry
        self._driver, self._when_read = driver or driver_for(table.path), when_read
        self._crs = crs
        self._remedy = "" if self._driver == "GPKG" else ". If the disk has room, save as a GeoPackage."
        self._at_risk = [index for index, field in enumerate(fields) if field.type() in (TEXT, LONG)]
        self._written, self._all_located, self._keeps_crs = 0, True, True
        # A database would wait for the disk at each of its many small steps.
        with gdal.config_option("OGR_SQLITE_SYNCHRONOUS", "OFF"):
            writer = QgsVectorFileWriter.create(
                str(table.path),
                fields,
                wkb_type,
                crs,
                QgsCoordinateTransformContext(),
                self._options(fields, key),
            )
        if writer.hasError() != QgsVectorFileWriter.WriterError.NoError:
            cause = writer.errorMessage().rpartition(" failed: ")[2]
            raise TweetAtlasError(f"{table.path.name} could not be written: {cause}")
        super().__init__(table.path.name, writer, fields)

    def add_features(self, features: list[QgsFeature]) -> None:
        mend = {"CSV": _keep_as_text, "ESRI Shapefile": _refuse_spoiling}.get(self._driver)
        if mend is not None:
            for feature, index in product(features, self._at_risk):
                mend(feature, index)
        self._all_located = self._all_located and all(map(QgsFeature.hasGeometry, features))
        gdal.ErrorReset()
        super().add_features(features)
        # Some drivers report a failed write to GDAL's log alone.
        if gdal.GetLastErrorType() >= gdal.CE_Failure and self._driver != "GPKG":
            raise TweetAtlasError(f"{self._table.path.name} could not be written: {gdal.GetLastErrorMsg()}")
        self._written += len(features)

    def close(self, progress: Progress = SILENT) -> None:
        super().close()
        path = self._table.path
        # Opening a text file parses all of it. Emptying the unwanted file is the one way to end that.
        with interrupted_by(lambda: os.truncate(path, 0), progress):
            is_whole = self._read_back()
        if not is_whole:
            raise TweetAtlasError(
                f"{path.name} could not be written whole. The disk may be full, or the format "
                "may not hold these rows: try a GeoPackage."
            )
        if not self._keeps_crs:
            raise TweetAtlasError(f"{path.name} cannot hold this layer's CRS. Save as a GeoPackage.")
        if self._driver == "GPKG" and self._is_spatial and not self._all_located:
            clear_empty_geometries(self._table, progress)

    def _read_back(self) -> bool:
        """The writer's last writes happen as it is dropped, where it cannot report a failure."""
        # An exception raised here would hold the file open, and then Windows could not delete it.
        layer = open_bare(str(self._table.path))
        if max(layer.featureCount(), 0) != self._written or not shutil.disk_usage(self._table.path).free:
            return False
        # GeoJSON names a CRS by its code or not at all, and is then taken for degrees.
        if self._driver == "GeoJSON" and self._is_spatial and self._written:
            self._keeps_crs = layer.crs().isGeographic() == self._crs.isGeographic()
        self._when_read(layer)
        return True

    def _options(self, fields: QgsFields, key: str) -> QgsVectorFileWriter.SaveVectorOptions:
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName, options.fileEncoding = self._driver, "UTF-8"
        options.layerName = self._table.name or self._table.path.stem
        options.datasourceOptions = QgsVectorFileWriter.defaultDatasetOptions(self._driver)
        if self._driver == "SpatiaLite":
            # By default it would store every CRS that there is, in 7 MB.
            options.datasourceOptions = ["SPATIALITE=YES", "INIT_WITH_EPSG=NO"]
        # A user's own "fid" need not be a unique integer, so it must not become the key.
        key, geometry = key or free_name("fid", fields.names()), free_name("geom", fields.names())
        options.layerOptions = {
            "GPKG": [f"FID={key}", f"GEOMETRY_NAME={geometry}", "SPATIAL_INDEX=NO"],
            "SQLite": [f"FID={free_name('ogc_fid', fields.names())}", "LAUNDER=NO"],
            "SpatiaLite": [f"FID={free_name('ogc_fid', fields.names())}", "LAUNDER=NO"],
            "CSV": ["GEOMETRY=AS_WKT"] if self._is_spatial else [],
            # With an index, this format drops the tweets that have no position.
            "FlatGeobuf": ["SPATIAL_INDEX=NO"],
        }.get(self._driver, QgsVectorFileWriter.defaultLayerOptions(self._driver))
        return options


def _keep_as_text(feature: QgsFeature, index: int) -> None:
    """A spreadsheet would run a CSV cell that starts like a formula; after an apostrophe it stays text."""
    value = feature[index]
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS) and not _is_number(value):
        feature[index] = "'" + value


def _refuse_spoiling(feature: QgsFeature, index: int) -> None:
    value = feature[index]
    if isinstance(value, str) and len(value.encode(errors="replace")) > _SHAPEFILE_TEXT_BYTES:
        raise TweetAtlasError(
            f'A shapefile would cut "{value[:30]}…" at {_SHAPEFILE_TEXT_BYTES} bytes. Save as a GeoPackage.'
        )
    if isinstance(value, int) and abs(value) > _SHAPEFILE_LARGEST_INTEGER:
        raise TweetAtlasError(f"A shapefile would round the number {value}. Save as a GeoPackage.")
