"""An input's features copied one by one, with result columns added, and the names of their fields."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsPointXY,
)

from ....core.errors import TweetAtlasError
from ....core.progress import Progress
from ....core.projection import WGS84, reproject
from ..reading.source import Source
from .columns import TEXT, Column, attributes, free_name
from .sinks import Sink


def names_in_copy(source: Source, columns: Sequence[Column], progress: Progress) -> dict[str, str | None]:
    """What becomes of the fields that are in the columns' way: None to be replaced, or a new name.

    Only a field that the layer's record lists as ours is replaced.
    """
    spelled = {name.casefold(): name for name in source.fields.names()}
    ours = set(source.record.get("fields", ())) - {source.key}
    new_names: dict[str, str | None] = {}
    for column in columns:
        if (name := spelled.get(column.name)) is not None:
            is_ours = name in ours and _could_be(source, name, column, progress)
            new_names[name] = None if is_ours else free_name(f"{name}_input", spelled)
    return new_names


def fields_of_copy(source: Source, new_names: dict[str, str | None], columns: Sequence[Column]) -> QgsFields:
    fields = QgsFields()
    for original in source.fields:
        name = new_names.get(original.name(), original.name())
        if name is not None:
            field = QgsField(original)
            field.setName(name)
            if field.type() == TEXT:
                # Many sources hold longer text than they declare, which QGIS's writer would refuse.
                field.setLength(0)
            fields.append(field)
    for column in columns:
        fields.append(column.field())
    return fields


def copy_features(
    source: Source,
    new_names: dict[str, str | None],
    columns: Sequence[Column],
    points: np.ndarray | None,
    sink: Sink,
    progress: Progress,
) -> None:
    replaced = sorted(
        (source.fields.indexOf(old) for old, new in new_names.items() if new is None), reverse=True
    )
    first_new = len(source.fields) - len(replaced)
    values = [c.values if isinstance(c.values, np.ndarray) else np.array(c.values, object) for c in columns]
    done = 0
    for features in source.batches():
        progress.report(min(done / max(len(source.ids), 1), 1))
        ids = np.fromiter(map(QgsFeature.id, features), np.int64, len(features))
        rows = np.searchsorted(source.ids, ids)
        if rows.max() >= len(source.ids) or (source.ids[rows] != ids).any():
            raise source.changed()
        for feature in features:
            for index in replaced:
                feature.deleteAttribute(index)
            feature.padAttributes(len(columns))
        for index, (column, column_values) in enumerate(zip(columns, values, strict=True), first_new):
            for feature, value in zip(features, attributes(column.kind, column_values[rows]), strict=True):
                if value is not None:
                    feature.setAttribute(index, value)
        if points is not None:
            _move_features(features, points[rows], source.wkb_type)
        sink.add_features(features)
        done += len(features)
    if done != len(source.ids):
        raise source.changed()


def in_layer_terms(
    source: Source, points: np.ndarray
) -> tuple[Qgis.WkbType, QgsCoordinateReferenceSystem, np.ndarray]:
    """The geometry type and CRS of a copy that is given new positions, and those positions in that CRS."""
    if source.wkb_type == Qgis.WkbType.NoGeometry:
        return Qgis.WkbType.Point, QgsCoordinateReferenceSystem(WGS84), points
    if not source.has_points:
        raise TweetAtlasError(f'The layer "{source.name}" has lines or polygons. Give points, or a table.')
    if source.crs_text() != WGS84:
        points = reproject(points[:, 0], points[:, 1], WGS84, source.crs_text())
    return source.wkb_type, source.crs, points


def _move_features(features: list[QgsFeature], points: np.ndarray, wkb_type: Qgis.WkbType) -> None:
    is_plain = wkb_type in (Qgis.WkbType.Point, Qgis.WkbType.NoGeometry)
    for row in np.flatnonzero(np.isfinite(points).all(axis=1)).tolist():
        point = QgsGeometry.fromPointXY(QgsPointXY(*points[row].tolist()))
        features[row].setGeometry(point if is_plain else point.coerceToType(wkb_type)[0])


def _could_be(source: Source, name: str, column: Column, progress: Progress) -> bool:
    """A record travels with a style, which may have been pasted onto a layer of the user's own."""
    if column.kind == TEXT and source.fields.field(name).isNumeric():
        return False
    return not column.choices or set(source.read([name], progress).columns[name]) <= set(column.choices)
