"""Processing algorithms as background tasks, with their progress and messages."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from qgis.core import (
    QgsApplication,
    QgsMapLayer,
    QgsProcessingAlgorithm,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
    QgsTask,
)
from qgis.PyQt.QtCore import QEventLoop, QObject, QTimer, pyqtSignal
from qgis.PyQt.QtGui import QHideEvent
from qgis.PyQt.QtWidgets import QProgressBar, QPushButton, QWidget

from .messages import Level, Messages
from .parts import column, row

OnDone = Callable[[dict[str, Any], QgsProcessingContext], None]

# A task borrows its context and feedback, so they are held here, whatever becomes of the widget.
_running: set[_Job] = set()


class Log(QgsProcessingFeedback):
    """Written to by the task's thread, and read by the window's."""

    def __init__(self) -> None:
        super().__init__(False)
        self.lines: list[tuple[Level, str]] = []

    def pushInfo(self, text: str) -> None:
        self.lines.append((Level.INFO, text))

    def pushWarning(self, text: str) -> None:
        self.lines.append((Level.WARNING, text))

    def reportError(self, text: str, fatalError: bool = False) -> None:
        self.lines.append((Level.ERROR, text))


class _Job(QObject):
    ended = pyqtSignal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.context, self.log = QgsProcessingContext(), Log()
        self.context.setProject(QgsProject.instance())
        self.results: dict[str, Any] = {}
        self.cancelled = False
        self._task: QgsProcessingAlgRunnerTask | None = None

    def start(self, algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any]) -> None:
        valid, message = algorithm.checkParameterValues(parameters, self.context)
        if not valid:
            self.log.reportError(message)
            self.ended.emit(False)
            return
        flags = QgsTask.Flag.CanCancel | QgsTask.Flag.Silent
        task = QgsProcessingAlgRunnerTask(algorithm, parameters, self.context, self.log, flags)
        # A task that fails to prepare cancels itself, and would never report.
        if task.isCanceled():
            self.ended.emit(False)
            return
        self._task = task
        _running.add(self)
        task.executed.connect(self._end)
        QgsProject.instance().cleared.connect(self.cancel)
        QgsApplication.taskManager().addTask(task)

    def cancel(self) -> None:
        self.cancelled = True
        if self._task is not None:
            self._task.cancel()

    def _end(self, succeeded: bool, results: dict[str, Any]) -> None:
        QgsProject.instance().cleared.disconnect(self.cancel)
        self._task, self.results = None, results
        self.cancelled |= self.log.isCanceled()
        _running.discard(self)
        self.ended.emit(succeeded and not self.cancelled)


def stop_all() -> None:
    """Cancel every run and wait for it, since none may outlive the plugin's code."""
    while _running:
        job, loop = next(iter(_running)), QEventLoop()
        job.ended.connect(loop.quit)
        for other in list(_running):
            other.cancel()
        if job in _running:
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)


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
        self._job: _Job | None = None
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
        self._job, self._on_done = _Job(), on_done
        self._job.ended.connect(self._end)
        self.destroyed.connect(self._job.cancel)
        self.messages.show_lines([])
        self._progress.setValue(0)
        self._progress.setFormat(f"{algorithm.displayName()}: %p%")
        self._show_progress(True)
        self._job.start(algorithm, {key: _by_id(value) for key, value in parameters.items()})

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


def _by_id(value: Any) -> Any:
    """A layer may be removed while the task waits its turn; its id is safe to hold."""
    in_project = isinstance(value, QgsMapLayer) and QgsProject.instance().mapLayer(value.id()) is not None
    return value.id() if in_project else value
