"""A whole GeoPackage table as arrays, through GDAL's Arrow stream."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...core.progress import CHUNK_ROWS
from .geopackage import Table, opened
from .values import wkb_points


def read_batches(table: Table, names: list[str], points: bool) -> Iterator[list[np.ndarray]]:
    """Feature ids, then the named columns as `Rows` describes them, then points if asked for."""
    with opened(table.path) as package:
        layer = table.layer_in(package)
        key, geometry = layer.GetFIDColumn(), layer.GetGeometryColumn()
        ignored = [field.GetName() for field in layer.schema if field.GetName() not in names]
        layer.SetIgnoredFields(ignored + ([] if points else ["OGR_GEOMETRY"]))
        for batch in layer.GetArrowStreamAsNumPy([f"MAX_FEATURES_IN_BATCH={CHUNK_ROWS}", "TIMEZONE=UTC"]):
            columns = [np.array(batch[key]), *(_values(batch[name]) for name in names)]
            yield [*columns, wkb_points(batch[geometry].tolist())] if points else columns


def _values(column: np.ndarray) -> np.ndarray:
    data, missing = np.ma.getdata(column), np.ma.getmaskarray(column)
    if data.dtype.kind == "M":
        return np.where(missing, np.nan, (data - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    values = data.tolist()
    if data.dtype.kind in "SO":
        values = [value.decode(errors="replace") if type(value) is bytes else value for value in values]
    plain = np.fromiter(values, object, len(values))
    plain[missing] = None
    return plain
