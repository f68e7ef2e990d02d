"""A matplotlib plot in the window's colours."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QPalette, QShowEvent
from qgis.PyQt.QtWidgets import QFrame, QStackedLayout

from ...core.reports.figures import new_figure, recolour
from .parts import label


class PlotView(QFrame):
    """Shows a line of text until it has a plot. `clicked` passes on matplotlib's mouse event."""

    clicked = pyqtSignal(object)

    def __init__(self, placeholder: str) -> None:
        super().__init__()
        self._text = label(placeholder, "hint")
        self._text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setMinimumSize(480, 200)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self._text)

    @cached_property
    def canvas(self) -> Any:
        """Made for the first plot, by when a task has loaded matplotlib without stalling the window."""
        from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg

        canvas = FigureCanvasQTAgg(new_figure())
        canvas.mpl_connect("button_press_event", self._pressed)
        self._stack.addWidget(canvas)
        return canvas

    @property
    def has_plot(self) -> bool:
        return self._stack.currentWidget() is not self._text

    def plot(self, draw: Callable[..., None], *data: Any) -> None:
        """Replace the plot with what `draw(figure, *data)` draws."""
        figure = self.canvas.figure
        figure.clear()
        draw(figure, *data)
        colours = self.palette()
        recolour(
            figure,
            *(colours.color(role).name() for role in (QPalette.ColorRole.Base, QPalette.ColorRole.Text)),
        )
        self._stack.setCurrentWidget(self.canvas)
        if self.isVisible():
            self.canvas.draw_idle()

    def showEvent(self, event: QShowEvent) -> None:
        # A plot on another tab is drawn when it is first seen, since several at once would stall the window.
        if self.has_plot:
            self.canvas.draw_idle()

    def clear(self, text: str = "") -> None:
        self._text.setText(text or self._text.text())
        self._stack.setCurrentWidget(self._text)

    def _pressed(self, click: Any) -> None:
        self.clicked.emit(click)
