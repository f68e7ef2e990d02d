"""What the dock's pages share: the chosen tweets, the time zone, and the one run under way."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from qgis.core import Qgis, QgsProcessingFeatureSourceDefinition, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QCheckBox, QWidget

from ...core.errors import TweetAtlasError
from ..layers.project.basemap import is_basemap
from ..layers.project.followed_words import is_answer
from ..layers.project.results import new_folder
from ..layers.record import read_record
from ..widgets.messages import Level, in_dock_words
from ..widgets.tasks import TaskBar
from .inputs import Inputs
from .zone_box import ZoneBox

_SIDE_TABLES = ("SKIPPED", "PHRASES", "CURVE")


class Workspace(QObject):
    """`layersChanged` follows a batch of additions or removals; `settingsChanged`, an edit worth keeping."""

    layersChanged = pyqtSignal()
    settingsChanged = pyqtSignal()

    def __init__(self, iface: Any, parent: QWidget) -> None:
        super().__init__(parent)
        self.iface, self.tasks, self.clock, self.inputs = iface, TaskBar(), ZoneBox(), Inputs(self)
        points_or_tables = Qgis.LayerFilter.PointLayer | Qgis.LayerFilter.NoGeometry
        self.tweets_box = self.inputs.add_layer("INPUT", points_or_tables, optional=False)
        self.selected_only = QCheckBox("Selected tweets only")
        self.tasks.messages.reword = in_dock_words
        self._unfinished: Path | None = None
        self._on_failed: Callable[[], None] | None = None
        self.inputs.changed.connect(self.settingsChanged)
        self.clock.edited.connect(self.settingsChanged)
        self.clock.refused.connect(self.tasks.show_message)
        self.tweets_box.layerChanged.connect(self.clock.follow_layer)
        self.clock.follow_layer(self.tweets())
        self.tasks.stopped.connect(self._discard)
        self.tasks.failed.connect(self._failed)
        self._timer = QTimer(self, singleShot=True, timeout=self.layersChanged)
        self.layersChanged.connect(self._leave_out_side_tables)
        root = QgsProject.instance().layerTreeRoot()
        for signal in (root.addedChildren, root.removedChildren, root.nameChanged):
            signal.connect(self._settle)

    def tweets(self) -> QgsVectorLayer:
        """None while the project has none, and then whatever needs them is disabled."""
        return self.tweets_box.currentLayer()

    def source(self) -> QgsProcessingFeatureSourceDefinition:
        """The value for INPUT."""
        chosen = self.inputs.values()["INPUT"]
        return QgsProcessingFeatureSourceDefinition(chosen, self.selected_only.isChecked())

    def run(
        self,
        algorithm: str,
        parameters: Mapping[str, Any],
        folder_name: str,
        files: Mapping[str, str],
        on_done: Callable[[dict[str, Any]], None],
        on_failed: Callable[[], None] | None = None,
    ) -> None:
        """Run with each output in `files` going to a GeoPackage of that name, in a new folder.

        `on_done` gets the outputs, that `folder`, and as `input` the id of the layer chosen at the start.
        """
        try:
            folder = self._unfinished = new_folder(folder_name)
        except TweetAtlasError as error:
            self.tasks.show_message(str(error), error=True)
            return

        tweets = self.inputs.values().get("INPUT", "")

        def keep(results: dict[str, Any], _: object) -> None:
            self._unfinished = None
            self.tasks.messages.add(f"Saved in {folder}", Level.DETAIL)
            on_done({**results, "folder": folder, "input": tweets})

        self._on_failed = on_failed
        outputs = {output: str(folder / f"{name}.gpkg") for output, name in files.items()}
        self.tasks.start(algorithm, {**parameters, **outputs}, keep)

    def _settle(self) -> None:
        self._timer.start()

    def _leave_out_side_tables(self) -> None:
        """A table may hold tweets, but skipped lines and phrases are no input, nor answers and basemaps."""
        layers = QgsProject.instance().mapLayers().values()
        aside = [
            layer
            for layer in layers
            if is_answer(layer) or is_basemap(layer) or read_record(layer).get("output") in _SIDE_TABLES
        ]
        for box in self.inputs.layers.values():
            box.setExceptedLayerList(aside)

    def _failed(self) -> None:
        if self._on_failed is not None:
            self._on_failed()

    def _discard(self) -> None:
        if self._unfinished is not None:
            shutil.rmtree(self._unfinished, ignore_errors=True)
        self._unfinished = None
