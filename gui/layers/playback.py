"""The settings that let the Temporal Controller play results back."""

from __future__ import annotations

from collections.abc import Iterable

from qgis.core import Qgis, QgsExpression, QgsMapLayer, QgsVectorLayer

from .record import read_record
from .tips import tweet_field

_RESTORED = "tweet_atlas/playback_restored"


def play_tweets(layer: QgsVectorLayer) -> None:
    """Let the Temporal Controller show each tweet at its time, be that a date-time, text or epoch number."""
    name = tweet_field(layer, "time")
    if name is None:
        return
    timing = layer.temporalProperties()
    if layer.fields().field(name).isDateOrTime():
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
    timing.setIsActive(True)


def play_events(layer: QgsVectorLayer) -> None:
    timing = layer.temporalProperties()
    timing.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromFields)
    timing.setLimitMode(Qgis.VectorTemporalLimitMode.IncludeBeginIncludeEnd)
    timing.setStartField("start")
    timing.setEndField("end")
    timing.setIsActive(True)


def restore_playback(layers: Iterable[QgsMapLayer]) -> None:
    """QGIS drops these settings from a file's style on opening it. After this once, they are the user's."""
    for layer in layers:
        if isinstance(layer, QgsVectorLayer) and layer.isSpatial() and not layer.customProperty(_RESTORED):
            play = {"OUTPUT": play_tweets, "EVENTS": play_events, "LANDMARKS": play_events}.get(
                read_record(layer).get("output", "")
            )
            if play is not None:
                play(layer)
                layer.setCustomProperty(_RESTORED, True)
