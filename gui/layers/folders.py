"""The folders that the dock's runs write to."""

from __future__ import annotations

import re
from pathlib import Path

from qgis.core import QgsApplication, QgsMapLayer, QgsProject

from ...core.errors import TweetAtlasError
from ...core.phrasing import numbered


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
