"""A layer's values and points as arrays, from QGIS's features or from GDAL's Arrow stream."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from qgis.core import QgsFeature, QgsGeometry
from qgis.PyQt.QtCore import QByteArray, QDate, QDateTime, Qt, QTime, QTimeZone, QVariant

from ....core.errors import TweetAtlasError
from ....core.importing.values.times import parse_times
from ....core.progress import CHUNK_ROWS, SILENT, Progress
from ....core.tweets import as_texts
from ..geopackage import DatabaseTable, opened

_POINT_WKB = np.dtype([("order", "u1"), ("type", "<u4"), ("xy", "<f8", 2)])


def epoch_seconds(values: list[Any], zoneless_is_utc: bool) -> np.ndarray:
    zoneless = Qt.TimeSpec.LocalTime if zoneless_is_utc else None
    milliseconds = [
        value.toMSecsSinceEpoch()
        if type(value) is QDateTime and value.isValid() and value.timeSpec() != zoneless
        else _as_utc(value)
        for value in values
    ]
    return np.array(milliseconds, float) / 1000


def _as_utc(value: object) -> float:
    """Milliseconds since 1970 of a date, or of a time without a zone; NaN for NULL."""
    if not (isinstance(value, (QDateTime, QDate)) and value.isValid()):
        return np.nan
    day, time = (value, QTime(0, 0)) if isinstance(value, QDate) else (value.date(), value.time())
    return QDateTime(day, time, QTimeZone.utc()).toMSecsSinceEpoch()


def plain_values(values: list[object]) -> np.ndarray:
    if QVariant in set(map(type, values)):
        values = [None if isinstance(value, QVariant) else value for value in values]
    return np.fromiter(values, object, len(values))


def value_text(value: object) -> str:
    if isinstance(value, (QDateTime, QDate)):
        return value.toString(Qt.DateFormat.ISODate)
    return "" if value is None or isinstance(value, QVariant) else str(value)


def feature_wkb(features: list[QgsFeature]) -> list[bytes]:
    return list(map(QByteArray.data, map(QgsGeometry.asWkb, map(QgsFeature.geometry, features))))


def wkb_points(blobs: Sequence[bytes | None]) -> np.ndarray:
    """The centre of each geometry, one to a row; NaN where there is none."""
    present = np.fromiter(map(bool, blobs), bool, len(blobs))
    found = list(filter(None, blobs))
    points = np.full((len(present), 2), np.nan)
    packed = b"".join(found)
    if set(map(len, found)) == {_POINT_WKB.itemsize} and set(packed[:: _POINT_WKB.itemsize]) == {1}:
        points[present] = np.frombuffer(packed, _POINT_WKB)["xy"]
    else:
        centres = shapely.centroid(shapely.from_wkb(found, on_invalid="ignore"))
        points[present] = shapely.bounds(centres)[:, :2]
    return points


def stream_table(table: DatabaseTable, names: list[str], points: bool) -> Iterator[list[np.ndarray]]:
    """Feature ids, then the named columns as `Rows` describes them, then points if asked for."""
    with opened(table.path) as package:
        layer = table.layer_in(package)
        key, geometry = layer.GetFIDColumn(), layer.GetGeometryColumn()
        ignored = [field.GetName() for field in layer.schema if field.GetName() not in names]
        layer.SetIgnoredFields(ignored + ([] if points else ["OGR_GEOMETRY"]))
        for batch in layer.GetArrowStreamAsNumPy([f"MAX_FEATURES_IN_BATCH={CHUNK_ROWS}", "TIMEZONE=UTC"]):
            columns = [np.array(batch[key]), *(_arrow_values(batch[name]) for name in names)]
            yield [*columns, wkb_points(batch[geometry].tolist())] if points else columns


def _arrow_values(column: np.ndarray) -> np.ndarray:
    data, missing = np.ma.getdata(column), np.ma.getmaskarray(column)
    if data.dtype.kind == "M":
        return np.where(missing, np.nan, (data - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    values = data.tolist()
    if data.dtype.kind in "SO":
        values = [value.decode("utf-8", "replace") if type(value) is bytes else value for value in values]
    plain = np.fromiter(values, object, len(values))
    plain[missing] = None
    return plain


@dataclass(frozen=True)
class Rows:
    """Columns by field name, and WGS 84 positions (NaN for none) where they were asked for.

    A date or date-time field gives float seconds since 1970, NaN for NULL. Any other field gives an
    object array of its Python values, None for NULL.
    """

    columns: dict[str, np.ndarray]
    lon: np.ndarray
    lat: np.ndarray

    def texts(self, name: str) -> np.ndarray:
        return as_texts(self.columns[name])

    def seconds(self, name: str, progress: Progress = SILENT) -> np.ndarray:
        """A field of date-times, text or epoch numbers as seconds since 1970; NaN for none."""
        if self.columns[name].dtype == float:
            return self.columns[name]
        return parse_times(self.texts(name), column=name, progress=progress)

    def numbers(self, name: str) -> np.ndarray:
        """A result field as floats, 0 for NULL. A CSV file gives numbers back as text."""
        column = self.columns[name]
        try:
            return np.nan_to_num(np.where(column == "", np.nan, column).astype(float))
        except (TypeError, ValueError):
            raise TweetAtlasError(
                f"The field {name} holds values that are not numbers, so it is not a result of Tweet Atlas. "
                "Run Find events or Find local tweets, and use what it gives."
            ) from None
