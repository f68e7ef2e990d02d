"""The Data page: open a file, or choose a layer that is already in the project."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsFeatureRequest, QgsProcessingUtils, QgsProject, QgsSettings
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QDragEnterEvent, QDropEvent, QIcon
from qgis.PyQt.QtWidgets import QFileDialog, QLabel, QWidget

from ...core.resources import ICON
from ...core.sample import write_sample
from ..dialogs.import_dialog import ImportDialog
from ..layers.folders import results_folder
from ..layers.results import add_group
from ..widgets.parts import button, column, folded, label, panel, restyle, row, scrolled
from ..widgets.settings_form import FormGrid
from .canvas import settle_new_project, zoom_to
from .workspace import Workspace

_LAST_FOLDER = "tweet_atlas/last_folder"
_IMPORTED_FROM = "tweet_atlas/imported_from"
_IMPORT_LOG = "tweet_atlas/import_log"


class DataPage(QWidget):
    """Its signals ask for the page of the next step."""

    eventsAsked = pyqtSignal()
    localAsked = pyqtSignal()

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
        self._welcome, self._report = _welcome(), label(look="hint")
        self._where = label(look="hint")
        for text in (self._report, self._where):
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        fields = FormGrid()
        for name, title in (("TEXT_FIELD", "Text"), ("TIME_FIELD", "Time"), ("USER_FIELD", "Author")):
            fields.add(title, workspace.inputs.add_field(name, "INPUT"))
        self._chosen = panel(
            column(
                label("Tweets to analyse", "title"),
                workspace.tweets_box,
                workspace.selected_only,
                self._report,
                row(self.columns_button, None),
                folded("Fields", column(label("A field left empty is detected.", "hint"), fields)),
                row(self.events_button, self.local_button),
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
        workspace.tasks.busyChanged.connect(self._refresh)
        QgsProject.instance().fileNameChanged.connect(self._refresh)
        self._refresh()

    def open(self, path: Path, parameters: dict[str, Any] | None = None) -> None:
        """Import with everything detected. If that fails, the user is shown the columns to correct."""
        self._workspace.run(
            "importtweets",
            {"INPUT": str(path), **(parameters or {})},
            path.stem,
            {"OUTPUT": "tweets", "SKIPPED": "skipped"},
            lambda results: self._add(path, results),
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

    def _correct(self, path: Path) -> None:
        dialog = ImportDialog(path, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: self.open(path, dialog.parameters()))
        dialog.open()

    def _add(self, path: Path, results: dict[str, Any]) -> None:
        workspace, first = self._workspace, not QgsProject.instance().count()
        sources = {path.stem: results["OUTPUT"], f"{path.stem}: skipped lines": results.get("SKIPPED")}
        layer = add_group(path.name, sources)[0]
        layer.setCustomProperty(_IMPORTED_FROM, str(path))
        layer.setCustomProperty(_IMPORT_LOG, workspace.tasks.messages.log())
        if first:
            settle_new_project(workspace.iface)
        workspace.tweets_box.setLayer(layer)
        workspace.selected_only.setChecked(False)
        workspace.settingsChanged.emit()
        workspace.iface.setActiveLayer(layer)
        zoom_to(workspace.iface.mapCanvas(), layer, range(1, layer.featureCount() + 1))
        self._refresh()
        # Without positions, the next step is on this page: checking the columns.
        if not layer.extent().isNull():
            first_rows = layer.getFeatures(QgsFeatureRequest().setLimit(200))
            (self.eventsAsked if any(tweet["time"] for tweet in first_rows) else self.localAsked).emit()

    def _refresh(self) -> None:
        layer, busy = self._workspace.tweets(), self._workspace.tasks.busy
        self._welcome.setVisible(layer is None)
        self._chosen.setVisible(layer is not None)
        restyle(self.open_button, "main" if layer is None else "")
        self._where.setText(f"Results are saved in {results_folder()}")
        self._opening.setEnabled(not busy)
        if layer is not None:
            origin, log = (layer.customProperty(key, "") for key in (_IMPORTED_FROM, _IMPORT_LOG))
            self.columns_button.setVisible(bool(origin) and Path(origin).exists())
            self.columns_button.setEnabled(not busy)
            self._report.setText(log)
            self._report.setVisible(bool(log))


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
