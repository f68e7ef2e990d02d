"""The dock's basemap button."""

from __future__ import annotations

from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsNetworkAccessManager,
    QgsProject,
    QgsTask,
)
from qgis.PyQt.QtCore import QObject, QUrl, pyqtSignal
from qgis.PyQt.QtNetwork import QNetworkReply, QNetworkRequest

from ...core.progress import Progress
from ..layers.project.basemap import TILE_URL, add_basemap


class BasemapChooser(QObject):
    """Adds the world map first, and puts the street map in its place if its server answers."""

    offline = pyqtSignal()
    failed = pyqtSignal(str)

    def __init__(self, parent: QObject, tile_url: str = TILE_URL) -> None:
        super().__init__(parent)
        self._first_tile = QUrl(tile_url.format(z=0, x=0, y=0))
        self._unpacking: QgsTask | None = None
        self._wants_tiles = False
        QgsProject.instance().cleared.connect(self._cancel)

    def add_world_map(self) -> None:
        self._add(wants_tiles=False)

    def add_best(self) -> None:
        self._add(wants_tiles=True)

    def _add(self, wants_tiles: bool) -> None:
        from ..export.world_map import unpack_world_map, world_map_folder

        self._wants_tiles = wants_tiles
        folder, wgs84 = world_map_folder(), QgsCoordinateReferenceSystem("EPSG:4326")
        if folder.exists():
            self._show()
        elif self._unpacking is None:
            self._unpacking = task = QgsTask.fromFunction(
                "Unpacking the world map",
                lambda task: unpack_world_map(
                    folder, wgs84, Progress(lambda share: task.setProgress(100 * share), task.isCanceled)
                ),
                on_finished=lambda *_: None,
                flags=QgsTask.Flag.CanCancel | QgsTask.Flag.CancelWithoutPrompt | QgsTask.Flag.Silent,
            )
            task.taskCompleted.connect(self._show)
            task.taskTerminated.connect(self._stopped)
            QgsApplication.taskManager().addTask(task)

    def _show(self) -> None:
        self._unpacking = None
        add_basemap(QgsProject.instance(), online=False)
        if self._wants_tiles:
            reply = QgsNetworkAccessManager.instance().head(QNetworkRequest(self._first_tile))
            reply.setParent(self)
            reply.finished.connect(self._answered)
            QgsProject.instance().cleared.connect(reply.deleteLater)

    def _cancel(self) -> None:
        if self._unpacking is not None:
            self._unpacking.cancel()

    def _stopped(self) -> None:
        task, self._unpacking = self._unpacking, None
        if task is not None and task.exception is not None and not task.isCanceled():
            self.failed.emit(f"The world map could not be unpacked into your QGIS profile: {task.exception}")

    def _answered(self) -> None:
        reply = self.sender()
        reply.deleteLater()
        if reply.error() == QNetworkReply.NetworkError.NoError:
            add_basemap(QgsProject.instance(), online=True)
        else:
            self.offline.emit()
