"""The profile of a layer of tweets: when, how exactly placed, by whom and in which words."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np
from qgis.core import QgsVectorLayer
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QShowEvent
from qgis.PyQt.QtWidgets import QWidget

from ...core.checking.profile import Profile, TimeSeries, profile_tweets
from ...core.durations import DAY, HOUR, MINUTE
from ...core.phrasing import counted
from ...core.progress import Progress
from ...core.reports.palette import ACCENT_COLOUR
from ..layers.reading.source import Source
from ..layers.reading.tweets import find_fields, read_tweets
from .loader import Loader
from .parts import column, label, panel

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ProfileView(QWidget):
    """Reads its layer in the background, and only while it is in sight. Call `stop` before it is deleted."""

    def __init__(self) -> None:
        super().__init__()
        self.profile: Profile | None = None
        self._read: partial[Profile] | None = None
        self._loader = Loader(self)
        self._status, self._charts = label(look="hint"), QWidget()
        self.setLayout(column(self._status, self._charts))
        self._loader.loaded.connect(self._show_profile)
        self._loader.failed.connect(self._status.setText)

    def set_layer(self, layer: QgsVectorLayer | None, parameters: Mapping[str, str] | None = None) -> None:
        """`parameters` may name TEXT_FIELD, TIME_FIELD and USER_FIELD. The others are detected."""
        chosen = {
            role: (parameters or {}).get(f"{role.upper()}_FIELD") or "" for role in ("text", "time", "user")
        }
        self._loader.cancel()
        self._charts.hide()
        self._status.setText("" if layer is None else "Counting…")
        self.profile, self._read = None, None if layer is None else partial(_read, Source(layer), chosen)
        if self.isVisible():
            self._load()

    def stop(self) -> None:
        self._read = None
        self._loader.close()

    def showEvent(self, event: QShowEvent) -> None:
        self._load()

    def hideEvent(self, event: QHideEvent) -> None:
        self._loader.cancel()

    def _load(self) -> None:
        if self._read is not None:
            # A new object each time, since the loader tells requests apart by identity.
            self._loader.load(partial(self._read))

    def _show_profile(self, profile: Profile) -> None:
        # Dropping the snapshot lets go of the layer's file.
        self.profile, self._read = profile, None
        authors = sum(profile.authors.values())
        by_whom = f" by {counted(authors, 'author')}" if authors else ""
        self._status.setText(counted(profile.tweets, "tweet") + by_whom)
        charts = panel(column(*_parts(profile)))
        self.layout().replaceWidget(self._charts, charts)
        self._charts.deleteLater()
        self._charts = charts


def _read(source: Source, chosen: Mapping[str, str], progress: Progress) -> Profile:
    tweets, _ = read_tweets(source, find_fields(source, chosen), progress.part(0, 0.6))
    return profile_tweets(tweets, progress.part(0.6, 1))


def _parts(profile: Profile) -> list[QWidget]:
    parts: list[QWidget] = []
    if (series := profile.over_time) is not None:
        peak = f"At most {series.tweets.max():,} per {_duration(series.step)}."
        parts += [_heading("Tweets over time"), _TimeBars(series), label(peak, "hint")]
    parts += [_heading("Tweets by kind of position"), _Bars(profile.positions)]
    if profile.authors:
        parts += [_heading("Authors by tweets posted"), _Bars(profile.authors)]
    if sum(profile.authors.values()) >= 100:
        parts.append(label(f"The busiest 1% of authors wrote {profile.busiest_share:.0%} of tweets.", "hint"))
    for title, leading in (("Leading hashtags", profile.hashtags), ("Leading longer words", profile.words)):
        if leading:
            parts += [_heading(title), label(", ".join(leading))]
    return parts


def _heading(text: str) -> QWidget:
    heading = label(text)
    heading.setStyleSheet("font-weight: bold; margin-top: 6px")
    heading.setIndent(0)
    return heading


def _duration(seconds: float) -> str:
    unit, name = next(
        pair for pair in ((DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")) if seconds >= pair[0]
    )
    return counted(round(seconds / unit), name).removeprefix("1 ")


class _Bars(QWidget):
    """A row for each class: its name, a bar and its count."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        super().__init__()
        self._counts = counts
        self.setFixedHeight(len(counts) * self.fontMetrics().height())
        self.setAccessibleName("; ".join(f"{name}: {count:,}" for name, count in counts.items()))

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, metrics, most = QPainter(self), self.fontMetrics(), max(self._counts.values())
        left, right = (metrics.horizontalAdvance(text) for text in ("Within 25 km  ", f"  {most:,}"))
        line = metrics.height()
        for number, (name, count) in enumerate(self._counts.items()):
            row = QRectF(0, number * line, self.width(), line)
            painter.drawText(row, _LEFT, name)
            painter.drawText(row, _RIGHT, f"{count:,}")
            if count:
                length = max((self.width() - left - right) * count / most, 1)
                painter.fillRect(QRectF(left, row.top() + 3, length, line - 6), QColor(ACCENT_COLOUR))


class _TimeBars(QWidget):
    """A column for each step of time, over the first and last moment."""

    def __init__(self, series: TimeSeries) -> None:
        super().__init__()
        self._counts = series.tweets
        ends = np.array([series.start, series.end - 1], np.int64).astype("M8[s]")
        ends = ends.astype("M8[D]" if series.end - series.start > 3 * DAY else "M8[m]")
        first, last = (str(moment).replace("T", " ") for moment in ends)
        self._ends = first, f"{last} UTC"
        self.setFixedHeight(4 * self.fontMetrics().height())
        self.setAccessibleName(" to ".join(self._ends))

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, line = QPainter(self), self.fontMetrics().height()
        floor, width = self.height() - line, self.width() / len(self._counts)
        heights = np.ceil(floor * self._counts / self._counts.max())
        for number, height in enumerate(heights.tolist()):
            painter.fillRect(QRectF(number * width, floor - height, width, height), QColor(ACCENT_COLOUR))
        for text, side in zip(self._ends, (_LEFT, _RIGHT), strict=True):
            painter.drawText(QRectF(0, floor, self.width(), line), side, text)
