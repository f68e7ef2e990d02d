"""The answer to a question on the Words page, as layers in memory that the next question replaces."""

from __future__ import annotations

import numpy as np
import shapely
from qgis.core import QgsGeometry, QgsLayerTreeGroup, QgsMultiPoint, QgsProject, QgsVectorLayer

from ...core.arrays import even_steps
from ...core.briefing.following import Followed
from ...core.projection import WGS84
from ...core.tweets import Tweets
from ..styles.words import style_matches, style_shares
from ..toolbox.follow_words import share_columns
from .columns import TEXT, TIME, Column, fields_of
from .results import insert_group
from .sink import Sink, as_geometries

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
