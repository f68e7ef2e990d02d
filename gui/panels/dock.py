"""The dock: its pages, its menu, and keeping its settings with the project."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from qgis.core import QgsProject
from qgis.gui import QgsDockWidget
from qgis.PyQt.QtCore import QEvent, QSize
from qgis.PyQt.QtWidgets import QFileDialog, QTabWidget, QToolButton

from ...core.errors import TweetAtlasError
from ..layers.project.archive_folder import add_results_folder
from ..layers.project.results import results_folder, show_only
from ..widgets.parts import add_menu, column, open_on_desktop, panel, row, scrolled, style_sheet, tool
from .analysis_page import AnalysisPage
from .basemap_chooser import BasemapChooser
from .canvas import bring_into_view, settle_new_project
from .data_page import DataPage
from .events_page import EventsPage
from .export_page import ExportPage
from .local_page import LocalPage
from .stored_settings import StoredSettings
from .words_page import WordsPage
from .workspace import Workspace

_ENTRY = "tweet_atlas", "settings"
_SETTINGS_FILES = "Tweet Atlas settings (*.json)"


class Dock(QgsDockWidget):
    def __init__(self, iface: Any) -> None:
        super().__init__("Tweet Atlas", iface.mainWindow())
        self.setObjectName("tweetAtlasDock")
        self._restoring = False
        workspace = self.workspace = Workspace(iface, self)
        self.data, self.events, self.local = DataPage(workspace), EventsPage(workspace), LocalPage(workspace)
        self.words = WordsPage(workspace, self.events.browser.curator)
        self.export, self.basemap = ExportPage(iface, self), BasemapChooser(self)
        self.tabs = QTabWidget(documentMode=True, usesScrollButtons=False)
        body = panel(column(self.tabs, workspace.tasks, stretch=0))
        body.setContentsMargins(4, 2, 4, 4)
        self.setWidget(body)
        # Before the pages are in, since Qt restyles every widget that is.
        self._restyle()
        pages = {
            "Data": self.data,
            "Events": self.events,
            "Words": self.words,
            "Local tweets": self.local,
            "Export": panel(column(scrolled(self.export))),
        }
        for title, page in pages.items():
            page.setContentsMargins(0, 6, 0, 0)
            self.tabs.addTab(page, title)
        self.tabs.setCornerWidget(panel(row(*self._corner_buttons())))
        self.tabs.cornerWidget().layout().setSpacing(0)
        self.data.eventsAsked.connect(partial(self._go_on, self.events))
        self.data.localAsked.connect(partial(self._go_on, self.local))
        self.data.resultsChosen.connect(self._open_archive_results)
        self.basemap.offline.connect(
            partial(
                workspace.tasks.show_message,
                "The street map cannot be reached, so the offline world map is shown.",
            )
        )
        self.basemap.failed.connect(partial(workspace.tasks.show_message, error=True))
        for page in (self.events, self.local):
            page.resultChanged.connect(self._offer_export)
            page.exportAsked.connect(partial(self._export, page))
        workspace.clock.currentIndexChanged.connect(self._offer_export)
        self.events.browser.listChanged.connect(self._offer_listed)
        self.tabs.currentChanged.connect(self._show_on_map)
        workspace.settingsChanged.connect(self._keep)
        QgsProject.instance().readProject.connect(self._open_project)
        QgsProject.instance().cleared.connect(self._open_project)
        self._open_project()

    def settings(self) -> StoredSettings:
        return StoredSettings(
            method=self.events.method.currentData(),
            time_zone=self.workspace.clock.chosen,
            regions=self.local.regions.currentIndex(),
            topic_model=self.local.model.filePath(),
            inputs=self.workspace.inputs.values(),
            **{algorithm: form.settings() for algorithm, form in self._forms().items()},
        )

    def set_settings(self, settings: StoredSettings) -> None:
        self._restoring = True
        self.events.set_method(settings.method)
        self.workspace.clock.set_zone(settings.time_zone)
        self.local.regions.setCurrentIndex(settings.regions if settings.regions in (1, 2) else 0)
        self.local.model.setFilePath(settings.topic_model)
        self.workspace.inputs.restore(settings.inputs)
        for algorithm, form in self._forms().items():
            form.set_settings(getattr(settings, algorithm))
        self.workspace.settingsChanged.emit()
        self._restoring = False

    def release(self) -> None:
        """Let go of the map and of threads, before the dock is deleted."""
        for page in (self.events, self.local):
            page.browser.release()
        self.words.release()
        self.data.release()

    def sizeHint(self) -> QSize:
        return QSize(27 * self.fontMetrics().height(), super().sizeHint().height())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.PaletteChange) and self.widget():
            self._restyle()

    def _restyle(self) -> None:
        sheet = style_sheet(self.tabs)
        if sheet != self.widget().styleSheet():
            self.widget().setStyleSheet(sheet)

    def _corner_buttons(self) -> tuple[QToolButton, QToolButton]:
        basemap = tool("mIconXyz.svg", "Add a basemap: OpenStreetMap, or offline a world map with town names")
        basemap.clicked.connect(self.basemap.add_best)
        actions = {
            "Save settings…": self._save_settings,
            "Load settings…": self._load_settings,
            "Restore the defaults": self._restore_defaults,
            "Add a basemap": self.basemap.add_best,
            "Add the world map (offline)": self.basemap.add_world_map,
            "Open the results folder": self._open_results_folder,
        }
        self.menu = add_menu(QToolButton(text="•••", toolTip="More", autoRaise=True), actions)
        self.menu.setStyleSheet("QToolButton::menu-indicator { image: none }")
        return basemap, self.menu

    def _forms(self) -> dict[str, Any]:
        return {
            **self.events.forms,
            "findlocaltweets": self.local.form,
            "summarisetopics": self.local.topics_form,
        }

    def _go_on(self, page: AnalysisPage) -> None:
        page.settings_button.setChecked(True)
        self.tabs.setCurrentWidget(page)

    def _open_archive_results(self, folder: Path) -> None:
        is_first = not QgsProject.instance().count()
        try:
            layers = add_results_folder(folder)
        except TweetAtlasError as error:
            self.workspace.tasks.show_message(str(error), error=True)
            return
        if is_first:
            settle_new_project(self.workspace.iface)
        self.events.find_results()
        self.tabs.setCurrentWidget(self.events)
        bring_into_view(self.events.browser.canvas, layers[0])

    def _offer_export(self) -> None:
        events, local = self.events.browser, self.local.browser
        layers = events.layer("OUTPUT"), events.layer("EVENTS"), local.layer("OUTPUT")
        self.export.set_results(*layers, self.workspace.clock.zone)

    def _offer_listed(self) -> None:
        self.export.set_listed(self.events.browser.listed_ids())

    def _show_on_map(self) -> None:
        """An answer on the Words page covers the other results, so the map changes with the page."""
        page = self.tabs.currentWidget()
        if page is self.words and self.words.layers():
            show_only(self.words.layers())
        elif isinstance(page, AnalysisPage) and page.browser.result and self.words.is_on_map():
            show_only(page.browser.result.layers().values())

    def _export(self, page: AnalysisPage) -> None:
        self.tabs.setCurrentIndex(self.tabs.count() - 1)
        self.export.export(local=page is self.local)

    def _keep(self) -> None:
        if not self._restoring:
            QgsProject.instance().writeEntry(*_ENTRY, self.settings().to_json())

    def _open_project(self) -> None:
        stored = QgsProject.instance().readEntry(*_ENTRY)[0]
        self.workspace.tasks.show_message("")
        self.set_settings(StoredSettings())
        if stored:
            self._load(stored)
        for page in (self.events, self.local):
            page.notice.hide()
            page.find_results()
        self.words.reopen()
        with_results = [page for page in (self.events, self.local) if page.browser.result]
        self.tabs.setCurrentWidget(with_results[0] if with_results else self.data)
        self._offer_export()

    def _load(self, text: str | bytes) -> None:
        try:
            self.set_settings(StoredSettings.from_json(text))
        except TweetAtlasError as error:
            self.workspace.tasks.show_message(str(error), error=True)

    def _save_settings(self) -> None:
        if name := QFileDialog.getSaveFileName(self, "Save settings", "settings.json", _SETTINGS_FILES)[0]:
            try:
                Path(name).write_text(self.settings().to_json(), encoding="utf-8")
            except OSError as error:
                self.workspace.tasks.show_message(f"{name} cannot be written: {error.strerror}.", error=True)

    def _load_settings(self) -> None:
        if name := QFileDialog.getOpenFileName(self, "Load settings", "", _SETTINGS_FILES)[0]:
            try:
                self._load(Path(name).read_bytes())
            except OSError as error:
                self.workspace.tasks.show_message(f"{name} cannot be read: {error.strerror}.", error=True)
            self._keep()

    def _restore_defaults(self) -> None:
        self.set_settings(StoredSettings(time_zone=self.workspace.clock.chosen))
        self._keep()

    def _open_results_folder(self) -> None:
        folder = results_folder()
        if not open_on_desktop(folder):
            self.workspace.tasks.show_message(f"Results are saved in {folder}")
