"""How the tweets that say some words look, and each area's share of authors."""

from __future__ import annotations

from qgis.core import QgsFillSymbol, QgsRuleBasedRenderer, QgsSingleSymbolRenderer, QgsVectorLayer

from ...core.briefing.following import FEWEST_FOR_NONE, FEWEST_MATCHING, UNRATED, Followed
from .playback import play_tweets
from .symbols import dot, faded, outline, tip, tweet_tip

_UNRATED_RULES = (
    f'"matching" > 0 AND "matching" < {FEWEST_MATCHING}',
    f'"matching" = 0 AND "authors" >= {FEWEST_FOR_NONE}',
    f'"matching" = 0 AND "authors" > 0 AND "authors" < {FEWEST_FOR_NONE}',
)


def style_matches(layer: QgsVectorLayer, playable: bool = True) -> None:
    if layer.isSpatial():
        symbol = dot("#20262c", 1.3, 200)
        outline(symbol, "white", 0.12)
        layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    layer.setMapTipTemplate(tweet_tip(layer))
    if playable:
        play_tweets(layer)


def style_shares(layer: QgsVectorLayer, followed: Followed) -> None:
    lows = followed.class_breaks()[:-1].tolist()
    rated = [
        (f'"matching" >= {FEWEST_MATCHING} AND "share" > {low} AND "share" <= {high}', look)
        for low, high, look in zip(lows, [*lows[1:], 1], followed.share_classes(), strict=False)
    ]
    rules = QgsRuleBasedRenderer.Rule(None)
    for condition, (colour, label) in [*rated[::-1], *zip(_UNRATED_RULES, UNRATED, strict=True)]:
        symbol = QgsFillSymbol.createSimple({"outline_color": "white", "outline_width": "0.15"})
        symbol.setColor(faded(colour, 190))
        rules.appendChild(QgsRuleBasedRenderer.Rule(symbol, filterExp=condition, label=label))
    layer.setRenderer(QgsRuleBasedRenderer(rules))
    counts = """"matching" || ' of ' || "authors" || ' authors'"""
    layer.setMapTipTemplate(tip("""format_number(100 * "share", 1) || '%'""", counts, "NULL"))
