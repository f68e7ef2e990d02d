"""A layer's tweets kept in memory, so that only the first question about them has to wait."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from threading import Lock

import numpy as np
from qgis.core import QgsProcessingFeatureSourceDefinition, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, pyqtSignal, pyqtSlot

from ...core.briefing.search import TweetSearch
from ...core.errors import TweetAtlasError
from ...core.progress import Progress
from .reading import find_fields, read_tweets
from .record import read_record
from .source import Source

_ROLES = ("text", "time", "user")


class SearchCache(QObject):
    """Holds the last layer asked for, until the user changes it. Then `forgotten` is emitted."""

    forgotten = pyqtSignal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._key: object = None
        self._read: Callable[[Progress], TweetSearch] | None = None
        self._links: list[object] = []

    def reader(
        self, layer: QgsVectorLayer, parameters: Mapping[str, str], selected_only: bool = False
    ) -> Callable[[Progress], TweetSearch]:
        """What gives the tweets on any thread. `parameters` may name TEXT_FIELD and the like."""
        if read_record(layer).get("archive_tweets"):
            raise TweetAtlasError(
                "This needs every tweet, and the results of an archive hold only some. Import the tweets "
                "of the period and area that you want, and work on those."
            )
        chosen = {role: parameters.get(f"{role.upper()}_FIELD", "") for role in _ROLES}
        key = layer.id(), chosen, selected_only
        if self._read is None or key != self._key:
            self._let_go()
            source = Source(layer, QgsProcessingFeatureSourceDefinition(layer.id(), selected_only))
            self._key, self._read = key, _read_once(source, chosen)
            signals = [layer.layerModified, layer.afterRollBack, layer.afterCommitChanges, layer.crsChanged]
            signals += [layer.subsetStringChanged, layer.dataSourceChanged, layer.willBeDeleted]
            signals += [layer.selectionChanged] if selected_only else []
            self._links = [signal.connect(self.forget) for signal in signals]
        return self._read

    @pyqtSlot()
    def forget(self) -> None:
        self._let_go()
        self.forgotten.emit()

    def _let_go(self) -> None:
        for link in self._links:
            QObject.disconnect(link)
        self._read, self._links = None, []


def _read_once(source: Source, chosen: dict[str, str]) -> Callable[[Progress], TweetSearch]:
    kept: list[TweetSearch] = []
    lock = Lock()

    def read(progress: Progress) -> TweetSearch:
        with lock:
            if not kept:
                fields = find_fields(source, chosen)
                tweets, rows = read_tweets(source, fields, progress.part(0, 0.9))
                precision = rows.columns.get("precision", np.empty(0, object))
                mentioned = int(((precision == "text") | (precision == "profile")).sum())
                kept.append(TweetSearch(tweets, progress.part(0.9, 1), mentioned))
        return kept[0]

    return read
