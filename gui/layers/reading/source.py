"""A snapshot of an input layer that a background task can read as columns, and where it is stored."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsExpressionContext,
    QgsFeature,
    QgsFeatureRequest,
    QgsProcessingFeatureSourceDefinition,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType

from ....core.errors import TweetAtlasError
from ....core.progress import Progress
from ....core.projection import WGS84, reproject
from ..crs import whole_crs
from ..geopackage import DatabaseTable, table_names
from ..record import find_record
from ..writing.columns import BATCH_FEATURES
from ..writing.destinations import server_table
from .values import Rows, epoch_seconds, feature_wkb, plain_values, stream_table, value_text, wkb_points


@dataclass(frozen=True)
class Storage:
    """`table` is the layer's file or database, with a name where that is known.

    The rest is for a GeoPackage on disk: the field that holds its feature ids, and whether the layer
    shows just what the table holds.
    """

    table: DatabaseTable | None
    key: str = ""
    shown_as_stored: bool = False


def storage_of(layer: QgsVectorLayer) -> Storage:
    uri = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    if not uri.get("path"):
        return Storage(server_table(layer.source()))
    path, name = Path(uri["path"]), uri.get("layerName") or None
    is_package = layer.providerType() == "ogr" and layer.storageType() == "GPKG"
    if not is_package or uri.get("layerId") or uri.get("vsiPrefix"):
        return Storage(DatabaseTable(path, name))
    table, fields = DatabaseTable(path, name or next(iter(table_names(path)), None)), layer.fields()
    if layer.primaryKeyAttributes() != [0] or layer.isEditable():
        return Storage(table)
    as_stored = (
        all(fields.fieldOrigin(index) == Qgis.FieldOrigin.Provider for index in range(len(fields)))
        and layer.crs() == layer.dataProvider().crs()
        and not (layer.subsetString() or uri.get("geometryType"))
    )
    return Storage(table, fields.at(0).name(), as_stored)


_TIME_TYPES = (QMetaType.Type.QDateTime, QMetaType.Type.QDate)
# Files may hold times without a zone. Qt would read those in this machine's zone; we read them as UTC.
_FILE_PROVIDERS = ("ogr", "delimitedtext", "spatialite")


class Source:
    """Make it on the main thread. It honours the layer's selection, filter, joins and unsaved edits,
    and outlives the layer. Every read gives rows in the order of their feature ids.

    `tables` are those that it draws on. `key` is the field that holds a GeoPackage's feature ids.
    """

    def __init__(
        self,
        layer: QgsVectorLayer,
        choice: QgsProcessingFeatureSourceDefinition | None = None,
        expressions: QgsExpressionContext | None = None,
    ) -> None:
        self.name, self.fields = layer.name(), layer.fields()
        self.crs, self.wkb_type = whole_crs(layer), layer.wkbType()
        self.record = find_record(layer)
        self.ids = np.empty(0, np.int64)
        self._features = QgsVectorLayerFeatureSource(layer)
        self._request = QgsFeatureRequest()
        self._selected: list[int] | None = None
        self._expected = max(layer.featureCount(), 1)
        self._zoneless_is_utc = layer.providerType() in _FILE_PROVIDERS
        narrowed = choice is not None and self._narrow(layer, choice, expressions)
        storage = storage_of(layer)
        joined = [join.joinLayer() for join in layer.vectorJoins() if join.joinLayer() is not None]
        self.tables = list(filter(None, [storage.table, *(storage_of(other).table for other in joined)]))
        self.key = storage.key
        # GDAL reads a whole table thirty times faster than a loop over features, but sees only the file.
        self.whole_table = storage.table if storage.shown_as_stored and not narrowed else None

    @property
    def has_points(self) -> bool:
        return QgsWkbTypes.geometryType(self.wkb_type) == Qgis.GeometryType.Point

    def is_time(self, name: str) -> bool:
        return self.fields.field(name).type() in _TIME_TYPES

    def field(self, name: str, parameter: str) -> str:
        """The field's name as the layer spells it."""
        index = self.fields.lookupField(name)
        if index < 0:
            raise TweetAtlasError(
                f'{parameter} names "{name}", but the layer "{self.name}" has no such field. '
                f"Its fields are: {', '.join(self.fields.names())}."
            )
        return self.fields.at(index).name()

    def only(self, rows: np.ndarray) -> Source:
        """The same snapshot with these rows of the last read alone."""
        narrowed = copy(self)
        narrowed.ids, narrowed.whole_table = np.sort(self.ids[rows]), None
        narrowed._selected, narrowed._expected = narrowed.ids.tolist(), max(len(narrowed.ids), 1)
        return narrowed

    def changed(self) -> TweetAtlasError:
        return TweetAtlasError(f'The layer "{self.name}" changed during the run. Run it again.')

    def sample(self, count: int) -> dict[str, list[str]]:
        """The first values of each field as text, for detecting what the fields hold."""
        request = (
            QgsFeatureRequest(self._request).setFlags(Qgis.FeatureRequestFlag.NoGeometry).setLimit(count)
        )
        rows = [feature.attributes() for feature in next(self.batches(request), [])]
        return {
            name: [value_text(row[index]) for row in rows] for index, name in enumerate(self.fields.names())
        }

    def read(self, names: Sequence[str], progress: Progress, positions: bool = False) -> Rows:
        names = list(dict.fromkeys(names))
        positions = positions and self.has_points
        if self.whole_table is not None:
            batches = stream_table(self.whole_table, names, positions)
        else:
            batches = self._stream_features(names, positions)
        parts, done = [], 0
        for batch in batches:
            parts.append(batch)
            done += len(batch[0])
            progress.report(0.9 * min(done / self._expected, 1))
        if not parts:
            self.ids = np.empty(0, np.int64)
            return Rows(
                {name: np.empty(0, float if self.is_time(name) else object) for name in names},
                *np.empty((2, 0)),
            )
        ids, *columns = (np.concatenate(column) for column in zip(*parts, strict=True))
        if (np.diff(ids) < 0).any():
            order = np.argsort(ids)
            ids, columns = ids[order], [column[order] for column in columns]
        if (np.diff(ids) == 0).any():
            raise TweetAtlasError(
                f'Features of the layer "{self.name}" share their ids, as those of a view can. '
                "Give it a unique key, or export it to a table first."
            )
        self.ids = ids
        for name, column in zip(names, columns, strict=False):
            if self.is_time(name):
                # GDAL's stream gives 0 for a time that it cannot read, as exporters do for "no time".
                column[column == 0] = np.nan
        lon, lat = (
            self._degrees(columns.pop(), progress.part(0.9, 1))
            if positions
            else np.full((2, len(ids)), np.nan)
        )
        return Rows(dict(zip(names, columns, strict=True)), lon, lat)

    def shapes(self, progress: Progress) -> np.ndarray:
        """Each feature's geometry in WGS 84 as a shapely object, None where it has none."""
        by_id = {}
        for features in self.batches(QgsFeatureRequest(self._request).setNoAttributes()):
            progress.check()
            for feature in features:
                geometry = feature.geometry()
                geometry.convertToStraightSegment()
                by_id[feature.id()] = bytes(geometry.asWkb()) or None
        shapes = shapely.from_wkb(
            np.array([by_id[key] for key in sorted(by_id)], object), on_invalid="ignore"
        )
        return shapely.transform(
            shapes, lambda points: reproject(points[:, 0], points[:, 1], self.crs_text(), WGS84)
        )

    def batches(self, request: QgsFeatureRequest | None = None) -> Iterator[list[QgsFeature]]:
        """The features, a batch at a time, in the layer's order. Each batch overwrites the one before."""
        request = request or self._request
        if self._selected is not None:
            # Features asked for by id come in no set order.
            for first in range(0, len(self._selected), BATCH_FEATURES):
                part = QgsFeatureRequest(request).setFilterFids(
                    self._selected[first : first + BATCH_FEATURES]
                )
                yield sorted(self._features.getFeatures(part), key=QgsFeature.id)
            return
        features = self._features.getFeatures(request)
        batch = [QgsFeature() for _ in range(BATCH_FEATURES)]
        try:
            while count := sum(map(features.nextFeature, batch)):
                yield batch[:count]
        finally:
            features.close()

    def _narrow(
        self,
        layer: QgsVectorLayer,
        choice: QgsProcessingFeatureSourceDefinition,
        expressions: QgsExpressionContext | None,
    ) -> bool:
        if choice.filterExpression:
            self._request.setFilterExpression(choice.filterExpression)
            self._request.setExpressionContext(expressions or layer.createExpressionContext())
        if choice.selectedFeaturesOnly:
            chosen = set(layer.selectedFeatureIds())
            if choice.filterExpression:
                chosen &= {feature.id() for feature in layer.getFeatures(self._request)}
            self._selected = sorted(chosen)[: choice.featureLimit if choice.featureLimit >= 0 else None]
            self._expected = max(len(chosen), 1)
        self._request.setLimit(choice.featureLimit)
        return bool(choice.filterExpression or choice.selectedFeaturesOnly or choice.featureLimit >= 0)

    def _stream_features(self, names: list[str], positions: bool) -> Iterator[list[np.ndarray]]:
        request = QgsFeatureRequest(self._request).setSubsetOfAttributes(names, self.fields)
        if not positions:
            request.setFlags(request.flags() | Qgis.FeatureRequestFlag.NoGeometry)
        for features in self.batches(request):
            columns = [np.fromiter(map(QgsFeature.id, features), np.int64, len(features))]
            for name in names:
                values = list(map(itemgetter(self.fields.indexOf(name)), features))
                columns.append(
                    epoch_seconds(values, self._zoneless_is_utc)
                    if self.is_time(name)
                    else plain_values(values)
                )
            if positions:
                columns.append(wkb_points(feature_wkb(features)))
            yield columns

    def crs_text(self) -> str:
        if not self.crs.isValid():
            raise TweetAtlasError(
                f'The layer "{self.name}" has no CRS. Set one in its properties, under Source.'
            )
        return crs_text(self.crs)

    def _degrees(self, points: np.ndarray, progress: Progress) -> np.ndarray:
        if self.crs.isGeographic():
            # Exporters write (0, 0) for "no position".
            points[(points == 0).all(axis=1)] = np.nan
        if self.crs_text() != WGS84:
            points = reproject(points[:, 0], points[:, 1], self.crs_text(), WGS84, progress)
        return np.ascontiguousarray(points.T)


def crs_text(crs: QgsCoordinateReferenceSystem) -> str:
    """A CRS as pyproj takes it."""
    return crs.authid() if crs.authid().startswith("EPSG:") else crs.toWkt(Qgis.CrsWktVariant.Preferred)
