"""How ranked local tweets look on the map."""

from __future__ import annotations

import numpy as np
from qgis.core import (
    Qgis,
    QgsFields,
    QgsGraduatedSymbolRenderer,
    QgsMarkerSymbol,
    QgsRendererRange,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...core.reports.palette import ACCENT_COLOUR, NOISE_COLOUR
from .playback import play_tweets
from .symbols import dot, outline, tweet_tip

# Only a few tweets in a hundred are about a place, so the classes divide the top: share, colour, size in mm.
_CLASSES = (
    (0.01, "#8a0f4d", 2.4),
    (0.03, "#e0413b", 1.9),
    (0.10, "#f9a846", 1.4),
)
_HEADING = """concat("evidence" || ' · ', 'rank ' || "local_rank" || ' in ', "region")"""


def style_local_tweets(layer: QgsVectorLayer, specificity: np.ndarray) -> None:
    layer.setMapTipTemplate(tweet_tip(layer, _HEADING))
    play_tweets(layer)
    # QGIS's yellow is lost among these colours.
    layer.selectionProperties().setSelectionRenderingMode(Qgis.SelectionRenderingMode.CustomColor)
    layer.selectionProperties().setSelectionColor(QColor(ACCENT_COLOUR))
    scores = specificity[np.isfinite(specificity)]
    if layer.isSpatial() and len(scores):
        value, ranges = specificity_field(layer.fields()), _ranges(np.sort(scores))
        if len(scores) < len(specificity):
            # No range holds NULL, so a number below all scores stands in for it.
            low = int(np.floor(ranges[-1].lowerValue())) - 2
            value = f'coalesce("{value}", {low})'
            ranges.append(
                QgsRendererRange(low - 1, low + 1, _layered_dot(NOISE_COLOUR, 0.6, 50, 0), "Not ranked")
            )
        renderer = QgsGraduatedSymbolRenderer(value, ranges)
        renderer.setUsingSymbolLevels(True)
        layer.setRenderer(renderer)


def specificity_field(fields: QgsFields) -> str:
    """A shapefile cuts field names to ten letters."""
    return "specificit" if fields.lookupField("specificit") >= 0 else "specificity"


def _ranges(scores: np.ndarray) -> list[QgsRendererRange]:
    """From the top down. Each bound lies between two scores, so that rounding it moves no tweet."""
    margin = max(float(abs(scores[[0, -1]]).max()), 1e-9) * 1e-3
    ranges: list[QgsRendererRange] = []
    upper, shown = scores[-1] + margin, 0
    for level, (share, colour, size) in enumerate(_CLASSES):
        # Tweets that score nothing are never shown as local, and equal scores share a class.
        below = max(
            np.searchsorted(scores, scores[-int(np.ceil(share * len(scores)))]),
            np.searchsorted(scores, 0, "right"),
        )
        if len(scores) - below > shown and below:
            lower, shown = (scores[below - 1] + scores[below]) / 2, int(len(scores) - below)
            label = f"Top {100 * shown / len(scores):.2g}%"
            symbol = _layered_dot(colour, size, 230, len(_CLASSES) - level)
            ranges.append(QgsRendererRange(lower, upper, symbol, label if ranges else f"{label}: most local"))
            upper = lower
    return [
        *ranges,
        QgsRendererRange(scores[0] - margin, upper, _layered_dot(NOISE_COLOUR, 0.9, 70, 0), "Other tweets"),
    ]


def _layered_dot(name: str, size: float, alpha: int, level: int) -> QgsMarkerSymbol:
    symbol = dot(name, size, alpha)
    if level > 1:
        outline(symbol, "white", 0.12)
    symbol.symbolLayer(0).setRenderingPass(level)
    return symbol
