"""A strip of activity over time. Dragging across it chooses a period."""

from __future__ import annotations

import numpy as np
from qgis.PyQt.QtCore import QPointF, QRectF, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from qgis.PyQt.QtWidgets import QWidget

from ...core.reports.palette import ACCENT_COLOUR, NOISE_COLOUR
from ..layers.project.indexes import Activity
from ..styles.symbols import faded
from .zone_box import ZoneBox

_SHORTEST_DRAG = 3


class Timeline(QWidget):
    periodChanged = pyqtSignal()

    def __init__(self, clock: ZoneBox, tip: str, colour: str = ACCENT_COLOUR, lines: float = 3.4) -> None:
        super().__init__()
        self.period: tuple[float, float] | None = None
        self._clock, self._colour = clock, colour
        self._activity: Activity | None = None
        self._event: tuple[float, float, str] | None = None
        self._pressed_at = 0
        self.setFixedHeight(round(lines * self.fontMetrics().height()))
        self.setCursor(Qt.CursorShape.SplitHCursor)
        self.setToolTip(tip)

    def show_activity(self, activity: Activity | None, period: tuple[float, float] | None = None) -> None:
        self._activity, self.period = activity, period
        self.mark(None)

    def mark(self, event: tuple[float, float, str] | None) -> None:
        """Point out an event by its start, end and colour."""
        self._event = event
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.pos().x()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._activity is None:
            return
        left, right = sorted((self._pressed_at, event.pos().x()))
        start, end = np.interp([left, right], [0, self.width()], self._activity.edges[[0, -1]])
        self.period = (start, end) if right - left >= _SHORTEST_DRAG else None
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self.periodChanged.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._activity is None:
            return
        edges, ink = self._activity.edges, self.palette().windowText().color()
        painter, font = QPainter(self), self.font()
        font.setPointSizeF(font.pointSizeF() * 0.85)
        painter.setFont(font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        floor = self.height() - painter.fontMetrics().height() - 1

        def band(start: float, end: float, top: float, colour: QColor) -> None:
            left, right = np.interp([start, end], edges[[0, -1]], [0, self.width()])
            painter.fillRect(QRectF(left, top, max(right - left - 0.7, 2), floor - top), colour)

        # Heights follow the square root, or one busy hour would flatten the rest.
        tallest = max(self._activity.background.max(), self._activity.marked.max(), 1)
        bars = [(self._activity.marked, QColor(self._colour))]
        if not self._activity.is_baseline:
            bars.insert(0, (self._activity.background, faded(NOISE_COLOUR, 110)))
        for counts, colour in bars:
            for bar in np.flatnonzero(counts):
                height = (floor - 2) * (counts[bar] / tallest) ** 0.5
                band(edges[bar], edges[bar + 1], floor - max(height, 1), colour)
        if self._activity.is_baseline:
            x = np.interp((edges[:-1] + edges[1:]) / 2, edges[[0, -1]], [0, self.width()])
            y = floor - (floor - 2) * np.sqrt(self._activity.background / tallest)
            painter.setPen(ink)
            painter.drawPolyline(QPolygonF(list(map(QPointF, x, y))))
        if self.period is not None:
            band(*self.period, 0, faded(ACCENT_COLOUR, 60))
        if self._event is not None:
            band(*self._event[:2], 0, faded(self._event[2], 120))
        painter.fillRect(QRectF(0, floor, self.width(), 1), faded(NOISE_COLOUR, 160))
        painter.setPen(ink)
        ends = self.period or edges[[0, -1]]
        for moment, side in zip(ends, (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight), strict=True):
            text = self._clock.format(moment, "d MMM yyyy HH:mm")
            painter.drawText(self.rect(), int(side | Qt.AlignmentFlag.AlignBottom), text)
