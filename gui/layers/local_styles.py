"""How ranked local tweets look on the map."""

from __future__ import annotations

import numpy as np
from qgis.core import QgsVectorLayer


def style_local_tweets(layer: QgsVectorLayer, specificity: np.ndarray, text_field: str) -> None:
    layer.setDisplayExpression("evidence")
