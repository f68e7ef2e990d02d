"""Times in any usual spelling, as seconds since 1970 in UTC."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import Enum

import numpy as np

from ...durations import DAY, HOUR, MINUTE
from ...errors import TweetAtlasError
from ...progress import SILENT, Progress
from ...tweets import number_names
from .cells import to_numbers
from .time_layouts import LONGEST_TIME, Layout, layout_of
from .zones import chosen_zone, find_zone, to_utc


class OpenDateOrder(TweetAtlasError):
    """Nothing in a column tells its days from its months."""


class DateOrder(Enum):
    DETECT = "Detect"
    DAY_FIRST = "Day first (31/12/2020)"
    MONTH_FIRST = "Month first (12/31/2020)"


_AS_SHAPE = str.maketrans("123456789", "0" * 9)
_NUMBER_SHAPE = re.compile(r"-?0+([.,]0*)?([eE]\+?0+)?")
_COMPACT = re.compile(r"20[0-3]\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?").fullmatch
# Spreadsheets count days from 1900; these are 1970 and the years 2000 to 2050.
_SERIAL_EPOCH, _SERIAL_RANGE = 25_569, (36_526, 54_789)
_READING = np.dtype([("day_first", "f8"), ("month_first", "f8"), ("local", "?"), ("number", "?")])


def parse_times(
    texts: Sequence[str] | np.ndarray,
    column: str = "time",
    progress: Progress = SILENT,
    zone: str = "",
    order: DateOrder = DateOrder.DETECT,
) -> np.ndarray:
    """Seconds since 1970 in UTC, NaN where empty or unreadable. `zone` is for times that name none."""
    times = TimeColumn(column, zone, order)
    for rows in progress.chunks(len(texts)):
        times.add(texts[rows])
    return times.settle(progress)


def is_written_time(cell: str) -> bool:
    return bool(_COMPACT(cell)) if cell.isdigit() else _layout(cell) is not None


def has_clock(cell: str) -> bool:
    """False for a date alone."""
    layout = _layout(cell)
    return layout is None or "hour" in layout.spans


def with_offset(cell: str, offset: str) -> str:
    """The time with an offset such as +0530 in place of a zone name that cannot be looked up."""
    layout = _layout(cell)
    if layout and layout.zone and not layout.offset_sign and offset and not find_zone(layout.zone):
        return cell.replace(layout.zone, offset)
    return cell


class TimeColumn:
    """Takes a column bit by bit. What the spelling leaves open is settled once, on all of it."""

    def __init__(self, name: str, zone: str = "", order: DateOrder = DateOrder.DETECT) -> None:
        self._name, self._order, self._zone = name, order, chosen_zone(zone)
        self._readings = [np.empty(0, _READING)]
        self._open_example = ""
        self._only_dots = True

    def add(self, texts: Sequence[str] | np.ndarray) -> np.ndarray:
        """Returns which of these are times."""
        cells = [text.strip() if len(text) <= LONGEST_TIME else "" for text in texts]
        if not all(map(str.isascii, cells)):
            cells = [unicodedata.normalize("NFKC", cell).replace("\u2212", "-") for cell in cells]
        readings = np.zeros(len(cells), _READING)
        readings["day_first"] = readings["month_first"] = np.nan
        for shape, rows, alike in _by_shape(cells):
            if _NUMBER_SHAPE.fullmatch(shape):
                readings[rows] = _read_numbers(alike)
            elif layout := layout_of(shape):
                readings[rows] = self._read_written(alike, layout)
        self._readings.append(readings)
        return np.isfinite(readings["day_first"]) | np.isfinite(readings["month_first"])

    def settle(self, progress: Progress = SILENT) -> np.ndarray:
        readings = np.concatenate(self._readings)
        self._readings.clear()
        seconds, local = self._in_one_order(readings).copy(), readings["local"]
        small = readings["number"] & (seconds < 1e6)
        if (
            small.any()
            and _SERIAL_RANGE[0] <= seconds[small].min() <= seconds[small].max() < _SERIAL_RANGE[1]
        ):
            seconds[small] = np.round((seconds[small] - _SERIAL_EPOCH) * DAY)
            local |= small
        local &= np.isfinite(seconds)
        if self._zone is not None:
            seconds[local] = to_utc(seconds[local], self._zone, progress)
        elif local.any():
            progress.info(
                f'Times in "{self._name}" name no zone and are taken as UTC. '
                "If they are local times, import the file with TIME_ZONE set."
            )
        return seconds

    def _in_one_order(self, readings: np.ndarray) -> np.ndarray:
        by_day, by_month = readings["day_first"], readings["month_first"]
        if self._order is not DateOrder.DETECT:
            return by_day if self._order is DateOrder.DAY_FIRST else by_month
        day_only = (np.isfinite(by_day) & np.isnan(by_month)).any()
        month_only = (np.isnan(by_day) & np.isfinite(by_month)).any()
        if day_only != month_only:
            return by_day if day_only else by_month
        # No country writes the month first with dots.
        if not day_only and (self._only_dots or np.array_equal(by_day, by_month, equal_nan=True)):
            return by_day
        doubt = "some have the day first and some the month" if day_only else "either could be the day"
        raise OpenDateOrder(
            f'The order of day and month in "{self._name}" cannot be settled: in dates such as '
            f'"{self._open_example}", {doubt}. Open the file with Import tweets and set DATE_ORDER.'
        )

    def _read_written(self, cells: list[str], layout: Layout) -> np.ndarray:
        readings = _read_digits(cells, layout)
        if layout.either_order:
            self._open_example = self._open_example or cells[0]
            self._only_dots &= cells[0][layout.spans["day"][1]] == "."
        if layout.zone and not layout.offset_sign:
            zone = find_zone(layout.zone) or self._zone
            if zone is None:
                raise TweetAtlasError(
                    f'"{cells[0]}" in "{self._name}" names the zone {layout.zone}, which is unknown or '
                    "stands for several. Open the file with Import tweets and set TIME_ZONE, such as "
                    "America/Chicago."
                )
            for reading in ("day_first", "month_first"):
                readings[reading] = to_utc(readings[reading], zone, SILENT)
            readings["local"] = False
        return readings


def _by_shape(cells: list[str]) -> Iterator[tuple[str, np.ndarray | slice, list[str]]]:
    """Each shape, with where its cells are and the cells themselves."""
    joined = "\0".join(cells).translate(_AS_SHAPE)
    first = joined.partition("\0")[0]
    if joined == "\0".join([first] * len(cells)):
        yield first, slice(None), cells
        return
    each = joined.split("\0")
    codes, shapes = number_names(each if len(each) == len(cells) else [c.translate(_AS_SHAPE) for c in cells])
    order = np.argsort(codes, kind="stable")
    starts = np.searchsorted(codes[order], np.arange(len(shapes) + 1))
    for code, shape in enumerate(shapes):
        rows = order[starts[code] : starts[code + 1]]
        yield shape, rows, [cells[row] for row in rows.tolist()]


def _layout(cell: str) -> Layout | None:
    return layout_of(cell.translate(_AS_SHAPE)) if 6 <= len(cell) <= LONGEST_TIME else None


def _read_numbers(cells: list[str]) -> np.ndarray:
    """Epoch seconds, milli-, micro- or nanoseconds by their size, or dates such as 20150723120000."""
    if _COMPACT(cells[0]):
        spans = {"year": (0, 4), "month": (4, 6), "day": (6, 8), "hour": (8, 10), "minute": (10, 12)}
        return _read_digits([cell.ljust(14, "0") for cell in cells], Layout({**spans, "second": (12, 14)}))
    numbers = to_numbers(cells)
    seconds = numbers / 1000.0 ** np.searchsorted([1e11, 1e14, 1e17], np.abs(numbers))
    # A spreadsheet's 1.43761E+09 has lost the hour, so it is no time any more.
    rounded = "e" in cells[0].lower() and all(len(cell) <= 11 for cell in cells)
    readings = np.zeros(len(cells), _READING)
    readings["day_first"] = np.where((np.abs(seconds) < 1e11) & (not rounded), seconds, np.nan)
    readings["month_first"], readings["number"] = readings["day_first"], True
    return readings


def _read_digits(cells: list[str], layout: Layout) -> np.ndarray:
    """The cells are of one shape, and so of one length."""
    digits = np.frombuffer("".join(cells).encode("ascii", "replace"), np.uint8).reshape(len(cells), -1)

    def part(name: str) -> np.ndarray:
        number = np.zeros(len(cells), np.int64)
        for at in range(*layout.spans.get(name, (0, 0))):
            number = number * 10 + (digits[:, at] - ord("0"))
        return number

    def width(name: str) -> int:
        start, end = layout.spans.get(name, (0, 0))
        return end - start

    year, month, day = part("year"), part("month") + layout.month, part("day")
    if width("year") == 2:
        year += np.where(year < 70, 2000, 1900)
    hour, minute, second = part("hour"), part("minute"), part("second")
    valid = (hour <= 24) & (minute < 60) & (second <= 60) & (year >= 1000)
    if layout.half:
        hour = hour % 12 + 12 * (layout.half == "p")
    offset = layout.offset_sign * (part("offset_hours") * HOUR + part("offset_minutes") * MINUTE)
    clock = hour * HOUR + minute * MINUTE + second - offset + part("fraction") / 10 ** width("fraction")
    clock[~valid] = np.nan
    readings = np.zeros(len(cells), _READING)
    readings["day_first"] = _midnights(year, month, day) + clock
    readings["month_first"] = (
        _midnights(year, day, month) + clock if layout.either_order else readings["day_first"]
    )
    readings["local"] = not layout.offset_sign
    return readings


def _midnights(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    exists = (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    return np.where(exists, days.astype(np.int64) * float(DAY), np.nan)
