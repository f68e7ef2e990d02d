"""The bar that offers to install missing optional packages."""

from __future__ import annotations

from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QFrame, QGridLayout, QLabel, QLineEdit, QProgressBar, QPushButton, QWidget

from ...core.extras import Extra, missing
from ..extras_installer import Installer
from .parts import NOTICE_STYLE


class InstallBar(QFrame):
    """Hidden until `offer` names a package that is missing."""

    installed = pyqtSignal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._modules: tuple[str, ...] = ()
        self._installer = Installer(self)
        self.message = QLabel(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.button = QPushButton(autoDefault=False)
        self.command = QLineEdit(readOnly=True)
        self._busy = QProgressBar(maximum=0, textVisible=False, maximumHeight=6)
        self.setObjectName("installBar")
        self.setStyleSheet(f"#installBar {{ {NOTICE_STYLE} }}")
        grid = QGridLayout(self)
        grid.addWidget(self.message, 0, 0)
        grid.addWidget(self.button, 0, 1, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(self._busy, 1, 0, 1, 2)
        grid.addWidget(self.command, 2, 0, 1, 2)
        grid.setColumnStretch(0, 1)
        self.button.clicked.connect(self._pressed)
        self._installer.stepped.connect(self._working)
        self._installer.succeeded.connect(self._succeeded)
        self._installer.failed.connect(self._failed)
        self.hide()

    def offer(self, *module_names: str) -> None:
        """Show the bar if any of these is missing. An installation under way stays in view."""
        self._modules = module_names
        if self._installer.running:
            return
        needs = ", ".join(f"{extra.module} ({extra.purpose})" for extra in self._missing())
        self._show(f"This needs what QGIS does not include: {needs}.", "Install")
        self.button.setToolTip("Downloads with pip into your QGIS profile. QGIS itself is not changed.")
        self.setVisible(bool(needs))

    def _missing(self) -> list[Extra]:
        return missing(*self._modules) if self._modules else []

    def _pressed(self) -> None:
        if self._installer.running:
            self._installer.cancel()
        elif extras := self._missing():
            self._installer.start(extras)
        else:
            self._succeeded()

    def _working(self, step: str) -> None:
        self._show(step, "Cancel")
        self._busy.show()

    def _succeeded(self) -> None:
        self.offer(*self._modules)
        self.installed.emit()

    def _failed(self, reason: str) -> None:
        advice, command = self._installer.advice(self._missing())
        self.command.setText(command)
        self.command.setCursorPosition(0)
        self._show(f"{reason}\nNothing was changed. {advice}", "Try again")
        self.command.show()

    def _show(self, message: str, action: str) -> None:
        self.message.setText(message)
        self.button.setText(action)
        self._busy.hide()
        self.command.hide()
