"""Columns of results, and their values as QGIS stores them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import QgsField, QgsFields
from qgis.PyQt.QtCore import QDateTime, QMetaType, QTimeZone

from ....core.phrasing import numbered

# Small batches stay in the processor's cache, and are gone before Python's collector looks at them.
BATCH_FEATURES = 500

TEXT = QMetaType.Type.QString
INTEGER = QMetaType.Type.Int
LONG = QMetaType.Type.LongLong
REAL = QMetaType.Type.Double
BOOLEAN = QMetaType.Type.Bool
TIME = QMetaType.Type.QDateTime


@dataclass(frozen=True)
class Column:
    """None, NaN and masked values are NULL. A TIME column holds seconds since 1970.

    The columns that we define have an `alias`; the user's, which an import passes on, have none. `choices`
    lists all that the column can hold.
    """

    name: str
    kind: QMetaType.Type
    values: Sequence[Any] | np.ndarray = ()
    alias: str = ""
    choices: Collection[str] = ()

    def field(self) -> QgsField:
        field = QgsField(self.name, self.kind)
        field.setAlias(self.alias)
        return field


def fields_of(columns: Iterable[Column]) -> QgsFields:
    fields = QgsFields()
    for column in columns:
        fields.append(column.field())
    return fields


def attributes(kind: QMetaType.Type, values: Sequence[Any] | np.ndarray) -> list[Any]:
    """Values that a QgsFeature takes. It would drop a row over a numpy scalar or a Python datetime."""
    if kind == TIME:
        utc, at = QTimeZone.utc(), QDateTime.fromMSecsSinceEpoch
        milliseconds = np.round(np.asarray(values, float) * 1000).tolist()
        return [at(int(value), utc) if value == value else None for value in milliseconds]
    if kind == REAL:
        return np.ma.masked_invalid(np.ma.asarray(values, float)).tolist()
    if isinstance(values, np.ndarray):
        return values.tolist()
    return list(values) if kind == TEXT else [v.item() if isinstance(v, np.generic) else v for v in values]


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, numbered if need be. Files compare field names without case."""
    used = {other.casefold() for other in taken}
    return next(candidate for candidate in numbered(name) if candidate.casefold() not in used)
