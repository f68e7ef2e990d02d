"""Times in any usual spelling, as seconds since 1970 in UTC."""

from __future__ import annotations

import re
import time
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ...durations import DAY, HOUR, MINUTE
from ...errors import TweetAtlasError
from ...progress import SILENT, Progress
from ...tweets import number_names
from ..columns.names import is_known_name
from ..notes import Notes
from ..records.batches import Batch
from ..settings import DateOrder, ImportSettings
from .cells import MISSING, to_number, to_numbers
from .time_layouts import LONGEST_TIME, Layout, layout_of
from .zones import chosen_zone, find_zone, to_utc


class OpenDateOrder(TweetAtlasError):
    """Nothing in a column tells its days from its months."""


_AS_SHAPE = str.maketrans("123456789", "0" * 9)
_NUMBER_SHAPE = re.compile(r"-?0+([.,]0*)?([eE]\+?0+)?")
_COMPACT = re.compile(r"20[0-3]\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?").fullmatch
# Spreadsheets count days from 1900; these are 1970 and the years 2000 to 2050.
_SERIAL_EPOCH, _SERIAL_RANGE = 25_569, (36_526, 54_789)
_ORDERS = (DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST, DateOrder.YEAR_FIRST)
# A time in each of `_ORDERS`, whether it names no zone, whether it was a bare number, and its row's zone.
_READING = np.dtype([("seconds", "f8", 3), ("local", "?"), ("number", "?"), ("zone", "i4")])
# How a spreadsheet's time of day starts, and how its date ends.
_SHEET_CLOCK, _MIDNIGHT = "1899", re.compile(r"[ T]0?0:00(:00(\.0+)?)?Z?$")
_YEAR_1990 = 631_152_000
_THOUSANDS = re.compile(r"(?<=\d)(?<!^0)(?<![:.]\d\d)[,.\s](?=\d{3}$)")
_is_twitter_profile = re.compile("(?i)followers|utc.?offset|statuses.?count").search
_CLOCK_DIGITS = re.compile(r"\d{1,6}(\.0)?").fullmatch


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
    seconds = times.settle(progress)
    for doubt in times.doubts:
        progress.warn(doubt)
    return seconds


def is_written_time(cell: str) -> bool:
    return bool(_COMPACT(cell)) if cell.isdigit() else _layout(cell) is not None


def is_time(cell: str) -> bool:
    """A written time, or an epoch number from the years of social media."""
    number = to_number(cell)
    is_epoch = any(1.07e9 < number / 1000**power < 2.2e9 for power in (0, 1, 2))
    return is_epoch or (is_written_time(cell) and not cell.startswith(_SHEET_CLOCK))


def is_day_number(cell: str) -> bool:
    return _SERIAL_RANGE[0] <= to_number(cell) < _SERIAL_RANGE[1]


def has_clock(cell: str) -> bool:
    """False for a date alone, also where it is written with midnight."""
    layout = _layout(_MIDNIGHT.sub("", cell))
    return (
        "hour" in layout.spans if layout else not (cell.isdigit() and (is_day_number(cell) or len(cell) == 8))
    )


def keep_step(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether two columns tell the same times, perhaps in different zones. True if that cannot be told."""
    try:
        first, second = (parse_times([pair[side] for pair in pairs], zone="UTC") for side in (0, 1))
    except OpenDateOrder:
        return True
    return not (np.abs(first - second) > DAY).any()


class TimeColumns:
    """The date, clock and offset columns of every table. Those of one name are settled together."""

    def __init__(self, settings: ImportSettings, notes: Notes) -> None:
        self._settings, self._notes, self._count = settings, notes, 0
        self._columns: dict[str, tuple[TimeColumn, list[slice]]] = {}

    def add(self, batch: Batch, roles: Mapping[str, str]) -> np.ndarray:
        """Returns which rows have a time."""
        rows = slice(self._count, self._count + len(batch))
        self._count = rows.stop
        name, settings, notes = roles.get("time") or roles.get("day"), self._settings, self._notes
        if not name:
            return np.zeros(len(batch), bool)
        cells = _whole_times({role: batch.columns[column] for role, column in roles.items()})
        may_be_local = not settings.time_zone and not re.search("(?i)utc|gmt", name)
        if "offset" in roles and may_be_local:
            named, cells = cells, list(map(_with_offset, cells, batch.columns[roles["offset"]]))
            changed = [before for before, after in zip(named, cells, strict=True) if before != after]
            notes.count(
                '{:,} time(s) such as "{}" name no known zone, so the offset in the same row is used. It '
                "may be an hour off across a change to summer time; set TIME_ZONE to be sure.",
                changed,
            )
        if name not in self._columns:
            self._columns[name] = TimeColumn(name, settings.time_zone, settings.date_order), []
        column, stretches = self._columns[name]
        stretches.append(rows)
        readable = column.add(cells)
        if "zone" in roles and may_be_local:
            # Twitter's times are UTC, and its `time_zone` is a setting in the author's profile.
            is_twitter = (
                batch.format or "creat" in name.lower() or any(map(_is_twitter_profile, batch.columns))
            )
            applies = "local" in name.lower() or (is_known_name(roles["zone"], "zone") and not is_twitter)
            column.add_zones(roles["zone"], batch.columns[roles["zone"]], applies)
        unread = [cells[row] for row in np.flatnonzero(~readable).tolist() if cells[row] not in MISSING]
        notes.count(
            '{:,} time(s) cannot be read, such as "{}". Those tweets are kept without one.',
            unread,
            asks=2 * len(unread) > len(cells),
        )
        return readable

    def settle(self) -> np.ndarray:
        times, self._count = np.full(self._count, np.nan), 0
        for name, (column, stretches) in self._columns.items():
            seconds = column.settle(self._notes.progress)
            self._notes.count(
                f'{{:,}} date(s) in "{name}" have no time of day, and stand at midnight.',
                range(column.bare_dates),
            )
            column.bare_dates = 0
            while column.doubts:
                self._notes.ask(column.doubts.pop())
            self._notes.count(
                f'{{:,}} time(s) in "{name}" lie before 1990 or in the future. Check TIME_COLUMN.',
                odd := np.flatnonzero((seconds < _YEAR_1990) | (seconds > time.time() + 2 * DAY)),
                asks=2 * len(odd) > len(seconds),
            )
            for rows in stretches:
                times[rows], seconds = np.split(seconds, [rows.stop - rows.start])
            stretches.clear()
        return times


class TimeColumn:
    """Takes a column bit by bit. What the spelling leaves open is settled once, on all of it."""

    def __init__(self, name: str, zone: str = "", order: DateOrder = DateOrder.DETECT) -> None:
        self.bare_dates, self.doubts = 0, list[str]()
        # The column, name and use of each zone that rows give, numbered from 1.
        self._row_zones: dict[tuple[str, str, bool], int] = {}
        self._name, self._order, self._zone = name, order, chosen_zone(zone)
        self._readings: list[np.ndarray] = []
        self._open_example, self._only_dots, self._has_told = "", True, False

    def add(self, texts: Sequence[str] | np.ndarray) -> np.ndarray:
        """Returns which of these are times."""
        cells = list(map(str.strip, texts))
        if max(map(len, cells), default=0) > LONGEST_TIME:
            cells = [cell if len(cell) <= LONGEST_TIME else "" for cell in cells]
        if not all(map(str.isascii, cells)):
            cells = [_plain(cell) for cell in cells]
        readings = np.zeros(len(cells), _READING)
        readings["seconds"] = np.nan
        for shape, rows, alike in _by_shape(cells):
            if _NUMBER_SHAPE.fullmatch(shape):
                readings[rows] = _read_numbers(alike)
                self.bare_dates += len(alike) * (not has_clock(alike[0]))
            elif layout := layout_of(shape):
                readings[rows] = self._read_written(alike, layout)
                self.bare_dates += len(alike) * ("hour" not in layout.spans)
        self._readings.append(readings)
        return np.isfinite(readings["seconds"]).any(axis=1)

    def add_zones(self, column: str, names: Sequence[str], applies: bool) -> None:
        """The zones of the rows that were added last."""
        zones = self._row_zones
        codes = {
            name: zones.setdefault((column, name, applies), len(zones) + 1) for name in dict.fromkeys(names)
        }
        self._readings[-1]["zone"] = list(map(codes.__getitem__, names))

    def settle(self, progress: Progress = SILENT) -> np.ndarray:
        readings = np.concatenate([np.empty(0, _READING), *self._readings])
        self._readings.clear()
        if self._order is DateOrder.DETECT and self._open_example:
            self._order = self._only_order(readings["seconds"])
        chosen = _ORDERS.index(self._order) if self._order in _ORDERS else 0
        seconds, local = readings["seconds"][:, chosen].copy(), readings["local"]
        small = readings["number"] & (seconds < 1e6)
        if (
            small.any()
            and _SERIAL_RANGE[0] <= seconds[small].min() <= seconds[small].max() < _SERIAL_RANGE[1]
        ):
            seconds[small] = np.round((seconds[small] - _SERIAL_EPOCH) * DAY)
            local |= small
        local &= np.isfinite(seconds)
        if local.any() and any(name not in MISSING for _, name, _ in self._row_zones):
            self._apply_row_zones(seconds, readings["zone"] * local, progress)
            local &= readings["zone"] == 0
        if self._zone is not None:
            seconds[local] = to_utc(seconds[local], self._zone, progress)
        elif local.any() and not self._has_told:
            self._has_told = True
            progress.info(
                f'Times in "{self._name}" name no zone and are taken as UTC. '
                "If they are local times, import the file with TIME_ZONE set."
            )
        return seconds

    def _apply_row_zones(self, seconds: np.ndarray, codes: np.ndarray, progress: Progress) -> None:
        """Changes `seconds`. One name such as "Pacific Time (US & Canada)" gives away Twitter's profiles."""
        zones = {name: find_zone(name) for _, name, _ in self._row_zones if name not in MISSING}
        used, unused = "", ""
        for (column, name, applies), code in self._row_zones.items():
            rows, zone = np.flatnonzero(codes == code), zones.get(name)
            if len(rows) and zone and applies and all(zones.values()):
                seconds[rows], used = to_utc(seconds[rows], zone, progress), column
            elif len(rows) and name.upper() not in ("UTC", "GMT", "ETC/UTC"):
                unused = column
        if used:
            progress.info(
                f'Times in "{self._name}" are read in the zones of "{used}". TIME_ZONE overrules that.'
            )
        if unused and used:
            self.doubts.append(f'Times in "{self._name}" are taken as UTC where "{unused}" is empty.')
        elif unused:
            self.doubts.append(
                f'Times in "{self._name}" are taken as UTC, since "{unused}" may be the zone of the '
                "author's profile. If they are local times, set TIME_ZONE; or name their column local_time, "
                "and write every zone like Europe/Madrid."
            )

    def _only_order(self, seconds: np.ndarray) -> DateOrder:
        """The order that reads every date (rows, orders). DETECT if they all give the same times."""
        seconds = seconds[np.isfinite(seconds).any(axis=1)]
        day, month, year = fits = np.isfinite(seconds).all(axis=0)
        # No country writes the month first with dots. Those, and 18-May-24, seldom have the year first.
        fits[1] &= not (day and self._only_dots)
        if year and (day or month):
            # Read as years, the days of a collection would spread it over far more time.
            spans = np.ptp(seconds, axis=0) if len(seconds) else np.zeros(3)
            rival = spans[:2][fits[:2]].min()
            is_as_close = spans[2] < rival + 300 * DAY
            fits[2] = spans[2] < rival if self._only_dots else is_as_close
            differs = (seconds[:, 0] != seconds[:, 2]).any()
            if is_as_close and not fits[2] and differs and seconds[:, 2].max() < time.time() + 2 * DAY:
                self.doubts.append(
                    f'Dates in "{self._name}" such as "{self._open_example}" are read day first, but the '
                    "year could come first. Set DATE_ORDER to settle it."
                )
        orders = np.flatnonzero(fits)
        if len(orders) and (seconds[:, orders] == seconds[:, orders[:1]]).all():
            return _ORDERS[orders[0]] if len(orders) == 1 else DateOrder.DETECT
        parts = " or the ".join(("day", "month", "year")[order] for order in orders)
        doubt = f"the {parts} could come first" if len(orders) else "no one order fits them all"
        raise OpenDateOrder(
            f'The order of the dates in "{self._name}" cannot be settled: in dates such as '
            f'"{self._open_example}", {doubt}. Open the file with Import tweets and set DATE_ORDER.'
        )

    def _read_written(self, cells: list[str], layout: Layout) -> np.ndarray:
        readings = _read_digits(cells, layout)
        if layout.either_order:
            self._open_example = self._open_example or cells[0]
            self._only_dots &= cells[0][layout.spans["day"][1]] == "." or bool(layout.month)
        if layout.zone and not layout.offset_sign:
            zone = find_zone(layout.zone) or self._zone
            if zone is None:
                raise TweetAtlasError(
                    f'"{cells[0]}" in "{self._name}" names the zone {layout.zone}, which is unknown or '
                    "stands for several. Open the file with Import tweets and set TIME_ZONE, such as "
                    "America/Chicago."
                )
            readings["seconds"] = to_utc(readings["seconds"].ravel(), zone, SILENT).reshape(-1, 3)
            readings["local"] = False
        return readings


def _whole_times(cells: Mapping[str, list[str]]) -> list[str]:
    """The cells of each role that holds a part of the time, joined."""
    dates = cells.get("time") or [
        "-".join(part.removesuffix(".0") for part in row) if MISSING.isdisjoint(row) else ""
        for row in zip(cells["year"], cells["month"], cells["day"], strict=True)
    ]
    if "clock" not in cells:
        return dates
    clocks = _clocks(*(cells[part] for part in ("clock", "minute", "second") if part in cells))
    if "half" in cells:
        halves = zip(clocks, cells["half"], strict=True)
        clocks = [f"{at} {half}" if at[-1:].isdigit() and half not in MISSING else at for at, half in halves]
    return [
        day if day in MISSING else f"{_as_date(day)} {clock}"
        for day, clock in zip(dates, clocks, strict=True)
    ]


def _clocks(hours: list[str], *smaller: list[str]) -> list[str]:
    """Times of day as text that can follow a date: 190110 becomes 19:01:10, 19 19:00 and 0.75 18:00:00."""
    if smaller:
        return [
            "" if row[0] in MISSING else ":".join(part.removesuffix(".0").zfill(2) for part in row)
            for row in zip(hours, *smaller, strict=True)
        ]
    hours = [_THOUSANDS.sub("", cell) for cell in hours]
    # Spreadsheets drop leading zeros, so the longest value tells the width of all.
    width = max((len(cell.removesuffix(".0")) + 1) // 2 * 2 for cell in ["0", *filter(_CLOCK_DIGITS, hours)])
    are_fractions = all(0 <= to_number(cell) < 1 for cell in hours if cell not in MISSING)

    def clock(cell: str) -> str:
        if are_fractions:
            return str(np.datetime64(min(round(to_number(cell) * DAY), int(DAY) - 1), "s"))[11:]
        if _CLOCK_DIGITS(cell):
            return ":".join(re.findall("..", cell.removesuffix(".0").zfill(width).ljust(4, "0")))
        return re.sub(rf"^{_SHEET_CLOCK}\S+ ", "", cell)

    return ["" if cell in MISSING else clock(cell) for cell in hours]


def _as_date(cell: str) -> str:
    """A date that a clock can follow, also from a spreadsheet's day number."""
    if cell.isdecimal() and is_day_number(cell):
        return str(np.datetime64(int(cell) - _SERIAL_EPOCH, "D"))
    return _MIDNIGHT.sub("", cell)


def _with_offset(cell: str, offset: str) -> str:
    """The time with an offset such as +0530, if it has no zone or one that cannot be looked up."""
    layout = _layout(cell)
    if not layout or layout.offset_sign or offset in MISSING or "hour" not in layout.spans:
        return cell
    if not layout.zone:
        return f"{cell} {offset}"
    return cell if find_zone(layout.zone) else cell.replace(layout.zone, offset)


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("\u2212", "-")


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
    return layout_of(_plain(cell).translate(_AS_SHAPE)) if 6 <= len(cell) <= LONGEST_TIME else None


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
    readings["seconds"] = np.where((np.abs(seconds) < 1e11) & (not rounded), seconds, np.nan)[:, None]
    readings["number"] = True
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
    hour, minute, second = part("hour"), part("minute"), part("second")
    valid = (hour <= 24) & (minute < 60) & (second <= 60)
    if layout.half:
        hour = hour % 12 + 12 * (layout.half == "p")
    offset = layout.offset_sign * (part("offset_hours") * HOUR + part("offset_minutes") * MINUTE)
    clock = hour * HOUR + minute * MINUTE + second - offset + part("fraction") / 10 ** width("fraction")
    clock[~valid] = np.nan
    readings = np.zeros(len(cells), _READING)
    readings["seconds"] = (_midnights(year, month, day, width("year")) + clock)[:, None]
    if layout.either_order:
        if not layout.month:
            readings["seconds"][:, 1] = _midnights(year, day, month, width("year")) + clock
        may_lead = width("day") == width("year")
        readings["seconds"][:, 2] = _midnights(day, month, year, 2) + clock if may_lead else np.nan
    readings["local"] = not layout.offset_sign
    return readings


def _midnights(year: np.ndarray, month: np.ndarray, day: np.ndarray, year_digits: int) -> np.ndarray:
    year = year + np.where(year < 70, 2000, 1900) if year_digits == 2 else year
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    exists = (year >= 1000) & (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    return np.where(exists, days.astype(np.int64) * float(DAY), np.nan)
