"""The bar that starts an algorithm, and shows its progress, Cancel and messages."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from qgis.core import QgsApplication, QgsProcessingContext
from qgis.PyQt.QtCore import QTimer, pyqtSignal
from qgis.PyQt.QtGui import QHideEvent
from qgis.PyQt.QtWidgets import QProgressBar, QPushButton, QWidget

from .jobs import Job
from .messages import Level, Messages
from .parts import column, row

OnDone = Callable[[dict[str, Any], QgsProcessingContext], None]


class TaskBar(QWidget):
    """Runs one algorithm at a time, and takes no room until it has something to show.

    Closing the project, or the dialog that holds the bar, cancels the run. `stopped` is emitted when
    a run ends without a result, and then `failed` unless it was cancelled.
    """

    busyChanged = pyqtSignal(bool)
    failed = pyqtSignal(str)
    stopped = pyqtSignal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._job: Job | None = None
        self._on_done: OnDone | None = None
        self._progress, self._cancel = QProgressBar(), QPushButton("Cancel")
        self._cancel.setAutoDefault(False)
        self._cancel.clicked.connect(self.cancel)
        self.messages = Messages()
        self._timer = QTimer(self, interval=100, timeout=self._refresh)
        self.setLayout(column(row(self._progress, self._cancel, stretch=0), self.messages))
        self._show_progress(False)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def start(self, name: str, parameters: dict[str, Any], on_done: OnDone) -> None:
        """Replaces a run under way. `on_done(results, context)` runs on the main thread, on success only."""
        if self._job is not None:
            self._job.ended.disconnect(self._end)
            self._job.cancel()
        algorithm = QgsApplication.processingRegistry().algorithmById(f"tweetatlas:{name}")
        self._job, self._on_done = Job(), on_done
        self._job.ended.connect(self._end)
        self.destroyed.connect(self._job.cancel)
        self.messages.show_lines([])
        self._progress.setValue(0)
        self._progress.setFormat(f"{algorithm.displayName()}: %p%")
        self._show_progress(True)
        self._job.start(algorithm, parameters)

    def cancel(self) -> None:
        if self._job is not None:
            self._cancel.setEnabled(False)
            self._job.cancel()

    def show_message(self, text: str, error: bool = False) -> None:
        """Replace the messages with one of the caller's; "" clears them."""
        self.messages.show_lines([(Level.ERROR if error else Level.INFO, text)] if text else [])

    def hideEvent(self, event: QHideEvent) -> None:
        if self.window().isHidden() and self.window().inherits("QDialog"):
            self.cancel()

    def _show_progress(self, busy: bool) -> None:
        self._progress.setVisible(busy)
        self._cancel.setVisible(busy)
        self._cancel.setEnabled(True)
        if busy:
            self._timer.start()
        else:
            self._timer.stop()
        self.busyChanged.emit(busy)

    def _refresh(self) -> None:
        if self._job is not None:
            self._progress.setValue(int(self._job.log.progress()))
            self.messages.show_lines(self._job.log.lines[:])

    def _end(self, succeeded: bool) -> None:
        self._refresh()
        job, on_done, self._job, self._on_done = self._job, self._on_done, None, None
        self._show_progress(False)
        if job is None or on_done is None:
            return
        if succeeded:
            on_done(job.results, job.context)
            return
        self.stopped.emit()
        if job.cancelled:
            self.show_message("Cancelled.")
        else:
            self.failed.emit("\n".join(text for level, text in job.log.lines if level is Level.ERROR))
