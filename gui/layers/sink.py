"""Features into an output layer, with every write checked."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from qgis.core import QgsFeature, QgsFeatureSink, QgsFields, QgsGeometry, QgsPoint

from ...core.errors import TweetAtlasError
from ...core.progress import SILENT, Progress
from .columns import attributes


class Sink:
    _remedy = ""

    def __init__(self, name: str, writer: QgsFeatureSink, fields: QgsFields) -> None:
        self._name, self._writer, self._fields = name, writer, fields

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


def points(lon: np.ndarray, lat: np.ndarray) -> list[QgsGeometry | None]:
    """Point geometries for `Sink.add`, None where the position is NaN."""
    return [
        QgsGeometry(QgsPoint(x, y)) if x == x else None
        for x, y in zip(lon.tolist(), lat.tolist(), strict=True)
    ]


def as_geometries(shapes: np.ndarray) -> list[QgsGeometry]:
    """Shapely objects for `Sink.add`."""
    geometries = [QgsGeometry() for _ in shapes]
    for geometry, wkb in zip(geometries, shapely.to_wkb(shapes), strict=True):
        geometry.fromWkb(wkb)
    return geometries
