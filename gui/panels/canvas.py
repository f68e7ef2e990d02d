"""What the dock does on the map: zooming, picking, playing back and the basemap."""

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
    QgsNetworkAccessManager,
    QgsPointXY,
    QgsProject,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.gui import QgsMapCanvas, QgsMapTool, QgsMapToolEmitPoint
from qgis.PyQt.QtCore import QDateTime, QObject, QTimeZone, QUrl, pyqtSignal
from qgis.PyQt.QtNetwork import QNetworkReply, QNetworkRequest
from qgis.PyQt.QtWidgets import QDockWidget, QToolButton

from ..layers.basemap import TILE_URL, add_basemap
from .widgets import tool

_SAMPLE = 500
_CLOSEST_SCALE = 4_000
_FRAMES = 200


def zoom_to(canvas: QgsMapCanvas, layer: QgsVectorLayer, fids: Sequence[int], margin: float = 1.2) -> None:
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
        step = next((step for step in (600, 3600, 21600) if length / step <= _FRAMES), 86400)
        ends = period[0] // step * step, (period[1] // step + 1) * step
        moments = (QDateTime.fromSecsSinceEpoch(int(end), QTimeZone.utc()) for end in ends)
        controller.setNavigationMode(Qgis.TemporalNavigationMode.Animated)
        controller.setTemporalExtents(QgsDateTimeRange(*moments))
        controller.setFrameDuration(QgsInterval(step / 60, Qgis.TemporalUnit.Minutes))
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


class BasemapChooser(QObject):
    """Adds the world map at once, and puts the street map in its place if its server answers."""

    offline = pyqtSignal()

    def __init__(self, parent: QObject, tile_url: str = TILE_URL) -> None:
        super().__init__(parent)
        self._first_tile = QUrl(tile_url.format(z=0, x=0, y=0))

    def add_world_map(self) -> None:
        add_basemap(QgsProject.instance(), online=False)

    def add_best(self) -> None:
        self.add_world_map()
        reply = QgsNetworkAccessManager.instance().head(QNetworkRequest(self._first_tile))
        reply.setParent(self)
        reply.finished.connect(self._answered)
        QgsProject.instance().cleared.connect(reply.deleteLater)

    def _answered(self) -> None:
        reply = self.sender()
        reply.deleteLater()
        if reply.error() == QNetworkReply.NetworkError.NoError:
            add_basemap(QgsProject.instance(), online=True)
        else:
            self.offline.emit()
