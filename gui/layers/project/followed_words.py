"""Questions on the Words page: a layer's tweets kept in memory, and each answer as layers."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from threading import Lock

import numpy as np
import shapely
from qgis.core import (
    QgsGeometry,
    QgsLayerTreeGroup,
    QgsMultiPoint,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QObject, pyqtSignal, pyqtSlot

from ....core.arrays import even_steps
from ....core.briefing.following import Followed
from ....core.briefing.search import TweetSearch
from ....core.errors import TweetAtlasError
from ....core.progress import Progress
from ....core.projection import WGS84
from ....core.tweets import Tweets
from ...styles.words import style_matches, style_shares
from ...toolbox.follow_words import share_columns
from ..reading.source import Source
from ..reading.tweets import find_fields, read_tweets
from ..record import read_record
from ..writing.columns import TEXT, TIME, Column, fields_of
from ..writing.sinks import Sink, as_geometries
from .results import insert_group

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


_QUERY_KEY = "tweet_atlas/words"
# Features are made while the window waits. Further tweets are drawn too, as one feature without map tips.
_MOST_FEATURES = 3_000


def show_answer(tweets: Tweets, followed: Followed, title: str) -> list[QgsVectorLayer]:
    """Returns the layer of tweets and that of areas, whose feature ids are the areas' numbers plus 1."""
    remove_answer()
    rows = followed.rows[tweets.located[followed.rows]]
    single = rows[even_steps(len(rows), _MOST_FEATURES)]
    rest = np.setdiff1d(rows, single, assume_unique=True)
    shapes = shapely.points(tweets.lon[single], tweets.lat[single])
    columns = [
        Column(name, kind, [*values[single], np.nan if kind == TIME else None])
        for name, kind, values in (
            ("text", TEXT, tweets.text),
            ("user", TEXT, tweets.user),
            ("time", TIME, tweets.time),
        )
        if values is not None
    ]
    geometries = as_geometries(shapes) + [_multipoint(tweets.lon[rest], tweets.lat[rest])] * bool(len(rest))
    matches = _memory_layer("MultiPoint", "Matching tweets", columns, geometries)
    style_matches(matches, playable=False)
    shares = _memory_layer(
        "MultiPolygon", "Share of authors", share_columns(followed), as_geometries(followed.areas.shapes)
    )
    style_shares(shares, followed)
    group = insert_group(title, [matches, shares])
    group.setCustomProperty(_QUERY_KEY, followed.query)
    group.findLayer(shares).setExpanded(True)
    return [matches, shares]


def answer_group() -> QgsLayerTreeGroup | None:
    groups = QgsProject.instance().layerTreeRoot().findGroups(True)
    return next((group for group in groups if group.customProperty(_QUERY_KEY)), None)


def remove_answer() -> str:
    """Returns the words that it answered, which a saved project keeps though it loses the layers' content."""
    if (group := answer_group()) is None:
        return ""
    query = group.customProperty(_QUERY_KEY)
    ours = [
        node.layerId()
        for node in group.findLayers()
        if node.layer() and node.layer().customProperty(_QUERY_KEY)
    ]
    QgsProject.instance().removeMapLayers(ours)
    if group.children():
        group.removeCustomProperty(_QUERY_KEY)
    else:
        group.parent().removeChildNode(group)
    return query


def is_answer(layer: QgsVectorLayer) -> bool:
    return bool(layer.customProperty(_QUERY_KEY))


def _memory_layer(
    kind: str, name: str, columns: list[Column], geometries: list[QgsGeometry]
) -> QgsVectorLayer:
    layer = QgsVectorLayer(f"{kind}?crs={WGS84}", name, "memory")
    layer.dataProvider().addAttributes(fields_of(columns).toList())
    layer.updateFields()
    Sink(name, layer.dataProvider(), layer.fields()).add(
        [c.values[: len(geometries)] for c in columns], geometries
    )
    layer.updateExtents()
    layer.setCustomProperty(_QUERY_KEY, True)
    # QGIS would warn on closing that their content is lost. The question is simply asked again.
    layer.setCustomProperty("skipMemoryLayersCheck", 1)
    return layer


def _multipoint(lon: np.ndarray, lat: np.ndarray) -> QgsGeometry:
    return QgsGeometry(QgsMultiPoint(lon.tolist(), lat.tolist()))
