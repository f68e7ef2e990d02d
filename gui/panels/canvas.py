"""What the dock does on the map: zooming, picking and playing back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsDateTimeRange,
    QgsFeatureRequest,
    QgsInterval,
    QgsPointXY,
    QgsProject,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.gui import QgsMapCanvas, QgsMapTool, QgsMapToolEmitPoint
from qgis.PyQt.QtCore import QDateTime, QTimeZone
from qgis.PyQt.QtWidgets import QDockWidget, QToolButton

from ...core.durations import DAY, HOUR, MINUTE
from ..widgets.parts import tool

_SAMPLE = 500
_CLOSEST_SCALE = 4_000
_FRAMES = 200


def zoom_to(
    canvas: QgsMapCanvas, layer: QgsVectorLayer, fids: Sequence[int] | np.ndarray, margin: float = 1.2
) -> None:
    """Show most of these features: a few far-off ones would shrink the rest to a dot."""
    sample = [int(fid) for fid in fids[:: max(len(fids) // _SAMPLE, 1)]]
    features = layer.getFeatures(QgsFeatureRequest().setFilterFids(sample).setNoAttributes())
    boxes = [feature.geometry().boundingBox() for feature in features if feature.hasGeometry()]
    if boxes:
        corners = np.array(
            [(box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()) for box in boxes]
        )
        away = np.linalg.norm(corners - np.median(corners, axis=0), axis=1)
        near = corners[away <= 2 * np.percentile(away, 90)]
        extent = QgsRectangle(*near[:, :2].min(axis=0), *near[:, 2:].max(axis=0))
    else:
        extent = layer.extent()
    if extent.isNull():
        return
    extent = canvas.mapSettings().layerExtentToOutputExtent(layer, extent)
    extent.scale(margin)
    canvas.setExtent(extent)
    if extent.isEmpty() or canvas.scale() < _CLOSEST_SCALE:
        canvas.zoomScale(_CLOSEST_SCALE)
    canvas.refresh()


def bring_into_view(canvas: QgsMapCanvas, layer: QgsVectorLayer) -> None:
    """Move the map only if it shows some other part of the world."""
    extent = canvas.mapSettings().layerExtentToOutputExtent(layer, layer.extent())
    if layer.isSpatial() and not canvas.extent().intersects(extent):
        zoom_to(canvas, layer, range(1, layer.featureCount() + 1))


def settle_new_project(iface: Any) -> None:
    """Call after a project's first layer. In degrees, as QGIS would leave it, a city looks squashed."""
    iface.layerTreeCanvasBridge().setCanvasLayers()
    project = QgsProject.instance()
    if project.crs().authid() == "EPSG:4326":
        project.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"), True)
    labelling = project.labelingEngineSettings()
    labelling.setFlag(Qgis.LabelingFlag.UsePartialCandidates, False)
    project.setLabelingEngineSettings(labelling)


def play_back(iface: Any, period: tuple[float, float] | None) -> None:
    """Play a period, in seconds since 1970, in the Temporal Controller. None shows all times again."""
    controller = iface.mapCanvas().temporalController()
    controller.pause()
    if period is None:
        controller.setNavigationMode(Qgis.TemporalNavigationMode.Disabled)
    else:
        length = period[1] - period[0]
        step = next((step for step in (10 * MINUTE, HOUR, 6 * HOUR) if length / step <= _FRAMES), DAY)
        ends = period[0] // step * step, (period[1] // step + 1) * step
        moments = (QDateTime.fromSecsSinceEpoch(int(end), QTimeZone.utc()) for end in ends)
        controller.setNavigationMode(Qgis.TemporalNavigationMode.Animated)
        controller.setTemporalExtents(QgsDateTimeRange(*moments))
        controller.setFrameDuration(QgsInterval(step / MINUTE, Qgis.TemporalUnit.Minutes))
        controller.rewindToStart()
        controller.playForward()
    if controls := iface.mainWindow().findChild(QDockWidget, "Temporal Controller"):
        controls.setVisible(period is not None)


class Picker(QgsMapToolEmitPoint):
    """A map tool, with its `button`, that selects what is clicked in one layer."""

    def __init__(self, canvas: QgsMapCanvas, layer: Callable[[], QgsVectorLayer | None], tip: str) -> None:
        super().__init__(canvas)
        self._layer = layer
        self.button: QToolButton = tool("mActionSelect.svg", tip, checkable=True)
        self.setButton(self.button)
        self.button.clicked.connect(self._switch)
        self.canvasClicked.connect(self._pick)

    def _switch(self, on: bool) -> None:
        if on:
            self.canvas().setMapTool(self)
        else:
            self.canvas().unsetMapTool(self)

    def _pick(self, point: QgsPointXY) -> None:
        if (layer := self._layer()) is not None:
            side = 3 * QgsMapTool.searchRadiusMU(self.canvas())
            layer.selectByRect(
                self.toLayerCoordinates(layer, QgsRectangle.fromCenterAndSize(point, side, side))
            )
