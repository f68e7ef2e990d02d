"""The note on each result layer of what made it. It is saved with the project and with the layer's style."""

from __future__ import annotations

import json
from typing import Any

from qgis.core import QgsMapLayer

from ...core import VERSION

RECORD_KEY = "tweet_atlas/record"
RECORD_FORMAT = 1


def store_record(layer: QgsMapLayer, record: dict[str, Any]) -> None:
    layer.setCustomProperty(RECORD_KEY, json.dumps({"format": RECORD_FORMAT, "version": VERSION, **record}))


def read_record(layer: QgsMapLayer) -> dict[str, Any]:
    """`algorithm`, `output`, `run` (one for a run's layers), `parameters`, `version`; {} if none."""
    return json.loads(layer.customProperty(RECORD_KEY) or "{}")
