"""Results in the project: their folders, and how they join the layer tree, are found and leave it."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsApplication,
    QgsLayerTreeGroup,
    QgsMapLayer,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDateTime, QFile

from ....core.errors import TweetAtlasError
from ....core.phrasing import counted, numbered
from ..record import read_record


def results_folder() -> Path:
    """Beside a saved project, else in the QGIS profile: QGIS empties its temporary folder on exit."""
    project = QgsProject.instance()
    if project.absoluteFilePath() and project.projectStorage() is None:
        return Path(project.absolutePath(), f"{project.baseName()}_results")
    return _profile_results()


def run_folder(layer: QgsMapLayer) -> Path | None:
    """The folder that `new_folder` made for this layer's run. None for a layer stored anywhere else."""
    folder = folder_of(layer)
    return folder if folder.parent in (results_folder().resolve(), _profile_results().resolve()) else None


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


def _profile_results() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath()).absolute() / "tweet_atlas" / "results"


def folder_of(layer: QgsMapLayer) -> Path:
    """The empty path for a layer that GDAL does not read."""
    is_file = layer.providerType() == "ogr"
    return Path(layer.source().partition("|")[0]).resolve().parent if is_file else Path()


_GROUP_KEY = "tweet_atlas/group"
_TITLE_KEY = "tweet_atlas/title"
_MOST_NAMED = 2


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
    """Load layers, by name, into a new group at the top, and show it alone. Empty layers are left out."""
    opened = (QgsVectorLayer(source, name, "ogr") for name, source in sources.items() if source)
    layers = [layer for layer in opened if layer.featureCount() > 0]
    insert_group(_distinct_title(title, layers), layers).setCustomProperty(_TITLE_KEY, title)
    show_only(layers)
    return layers


def insert_group(title: str, layers: Sequence[QgsVectorLayer]) -> QgsLayerTreeGroup:
    project = QgsProject.instance()
    group = project.layerTreeRoot().insertGroup(0, title)
    group.setCustomProperty(_GROUP_KEY, True)
    for layer in layers:
        project.addMapLayer(layer, False)
        group.addLayer(layer).setExpanded(False)
    return group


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


def _distinct_title(title: str, layers: Sequence[QgsVectorLayer]) -> str:
    """A further run is named by how it differs from the first of that title, or else by its time."""
    root = QgsProject.instance().layerTreeRoot()
    runs = [
        group for group in root.findGroups(True) if title in (group.name(), group.customProperty(_TITLE_KEY))
    ]
    if runs:
        first = [node.layer() for node in runs[-1].findLayers() if isinstance(node.layer(), QgsVectorLayer)]
        differences = _differences(first, layers)
        more = [f"{len(differences) - _MOST_NAMED} more"] if len(differences) > _MOST_NAMED else []
        title = ", ".join([title, *differences[:_MOST_NAMED], *more])
    now = QDateTime.currentDateTime()
    timed = [f"{title}, run at {now.toString(pattern)}" for pattern in ("HH:mm", "HH:mm:ss", "HH:mm:ss.zzz")]
    return next((name for name in (title, *timed) if root.findGroup(name) is None), title)


def _differences(first: Sequence[QgsVectorLayer], layers: Sequence[QgsVectorLayer]) -> list[str]:
    """What the run of `layers` had that the `first` had not, in the words of the algorithm's form."""
    (before, tweets_before), (record, tweets) = _main_output(first), _main_output(layers)
    algorithm = QgsApplication.processingRegistry().algorithmById(f"tweetatlas:{record.get('algorithm')}")
    if not before or algorithm is None:
        return []
    differences = [counted(tweets, "tweet")] if tweets != tweets_before else []
    if record["algorithm"] != before["algorithm"]:
        return [algorithm.displayName(), *differences]
    for name, value in record["parameters"].items():
        if value != before["parameters"].get(name) and (definition := algorithm.parameterDefinition(name)):
            differences.append(_setting_text(definition, value))
    return differences


def _main_output(layers: Sequence[QgsVectorLayer]) -> tuple[dict[str, Any], int]:
    """The record of a run's tweets, and how many they are."""
    outputs = ((read_record(layer), layer.featureCount()) for layer in layers)
    return next((output for output in outputs if output[0].get("output") == "OUTPUT"), ({}, 0))


def _setting_text(definition: QgsProcessingParameterDefinition, value: Any) -> str:
    """Such as "distance 500 m"."""
    label, _, notes = definition.description().removesuffix(")").partition(" (")
    # The notes are a symbol from the paper, a unit, or both.
    unit = "".join(note for note in notes.split(", ")[-1:] if note.isascii() and note.islower())
    if isinstance(definition, QgsProcessingParameterEnum):
        value = definition.options()[value]
    elif isinstance(value, bool):
        value = "on" if value else "off"
    elif isinstance(value, (int, float)):
        value = f"{value:,g} {unit}".strip()
    return f"{label[:1].lower()}{label[1:]} {value}"
