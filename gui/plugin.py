"""Menus and registration."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from qgis.core import QgsApplication, QgsProject, QgsSettings
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QAction

from .extras_folder import activate
from .layers.crs import forget_crs_of_ended_task
from .toolbox.provider import Provider

if TYPE_CHECKING:
    from .panels.dock import Dock

_MENU = "&Tweet Atlas"
_WAS_OPEN = "tweet_atlas/dock_open"


class TweetAtlasPlugin:
    """`dock` is None until the user first opens it."""

    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: Provider | None = None
        self.action: QAction | None = None
        self.dock: Dock | None = None

    def initProcessing(self) -> None:
        if self.provider is None:
            activate()
            self.provider = Provider()
            QgsApplication.processingRegistry().addProvider(self.provider)
            QgsApplication.taskManager().statusChanged.connect(forget_crs_of_ended_task)

    def initGui(self) -> None:
        self.initProcessing()
        if self.iface is None or self.provider is None:
            return
        self.action = QAction(self.provider.icon(), "Tweet Atlas", self.iface.mainWindow())
        self.action.setObjectName("tweetAtlasAction")
        self.action.setToolTip("Tweet Atlas: find events and local topics in tweets")
        self.action.setCheckable(True)
        self.action.triggered.connect(self.show_dock)
        self.iface.addPluginToMenu(_MENU, self.action)
        self.iface.addToolBarIcon(self.action)
        for signal in self._playback_signals():
            signal.connect(self._update_playback)
        if QgsSettings().value(_WAS_OPEN, False, bool):
            self.show_dock()

    def show_dock(self, visible: bool = True) -> None:
        if self.dock is None and self.action is not None:
            from .panels.dock import Dock

            self.dock = Dock(self.iface)
            self.iface.addTabifiedDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock, [], True)
            window = self.iface.mainWindow()
            window.restoreDockWidget(self.dock)
            if not QgsSettings().contains(_WAS_OPEN):
                window.resizeDocks([self.dock], [self.dock.sizeHint().width()], Qt.Orientation.Horizontal)
            self.dock.visibilityChanged.connect(self.action.setChecked)
        if self.dock is not None:
            self.dock.setUserVisible(visible)

    def unload(self) -> None:
        if self.dock is not None:
            from .widgets.jobs import stop_all

            stop_all()
            QgsSettings().setValue(_WAS_OPEN, not self.dock.isHidden())
            self.dock.release()
            self.iface.removeDockWidget(self.dock)
            # Deleted later, the dock would go on answering the project's signals beside its successor.
            sip.delete(self.dock)
        if self.action is not None:
            for signal in self._playback_signals():
                signal.disconnect(self._update_playback)
            self.iface.removePluginMenu(_MENU, self.action)
            self.iface.removeToolBarIcon(self.action)
            sip.delete(self.action)
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
            QgsApplication.taskManager().statusChanged.disconnect(forget_crs_of_ended_task)
        self.provider = self.action = self.dock = None

    def _playback_signals(self) -> tuple[Any, Any]:
        return QgsProject.instance().layersAdded, self.iface.mapCanvas().temporalRangeChanged

    def _update_playback(self, *_: object) -> None:
        from .styles.playback import update_playback

        playing = self.iface.mapCanvas().mapSettings().isTemporal()
        update_playback(QgsProject.instance().mapLayers().values(), playing)
