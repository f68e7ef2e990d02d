"""Features into an output layer, with every write checked."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
import shapely
from qgis.core import QgsFeature, QgsFeatureSink, QgsFields, QgsGeometry, QgsPointXY

from ...core.errors import TweetAtlasError
from ...core.progress import SILENT, Progress
from .columns import BATCH_FEATURES, attributes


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
