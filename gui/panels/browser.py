"""What the lists of events and of local tweets share: following one result and its layers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from qgis.core import QgsVectorLayer
from qgis.PyQt import sip
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSlot
from qgis.PyQt.QtWidgets import QWidget

from ...core.errors import TweetAtlasError
from ...core.progress import Progress
from ..layers.project.results import Result
from ..widgets.loader import Loader
from .canvas import Picker
from .workspace import Workspace

# QGIS holds up the window to select more than this, so the window gets a turn before we read their ids.
_MOST_TO_FOLLOW_AT_ONCE = 50_000


class Browser(QWidget):
    """`index` is the result as arrays, or None while there is none or it is being read.

    `MAIN` is the output without which there is nothing to list, and that a click on the map picks from.
    """

    MAIN: ClassVar[str]

    def __init__(self, workspace: Workspace, pick_tip: str) -> None:
        super().__init__()
        self.workspace, self.canvas = workspace, workspace.iface.mapCanvas()
        self.result: Result | None = None
        self.index: Any = None
        self.loader = Loader(self)
        self.picker = Picker(self.canvas, lambda: self.layer(self.MAIN), pick_tip)
        self._selecting, self._picked_in = False, ""
        self._breather = QTimer(self, singleShot=True, interval=100, timeout=self._follow)
        self._links: list[Any] = []
        self._stale = QTimer(self, singleShot=True, timeout=self._reload)
        self.loader.loaded.connect(self._loaded)
        self.loader.failed.connect(lambda text: workspace.tasks.show_message(text, error=True))

    def reader(self) -> Callable[[Progress], Any]:
        """Take snapshots of the layers, and return what makes an index of them in the background."""
        raise NotImplementedError

    def fill(self) -> None:
        """Show `index`."""
        raise NotImplementedError

    def follow_map(self, output: str, fids: np.ndarray) -> None:
        """The user selected these features of one of the result's layers."""
        raise NotImplementedError

    def layer(self, output: str) -> QgsVectorLayer | None:
        return self.result.layer(output) if self.result else None

    def show_result(self, result: Result | None) -> None:
        if result == self.result:
            return
        for link in self._links:
            QObject.disconnect(link)
        self.result, self._links = result, []
        for layer in result.layers().values() if result else ():
            self._links += [
                layer.selectionChanged.connect(self._selected),
                layer.subsetStringChanged.connect(self._stale.start),
                layer.afterCommitChanges.connect(self._stale.start),
            ]
        self._reload()

    def select(self, output: str, fids: np.ndarray) -> None:
        """Select on the map, without hearing of it again."""
        if (layer := self.layer(output)) is not None:
            self._selecting = True
            layer.selectByIds(fids.tolist())
            self._selecting = False

    def release(self) -> None:
        self.show_result(None)
        self.loader.close()
        self.canvas.unsetMapTool(self.picker)
        sip.delete(self.picker)

    def refresh(self) -> None:
        """Read the layers again, and meanwhile go on showing what was read before."""
        try:
            if self.layer(self.MAIN) is not None:
                self.loader.load(self.reader())
        except TweetAtlasError as error:
            self.loader.failed.emit(str(error))

    def _reload(self) -> None:
        self.loader.cancel()
        self._loaded(None)
        self.refresh()

    def _loaded(self, index: Any) -> None:
        self.index = index
        self.fill()

    # Declared without arguments, or PyQt would first make lists of every id selected and deselected.
    @pyqtSlot()
    def _selected(self) -> None:
        if self.result is None or self._selecting:
            return
        layer = self.sender()
        self._picked_in = next(output for output, key in self.result.layer_ids.items() if key == layer.id())
        if layer.selectedFeatureCount() > _MOST_TO_FOLLOW_AT_ONCE:
            self._breather.start()
        else:
            self._follow()

    def _follow(self) -> None:
        if self.index is not None and (layer := self.layer(self._picked_in)) is not None:
            self.follow_map(self._picked_in, np.array(layer.selectedFeatureIds(), np.int64))
