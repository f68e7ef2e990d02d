"""Scores of found events against tagged ones."""

from __future__ import annotations

from typing import Any

import numpy as np
from qgis.gui import QgisInterface
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QStandardItem
from qgis.PyQt.QtWidgets import QWidget

from ...core.checking.plots import draw_matches
from ...core.checking.reports import HEADINGS, MATCHES_CAPTION
from ...core.checking.settings import MEASURES
from ..layers.project.results import find_results
from ..widgets.parts import column, label
from ..widgets.plot_view import PlotView
from ..widgets.tables import LazyTable, cell
from .check_dialog import Tables, TruthDialog

_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_LISTED = ("name", "tweets", "event_id", "precision", "recall", "f1")
_MEASURES = {**MEASURES, "EVENT_PRECISION": "Event precision"}
_SHOWN = ("PURITY", "INVERSE_PURITY", "BCUBED_F", "EVENT_PRECISION")


class EvaluateDialog(TruthDialog):
    ALGORITHM = "evaluateevents"
    TITLE = "Evaluate events"
    PURPOSE = "Score the events that were found against events that you have tagged."
    ACTION = "Evaluate"
    TABLES = ("MATCHES",)

    def __init__(
        self, iface: QgisInterface | None, base: dict[str, Any], parent: QWidget | None = None
    ) -> None:
        super().__init__(iface, base, parent)
        self.measures = label()
        self.view = PlotView("The scores appear here.")
        self.table = LazyTable([HEADINGS[name] for name in _LISTED], wide=0)
        for number in range(1, len(_LISTED)):
            self.table.model().horizontalHeaderItem(number).setTextAlignment(_RIGHT)
        self.table.horizontalHeader().setMinimumSectionSize(7 * self.fontMetrics().horizontalAdvance("0"))
        results = column(self.measures, self.view, self.table)
        results.setStretch(1, 3)
        results.setStretch(2, 2)
        self.arrange([self.truth, self.verdict_form], results)

    def parameters(self) -> dict[str, Any]:
        tweets = self.layers.currentLayer()
        runs = (result for result in find_results(["findevents"]) if result.layer("OUTPUT") is tweets)
        events = next((result.layer_ids.get("EVENTS") for result in runs), None)
        return {**self.truth_parameters(), "EVENTS": events}

    def clear_results(self) -> None:
        self.measures.clear()
        self.view.clear()
        self.table.show_rows()

    def show_results(self, results: dict[str, Any], tables: Tables) -> None:
        matches = tables["MATCHES"]
        self.headline.setText(f"F-measure {results['F_MEASURE']:.3f}")
        known = [name for name in _SHOWN if isinstance(results[name], float)]
        self.measures.setText("  ·  ".join(f"{_MEASURES[name]} {results[name]:.3f}" for name in known))
        self.caption.setText(MATCHES_CAPTION)
        self.view.plot(draw_matches, matches)
        self.table.show_rows(len(matches["name"]), lambda rows: [_cells(matches, row) for row in rows])


def _cells(matches: dict[str, np.ndarray], row: int) -> list[QStandardItem]:
    name, *numbers = (matches[key].item(row) for key in _LISTED)
    cells = [
        cell(f"{value:.2f}" if isinstance(value, float) else "–" if value is None else value)
        for value in numbers
    ]
    for item in cells:
        item.setTextAlignment(_RIGHT)
    return [cell(name, name), *cells]
