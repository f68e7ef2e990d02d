"""The Events page."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from functools import partial
from typing import Any

from qgis.core import Qgis, QgsVectorLayer
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QComboBox

from ...core.events.settings import FindSettings, TweetScanSettings
from ..dialogs.evaluate_dialog import EvaluateDialog
from ..dialogs.k_distance_dialog import KDistanceDialog
from ..dialogs.study_dialog import StudyDialog
from ..dialogs.tune_dialog import TuneDialog
from ..widgets.messages import in_dock_words
from ..widgets.parts import column, shrinking
from ..widgets.settings_form import FormGrid, SettingsForm
from .analysis_page import AnalysisPage
from .canvas import zoom_to
from .event_browser import EVENT_ALGORITHMS, EventBrowser
from .workspace import Workspace

_FIELDS = ("TEXT_FIELD", "TIME_FIELD", "USER_FIELD")
_LAYERS = {"EVENTS": "Events", "LANDMARKS": "Landmarks", "OUTPUT": "Tweets by event"}
_DIALOGS = {
    "Choose distance and time (k-distance)…": KDistanceDialog,
    "Score against tagged events…": EvaluateDialog,
    "Study the effect of each setting…": StudyDialog,
    "Tune the settings…": TuneDialog,
}


class EventsPage(AnalysisPage):
    ALGORITHMS = EVENT_ALGORITHMS
    PURPOSE = "Run finds what happened, where and when, in “{}”."

    browser: EventBrowser

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, EventBrowser(workspace))
        self.forms = {"findevents": SettingsForm(FindSettings), "tweetscan": SettingsForm(TweetScanSettings)}
        self.method = shrinking(QComboBox())
        self.method.addItem("Recommended", "findevents")
        self.method.addItem("Tweet-SCAN as published", "tweetscan")
        places = workspace.inputs.add_layer("PLACES", Qgis.LayerFilter.HasGeometry)
        self.forms["findevents"].rare.add("Own places", places, "Districts or venues to name events after.")
        choice = FormGrid()
        choice.add("Method", self.method)
        self.method.currentIndexChanged.connect(self._show_form)
        for signal in (self.method.activated, *(form.changed for form in self.forms.values())):
            signal.connect(workspace.settingsChanged)
        tools = {title: partial(self._open_dialog, kind) for title, kind in _DIALOGS.items()}
        self.lay_out(column(choice, *self.forms.values()), workspace.clock, tools)
        self.browser.curator.loader.busyChanged.connect(self._update)
        self._show_form()

    def is_busy(self) -> bool:
        return super().is_busy() or self.browser.curator.loader.busy

    def set_method(self, algorithm: str) -> None:
        self.method.setCurrentIndex(max(self.method.findData(algorithm), 0))

    def parameters(self) -> dict[str, Any]:
        """Without INPUT and outputs."""
        settings = self.forms[self.method.currentData()].settings()
        return {**self.workspace.inputs.values(*_FIELDS), **settings.as_parameters()}

    def run(self) -> None:
        name = self.workspace.tweets().name()
        self.workspace.run(
            self.method.currentData(),
            {"INPUT": self.workspace.source(), **self.parameters(), **self.workspace.inputs.values("PLACES")},
            f"{name} events",
            {"OUTPUT": "tweets", "EVENTS": "events", "LANDMARKS": "landmarks"},
            partial(self._found, name),
        )

    def offer_extras(self) -> None:
        needed = self.method.currentData() == "tweetscan" and self.forms["tweetscan"].settings().uses_text
        self.install.offer(*["gensim"] if needed else [])

    def take_parameters(self, algorithm: str, parameters: Mapping[str, Any]) -> None:
        self.set_method(algorithm)
        self.forms[algorithm].set_parameters(parameters)

    def _found(self, name: str, results: dict[str, Any]) -> None:
        if results["EVENT_COUNT"]:
            earlier = self.browser.result
            self.present(f"Events: {name}", _LAYERS, results)
            self.browser.carry_over(earlier, quietly=True)
            fids = range(1, results["EVENT_COUNT"] + 1)
            zoom_to(self.browser.canvas, self.browser.layer("EVENTS"), fids, margin=1.4)
            return
        # The advice may be to look at the landmarks.
        if QgsVectorLayer(results.get("LANDMARKS", "")).featureCount() > 0:
            self.present(f"Landmarks: {name}", _LAYERS, results)
        else:
            shutil.rmtree(results["folder"], ignore_errors=True)
        self.workspace.tasks.show_message("")
        self.notice.setText(f"No events were found. {in_dock_words(results['ADVICE'])}")
        self.notice.show()
        self.settings_button.setChecked(True)

    def _show_form(self) -> None:
        for algorithm, form in self.forms.items():
            form.setVisible(algorithm == self.method.currentData())

    def _open_dialog(self, kind: type) -> None:
        algorithm = self.method.currentData()
        found = self.browser.layer("OUTPUT") if kind is EvaluateDialog else None
        layer = self.workspace.tweets() if found is None else found
        base = {"algorithm": algorithm, "layer": layer, "parameters": self.parameters()}
        dialog = kind(self.workspace.iface, base, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if hasattr(dialog, "parametersChosen"):
            dialog.parametersChosen.connect(partial(self.use_parameters, algorithm))
        dialog.show()
