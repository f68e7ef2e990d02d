"""A layer's CRS, kept whole.

QGIS caches each CRS that it makes, and empties a cached one when the thread that made it ends, as a
pooled thread does after 30 idle seconds. Every layer that shares that CRS then has a name for it and no
definition. A CRS that has left the cache is not emptied.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from qgis.core import QgsCoordinateReferenceSystem, QgsTask, QgsVectorLayer

from ...core.errors import TweetAtlasError


@contextmanager
def own_crs_cache() -> Iterator[None]:
    """Work that takes no emptied CRS from QGIS's cache, and leaves none there to be emptied."""
    QgsCoordinateReferenceSystem.invalidateCache()
    try:
        yield
    finally:
        QgsCoordinateReferenceSystem.invalidateCache()


def forget_crs_of_ended_task(_task_id: int, status: int) -> None:
    """For the task manager's `statusChanged`. Any task may have opened a file, a native algorithm too."""
    if QgsTask.TaskStatus(status) in (QgsTask.TaskStatus.Complete, QgsTask.TaskStatus.Terminated):
        QgsCoordinateReferenceSystem.invalidateCache()


def whole_crs(layer: QgsVectorLayer) -> QgsCoordinateReferenceSystem:
    """The layer's CRS, made again if other work has had it emptied. Call this on the main thread."""
    crs = layer.crs()
    is_as_stored = layer.isValid() and crs == layer.dataProvider().crs()
    # Out of the cache, it cannot be emptied later either.
    QgsCoordinateReferenceSystem.invalidateCache()
    if not crs.isValid() or crs.toWkt():
        return crs
    renewed = QgsCoordinateReferenceSystem(crs.authid())
    if not renewed.isValid() and is_as_stored:
        options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
        options.skipCrsValidation = True
        renewed = QgsVectorLayer(layer.source(), "", layer.providerType(), options).crs()
    if not renewed.toWkt():
        raise TweetAtlasError(
            f'QGIS has lost the CRS of "{layer.name()}". Set it again in its properties, under Source.'
        )
    return renewed
