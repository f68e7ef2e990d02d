"""Features into an output layer, with every write checked."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureSink,
    QgsFields,
    QgsGeometry,
    QgsPoint,
    QgsVectorFileWriter,
)

from ...core.errors import TweetAtlasError
from .columns import TEXT, attributes, free_name

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_is_number = re.compile(r"[-+]?[0-9.,]+").fullmatch


class Sink:
    def __init__(self, name: str, writer: QgsFeatureSink, fields: QgsFields, is_csv: bool = False) -> None:
        self._name, self._writer, self._fields = name, writer, fields
        self._guarded = [index for index, field in enumerate(fields) if is_csv and field.type() == TEXT]

    def add(
        self, columns: Sequence[Sequence[Any] | np.ndarray], geometries: Sequence[QgsGeometry | None] = ()
    ) -> None:
        """Add rows, given as one sequence for each field. Keep a call to some thousands of rows."""
        values = [
            attributes(field.type(), column) for field, column in zip(self._fields, columns, strict=True)
        ]
        features = []
        for row in zip(*values, strict=True):
            feature = QgsFeature()
            feature.setAttributes(list(row))
            features.append(feature)
        for feature, geometry in zip(features, geometries, strict=False):
            if geometry is not None:
                feature.setGeometry(geometry)
        self.add_features(features)

    def add_features(self, features: list[QgsFeature]) -> None:
        for index in self._guarded:
            for feature in features:
                _keep_as_text(feature, index)
        written = self._writer.addFeatures(features, QgsFeatureSink.Flag.FastInsert)
        self._check(written[0] if isinstance(written, tuple) else written)

    def close(self) -> None:
        if self._writer is not None:
            try:
                self._check(self._writer.flushBuffer())
            finally:
                self.abandon()

    def abandon(self) -> None:
        # Dropping the writer is what closes its file.
        self._writer = None

    def _check(self, succeeded: bool) -> None:
        if not succeeded:
            cause = self._writer.lastError().strip() or "the disk may be full"
            raise TweetAtlasError(f"{self._name} could not be written: {cause[-300:]}")


def points(lon: np.ndarray, lat: np.ndarray) -> list[QgsGeometry | None]:
    """Point geometries for `Sink.add`, None where the position is NaN."""
    return [
        QgsGeometry(QgsPoint(x, y)) if x == x else None
        for x, y in zip(lon.tolist(), lat.tolist(), strict=True)
    ]


def file_sink(
    path: Path,
    table: str | None,
    fields: QgsFields,
    wkb_type: Qgis.WkbType,
    crs: QgsCoordinateReferenceSystem,
) -> Sink:
    driver = QgsVectorFileWriter.driverForExtension(path.suffix)
    if not driver:
        raise TweetAtlasError(
            f'"{path.suffix}" is not a layer format that QGIS writes. End the name in .gpkg.'
        )
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName, options.fileEncoding = driver, table or path.stem, "UTF-8"
    options.datasourceOptions = QgsVectorFileWriter.defaultDatasetOptions(driver)
    options.layerOptions = {
        # A user's own "fid" need not be a unique integer, so it must not become the key.
        "GPKG": [
            f"FID={free_name('fid', fields.names())}",
            f"GEOMETRY_NAME={free_name('geom', fields.names())}",
        ],
        "CSV": [] if wkb_type == Qgis.WkbType.NoGeometry else ["GEOMETRY=AS_WKT"],
    }.get(driver, QgsVectorFileWriter.defaultLayerOptions(driver))
    writer = QgsVectorFileWriter.create(
        str(path), fields, wkb_type, crs, QgsCoordinateTransformContext(), options
    )
    if writer.hasError() != QgsVectorFileWriter.WriterError.NoError:
        raise TweetAtlasError(f"{path.name} could not be created: {writer.errorMessage()}")
    return Sink(path.name, writer, fields, is_csv=driver == "CSV")


def _keep_as_text(feature: QgsFeature, index: int) -> None:
    """A spreadsheet would run a CSV cell that starts like a formula; after an apostrophe it stays text."""
    value = feature[index]
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS) and not _is_number(value):
        feature[index] = "'" + value
