"""One run of a Processing algorithm as a background task, and its log."""

from __future__ import annotations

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
from qgis.PyQt.QtCore import QEventLoop, QObject, pyqtSignal

from .messages import Level

# A task borrows its context and feedback, so they are held here, whatever becomes of the widget.
_running: set[Job] = set()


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


class Job(QObject):
    ended = pyqtSignal(bool)

    def __init__(self) -> None:
        super().__init__()
        self.context, self.log = QgsProcessingContext(), Log()
        self.context.setProject(QgsProject.instance())
        self.results: dict[str, Any] = {}
        self.cancelled = False
        self._task: QgsProcessingAlgRunnerTask | None = None

    def start(self, algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any]) -> None:
        parameters = {name: _by_id(value) for name, value in parameters.items()}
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


def _by_id(value: Any) -> Any:
    """A layer may be removed while the task waits its turn; its id is safe to hold."""
    in_project = isinstance(value, QgsMapLayer) and QgsProject.instance().mapLayer(value.id()) is not None
    return value.id() if in_project else value
