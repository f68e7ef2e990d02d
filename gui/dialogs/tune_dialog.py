"""Search for the best parameters, and apply them with one click."""

from __future__ import annotations

from typing import Any

from qgis.gui import QgisInterface
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QWidget

from ...core.checking.plots import draw_trials
from ...core.checking.reports import TRIALS_CAPTION
from ...core.checking.settings import VARIED, SearchSettings
from ..widgets.parts import button, column, folded, label
from ..widgets.plot_view import PlotView
from ..widgets.settings_form import SettingsForm
from .check_dialog import Tables, TruthDialog

_BEST = (
    "Best: {EPS_SPACE:,g} m, {EPS_TIME:,g} s, text difference {EPS_TEXT:g}, fewest tweets {MIN_TWEETS}, "
    "author diversity {USER_DIVERSITY:g}."
)


class TuneDialog(TruthDialog):
    ALGORITHM = "tuneevents"
    TITLE = "Tune the parameters"
    PURPOSE = (
        "Try settings around the current ones against your tagged events, and check the best on days "
        "that had no part in choosing it."
    )
    ACTION = "Tune"
    TABLES = ("TRIALS",)

    parametersChosen = pyqtSignal(dict)

    def __init__(
        self, iface: QgisInterface | None, base: dict[str, Any], parent: QWidget | None = None
    ) -> None:
        super().__init__(iface, base, parent)
        self.form = SettingsForm(SearchSettings)
        self.summary = label()
        self.view = PlotView("The settings tried appear here.")
        self.apply_button = button("Apply the best", self._apply)
        self._best: dict[str, Any] = {}
        self.arrange(
            [self.truth, self.verdict_form, folded("Values to try", column(self.form))],
            column(self.summary, self.view, stretch=1),
            self.apply_button,
        )

    def parameters(self) -> dict[str, Any]:
        return {**self.start_parameters(), **self.form.settings().as_parameters()}

    def clear_results(self) -> None:
        self.summary.clear()
        self.view.clear()

    def show_results(self, results: dict[str, Any], tables: Tables) -> None:
        trials = tables["TRIALS"]
        self._best = {name.upper(): results[name.upper()] for name in VARIED}
        default = next(row for row, note in enumerate(trials["note"]) if "defaults" in (note or ""))
        self.headline.setText(results["VERDICT"])
        found = [
            f"{name}: F-measure {trials['f_measure'][row]:.3f}, {trials['events'][row]:,} events, "
            f"{trials['confirmed'][row]:,} confirmed."
            for name, row in (("With it", 0), ("With the defaults", default))
        ]
        self.summary.setText("\n".join([_BEST.format(**results), *found]))
        self.caption.setText(TRIALS_CAPTION)
        self.view.plot(draw_trials, trials)

    def _apply(self) -> None:
        self.parametersChosen.emit(dict(self._best))
        self.tasks.show_message("The best setting is now in the dock. Find events again to see its result.")
