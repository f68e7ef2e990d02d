"""The k-distance curves, on which a click chooses the distance and the time."""

from __future__ import annotations

from typing import Any

import numpy as np
from qgis.gui import QgisInterface
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QWidget

from ...core.checking.k_distance import reach_at
from ...core.checking.plots import CURVE_PANELS, crowded_share, draw_curves
from ...core.checking.reports import CURVES_CAPTION
from ...core.checking.settings import KDistanceSettings
from ..widgets.parts import button, column
from ..widgets.plot_view import PlotView
from ..widgets.settings_form import SettingsForm
from .check_dialog import CheckDialog, Tables

_CLICK_PIXELS = 25


class KDistanceDialog(CheckDialog):
    ALGORITHM = "kdistance"
    TITLE = "Choose the distance and time"
    PURPOSE = (
        "Where crowds stand apart from ordinary tweets, a curve has a step, its knee. Click any point of a "
        "curve to use its distance and time."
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
        self.view.setCursor(Qt.CursorShape.CrossCursor)
        self.view.clicked.connect(self._clicked)
        self.use_button = button("Use the suggestion", lambda: self._choose(*self._suggestion))
        self._curves: dict[str, np.ndarray] = {}
        self._suggestion = 0.0, 0.0
        self._min_tweets = 0
        self.arrange([self.form], column(self.view), self.use_button)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not (event.spontaneous() or self._curves or self.tasks.busy):
            self.run()

    def parameters(self) -> dict[str, Any]:
        settings = self.form.settings()
        self._min_tweets = settings.min_tweets
        fields = {name: self.dock_parameters().get(name) for name in ("TIME_FIELD", "USER_FIELD")}
        return {**settings.as_parameters(), **fields}

    def clear_results(self) -> None:
        self._curves = {}
        self.view.clear()

    def show_results(self, results: dict[str, Any], tables: Tables) -> None:
        self._curves = tables["CURVES"]
        self._suggestion = results["EPS_SPACE"], results["EPS_TIME"]
        self.caption.setText(CURVES_CAPTION)
        self.headline.setText(results["VERDICT"])
        self.use_button.setEnabled(results["FROM_KNEE"])
        self.view.plot(draw_curves, self._curves, self._suggestion)

    def _clicked(self, click: Any) -> None:
        curves, panels = self._curves, click.canvas.figure.axes[: len(CURVE_PANELS)]
        if not curves or click.inaxes not in panels:
            return
        values = np.maximum(curves[CURVE_PANELS[panels.index(click.inaxes)]], 1)
        pixels = click.inaxes.transData.transform(np.column_stack([curves["rank"], values]))
        apart = np.hypot(*(pixels - (click.x, click.y)).T)
        if apart.min() <= _CLICK_PIXELS * self.devicePixelRatioF():
            self._choose(*reach_at(curves["distance"][apart.argmin()], curves["ratio"][apart.argmin()]))

    def _choose(self, metres: float, seconds: float) -> None:
        share = crowded_share(self._curves, (metres, seconds))
        self.headline.setText(
            f"Now set: {metres:,.0f} m and {seconds:,.0f} s. {share:.0%} of tweets have enough neighbours."
        )
        self.view.plot(draw_curves, self._curves, (metres, seconds))
        self.parametersChosen.emit({"EPS_SPACE": metres, "EPS_TIME": seconds, "MIN_TWEETS": self._min_tweets})
