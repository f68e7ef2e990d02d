"""A matplotlib plot in the window's colours."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QPalette
from qgis.PyQt.QtWidgets import QFrame, QStackedLayout

from ...core.reports.figures import new_figure, recolour
from .widgets import label


class PlotView(QFrame):
    """Shows a line of text until it has a plot."""

    def __init__(self, placeholder: str) -> None:
        from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg

        super().__init__()
        self.figure = new_figure()
        self.canvas = FigureCanvasQTAgg(self.figure)
        self.canvas.setMinimumSize(480, 200)
        self._text = label(placeholder, "hint")
        self._text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self._text)
        self._stack.addWidget(self.canvas)

    def plot(self, draw: Callable[..., None], *data: Any) -> None:
        """Replace the plot with what `draw(figure, *data)` draws."""
        self.figure.clear()
        draw(self.figure, *data)
        colours = self.palette()
        recolour(
            self.figure,
            *(colours.color(role).name() for role in (QPalette.ColorRole.Base, QPalette.ColorRole.Text)),
        )
        self._stack.setCurrentWidget(self.canvas)
        self.canvas.draw_idle()

    def clear(self, text: str = "") -> None:
        self.figure.clear()
        self._text.setText(text or self._text.text())
        self._stack.setCurrentWidget(self._text)
