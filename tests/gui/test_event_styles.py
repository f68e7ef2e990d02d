import pytest
from qgis.core import (
    QgsDateTimeRange,
    QgsExpression,
    QgsExpressionContext,
    QgsExpressionContextUtils,
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsRectangle,
    QgsVectorLayer,
    QgsVectorLayerTemporalContext,
)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QTextDocumentFragment

from layers import START, at, crowd, point_layer, scan
from tweet_atlas.core.reports.palette import event_colour
from tweet_atlas.gui.styles.events import style_events
from tweet_atlas.gui.styles.playback import play_tweets, update_playback


def drawn(layer, extent):
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setDestinationCrs(layer.crs())
    settings.setOutputSize(QSize(1201, 801))
    settings.setExtent(extent)
    settings.setExpressionContext(
        QgsExpressionContext([QgsExpressionContextUtils.mapSettingsScope(settings)])
    )
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    results = job.takeLabelingResults()
    return job.renderedImage(), [label.labelText for label in results.allLabels()]


def around(lon, side):
    return QgsRectangle(lon - side, 41.39 - side, lon + side, 41.39 + side)


def test_saved_tweets_are_drawn_in_the_colour_of_their_event(tmp_path):
    rows = [row for number in range(12) for row in crowd(30 - number, lon=2 + number)]
    scan(point_layer(rows), OUTPUT=tmp_path / "tweets.gpkg")
    layer = QgsVectorLayer(str(tmp_path / "tweets.gpkg"))
    for rank in (1, 2, 12):
        assert drawn(layer, around(1 + rank, 0.1))[0].pixelColor(600, 400).name() == event_colour(rank)


def test_three_nights_at_one_venue_are_seen_and_labelled_from_afar():
    rows = [{**row, "time": row["time"].addDays(night)} for night in range(3) for row in crowd()]
    results = scan(point_layer(rows))
    image, labels = drawn(results.layer("EVENTS"), around(2.17, 5))
    assert image.pixelColor(600, 400).name() != "#ffffff"
    assert sorted(label.split()[0] for label in labels) == ["1", "2", "3"]


def test_the_top_ranks_in_view_get_the_labels():
    rows = [row for number in range(40) for row in crowd(50 - number, lon=2 + number * 7 % 40)]
    results = scan(point_layer(rows))
    ranks = {int(label.split()[0]) for label in drawn(results.layer("EVENTS"), around(22, 16))[1]}
    assert {1, 2, 3} <= ranks <= set(range(1, 17))
    assert drawn(results.layer("EVENTS"), around(2 + 39 * 7 % 40, 0.1))[1][0].startswith("40")


@pytest.mark.parametrize("output", ["OUTPUT", "EVENTS"])
def test_a_tweet_stays_text_in_a_map_tip(output):
    text = "<b>1 &lt; 2</b> [% 6 * 7 %] <img src='x'>"
    results = scan(point_layer([{**row, "text": text} for row in crowd()]))
    layer = results.layer(output)
    context = layer.createExpressionContext()
    context.setFeature(next(layer.getFeatures()))
    tip = QgsExpression.replaceExpressionText(layer.mapTipTemplate(), context)
    assert text in QTextDocumentFragment.fromHtml(tip).toPlainText()


@pytest.mark.parametrize(
    ("kind", "spell"),
    [
        ("datetime", at),
        ("long", lambda seconds: START + seconds),
        ("long", lambda seconds: (START + seconds) * 1000),
        ("string(0)", lambda seconds: str(START + seconds)),
        ("string(0)", lambda seconds: at(seconds).toString("yyyy-MM-ddTHH:mm:ssZ")),
        ("string(0)", lambda seconds: at(seconds).toPyDateTime().strftime("%a %b %d %H:%M:%S +0000 %Y")),
    ],
)
def test_tweets_play_back_however_their_time_is_stored(kind, spell):
    layer = point_layer(
        [{"point": (2, 41), "time": spell(600 * n), "user": str(n)} for n in range(6)], time=kind
    )
    play_tweets(layer)
    context = QgsVectorLayerTemporalContext()
    context.setLayer(layer)
    period = QgsDateTimeRange(at(900), at(2100))
    request = QgsFeatureRequest().setFilterExpression(
        layer.temporalProperties().createFilterString(context, period)
    )
    assert [tweet["user"] for tweet in layer.getFeatures(request)] == ["2", "3"]


def test_a_large_layer_is_timed_only_during_playback():
    layer = point_layer([{"point": (2, 41), "time": START + n} for n in range(1001)], time="long")
    play_tweets(layer)
    assert not layer.temporalProperties().isActive()
    for playing in (True, False):
        update_playback([layer], playing)
        assert layer.temporalProperties().isActive() == playing


def test_a_wide_event_is_an_area_and_talk_everywhere_is_not_drawn():
    fields = "event_id:int label:string scale:string relayed:boolean place:string example:string tweets:int"
    fields += " users:int start:datetime end:datetime"
    layer = QgsVectorLayer(
        "Polygon?crs=EPSG:4326&field=" + "&field=".join(fields.split()), "events", "memory"
    )
    for row, lon, size in (
        ([1, "flood", "city", False, "<Barcelona>"], 2, 0.3),
        ([2, "final", "everywhere", None, None], 2, 5),
        ([3, "fire", None, True, None], 2.2, 0.001),
    ):
        feature = QgsFeature()
        feature.setAttributes(row + [None] * 5)
        feature.setGeometry(QgsGeometry.fromRect(around(lon, size)))
        layer.dataProvider().addFeature(feature)
    style_events(layer)
    image, labels = drawn(layer, around(2, 0.5))
    assert sorted(labels) == ["1  flood", "3  fire (relayed)"]
    assert image.pixelColor(600, 400) == image.pixelColor(500, 500) != image.pixelColor(10, 10)
    assert image.pixelColor(10, 10).name() == "#ffffff"
    context = layer.createExpressionContext()
    context.setFeature(layer.getFeature(1))
    assert "&lt;Barcelona&gt; · city" in QgsExpression.replaceExpressionText(layer.mapTipTemplate(), context)
