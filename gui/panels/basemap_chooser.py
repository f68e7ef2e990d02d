"""The dock's basemap button."""

from __future__ import annotations

from qgis.core import QgsNetworkAccessManager, QgsProject
from qgis.PyQt.QtCore import QObject, QUrl, pyqtSignal
from qgis.PyQt.QtNetwork import QNetworkReply, QNetworkRequest

from ..layers.basemap import TILE_URL, add_basemap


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
