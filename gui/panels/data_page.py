"""The Data page: open a file, or choose a layer that is already in the project."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsFeatureRequest,
    QgsProcessingUtils,
    QgsProject,
    QgsSettings,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QDragEnterEvent, QDropEvent, QIcon
from qgis.PyQt.QtWidgets import QFileDialog, QLabel, QWidget

from ...core.importing.settings import ImportSettings
from ...core.resources import ICON
from ...core.sample import write_sample
from ..dialogs.import_dialog import ImportDialog
from ..dialogs.import_report import ReportView
from ..layers.project.archive_folder import results_folder_at
from ..layers.project.results import add_group, results_folder, show_only
from ..layers.record import read_record
from ..widgets.parts import button, column, folded, label, panel, restyle, row, scrolled
from ..widgets.profile_view import ProfileView
from ..widgets.settings_form import FormGrid
from .canvas import settle_new_project, zoom_to
from .workspace import Workspace

_LAST_FOLDER = "tweet_atlas/last_folder"
_IMPORTED_FROM = "tweet_atlas/imported_from"
_IMPORT_REPORT = "tweet_atlas/import_report"
# Layers imported before 0.2.0 have only this.
_IMPORT_LOG = "tweet_atlas/import_log"
_FEW_LOCATED = 0.5


class DataPage(QWidget):
    """Its signals ask for the page of the next step."""

    eventsAsked = pyqtSignal()
    localAsked = pyqtSignal()
    resultsChosen = pyqtSignal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setAcceptDrops(True)
        self.open_button = button("Open a file…", self._choose_file, main=True)
        self.sample_button = button("Try the sample", self._try_sample)
        self.sample_button.setToolTip("A synthetic festival week: every tweet in it is made up")
        self.columns_button = button("Check the columns…", self._check_columns)
        self.events_button = button("Find events", self.eventsAsked.emit, main=True)
        self.local_button = button("Find local tweets", self.localAsked.emit)
        self.locate_button = button("Locate by place names", self._locate)
        self.locate_button.setToolTip("Place each post where its text, or else its author's profile, says")
        self.report, self.profile = ReportView(), ProfileView()
        self._welcome, self._where, self._unlocated = _welcome(), label(look="hint"), label(look="notice")
        self._where.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        fields = FormGrid()
        for name, title in (("TEXT_FIELD", "Text"), ("TIME_FIELD", "Time"), ("USER_FIELD", "Author")):
            fields.add(title, workspace.inputs.add_field(name, "INPUT"))
        self._chosen = panel(
            column(
                label("Tweets to analyse", "title"),
                workspace.tweets_box,
                workspace.selected_only,
                self.report,
                row(self.columns_button, None),
                self._unlocated,
                self.locate_button,
                row(self.events_button, self.local_button),
                folded("Fields", column(label("A field left empty is detected.", "hint"), fields)),
                folded("Profile", column(self.profile)),
            )
        )
        self._chosen.setContentsMargins(0, 12, 0, 0)
        self._opening = panel(
            column(
                self.open_button,
                row(button("Open a folder…", self._choose_folder), self.sample_button),
                label("Or drop one here: CSV, Excel, JSON or an account archive.", "hint"),
            )
        )
        self.setLayout(
            column(scrolled(panel(column(self._welcome, self._opening, self._chosen, None, self._where))))
        )
        workspace.tweets_box.layerChanged.connect(self._refresh)
        workspace.tweets_box.layerChanged.connect(self._profile_layer)
        workspace.inputs.changed.connect(self._profile_layer)
        workspace.tasks.busyChanged.connect(self._refresh)
        QgsProject.instance().fileNameChanged.connect(self._refresh)
        self._refresh()
        self._profile_layer()

    def release(self) -> None:
        self._workspace.tweets_box.layerChanged.disconnect(self._profile_layer)
        self.profile.stop()

    def open(self, path: Path, parameters: dict[str, Any] | None = None) -> None:
        """Import with everything detected. If that fails or leaves a doubt, the columns are shown."""
        if not parameters and (folder := results_folder_at(path)):
            self.resultsChosen.emit(folder)
            return
        self._workspace.run(
            "importtweets",
            {"INPUT": str(path), **(parameters or {})},
            path.stem,
            {"OUTPUT": "tweets", "SKIPPED": "skipped"},
            lambda results: self._add(path, results, is_checked=bool(parameters)),
            None if parameters else lambda: self._correct(path),
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        files = event.mimeData().urls()
        event.setAccepted(len(files) == 1 and files[0].isLocalFile() and not self._workspace.tasks.busy)

    def dropEvent(self, event: QDropEvent) -> None:
        self._open_chosen(event.mimeData().urls()[0].toLocalFile())

    def _choose_file(self) -> None:
        self._open_chosen(
            QFileDialog.getOpenFileName(self, "Open tweets", QgsSettings().value(_LAST_FOLDER, ""))[0]
        )

    def _choose_folder(self) -> None:
        folder = QgsSettings().value(_LAST_FOLDER, "")
        self._open_chosen(QFileDialog.getExistingDirectory(self, "Open a folder of tweets", folder))

    def _open_chosen(self, name: str) -> None:
        if name:
            QgsSettings().setValue(_LAST_FOLDER, str(Path(name).parent))
            self.open(Path(name))

    def _try_sample(self) -> None:
        path = Path(QgsProcessingUtils.generateTempFilename("Synthetic festival.csv"))
        write_sample(path)
        self.open(path)

    def _check_columns(self) -> None:
        self._correct(Path(self._workspace.tweets().customProperty(_IMPORTED_FROM)))

    def _correct(self, path: Path, doubted: str = "") -> None:
        """`doubted` is the id of a layer that was just imported from the path, with everything detected."""

        def accept() -> None:
            layer, parameters = QgsProject.instance().mapLayer(doubted), dialog.parameters()
            if layer is None or parameters != {"INPUT": str(path), **ImportSettings().as_parameters()}:
                self.open(path, parameters)
            else:
                layer.setCustomProperty(_IMPORT_REPORT, json.dumps({**_report_of(layer), "doubts": []}))
                self._refresh()
                self._go_on(layer)

        dialog = ImportDialog(path, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(accept)
        dialog.open()

    def _add(self, path: Path, results: dict[str, Any], is_checked: bool) -> None:
        sources = {path.stem: results["OUTPUT"], f"{path.stem}: skipped lines": results.get("SKIPPED")}
        is_first = not QgsProject.instance().count()
        layer = add_group(path.name, sources)[0]
        layer.setCustomProperty(_IMPORTED_FROM, str(path))
        layer.setCustomProperty(_IMPORT_REPORT, results["REPORT"])
        if is_first:
            settle_new_project(self._workspace.iface)
        self._use(layer)
        if _report_of(layer)["doubts"] and not is_checked:
            self._correct(path, layer.id())
        elif _located_share(layer) >= _FEW_LOCATED:
            self._go_on(layer)

    def _locate(self) -> None:
        def add(results: dict[str, Any]) -> None:
            sources = {
                f"{name}, located": results["OUTPUT"],
                f"{name}: places named": results.get("MENTIONS"),
            }
            layers = add_group(f"{name}, located", sources)
            show_only(layers[:1])
            self._use(layers[0])
            self._go_on(layers[0])

        workspace = self._workspace
        name, parameters = (
            workspace.tweets().name(),
            {"INPUT": workspace.source(), **workspace.inputs.values("TEXT_FIELD")},
        )
        workspace.run(
            "locatetweets", parameters, f"{name} located", {"OUTPUT": "tweets", "MENTIONS": "mentions"}, add
        )

    def _use(self, layer: QgsVectorLayer) -> None:
        workspace = self._workspace
        workspace.tweets_box.setLayer(layer)
        workspace.selected_only.setChecked(False)
        workspace.settingsChanged.emit()
        workspace.iface.setActiveLayer(layer)
        zoom_to(workspace.iface.mapCanvas(), layer, range(1, layer.featureCount() + 1))
        self._refresh()

    def _go_on(self, layer: QgsVectorLayer) -> None:
        # Without positions, the next step is on this page.
        if not layer.extent().isNull():
            first_rows = layer.getFeatures(QgsFeatureRequest().setLimit(200))
            has_times = "time" not in layer.fields().names() or any(tweet["time"] for tweet in first_rows)
            (self.eventsAsked if has_times else self.localAsked).emit()

    def _profile_layer(self) -> None:
        fields = self._workspace.inputs.values("TEXT_FIELD", "TIME_FIELD", "USER_FIELD")
        self.profile.set_layer(self._workspace.tweets(), fields)

    def _refresh(self) -> None:
        layer, busy = self._workspace.tweets(), self._workspace.tasks.busy
        self._welcome.setVisible(layer is None)
        self._chosen.setVisible(layer is not None)
        restyle(self.open_button, "main" if layer is None else "")
        self._where.setText(f"Results are saved in {results_folder()}")
        self._opening.setEnabled(not busy)
        if layer is not None:
            origin, share = layer.customProperty(_IMPORTED_FROM, ""), _located_share(layer)
            self.columns_button.setVisible(bool(origin) and Path(origin).exists())
            self.report.show_report(_report_of(layer))
            located = (
                f"Only {max(share, 0.01):.0%} of these posts have" if share else "None of these posts has"
            )
            self._unlocated.setText(f"{located} a position. Their texts or profiles may name a place.")
            for part in (self._unlocated, self.locate_button):
                part.setVisible(share < _FEW_LOCATED)
            restyle(self.locate_button, "main" if share < _FEW_LOCATED else "")
            restyle(self.events_button, "" if share < _FEW_LOCATED else "main")
            for action in (self.columns_button, self.locate_button):
                action.setEnabled(not busy)


def _report_of(layer: QgsVectorLayer) -> dict[str, Any]:
    stored = layer.customProperty(_IMPORT_REPORT)
    return json.loads(stored) if stored else {"notes": layer.customProperty(_IMPORT_LOG, "").splitlines()}


def _located_share(layer: QgsVectorLayer) -> float:
    """By the import's counts, or else by the first rows."""
    if counts := _report_of(layer).get("counts"):
        return 1 - counts["not_located"] / (counts["exact"] + counts["place"] + counts["not_located"])
    if read_record(layer).get("algorithm") == "locatetweets":
        return 1
    first_rows = layer.getFeatures(QgsFeatureRequest().setLimit(200).setNoAttributes())
    located = [tweet.hasGeometry() for tweet in first_rows]
    return sum(located) / len(located) if located else 1


def _welcome() -> QWidget:
    logo = QLabel()
    logo.setPixmap(QIcon(str(ICON)).pixmap(64))
    parts = (
        logo,
        label("What happened, where and when?", "title"),
        label("Open geotagged tweets, press Run, and export a map of their events or local topics."),
    )
    for part in parts:
        part.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    welcome = panel(column(*parts))
    welcome.setContentsMargins(12, 36, 12, 18)
    return welcome
