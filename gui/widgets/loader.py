"""Reading results for the dock's lists without holding up the window."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from qgis.PyQt.QtCore import QObject, Qt, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QProgressBar, QWidget

from ...core.errors import TweetAtlasError
from ...core.progress import Progress
from .parts import button, row


class Loader(QObject):
    """Only the latest request is answered. Call `close` before the loader is deleted."""

    loaded = pyqtSignal(object)
    failed = pyqtSignal(str)
    busyChanged = pyqtSignal(bool)
    _asked = pyqtSignal(object)
    _ended = pyqtSignal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._request: object = None
        self.share = 0.0
        self._asked.connect(self._start, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._request is not None

    def load(self, read: Callable[[Progress], Any]) -> None:
        """Starts when the window is idle: until then, its every call into Qt would wait for the GIL."""
        self._request, self.share = read, 0.0
        self._asked.emit(read)
        self.busyChanged.emit(True)

    def cancel(self) -> None:
        self._request = None
        self.busyChanged.emit(False)

    def close(self) -> None:
        self.cancel()
        self._thread.shutdown()

    def _start(self, read: Callable[[Progress], Any]) -> None:
        if read is self._request:
            progress = Progress(partial(setattr, self, "share"), lambda: read is not self._request).quiet()
            self._thread.submit(read, progress).add_done_callback(partial(self._ended.emit, read))

    def _deliver(self, request: object, future: Future) -> None:
        if request is not self._request:
            return
        self.cancel()
        try:
            self.loaded.emit(future.result())
        except TweetAtlasError as error:
            self.failed.emit(str(error))
        except MemoryError:
            self.failed.emit("QGIS is out of memory. Filter the tweets to a shorter time or a smaller area.")


class LoaderBar(QWidget):
    """A loader's progress and Cancel. It appears only for work that takes a noticeable time."""

    def __init__(self, loader: Loader, doing: str) -> None:
        super().__init__()
        self._loader, self._progress = loader, QProgressBar(format=f"{doing}: %p%")
        self._timer = QTimer(self, interval=300, timeout=self._refresh)
        self.cancel_button = button("Cancel", loader.cancel)
        self.setLayout(row(self._progress, self.cancel_button, stretch=0))
        loader.busyChanged.connect(self._follow)
        self.hide()

    def _follow(self, busy: bool) -> None:
        if busy:
            self._timer.start()
        else:
            self._timer.stop()
            self.hide()

    def _refresh(self) -> None:
        self._progress.setValue(int(100 * self._loader.share))
        self.show()
