"""What QGIS loads instead of the plugin where its requirements are not met. It must run on Python 3.9."""

from __future__ import annotations

from typing import Any

from qgis.core import Qgis, QgsMessageLog
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction, QMessageBox, QPushButton

from ..core.resources import ICON

_TITLE = "Tweet Atlas"


class StandInPlugin:
    """Has the plugin's button, which shows `message`. qgis_process prints the message."""

    def __init__(self, iface: Any, message: str) -> None:
        self.iface, self.message = iface, message
        self.action: QAction | None = None
        QgsMessageLog.logMessage(message, _TITLE, Qgis.MessageLevel.Critical, False)

    def initProcessing(self) -> None:
        """No algorithm could run."""

    def initGui(self) -> None:
        if self.iface is None:
            return
        self.action = QAction(QIcon(str(ICON)), _TITLE, self.iface.mainWindow())
        self.action.triggered.connect(self.show_message)
        self.iface.addPluginToMenu(f"&{_TITLE}", self.action)
        self.iface.addToolBarIcon(self.action)
        notice = self.iface.messageBar().createMessage(_TITLE, "This QGIS lacks something that it needs.")
        notice.layout().addWidget(QPushButton("What to do", clicked=self.action.trigger))
        self.iface.messageBar().pushWidget(notice, Qgis.MessageLevel.Warning)

    def show_message(self) -> None:
        box = QMessageBox(QMessageBox.Icon.Warning, _TITLE, self.message, parent=self.iface.mainWindow())
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def unload(self) -> None:
        if self.action is not None:
            self.iface.removePluginMenu(f"&{_TITLE}", self.action)
            self.iface.removeToolBarIcon(self.action)
            sip.delete(self.action)
            self.action = None
