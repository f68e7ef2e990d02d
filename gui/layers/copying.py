"""An input's features copied with result columns added."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from qgis.core import QgsFeature, QgsField, QgsFields

from ...core.progress import Progress
from .columns import TEXT, Column, attributes, free_name
from .sink import Sink
from .source import Source


def names_in_copy(source: Source, columns: Sequence[Column], progress: Progress) -> dict[str, str | None]:
    """What becomes of the fields that are in the columns' way: a new name, or None to be replaced.

    Fields were left by an earlier run when all the columns are there and hold what such columns can.
    """
    spelled = {name.casefold(): name for name in source.fields.names()}
    clashes = [spelled[column.name] for column in columns if column.name in spelled]
    if len(clashes) == len(columns) and all(_could_be(source, spelled[c.name], c, progress) for c in columns):
        return dict.fromkeys(clashes)
    return {name: free_name(f"{name}_input", spelled) for name in clashes}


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
        sink.add_features(features)
        done += len(features)
    if done != len(source.ids):
        raise source.changed()


def _could_be(source: Source, name: str, column: Column, progress: Progress) -> bool:
    if column.kind == TEXT and source.fields.field(name).isNumeric():
        return False
    return not column.choices or set(source.read([name], progress).columns[name]) <= set(column.choices)
