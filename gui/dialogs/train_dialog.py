"""The dialog that trains a topic model on news."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsVectorLayer
from qgis.gui import QgsFileWidget
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from ...core.phrasing import numbered
from ...core.text.articles import extras_for
from ...core.text.settings import TrainSettings
from ..toolbox.fetching import FetchSettings
from ..toolbox.train_topics import MODEL_FILTER
from ..widgets.install import InstallBar
from ..widgets.parts import button, column, label, panel, scrolled, style_sheet
from ..widgets.settings_form import FormGrid, SettingsForm
from ..widgets.tasks import TaskBar


class TrainTopicsDialog(QDialog):
    """Stays open after training, so that the user can read what was learnt and what failed."""

    modelTrained = pyqtSignal(str)

    def __init__(self, iface: Any, tweets: QgsVectorLayer | None, parent: QWidget | None = None) -> None:
        super().__init__(parent or (iface and iface.mainWindow()))
        self.setWindowTitle("Train topics on news")
        self.setStyleSheet(style_sheet(self))
        self._tweets_id = tweets.id() if tweets else ""
        self.file, self.folder, self.model = QgsFileWidget(), QgsFileWidget(), QgsFileWidget()
        self.folder.setStorageMode(QgsFileWidget.StorageMode.GetDirectory)
        self.model.setStorageMode(QgsFileWidget.StorageMode.SaveFile)
        self.model.setFilter(MODEL_FILTER)
        self.model.setFilePath(str(_unused_model_path()))
        self.feeds = QPlainTextEdit(tabChangesFocus=True, placeholderText="One address on each line")
        self.feeds.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 8)
        self.links = QCheckBox("Fetch the pages that they link to", enabled=tweets is not None)
        self.form, self.install, self.tasks = SettingsForm(TrainSettings), InstallBar(self), TaskBar(self)
        self.train_button = button("Train", self.train, main=True)
        self._lay_out()
        self.tasks.busyChanged.connect(self.train_button.setDisabled)
        self.install.installed.connect(lambda: self.tasks.show_message("Installed. Press Train."))
        for edited in (self.file.fileChanged, self.folder.fileChanged, self.links.toggled, self.form.changed):
            edited.connect(self._offer_extras)
        self.feeds.textChanged.connect(self._offer_extras)
        self._offer_extras()

    def train(self) -> None:
        sources = {
            "ARTICLES": self.file.filePath(),
            "FOLDER": self.folder.filePath(),
            "FEEDS": self.feeds.toPlainText().strip(),
            "FETCH_LINKS": self.links.isChecked(),
        }
        if not any(sources.values()):
            self.tasks.show_message("Choose a file, a folder, feeds or the tweets' links.", error=True)
        elif not self.model.filePath():
            self.tasks.show_message("Choose where to save the model.", error=True)
        else:
            tweets = {"INPUT": self._tweets_id} if self.links.isChecked() else {}
            parameters = {**sources, **tweets, **self.form.settings().as_parameters()}
            self.tasks.start(
                "traintopics",
                {**parameters, "MODEL": self.model.filePath()},
                lambda results, _: self.modelTrained.emit(results["MODEL"]),
            )

    def _offer_extras(self) -> None:
        needed = list(self.form.settings().extras)
        if self.folder.filePath():
            needed += ["feedparser", "trafilatura"]
        needed += extras_for(Path(self.file.filePath()))
        if self.feeds.toPlainText().strip():
            needed.append("feedparser")
        if self.links.isChecked():
            needed.append("trafilatura")
        self.install.offer(*dict.fromkeys(needed))

    def _lay_out(self) -> None:
        sources, target = FormGrid(), FormGrid()
        sources.add("Table or feed file", self.file, "A text column, and perhaps a title and a category.")
        sources.add("Folder", self.folder, "Text files or web pages. Each subfolder is a category.")
        sources.add("RSS or Atom feeds", self.feeds, "Their tags, or else their titles, are the categories.")
        most = FetchSettings().max_links
        sources.add("Your tweets", self.links, f"The {most} most shared. Those sites will see your address.")
        target.add("Save the model as", self.model)
        about = label("Give one source or several. If you can, use news from your tweets' area.")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton(self.train_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)
        self.train_button.setDefault(True)
        layout = QVBoxLayout(self)
        layout.addWidget(scrolled(panel(column(about, sources, target, self.form, None))), 1)
        for widget in (self.install, self.tasks, buttons):
            layout.addWidget(widget)
        line = self.fontMetrics().lineSpacing()
        self.resize(36 * line, 34 * line)


def _unused_model_path() -> Path:
    folder = Path(QgsProject.instance().homePath() or Path.home())
    paths = (folder / f"{name}.topics" for name in numbered("news"))
    return next(path for path in paths if not path.exists())
