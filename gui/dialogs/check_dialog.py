"""The frame of the dialogs for choosing and checking: inputs on the left, plots on the right."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from qgis.core import Qgis, QgsProcessing, QgsProcessingContext, QgsProject, QgsVariantUtils, QgsVectorLayer
from qgis.gui import QgisInterface, QgsMapLayerComboBox
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QDialog, QFileDialog, QLayout, QPushButton, QWidget

from ...core.checking.settings import Method
from ...core.errors import TweetAtlasError
from ..widgets.parts import (
    button,
    column,
    label,
    open_on_desktop,
    panel,
    row,
    scrolled,
    shrinking,
    style_sheet,
)
from ..widgets.settings_form import FormGrid
from ..widgets.tasks import TaskBar
from .truth_chooser import TruthChooser, field_box

Tables = dict[str, dict[str, np.ndarray]]

_INPUT_CHARACTERS = 50


class CheckDialog(QDialog):
    """`base` has the dock's "algorithm", "layer" and "parameters". `TABLES` are read for `show_results`."""

    ALGORITHM: ClassVar[str]
    TITLE: ClassVar[str]
    PURPOSE: ClassVar[str]
    ACTION: ClassVar[str]
    TABLES: ClassVar[tuple[str, ...]]
    REPORT: ClassVar[str] = "REPORT"

    def __init__(
        self, iface: QgisInterface | None, base: dict[str, Any], parent: QWidget | None = None
    ) -> None:
        super().__init__(parent)
        self.iface, self.base = iface, base
        self.report: Path | None = None
        self.setWindowTitle(self.TITLE)
        self.setStyleSheet(style_sheet(self))
        self.layers = shrinking(QgsMapLayerComboBox())
        self.layers.setFilters(Qgis.LayerFilter.PointLayer)
        self.layers.setAllowEmptyLayer(True)
        self.layers.setLayer(base["layer"])
        self.layers.setAccessibleName("Tweets")
        self.tasks = TaskBar(self)
        self.headline, self.caption = label(look="title"), label(look="hint")
        self.run_button = button(self.ACTION, self.run, main=True)
        self._for_results = [
            button("Open report", lambda: open_on_desktop(self.report)),
            button("Save report…", self._save_report),
        ]
        self.tasks.busyChanged.connect(self.run_button.setDisabled)
        self.layers.layerChanged.connect(self._layer_changed)
        self.layers.activated.connect(self._remember_layer)
        self._remember_layer()
        QgsProject.instance().layersRemoved.connect(self._layers_removed)

    def parameters(self) -> dict[str, Any]:
        """The algorithm's parameters besides INPUT and the outputs. May raise TweetAtlasError."""
        raise NotImplementedError

    def show_results(self, results: dict[str, Any], tables: Tables) -> None:
        raise NotImplementedError

    def clear_results(self) -> None:
        raise NotImplementedError

    def arrange(self, inputs: list[QWidget | QLayout], results: QLayout, *actions: QPushButton) -> None:
        """`actions` are buttons that need a result."""
        self._for_results += actions
        form = column(label(self.PURPOSE), row(label("Tweets"), self.layers, stretch=1), *inputs, None)
        form.setContentsMargins(0, 0, 6, 0)
        side = scrolled(panel(form))
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        side.setFixedWidth(_INPUT_CHARACTERS * self.fontMetrics().horizontalAdvance("x"))
        buttons = row(self.run_button, None, *self._for_results, button("Close", self.close))
        body = row(side, column(self.headline, results, self.caption, stretch=1), stretch=1)
        layout = column(body, self.tasks, buttons, stretch=0)
        layout.setContentsMargins(10, 10, 10, 10)
        self.setLayout(layout)
        for widget in self.findChildren(QPushButton):
            widget.setAutoDefault(False)
        self.resize(1100, 580)
        self._layer_changed()

    def layer(self) -> QgsVectorLayer | None:
        return self.layers.currentLayer()

    def dock_parameters(self) -> dict[str, Any]:
        """Without the fields that the chosen layer lacks, which are then detected."""
        layer = self.layer()
        fields = layer.fields().names() if layer is not None else []
        given = self.base["parameters"].items()
        return {name: value for name, value in given if not name.endswith("_FIELD") or value in fields}

    def run(self) -> None:
        try:
            if self.layer() is None:
                raise TweetAtlasError("Choose a layer of tweets.")
            parameters = {**self.parameters(), "INPUT": self.layer()}
        except TweetAtlasError as error:
            self.tasks.show_message(str(error), error=True)
            return
        self._forget()
        outputs = dict.fromkeys((*self.TABLES, self.REPORT), QgsProcessing.TEMPORARY_OUTPUT)
        self.tasks.start(self.ALGORITHM, {**parameters, **outputs}, self._done)

    def _done(self, results: dict[str, Any], context: QgsProcessingContext) -> None:
        self.report = Path(results[self.REPORT])
        for widget in self._for_results:
            widget.setEnabled(True)
        written = [name for name in self.TABLES if results.get(name)]
        self.show_results(results, {name: _columns(context.getMapLayer(results[name])) for name in written})

    def _forget(self) -> None:
        self.report = None
        for widget in self._for_results:
            widget.setEnabled(False)
        self.headline.clear()
        self.caption.clear()
        self.clear_results()

    def _layer_changed(self) -> None:
        self.tasks.cancel()
        self._forget()

    def _remember_layer(self) -> None:
        layer = self.layer()
        self._chosen_id = "" if layer is None else layer.id()

    def _layers_removed(self, ids: list[str]) -> None:
        # The box has moved on to some other layer, which the user never chose.
        if self._chosen_id in ids:
            self.layers.setLayer(None)

    def _save_report(self) -> None:
        path, _ = QFileDialog.getSaveFileName(
            self, "Save the report", f"{self.ALGORITHM}.html", "HTML (*.html)"
        )
        if not path or self.report is None:
            return
        try:
            shutil.copyfile(self.report, path)
        except OSError as error:
            self.tasks.show_message(f"{path} cannot be written: {error.strerror}. Choose another file.", True)
        else:
            self.tasks.show_message(f"Saved {path}")


class TruthDialog(CheckDialog):
    """A dialog that needs tagged events."""

    def __init__(
        self, iface: QgisInterface | None, base: dict[str, Any], parent: QWidget | None = None
    ) -> None:
        super().__init__(iface, base, parent)
        self.truth = TruthChooser(iface)
        self.truth.said.connect(self.tasks.show_message)
        self.verdict, self.verdict_form = field_box(), FormGrid()
        self.verdict_form.add(
            "Verdicts (optional)",
            self.verdict,
            'A field with "not_event" for tweets of false events, and any other word for those of real ones. '
            'Left empty, a field "verdict" is used if it has such words.',
        )

    def truth_parameters(self) -> dict[str, Any]:
        return {**self.truth.parameters(), "VERDICT_FIELD": self.verdict.currentField()}

    def start_parameters(self) -> dict[str, Any]:
        """The dock's method and settings, and the tagged events."""
        method = [method.algorithm for method in Method].index(self.base["algorithm"])
        return {**self.dock_parameters(), "METHOD": method, **self.truth_parameters()}

    def _layer_changed(self) -> None:
        self.truth.set_layer(self.layer())
        self.verdict.setLayer(self.layer())
        super()._layer_changed()


def _columns(table: QgsVectorLayer) -> dict[str, np.ndarray]:
    rows = [feature.attributes() for feature in table.getFeatures()]
    return {
        name: np.array([None if QgsVariantUtils.isNull(values[index]) else values[index] for values in rows])
        for index, name in enumerate(table.fields().names())
    }
