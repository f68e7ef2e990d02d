"""What the Events and Local tweets pages share: Run, the settings, and the choice among results."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from qgis.core import QgsProject
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox, QLayout, QMessageBox, QStackedWidget, QWidget

from ...core.errors import TweetAtlasError
from ..layers.project.results import Result, add_group, delete_run, find_results, run_folder, show_only
from ..widgets.install import InstallBar
from ..widgets.parts import (
    Action,
    add_menu,
    button,
    column,
    label,
    panel,
    restyle,
    row,
    scrolled,
    shrinking,
    tool,
)
from ..widgets.tables import plain_tip
from .browser import Browser
from .canvas import bring_into_view
from .workspace import Workspace

_YES = QMessageBox.StandardButton.Yes


class AnalysisPage(QWidget):
    """Shows its settings until there is a result, and then whichever the Settings button asks for."""

    ALGORITHMS: ClassVar[tuple[str, ...]]
    PURPOSE: ClassVar[str]

    resultChanged = pyqtSignal()
    exportAsked = pyqtSignal()

    def __init__(self, workspace: Workspace, browser: Browser) -> None:
        super().__init__()
        self.workspace, self.browser = workspace, browser
        self._results: list[Result] = []
        self.run_button = button("Run", self.run, main=True)
        self.export_button = button("Export map…", self.exportAsked.emit, main=True)
        self.settings_button = tool("mActionOptions.svg", "Show the settings", "Settings", checkable=True)
        self.tools = tool("processingAlgorithm.svg", "Check and compare settings", "Tools")
        self.install, self.notice, self._intro = InstallBar(self), label(look="notice"), label()
        self.runs, self._views = shrinking(QComboBox()), QStackedWidget()
        self.notice.hide()

    def lay_out(self, settings: QLayout, footer: QWidget, tools: Mapping[str, Action]) -> None:
        """Call once, when the subclass has made its widgets."""
        menu = add_menu(self.tools, tools).menu()
        menu.addSeparator()
        self._reuse_action = menu.addAction("Use the settings of this result", self._reuse)
        self._delete_action = menu.addAction("Delete this result…", self._delete)
        form = panel(column(self.notice, self._intro, settings, None))
        form.setContentsMargins(0, 4, 4, 0)
        form.layout().setSpacing(10)
        self._views.addWidget(
            panel(column(self.runs, self.browser, row(footer, None, self.export_button), stretch=1))
        )
        self._views.addWidget(scrolled(form))
        top = row(self.run_button, self.settings_button, self.tools, stretch=0)
        self.setLayout(column(top, self.install, self._views, stretch=2))
        self.settings_button.toggled.connect(self._update)
        self.runs.activated.connect(self._switch_result)
        # The last run's counts would be taken for this one's.
        self.runs.activated.connect(lambda: self.workspace.tasks.show_message(""))
        self.workspace.layersChanged.connect(self.find_results)
        self.workspace.tweets_box.layerChanged.connect(self._update)
        self.workspace.tweets_box.layerChanged.connect(self.notice.hide)
        self.install.installed.connect(self._installed)
        self.workspace.tasks.busyChanged.connect(self._update)
        self.workspace.settingsChanged.connect(self.offer_extras)
        self.find_results()

    def run(self) -> None:
        raise NotImplementedError

    def is_busy(self) -> bool:
        return self.workspace.tasks.busy

    def offer_extras(self) -> None:
        """Offer to install what the present settings need."""
        raise NotImplementedError

    def take_parameters(self, algorithm: str, parameters: Mapping[str, Any]) -> None:
        raise NotImplementedError

    def use_parameters(self, algorithm: str, parameters: Mapping[str, Any]) -> None:
        self.take_parameters(algorithm, parameters)
        self.settings_button.setChecked(True)
        self.workspace.settingsChanged.emit()

    def present(self, title: str, names: Mapping[str, str], results: Mapping[str, Any]) -> None:
        """Load the outputs in `names` as a group, and list them."""
        layers = add_group(title, {name: results.get(output) for output, name in names.items()})
        self.workspace.iface.setActiveLayer(layers[0])
        # The result draws the same tweets again.
        if node := QgsProject.instance().layerTreeRoot().findLayer(results["input"]):
            node.setItemVisibilityChecked(False)
        self.find_results()
        bring_into_view(self.browser.canvas, layers[0])

    def find_results(self) -> None:
        """Follow the project. A result that is new to it comes into view."""
        known = [result.record["run"] for result in self._results]
        self._results = [
            found for found in find_results(self.ALGORITHMS) if self.browser.MAIN in found.layer_ids
        ]
        runs = [result.record["run"] for result in self._results]
        new = [run for run in runs if run not in known]
        wanted = new[0] if new else self.runs.currentData()
        self.runs.clear()
        for position, result in enumerate(self._results):
            self.runs.addItem(result.title(), runs[position])
            self.runs.setItemData(position, plain_tip(_summary(result)), Qt.ItemDataRole.ToolTipRole)
        self.runs.setCurrentIndex(max(self.runs.findData(wanted), 0))
        self.runs.setVisible(len(runs) > 1)
        if new or not runs:
            self.settings_button.setChecked(not runs)
        self._show_result()

    def _switch_result(self) -> None:
        self._show_result()
        show_only(self._results[self.runs.currentIndex()].layers().values())
        bring_into_view(self.browser.canvas, self.browser.layer(self.browser.MAIN))

    def _show_result(self) -> None:
        result = self._results[self.runs.currentIndex()] if self._results else None
        if result != self.browser.result:
            self.browser.show_result(result)
            self.resultChanged.emit()
        self._update()

    def _reuse(self) -> None:
        if (result := self.browser.result) is not None:
            parameters = result.record["parameters"]
            for name in parameters.keys() & self.workspace.inputs.fields.keys():
                self.workspace.inputs.fields[name].setField(parameters[name])
            self.use_parameters(result.record["algorithm"], parameters)

    def _folder(self) -> Path | None:
        layer = self.browser.layer(self.browser.MAIN)
        return None if layer is None else run_folder(layer)

    def _delete(self) -> None:
        folder = self._folder()
        question = f"Remove these layers from the project, and move their folder to the trash?\n\n{folder}"
        if folder and QMessageBox.question(self, "Delete this result", question) == _YES:
            self.browser.show_result(None)
            self.resultChanged.emit()
            try:
                delete_run(folder)
                self.workspace.tasks.show_message(f"{folder.name} is in the trash.")
            except TweetAtlasError as error:
                self.workspace.tasks.show_message(str(error), error=True)
            self.find_results()
            if self._results:
                self._switch_result()
            elif (tweets := self.workspace.tweets()) is not None:
                show_only([tweets])

    def _installed(self) -> None:
        self.workspace.tasks.show_message("Installed, and ready to use.")

    def _update(self) -> None:
        layer, busy = self.workspace.tweets(), self.is_busy()
        self.run_button.setEnabled(layer is not None and not busy)
        self.tools.setEnabled(layer is not None)
        self._reuse_action.setEnabled(bool(self._results))
        self._delete_action.setEnabled(self._folder() is not None and not busy)
        self.export_button.setEnabled(not busy)
        self.settings_button.setVisible(bool(self._results))
        self._views.setCurrentIndex(int(self.settings_button.isChecked()))
        # One button at a time stands out as the next step.
        restyle(self.run_button, "main" if self.settings_button.isChecked() else "")
        if layer is None:
            self._intro.setText("Open some tweets on the Data page first.")
        else:
            self._intro.setText(f"{self.PURPOSE.format(layer.name())} The defaults suit most data.")
        self.run_button.setToolTip(plain_tip(self._intro.text()))
        if busy:
            self.notice.hide()


def _summary(result: Result) -> str:
    record = result.record
    settings = (f"{name} = {value}" for name, value in record["parameters"].items())
    return "\n".join([f"{record['algorithm']}, Tweet Atlas {record['version']}", *settings])
