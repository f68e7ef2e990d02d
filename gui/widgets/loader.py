"""Reading results for the dock's lists without holding up the window."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QObject, Qt, pyqtSignal

from ...core.errors import TweetAtlasError
from ...core.progress import Progress


class Loader(QObject):
    """Only the latest request is answered. Call `close` before the loader is deleted."""

    loaded = pyqtSignal(object)
    failed = pyqtSignal(str)
    _asked = pyqtSignal(object)
    _ended = pyqtSignal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._request: object = None
        self._asked.connect(self._start, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._request is not None

    def load(self, read: Callable[[Progress], Any]) -> None:
        """Starts when the window is idle: until then, its every call into Qt would wait for the GIL."""
        self._request = read
        self._asked.emit(read)

    def cancel(self) -> None:
        self._request = None

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown()

    def _start(self, read: Callable[[Progress], Any]) -> None:
        if read is self._request:
            progress = Progress(is_cancelled=lambda: read is not self._request).quiet()
            self._thread.submit(read, progress).add_done_callback(partial(self._ended.emit, read))

    def _deliver(self, request: object, future: Future) -> None:
        if request is not self._request:
            return
        self._request = None
        try:
            self.loaded.emit(future.result())
        except TweetAtlasError as error:
            self.failed.emit(str(error))
