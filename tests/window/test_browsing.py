import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from driving import click, click_row, menu_action, pause, run, settle, shown, wait_until
from qgis.core import QgsFeatureRequest, QgsProject, QgsVectorLayerTemporalContext
from qgis.PyQt.QtCore import QPoint, Qt
from qgis.PyQt.QtTest import QTest
from qgis.utils import iface

canvas, LEFT = iface.mapCanvas(), Qt.MouseButton.LeftButton


def features(layer, expression):
    return list(layer.getFeatures(QgsFeatureRequest().setFilterExpression(expression)))


def centre_of(layer, expression):
    centre = features(layer, expression)[0].geometry().centroid().asPoint()
    return canvas.mapSettings().layerToMapCoordinates(layer, centre)


def click_map(point):
    pixel = canvas.getCoordinateTransform().transform(point)
    QTest.mouseClick(canvas.viewport(), LEFT, pos=QPoint(round(pixel.x()), round(pixel.y())))


def test_choosing_an_event_zooms_to_it_and_shows_its_tweets(dock, events):
    tweets, width = events.layer("OUTPUT"), canvas.extent().width()
    click_row(events.events, 1)
    members = sorted(features(tweets, "event_id = 2"), key=lambda tweet: (tweet["time"], tweet.id()))
    assert set(tweets.selectedFeatureIds()) == {tweet.id() for tweet in members}
    assert canvas.extent().contains(centre_of(events.layer("EVENTS"), "event_id = 2"))
    assert canvas.extent().width() < width / 2
    assert shown(events.tweets, 1)[:3] == [tweet["text"] for tweet in members[:3]]
    assert len(shown(events.tweets, 1)) < len(members)
    events.tweets.scrollToBottom()
    assert shown(events.tweets, 1)[-1] == members[-1]["text"]

    start = members[0]["time"].toUTC()
    assert dock.workspace.clock.zone == "Europe/Amsterdam"
    assert start.addSecs(7200).toString("HH:mm") in events.facts.text()
    dock.workspace.clock.set_zone("Asia/Kolkata")
    assert shown(events.tweets, 0)[0] == start.addSecs(19_800).toString("HH:mm")


def test_picking_on_the_map_chooses_the_event(events):
    layer = events.layer("EVENTS")
    click(events.picker.button)
    click_map(centre_of(layer, "keywords ILIKE '%DragonBoats%'"))
    assert "DragonBoats" in events.title.text()
    assert events.layer("OUTPUT").selectedFeatureCount() == events.index.tweets[events.current]
    click_map(centre_of(layer, "keywords ILIKE '%WineTasting%'"))
    assert (events.index.scale[events.rows] == "venue").sum() == 2
    assert "StreetFood" in " ".join(shown(events.events, 1))
    click(events.show_all)
    assert len(events.rows) == layer.featureCount() and not layer.selectedFeatureCount()

    own = [tweet.id() for tweet in features(events.layer("OUTPUT"), "event_id = 4")[:2]]
    events.layer("OUTPUT").selectByIds(own)
    assert events.title.text().startswith("4")
    assert set(events.layer("OUTPUT").selectedFeatureIds()) == set(own)
    click(events.picker.button)
    assert canvas.mapTool() is not events.picker


def test_a_large_selection_is_followed_after_a_pause(events, monkeypatch):
    monkeypatch.setattr("tweet_atlas.gui.panels.browser._MOST_TO_FOLLOW_AT_ONCE", 10)
    events.layer("OUTPUT").selectByExpression("event_id IN (2, 3)")
    assert events.current is None
    wait_until(lambda: events.current is not None, 20)
    assert events.index.rank[events.rows].tolist() == [2, 3]


def test_search_and_timeline_narrow_the_list(events):
    QTest.keyClicks(events.search, "JAZZ")
    assert len(events.rows) == 1 and "Jazz" in shown(events.events, 1)[0]
    events.search.clear()
    strip = events.timeline
    QTest.mousePress(strip, LEFT, pos=QPoint(strip.width() * 6 // 7, 5))
    QTest.mouseRelease(strip, LEFT, pos=QPoint(strip.width(), 5))
    assert {start[:6] for start in shown(events.events, 2)} == {"23 Jun"}
    QTest.mouseClick(strip, LEFT)
    assert len(events.rows) == len(events.index)


def test_an_edited_label_reaches_the_list(dock, events):
    layer = events.layer("EVENTS")
    layer.startEditing()
    layer.changeAttributeValue(int(events.index.fid[0]), layer.fields().indexOf("label"), "<b>Mine</b>")
    layer.commitChanges()
    settle(dock)
    click_row(events.events, 0)
    assert shown(events.events, 1)[0] == "<b>Mine</b>"
    assert events.title.textFormat() == Qt.TextFormat.PlainText
    assert "<b>" not in events.events.model().item(0, 1).toolTip()


def test_playing_back_shows_the_event_and_its_tweets(events):
    # As for a large layer, which is timed only during playback.
    events.layer("OUTPUT").setCustomProperty("tweet_atlas/playback_on_demand", True)
    events.layer("OUTPUT").temporalProperties().setIsActive(False)
    click_row(events.events, 0)
    click(events.play)
    period = canvas.temporalController().temporalExtents()
    assert canvas.mapSettings().isTemporal()
    for output, expected in (("EVENTS", 1), ("OUTPUT", events.index.tweets[0])):
        layer, context = events.layer(output), QgsVectorLayerTemporalContext()
        context.setLayer(layer)
        during = features(layer, layer.temporalProperties().createFilterString(context, period))
        assert sum(feature["event_id"] == 1 for feature in during) == expected
        assert len(during) < layer.featureCount() / 4
    click(events.play)
    assert not canvas.mapSettings().isTemporal()
    assert not events.layer("OUTPUT").temporalProperties().isActive()


def test_local_tweets_by_region_and_phrase(dock, sample):
    dock.local.regions.setCurrentIndex(1)
    run(dock, dock.local)
    assert "Choose the field" in dock.workspace.tasks.messages.text()
    dock.workspace.inputs.fields["REGION_FIELD"].setField("region")
    run(dock, dock.local)
    local = dock.local.browser
    layer = local.layer("OUTPUT")
    assert local.region.count() == 4 and local.region.currentText() == "Utrecht"
    assert shown(local.tweets, 1)[0] == features(layer, "region = 'Utrecht' AND local_rank = 1")[0]["text"]
    click_row(local.groups, 1)
    phrase = shown(local.groups, 0)[1]
    expected = features(layer, f"region = 'Utrecht' AND evidence = '{phrase}'")
    assert set(layer.selectedFeatureIds()) == {tweet.id() for tweet in expected}

    (far_down,) = features(layer, "region = 'Overijssel' AND local_rank = 300")
    layer.selectByIds([far_down.id()])
    assert local.region.currentText() == "Overijssel" and local.tweets.currentIndex().row() == 299
    assert far_down["text"] in shown(local.tweets, 1)

    menu_action(dock.menu, "Restore the defaults")
    menu_action(dock.local.tools, "Use the settings")
    assert dock.local.regions.currentIndex() == 1 and dock.settings().inputs["REGION_FIELD"] == "region"


def test_topics_are_listed(dock, sample):
    run(dock, dock.local)
    dock.local.topics_form.set_parameters({"TOPICS": 8})
    click(dock.local.topics_button)
    settle(dock)
    local = dock.local.browser
    local.grouping.setCurrentText("By topic")
    local.grouping.activated.emit(local.grouping.currentIndex())
    click_row(local.groups, 1)
    chosen = {(tweet["region"], tweet["topic_label"]) for tweet in local.layer("OUTPUT").selectedFeatures()}
    assert chosen == {(local.region.currentText(), shown(local.groups, 0)[1].partition(" · ")[0])}


@pytest.mark.parametrize("status", [200, 503])
def test_the_street_map_is_used_only_if_its_server_answers(dock, monkeypatch, status):
    from tweet_atlas.gui.panels import basemap_chooser as module

    class Tiles(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(status)
            self.end_headers()

        def log_message(self, *_):
            pass

    asked = []
    monkeypatch.setattr(module, "add_basemap", lambda project, online: asked.append(online))
    with HTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        chooser = module.BasemapChooser(dock, f"http://127.0.0.1:{server.server_port}/{status}/{{z}}")
        chooser.offline.connect(lambda: asked.append("offline"))
        chooser.add_best()
        wait_until(lambda: len(asked) == 2, 20)
    assert asked == [False, True if status == 200 else "offline"]


def test_the_world_map_goes_underneath(dock, sample):
    extent = canvas.extent()
    menu_action(dock.menu, "Add the world map")
    wait_until(lambda: QgsProject.instance().layerTreeRoot().layerOrder()[-1].name() == "World map", 60)
    pause()
    assert canvas.extent() == extent and dock.workspace.tweets() is sample
