"""Results in the project: how they join the layer tree, are found again and leave it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QFile

from ...core.errors import TweetAtlasError
from ...core.phrasing import numbered
from .folders import folder_of
from .record import read_record

_GROUP_KEY = "tweet_atlas/group"


@dataclass(frozen=True)
class Result:
    """The layers of one run that are in the project. Ids, unlike layers, are safe to hold."""

    record: dict[str, Any]
    layer_ids: dict[str, str] = field(default_factory=dict)

    def layer(self, output: str) -> QgsVectorLayer | None:
        return QgsProject.instance().mapLayer(self.layer_ids.get(output, ""))

    def layers(self) -> dict[str, QgsVectorLayer]:
        return {output: layer for output in self.layer_ids if (layer := self.layer(output)) is not None}

    def title(self) -> str:
        node = QgsProject.instance().layerTreeRoot().findLayer(next(iter(self.layer_ids.values())))
        return node.parent().name() if node.parent().customProperty(_GROUP_KEY) else node.name()


def find_results(algorithms: Collection[str]) -> list[Result]:
    """From the top of the layer tree down, whether the dock or the toolbox made them."""
    runs: dict[str, Result] = {}
    for node in QgsProject.instance().layerTreeRoot().findLayers():
        layer = node.layer()
        record = read_record(layer) if isinstance(layer, QgsVectorLayer) and layer.isValid() else {}
        if record.get("algorithm") in algorithms:
            runs.setdefault(record["run"], Result(record)).layer_ids.setdefault(record["output"], layer.id())
    return list(runs.values())


def delete_run(folder: Path) -> None:
    """Take a run's layers out of the project, and move its folder to the trash."""
    project = QgsProject.instance()
    root = project.layerTreeRoot()
    project.removeMapLayers([key for key, layer in project.mapLayers().items() if folder_of(layer) == folder])
    for group in root.findGroups(True):
        if group.customProperty(_GROUP_KEY) and not group.children():
            group.parent().removeChildNode(group)
    if not QFile(str(folder)).moveToTrash():
        raise TweetAtlasError(
            f"The layers are removed, but {folder} cannot go to the trash. Delete it by hand."
        )


def add_group(title: str, sources: Mapping[str, str | None]) -> list[QgsVectorLayer]:
    """Load layers, by name, into a new group at the top. Empty layers are left out."""
    project, layers = QgsProject.instance(), []
    root = project.layerTreeRoot()
    titles = numbered(title, "{} ({})")
    group = root.insertGroup(0, next(name for name in titles if root.findGroup(name) is None))
    group.setCustomProperty(_GROUP_KEY, True)
    for name, source in sources.items():
        layer = QgsVectorLayer(source, name, "ogr") if source else None
        if layer is None or layer.featureCount() <= 0:
            continue
        project.addMapLayer(layer, False)
        group.addLayer(layer).setExpanded(False)
        layers.append(layer)
    show_only(layers)
    return layers


def show_only(layers: Collection[QgsVectorLayer]) -> None:
    """Show these layers and hide the dock's other groups, which would draw the same tweets again."""
    root = QgsProject.instance().layerTreeRoot()
    for group in root.findGroups(True):
        if group.customProperty(_GROUP_KEY):
            wanted = any(group.findLayer(layer) for layer in layers)
            group.setItemVisibilityChecked(wanted)
            group.setExpanded(wanted)
    for layer in layers:
        if (node := root.findLayer(layer)) is not None:
            node.setItemVisibilityCheckedParentRecursive(True)
