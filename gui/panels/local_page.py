"""The Local tweets page."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from qgis.core import Qgis
from qgis.gui import QgsFileWidget
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QComboBox

from ...core.local.settings import LocalSettings
from ...core.text.settings import SummarySettings
from ..dialogs.train_dialog import TrainTopicsDialog
from ..toolbox.train_topics import MODEL_FILTER
from ..widgets.parts import button, column, folded, row, shrinking
from ..widgets.settings_form import FormGrid, SettingsForm
from .analysis_page import AnalysisPage
from .local_browser import LocalBrowser
from .workspace import Workspace

_REGION_SOURCES = {
    "States and provinces": (),
    "A field of the tweets": ("REGION_FIELD",),
    "A polygon layer": ("REGIONS", "REGION_NAME_FIELD"),
}
_OTHER_INPUTS = ("TEXT_FIELD", "USER_FIELD", "USERS", "FRIENDS")


class LocalPage(AnalysisPage):
    ALGORITHMS = ("findlocaltweets", "summarisetopics")
    PURPOSE = "Run ranks the tweets in “{}” by how much they are about their region."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, LocalBrowser(workspace))
        inputs = workspace.inputs
        self.form, self.topics_form = SettingsForm(LocalSettings), SettingsForm(SummarySettings)
        self.regions, self.model = shrinking(QComboBox()), QgsFileWidget()
        self.regions.addItems(_REGION_SOURCES)
        self.model.setFilter(MODEL_FILTER)
        self.topics_button = button("Summarise topics", self._summarise)
        self.topics_button.setToolTip("Group each region's most local tweets by topic")
        self._grid, topics = FormGrid(), FormGrid()
        self._grid.add("Regions", self.regions, "Each region's tweets are compared with those of the others.")
        self._region_rows = {
            "REGION_FIELD": self._grid.add("Field", inputs.add_field("REGION_FIELD", "INPUT")),
            "REGIONS": self._grid.add("Polygons", inputs.add_layer("REGIONS", Qgis.LayerFilter.PolygonLayer)),
            "REGION_NAME_FIELD": self._grid.add(
                "Name field", inputs.add_field("REGION_NAME_FIELD", "REGIONS"), "Detected when left empty."
            ),
        }
        for name, title, help in (
            ("USERS", "Users' regions", "For LCWC: a table with user and region."),
            ("FRIENDS", "Friends", "For LCWC: a table with user and friend."),
        ):
            self.form.rare.add(title, inputs.add_layer(name, Qgis.LayerFilter.VectorLayer), help)
        topics.add(
            "Topic model",
            self.model,
            "Optional. Trained on local news, it adds its topics and categories.",
        )
        self.train_button = button("Train a model…", self._train)
        training = row(None, self.train_button)
        settings = column(self._grid, self.form, folded("Topics", column(topics, training, self.topics_form)))
        self.lay_out(settings, self.topics_button, {"Compare the rankings…": self._compare})
        self.regions.currentIndexChanged.connect(self._show_region_rows)
        for signal in (
            self.regions.activated,
            self.form.changed,
            self.topics_form.changed,
            self.model.fileChanged,
        ):
            signal.connect(workspace.settingsChanged)
        workspace.tasks.busyChanged.connect(self.topics_button.setDisabled)
        self._show_region_rows()

    def run(self) -> None:
        name, needed = self.workspace.tweets().name(), _REGION_SOURCES[self.regions.currentText()][:1]
        if needed and not self.workspace.inputs.values(*needed):
            self.settings_button.setChecked(True)
            self.workspace.tasks.show_message("Choose the field or layer that holds the regions.", error=True)
            return
        self.workspace.run(
            "findlocaltweets",
            self._parameters(),
            f"{name} local",
            {"OUTPUT": "tweets", "PHRASES": "phrases"},
            partial(self.present, f"Local: {name}", {"OUTPUT": "Local tweets", "PHRASES": "Local phrases"}),
        )

    def offer_extras(self) -> None:
        self.install.offer(*self.form.settings().extras)

    def take_parameters(self, algorithm: str, parameters: Mapping[str, Any]) -> None:
        (self.form if algorithm == "findlocaltweets" else self.topics_form).set_parameters(parameters)
        if algorithm == "findlocaltweets" and "REGION_FIELD" in parameters:
            self.regions.setCurrentText("A field of the tweets")

    def _parameters(self) -> dict[str, Any]:
        chosen = self.workspace.inputs.values(*_OTHER_INPUTS, *_REGION_SOURCES[self.regions.currentText()])
        return {"INPUT": self.workspace.source(), **chosen, **self.form.settings().as_parameters()}

    def _summarise(self) -> None:
        result, layer = self.browser.result, self.browser.layer("OUTPUT")
        if result is None or layer is None:
            return
        settings = self.topics_form.settings()
        name = result.title().partition(": ")[2] or layer.name()
        self.workspace.run(
            "summarisetopics",
            {
                "INPUT": layer,
                "TEXT_FIELD": result.record["parameters"].get("TEXT_FIELD"),
                "USER_FIELD": result.record["parameters"].get("USER_FIELD"),
                "MODEL": self.model.filePath() or None,
                **settings.as_parameters(),
            },
            f"{name} topics",
            {"OUTPUT": "tweets"},
            partial(self.present, f"Topics: {name}", {"OUTPUT": "Local tweets by topic"}),
        )

    def _train(self) -> None:
        dialog = TrainTopicsDialog(self.workspace.iface, self.workspace.tweets(), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.modelTrained.connect(self.model.setFilePath)
        dialog.show()

    def _compare(self) -> None:
        import processing

        processing.execAlgorithmDialog("tweetatlas:evaluatelocal", self._parameters())

    def _show_region_rows(self) -> None:
        for name, widgets in self._region_rows.items():
            for widget in widgets:
                widget.setVisible(name in _REGION_SOURCES[self.regions.currentText()])
