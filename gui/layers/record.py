"""The note on each result layer of what made it. It is saved with the project and with the layer's style."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from qgis.core import QgsMapLayer, QgsVectorLayer
from qgis.PyQt.QtXml import QDomDocument

from ...core import VERSION

RECORD_KEY = "tweet_atlas/record"
RECORD_FORMAT = 2

_RANKING_FIELDS = ["region", "specificity", "local_rank", "evidence"]
# Format 1 did not list the fields that are ours. These are what each algorithm then gave its OUTPUT.
_FIELDS_IN_FORMAT_1 = {
    "importtweets": ["precision", "uncertainty_m"],
    "findevents": ["event_id", "role"],
    "tweetscan": ["event_id", "role"],
    "findlocaltweets": _RANKING_FIELDS,
    "summarisetopics": [*_RANKING_FIELDS, "topic", "topic_label", "category"],
}


def store_record(layer: QgsMapLayer, record: dict[str, Any]) -> None:
    layer.setCustomProperty(RECORD_KEY, json.dumps({"format": RECORD_FORMAT, "version": VERSION, **record}))


def read_record(layer: QgsMapLayer) -> dict[str, Any]:
    """`algorithm`, `output`, `run` (one for a run's layers), `parameters`, `version`, `fields`; {} if none.

    `fields` are those that this run or an earlier one made. All others are the user's own.
    """
    record = json.loads(layer.customProperty(RECORD_KEY) or "{}")
    if record.get("format") == 1:
        is_tweets = record.get("output") == "OUTPUT"
        record["fields"] = _FIELDS_IN_FORMAT_1.get(record.get("algorithm"), []) if is_tweets else []
    return record


def find_record(layer: QgsVectorLayer) -> dict[str, Any]:
    """The layer's record, or else the one in its file's style, which Processing does not load."""
    record = read_record(layer)
    if layer.providerType() != "ogr":
        return record
    record = record or _stored_record(layer)
    # Files that differ only in their suffix share one .qml file, whose record is of one of them.
    suffix = Path(layer.source().partition("|")[0]).suffix.lower()
    return record if record.get("suffix", suffix) == suffix else {}


def _stored_record(layer: QgsVectorLayer) -> dict[str, Any]:
    # The style goes onto another layer, since an algorithm never changes its input.
    styled, properties = QgsVectorLayer("None", "", "memory"), QgsMapLayer.StyleCategory.CustomProperties
    # The table's own styles come first, and the default first among them.
    own_styles, ids, *_ = layer.listStylesInDatabase()
    if own_styles > 0:
        style = QDomDocument()
        style.setContent(layer.getStyleFromDatabase(ids[0])[0])
        styled.importNamedStyle(style, properties)
    else:
        styled.loadNamedStyle(layer.styleURI(), False, properties)
    return read_record(styled)
