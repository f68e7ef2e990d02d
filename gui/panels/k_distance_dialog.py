"""The k-distance curves, on which a click chooses the distance and the time."""

from __future__ import annotations

from typing import Any

import numpy as np
from qgis.gui import QgisInterface
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QWidget

from ...core.events.k_distance import KDistanceSettings, reach_at
from ...core.reports.event_figures import CURVE_PANELS, draw_curves
from ...core.reports.event_reports import CURVES_CAPTION
from .check_dialog import CheckDialog, Tables
from .plot_view import PlotView
from .settings_form import SettingsForm
from .widgets import button, column

_CURVE_POINTS = 600
_CLICK_PIXELS = 25


class KDistanceDialog(CheckDialog):
    ALGORITHM = "kdistance"
    TITLE = "Choose the distance and time"
    PURPOSE = (
        "Tweets in crowds have near neighbours, so each curve drops at its right end. Click a curve to "
        "use its distance and time."
    )
    ACTION = "Draw curves"
    TABLES = ("CURVES",)
    REPORT = "PLOT"

    parametersChosen = pyqtSignal(dict)

    def __init__(
        self, iface: QgisInterface | None, base: dict[str, Any], parent: QWidget | None = None
    ) -> None:
        super().__init__(iface, base, parent)
        self.form = SettingsForm(KDistanceSettings)
        self.form.set_parameters(base["parameters"])
        self.form.editors["ratios"].widget.setCursorPosition(0)
        self.view = PlotView("The curves appear here.")
        self.view.canvas.setCursor(Qt.CursorShape.CrossCursor)
        self.view.canvas.mpl_connect("button_press_event", self._clicked)
        self.use_button = button("Use the suggestion", self._use_suggestion)
        self._curves: dict[str, np.ndarray] = {}
        self._suggestion = self._min_tweets = 0
        self.arrange([self.form], column(self.view), self.use_button)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not (event.spontaneous() or self._curves or self.tasks.busy):
            self.run()

    def parameters(self) -> dict[str, Any]:
        settings = self.form.settings()
        self._min_tweets = settings.min_tweets
        time_field = self.dock_parameters().get("TIME_FIELD")
        return {**settings.as_parameters(), "TIME_FIELD": time_field, "CURVE_POINTS": _CURVE_POINTS}

    def clear_results(self) -> None:
        self._curves = {}
        self.view.clear()

    def show_results(self, results: dict[str, Any], tables: Tables) -> None:
        self._curves = tables["CURVES"]
        reach = results["EPS_SPACE"], results["EPS_TIME"]
        self._suggestion = next(
            row for row in np.flatnonzero(self._curves["knee"]).tolist() if self._reach(row) == reach
        )
        self.caption.setText(CURVES_CAPTION)
        self._mark(self._suggestion, "Suggested")

    def _reach(self, row: int) -> tuple[float, float]:
        return reach_at(self._curves["distance"][row], self._curves["ratio"][row])

    def _mark(self, row: int, status: str) -> None:
        metres, seconds = self._reach(row)
        share = 1 - (self._curves["rank"][row] - 1) / self._curves["rank"].max()
        self.headline.setText(
            f"{status}: {metres:,.0f} m and {seconds:,.0f} s, with {share:.0%} of the tweets in a crowd"
        )
        self.view.plot(draw_curves, self._curves, row)

    def _clicked(self, click: Any) -> None:
        if not self._curves or click.inaxes not in self.view.figure.axes:
            return
        values = self._curves[CURVE_PANELS[self.view.figure.axes.index(click.inaxes)]]
        pixels = click.inaxes.transData.transform(
            np.column_stack([self._curves["rank"], np.maximum(values, 1)])
        )
        apart = np.hypot(*(pixels - (click.x, click.y)).T)
        if apart.min() <= _CLICK_PIXELS * self.devicePixelRatioF():
            self._choose(int(apart.argmin()))

    def _use_suggestion(self) -> None:
        self._choose(self._suggestion)

    def _choose(self, row: int) -> None:
        self._mark(row, "Now set")
        metres, seconds = self._reach(row)
        self.parametersChosen.emit({"EPS_SPACE": metres, "EPS_TIME": seconds, "MIN_TWEETS": self._min_tweets})
