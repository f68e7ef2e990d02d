"""How located tweets and the places that they mention look."""

from __future__ import annotations

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)

from ...core.reports.palette import ACCENT_COLOUR, EVENT_COLOURS
from .playback import play_tweets
from .symbols import dot, outline, tip, tweet_tip

_HOW_PLACED = """
    CASE WHEN "precision" = 'text' THEN 'At a place that it mentions'
    WHEN "precision" = 'profile' THEN 'At the place in the profile of its author' END
"""


def style_located(layer: QgsVectorLayer) -> None:
    """Rings stand for named places, so that they are not taken for spots where someone stood."""
    categories = [QgsRendererCategory(["exact", "place"], dot(ACCENT_COLOUR, 1.2, 130), "Own position")]
    for precision, colour, label in (
        ("text", EVENT_COLOURS[1], "Place mentioned"),
        ("profile", EVENT_COLOURS[2], "Place in profile"),
    ):
        ring = dot(colour, 2.4, 25)
        outline(ring, colour, 0.3)
        categories.append(QgsRendererCategory(precision, ring, label))
    layer.setRenderer(QgsCategorizedSymbolRenderer("precision", categories))
    layer.setMapTipTemplate(tweet_tip(layer, _HOW_PLACED))
    play_tweets(layer)


def style_mentions(layer: QgsVectorLayer) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(dot(EVENT_COLOURS[1], 1.4, 90, "diamond")))
    layer.setMapTipTemplate(tip('"name"', '"place"', """'Confidence ' || "confidence" """))
