"""Results in the project: where their files go, how they join the layer tree, and finding them again."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qgis.core import QgsApplication, QgsMapLayer, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QFile

from ...core.errors import TweetAtlasError
from ...core.phrasing import numbered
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


def results_folder() -> Path:
    """Beside a saved project, else in the QGIS profile: QGIS empties its temporary folder on exit."""
    project = QgsProject.instance()
    if project.absoluteFilePath() and project.projectStorage() is None:
        return Path(project.absolutePath(), f"{project.baseName()}_results")
    return _profile_results()


def run_folder(layer: QgsMapLayer) -> Path | None:
    """The folder that `new_folder` made for this layer's run. None for a layer stored anywhere else."""
    folder = _folder_of(layer)
    return folder if folder.parent in (results_folder().resolve(), _profile_results().resolve()) else None


def delete_run(folder: Path) -> None:
    """Take a run's layers out of the project, and move its folder to the trash."""
    project = QgsProject.instance()
    root = project.layerTreeRoot()
    project.removeMapLayers(
        [key for key, layer in project.mapLayers().items() if _folder_of(layer) == folder]
    )
    for group in root.findGroups(True):
        if group.customProperty(_GROUP_KEY) and not group.children():
            group.parent().removeChildNode(group)
    if not QFile(str(folder)).moveToTrash():
        raise TweetAtlasError(
            f"The layers are removed, but {folder} cannot go to the trash. Delete it by hand."
        )


def new_folder(name: str) -> Path:
    """An empty folder for one run, so that no run overwrites another."""
    stem = re.sub(r"\W+", "_", name).strip("_")[:80]
    folders = (results_folder() / candidate for candidate in numbered(stem))
    folder = next(folder for folder in folders if not folder.exists())
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise TweetAtlasError(
            f"Results cannot be written to {folder.parent}: {error.strerror}. Save the project elsewhere."
        ) from None
    return folder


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


def _profile_results() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath()).absolute() / "tweet_atlas" / "results"


def _folder_of(layer: QgsMapLayer) -> Path:
    """The empty path for a layer that GDAL does not read."""
    is_file = layer.providerType() == "ogr"
    return Path(layer.source().partition("|")[0]).resolve().parent if is_file else Path()
