"""The one table of tweets that every analysis takes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, fields
from datetime import date, datetime, timezone
from itertools import count
from typing import Any

import numpy as np

from .errors import TweetAtlasError
from .progress import SILENT, Progress


@dataclass(frozen=True)
class Tweets:
    """Columns of equal length. An optional column is None where the data lacks it altogether.

    lon, lat: WGS 84 degrees, NaN without a position. (0, 0) is no position either.
    time: seconds since 1970 in UTC, NaN without a time. Dates may be given; those without a zone are UTC.
    text, user: object arrays of str, "" when empty.
    uncertainty: metres that the true position may lie from the given one; 0 for an exact point,
        infinite for a place of unknown size.
    """

    lon: np.ndarray
    lat: np.ndarray
    time: np.ndarray | None = None
    text: np.ndarray | None = None
    user: np.ndarray | None = None
    uncertainty: np.ndarray | None = None

    def __post_init__(self) -> None:
        for name, column in self._columns().items():
            if len(column) != len(self.lon):
                raise TweetAtlasError(f"There are {len(column)} values of {name} for {len(self.lon)} tweets.")
            object.__setattr__(self, name, _as_column(name, column))

    def __len__(self) -> int:
        return len(self.lon)

    def take(self, rows: np.ndarray | slice) -> Tweets:
        # The columns are already clean, and checking millions of strings again is slow.
        taken = copy(self)
        vars(taken).update({name: column[rows] for name, column in self._columns().items()})
        return taken

    @property
    def located(self) -> np.ndarray:
        return (np.abs(self.lon) <= 360) & (np.abs(self.lat) <= 90) & ((self.lon != 0) | (self.lat != 0))

    def _columns(self) -> dict[str, Any]:
        columns = {item.name: getattr(self, item.name) for item in fields(Tweets)}
        return {name: column for name, column in columns.items() if column is not None}


def _as_column(name: str, values: Any) -> np.ndarray:
    if name in ("text", "user"):
        return as_texts(values)
    # A zoned pandas column would become one Python object for each value.
    is_zoned = getattr(getattr(values, "dtype", None), "tz", None) is not None
    column = np.asarray(values, "datetime64[us]" if is_zoned else None)
    if column.dtype.kind == "M":
        return (column - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    try:
        if column.dtype == object:
            return np.fromiter(map(_as_number, column), np.float64, len(column))
        return column.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        wanted = "dates or seconds since 1970" if name == "time" else "numbers"
        raise TweetAtlasError(f"The values of {name} must be {wanted}: {error}.") from None


def _as_number(value: Any) -> float:
    if _is_missing(value):
        return np.nan
    if isinstance(value, datetime):
        return (value if value.tzinfo else value.replace(tzinfo=timezone.utc)).timestamp()
    if isinstance(value, (date, np.datetime64)):
        return float((np.datetime64(value) - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    return float(value)


def _is_missing(value: Any) -> bool:
    """None, or what does not equal itself: NaN, NaT and pandas' NA, which has no truth value."""
    same = value == value
    return value is None or not (isinstance(same, (bool, np.bool_)) and same)


def as_texts(values: Any) -> np.ndarray:
    """Any column as an object array of str, with "" for a missing value."""
    column = np.asarray(values, dtype=object)
    if all(set(map(type, column[rows])) <= {str} for rows in SILENT.chunks(len(column))):
        return column
    return np.array(["" if _is_missing(value) else str(value) for value in column], dtype=object)


def number_names(
    names: Sequence[str] | np.ndarray, progress: Progress = SILENT
) -> tuple[np.ndarray, list[str]]:
    """Number names in order of first appearance; "" gets -1. Returns the numbers and the distinct names."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__, {"": -1})
    codes = np.empty(len(names), np.int32)
    for rows in progress.chunks(len(names)):
        codes[rows] = np.fromiter(map(numbers.__getitem__, names[rows]), np.int32, rows.stop - rows.start)
    return codes, list(numbers)[1:]


def account_key(name: str) -> str:
    return name.strip().lstrip("@").casefold()


def number_authors(users: Sequence[str] | np.ndarray, progress: Progress = SILENT) -> np.ndarray:
    """Number accounts in order of first appearance; "" gets -1. `ann`, `Ann` and `@ann` are one account."""
    spelling, names = number_names(users, progress)
    account = number_names(list(map(account_key, names)))[0]
    return np.append(account, np.int32(-1))[spelling]
