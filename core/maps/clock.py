"""Times as the readers of a map see them: in one zone, and in English under any locale."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone

import numpy as np

from ..durations import DAY, HOUR, MINUTE
from ..importing.values.zones import chosen_zone

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_STEPS = (
    MINUTE,
    5 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    3 * HOUR,
    6 * HOUR,
    DAY,
    7 * DAY,
    28 * DAY,
    364 * DAY,
)
_MOST_BARS = 260
# Seconds from 1970 within which a calendar can name a time. NaN is not below it either.
_FURTHEST = 6e10


class Clock:
    def __init__(self, zone: str = "") -> None:
        self.name = zone.strip() or "UTC"
        self._zone = chosen_zone(self.name)

    def at(self, seconds: float) -> datetime:
        return (_EPOCH + timedelta(seconds=float(seconds))).astimezone(self._zone)

    def moment(self, seconds: float, with_year: bool = False) -> str:
        """Such as "Fri 21 Jun, 20:05"; empty for NaN."""
        if not abs(seconds) < _FURTHEST:
            return ""
        at = self.at(seconds)
        year = f" {at.year}" if with_year else ""
        return f"{_DAYS[at.weekday()]} {at.day} {_MONTHS[at.month - 1]}{year}, {at:%H:%M}"

    def period(self, start: float, end: float, with_year: bool = False) -> str:
        """Such as "Fri 21 Jun, 20:05–01:30". The second day is named if it is not plain from the hours."""
        if not (self.moment(start) and self.moment(end)):
            return ""
        first = self.moment(start, with_year)
        if end - start < DAY / 2 or self.at(start).date() == self.at(end).date():
            return f"{first}–{self.at(end):%H:%M}"
        return f"{first} – {self.moment(end)}"

    def peak(self, seconds: float, start: float, end: float) -> str:
        """Such as "21:40", with as much of the day as the period leaves in doubt."""
        if not self.moment(seconds) or not end - start < 6 * DAY:
            return self.moment(seconds)
        at = self.at(seconds)
        return f"{at:%H:%M}" if end - start < DAY else f"{_DAYS[at.weekday()]} {at:%H:%M}"

    def dates(self, start: float, end: float) -> str:
        """Such as "17–23 Jun 2024"."""
        first, last = (
            [str(at.day), _MONTHS[at.month - 1], str(at.year)] for at in map(self.at, (start, end))
        )
        while first and first[-1] == last[len(first) - 1]:
            first.pop()
        dash = " – " if len(first) > 1 else "–" * len(first)
        return " ".join(first) + dash + " ".join(last)

    def bar_edges(self, start: float, end: float) -> np.ndarray:
        """Round times on the zone's own clock that cover the span, for a timeline."""
        step = next((step for step in _STEPS if end - start <= step * _MOST_BARS), 50 * _STEPS[-1])
        first = self.at(start).replace(microsecond=0)
        first -= timedelta(seconds=(first.hour * HOUR + first.minute * MINUTE + first.second) % step)
        edges = [first.timestamp()]
        while edges[-1] <= end:
            # Steps of hours and days follow the wall clock through a change to or from summer time.
            wall = (first + timedelta(seconds=step * len(edges))).timestamp()
            edges.append(wall if step > HOUR else edges[-1] + step)
        return np.array(edges)


def without_weekdays(period: str) -> str:
    return re.sub(rf"\b(?:{'|'.join(_DAYS)}) (?=\d+ \w+( \d+)?, \d\d:)", "", period)


def busiest_moment(times: np.ndarray) -> float:
    """The median of the hour that holds most of these times; NaN without any."""
    times = np.sort(times[np.isfinite(times)])
    if not len(times):
        return np.nan
    ends = np.searchsorted(times, times + HOUR)
    first = np.argmax(ends - np.arange(len(times)))
    return float(times[(first + ends[first]) // 2])


def usual_span(times: np.ndarray) -> tuple[float, float] | None:
    """The first and last time, without strays such as 1970 that lie far outside all others."""
    times = times[np.abs(times) < _FURTHEST]
    if not len(times):
        return None
    low, high = np.quantile(times, 0.01, method="higher"), np.quantile(times, 0.99, method="lower")
    reach = max(3 * (high - low), 31 * DAY)
    usual = times[(times >= low - reach) & (times <= high + reach)]
    return float(usual.min()), float(usual.max())
