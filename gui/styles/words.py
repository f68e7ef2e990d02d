"""How the tweets that say some words look, and each area's share of authors."""

from __future__ import annotations

from qgis.core import QgsFillSymbol, QgsRuleBasedRenderer, QgsSingleSymbolRenderer, QgsVectorLayer

from ...core.briefing.following import FEWEST_FOR_A_SHARE, NO_MATCH_COLOUR, TOO_FEW_COLOUR, Followed
from .playback import play_tweets
from .symbols import dot, faded, outline
from .tips import tip, tweet_tip

_ENOUGH = f'"authors" >= {FEWEST_FOR_A_SHARE}'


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
    classes = [
        (f'{_ENOUGH} AND "share" > {low} AND "share" <= {high}', colour, 200, label)
        for low, high, colour, label in zip(
            lows, [*lows[1:], 1], followed.class_colours(), followed.class_labels(), strict=True
        )
    ][::-1]
    classes.append((f'{_ENOUGH} AND "matching" = 0', NO_MATCH_COLOUR, 150, "None"))
    classes.append(
        (f'"authors" > 0 AND NOT {_ENOUGH}', TOO_FEW_COLOUR, 110, f"Under {FEWEST_FOR_A_SHARE} authors")
    )
    rules = QgsRuleBasedRenderer.Rule(None)
    for condition, colour, alpha, label in classes:
        symbol = QgsFillSymbol.createSimple({"outline_color": "white", "outline_width": "0.15"})
        symbol.setColor(faded(colour, alpha))
        rules.appendChild(QgsRuleBasedRenderer.Rule(symbol, filterExp=condition, label=label))
    layer.setRenderer(QgsRuleBasedRenderer(rules))
    counts = """"matching" || ' of ' || "authors" || ' authors'"""
    layer.setMapTipTemplate(tip("""format_number(100 * "share", 1) || '%'""", counts, "NULL"))
