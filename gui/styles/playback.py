"""The settings that let the Temporal Controller play results back."""

from __future__ import annotations

from collections.abc import Iterable

from qgis.core import Qgis, QgsExpression, QgsMapLayer, QgsVectorLayer

from ..layers.record import read_record
from .symbols import tweet_field

_RESTORED = "tweet_atlas/playback_restored"
_ON_DEMAND = "tweet_atlas/playback_on_demand"
# Whenever any layer is added, QGIS reads all times of every timed layer while the window waits. So
# layers with more tweets than this are timed only while the Temporal Controller is on.
_MOST_WITH_FIELD, _MOST_WITH_EXPRESSION = 20_000, 1_000


def play_tweets(layer: QgsVectorLayer) -> None:
    """Let the Temporal Controller show each tweet at its time, be that a date-time, text or epoch number."""
    name = tweet_field(layer, "time")
    if name is None:
        return
    timing = layer.temporalProperties()
    is_time = layer.fields().field(name).isDateOrTime()
    if is_time:
        timing.setMode(Qgis.VectorTemporalMode.FeatureDateTimeInstantFromField)
        timing.setStartField(name)
    else:
        value = QgsExpression.quotedColumnRef(name)
        seconds = f"to_real({value}) / if(to_real({value}) > 1e11, 1000, 1)"
        # QGIS compares clock readings, and datetime_from_epoch would give this machine's.
        epoch = f"to_datetime('1970-01-01T00:00:00Z') + make_interval(seconds := {seconds})"
        twitter = f"to_datetime({value}, 'ddd MMM dd HH:mm:ss +0000 yyyy', 'en')"
        moment = f"try({epoch}, try(to_datetime({value}), try({twitter})))"
        timing.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromExpressions)
        timing.setStartExpression(moment)
        timing.setEndExpression(f"{moment} + make_interval(seconds := 1)")
    on_demand = layer.featureCount() > (_MOST_WITH_FIELD if is_time else _MOST_WITH_EXPRESSION)
    timing.setIsActive(not on_demand)
    if on_demand:
        layer.setCustomProperty(_ON_DEMAND, True)


def play_events(layer: QgsVectorLayer) -> None:
    timing = layer.temporalProperties()
    timing.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromFields)
    timing.setLimitMode(Qgis.VectorTemporalLimitMode.IncludeBeginIncludeEnd)
    timing.setStartField("start")
    timing.setEndField("end")
    timing.setIsActive(True)


def update_playback(layers: Iterable[QgsMapLayer], playing: bool) -> None:
    """Call when layers join the project, and when the Temporal Controller is turned on or off."""
    for layer in layers:
        if not (isinstance(layer, QgsVectorLayer) and layer.isSpatial()):
            continue
        output = read_record(layer).get("output")
        # QGIS drops these settings from a file's style on opening it. After this once, they are the user's.
        if output in ("OUTPUT", "EVENTS", "LANDMARKS") and not layer.customProperty(_RESTORED):
            (play_tweets if output == "OUTPUT" else play_events)(layer)
            layer.setCustomProperty(_RESTORED, True)
        if layer.customProperty(_ON_DEMAND) and layer.temporalProperties().isActive() != playing:
            layer.temporalProperties().setIsActive(playing)
            layer.triggerRepaint()
