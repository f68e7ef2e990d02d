"""The paper's studies, one to a tab."""

from __future__ import annotations

from typing import Any

from qgis.gui import QgisInterface
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QTabWidget, QWidget

from ...core.checking.plots import draw_study
from ...core.checking.reports import CAPTIONS
from ...core.checking.settings import Study
from ...core.errors import TweetAtlasError
from ..widgets.parts import column, label, shrinking
from ..widgets.plot_view import PlotView
from ..widgets.settings_form import FormGrid
from .check_dialog import Tables, TruthDialog
from .truth_chooser import offer


class StudyDialog(TruthDialog):
    ALGORITHM = "studyevents"
    TITLE = "Study the parameters"
    PURPOSE = (
        "See what each parameter does to the score against your tagged events, starting from the "
        "current settings."
    )
    ACTION = "Run studies"
    TABLES = ("TRIALS", "DISTANCES")

    def __init__(
        self, iface: QgisInterface | None, base: dict[str, Any], parent: QWidget | None = None
    ) -> None:
        super().__init__(iface, base, parent)
        self.tabs = QTabWidget()
        self.views = {kind: PlotView("The plot appears here.") for kind in Study}
        self.wanted = {kind: QCheckBox(kind.value.capitalize(), checked=True) for kind in Study}
        for kind, view in self.views.items():
            self.tabs.addTab(view, kind.value.capitalize())
        self.tabs.currentChanged.connect(self._explain)
        self.events = [shrinking(QComboBox(editable=True)) for _ in range(2)]
        form = FormGrid()
        for box, name in zip(self.events, ("First event", "Second event"), strict=True):
            box.lineEdit().setPlaceholderText("The nearest")
            self.wanted[Study.PAIR].toggled.connect(box.setEnabled)
            form.add(name, box)
        self.truth.namesChanged.connect(self._offer_events)
        self.arrange(
            [self.truth, self.verdict_form, label("Studies"), *self.wanted.values(), form], column(self.tabs)
        )

    def parameters(self) -> dict[str, Any]:
        chosen = [number for number, tick in enumerate(self.wanted.values()) if tick.isChecked()]
        if not chosen:
            raise TweetAtlasError("Tick at least one study.")
        first, second = (box.currentText() if box.isEnabled() else "" for box in self.events)
        return {**self.start_parameters(), "STUDIES": chosen, "EVENT_A": first, "EVENT_B": second}

    def clear_results(self) -> None:
        for view in self.views.values():
            view.clear("The plot appears here.")

    def show_results(self, results: dict[str, Any], tables: Tables) -> None:
        done = {Study(name) for name in tables["TRIALS"]["study"]} | (
            {Study.PAIR} if "DISTANCES" in tables else set()
        )
        for kind, view in self.views.items():
            if kind in done:
                view.plot(draw_study, kind, tables["DISTANCES" if kind is Study.PAIR else "TRIALS"])
            else:
                view.clear("This study was not run.")
        if list(Study)[self.tabs.currentIndex()] not in done:
            self.tabs.setCurrentIndex(min(map(list(Study).index, done)))
        self._explain()

    def _offer_events(self, names: list[str]) -> None:
        for box in self.events:
            offer(box, names)

    def _explain(self) -> None:
        self.caption.setText(CAPTIONS[list(Study)[self.tabs.currentIndex()]] if self.report else "")
