"""From a list of events to a briefing: following words, curating, and publishing."""

import json
import re
from collections import Counter

import pytest
from driving import (
    choosing,
    click,
    click_row,
    edit,
    follow,
    new_project,
    open_brief,
    open_file,
    pause,
    run,
    settle,
    shown,
    wait_until,
)
from qgis.core import QgsFeatureRequest, QgsField, QgsProject
from qgis.PyQt.QtCore import QMetaType, QPoint, Qt
from qgis.PyQt.QtTest import QTest
from qgis.utils import iface

from support import real_data

project, LEFT, CONTROL = QgsProject.instance(), Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


def listed(browser):
    events = (browser.index.events[row] for row in browser.rows)
    return [(event.event_id, event.label, event.tweets) for event in events]


def content(browser):
    """All that the two layers hold, whatever the order of the events' rows."""
    events = sorted(browser.layer("EVENTS").getFeatures(), key=lambda event: event["event_id"])
    return (
        [(event.attributes()[1:], event.geometry().asWkt(7)) for event in events],
        [(tweet["event_id"] or 0, tweet["role"]) for tweet in browser.layer("OUTPUT").getFeatures()],
    )


def venues(browser):
    """The rows of events without parts, whose counts are their own."""
    index = browser.index
    return [row for row, number in enumerate(index.rank) if not index.listed.parts_of(number)]


def exported(dock, path):
    """The number, label and count of each event on an exported web page."""
    assert dock.export.export_to(path), dock.export.messages.text()
    (subject,) = json.loads(re.search(r'json">(.*?)</script>', path.read_text(encoding="utf-8"))[1])[
        "subjects"
    ]
    return [(entry["number"], entry["label"], entry["tweets"]) for entry in subject["entries"]]


def test_from_napa_to_a_brief_of_the_earthquake_and_a_map_of_fire(dock, tmp_path):
    open_file(dock, real_data("known/napa.csv"))
    run(dock, dock.events)
    events = dock.events.browser
    click_row(events.events, 0)
    dialog = open_brief(events)
    figures = {meaning: value for value, meaning in dialog.brief.figures}
    # It struck at 03:20:44 in California.
    assert "03:20" <= figures["onset, Sun 24 Aug"] <= "03:25"
    assert figures["tweets"] == f"{events.layer('OUTPUT').selectedFeatureCount():,}"
    assert len(dialog.brief.quotes) == 6
    for name in ("quake.pdf", "quake.html"):
        with choosing(tmp_path / name):
            click(dialog.save_button)
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "quake.pdf").read_bytes())) == 1
    page = (tmp_path / "quake.html").read_text(encoding="utf-8")
    tweets = list(dock.workspace.tweets().getFeatures())
    assert "quake" in dialog.brief.title.lower() and events.index.tweets[0] > len(tweets) / 2
    assert not {tweet["user"] for tweet in tweets} & set(re.findall(r"\w+", page))
    dialog.reject()

    followed = follow(dock, "fire")
    saying = [tweet for tweet in tweets if re.search(r"(?i)(?<![\w/])fire\b", tweet["text"])]
    matches, shares = dock.words.layers()
    assert matches.featureCount() == len(followed.rows) == len(saying) > 10
    wait_until(lambda: {matches, shares} <= set(iface.mapCanvas().layers()), 10)
    assert "Napa" in " ".join(shown(dock.words.areas, 0)[1:2])
    dialog = open_brief(dock.words)
    assert dialog.brief.map and dialog.save(tmp_path / "fire.pdf")
    dialog.reject()


def test_new_york_is_curated_reopened_and_exported_as_listed(dock, tmp_path):
    open_file(dock, real_data("events/nyc_july.csv"))
    run(dock, dock.events)
    events = dock.events.browser
    before, (first, second, third) = listed(events), venues(events)[:3]
    edit(dock, "Hide", third)
    edit(dock, "Merge", first, second)
    edit(dock, "Rename", first, text="Two nights & <one> name")
    curated = listed(events)
    assert curated[first] == (first + 1, "Two nights & <one> name", before[first][2] + before[second][2])
    assert [number for number, *_ in curated] == list(range(1, len(before) - 1))

    project.write(str(tmp_path / "city.qgz"))
    new_project()
    iface.addProject(str(tmp_path / "city.qgz"))
    settle(dock)
    assert listed(events) == curated == exported(dock, tmp_path / "all.html")
    assert dock.export.export_to(tmp_path / "all.svg")
    assert "Two nights &amp; &lt;one" in (tmp_path / "all.svg").read_text(encoding="utf-8")
    QTest.keyClicks(events.search, "mets")
    some = [(number, *rest) for number, (_, *rest) in enumerate(listed(events), 1)]
    assert 0 < len(some) < 10 and exported(dock, tmp_path / "some.html") == some
    events.search.clear()

    dock.events.forms["findevents"].editors["min_authors"].set(5)
    run(dock, dock.events)
    assert curated[first][1] in events.index.label and len(events.curator.edits) == 3
    assert dock.events.runs.currentText() == "Events: nyc_july, fewest authors 5"
    for _ in range(3):
        edit(dock, "Undo")
    assert before[third][1] in events.index.label and curated[first][1] not in events.index.label


def test_undo_gives_back_the_layers_as_found(dock, events):
    layer = events.layer("EVENTS")
    layer.dataProvider().addAttributes([QgsField("note", QMetaType.Type.QString)])
    layer.updateFields()
    layer.dataProvider().changeAttributeValues(
        {fid: {len(layer.fields()) - 1: f"no. {fid}"} for fid in (1, 2, 3)}
    )
    before, rows = content(events), venues(events)
    edit(dock, "Merge", *rows[1:3])
    assert (
        events.current == rows[1]
        and events.layer("OUTPUT").selectedFeatureCount() == listed(events)[rows[1]][2]
    )
    click_row(events.tweets, 0)
    author = events.marked_author()
    edit(dock, "Mute an account")
    muted = [tweet["user"] for tweet in events.layer("OUTPUT").getFeatures("role = 'muted'")]
    assert set(muted) == {author} and len(follow(dock, "a*, e*, i*, o*, t*").rows)
    assert not len(follow(dock, f"from:{author}").rows)
    dock.tabs.setCurrentWidget(dock.events)
    assert project.layerTreeRoot().findLayer(layer).isVisible() and not dock.words.is_on_map()
    click_row(events.events, rows[0])
    QTest.keyClick(events.events, Qt.Key.Key_Delete)
    settle(dock)
    assert len(events.index) == len(before[0]) - 2 and events.index.counts_agree

    events.edit_menu.update_actions()
    events.edit_menu.edits_menu.actions()[-1].trigger()
    settle(dock)
    assert [one.title.split()[0] for one in events.curator.edits] == ["Mute", "Hide"]
    for _ in range(2):
        QTest.keyClick(events.events, Qt.Key.Key_Z, CONTROL)
        settle(dock)
    assert content(events) == before and not events.count.isVisible()


def test_changes_by_hand_are_recounted_and_kept(dock, events):
    first, second, third = venues(events)[:3]
    edit(dock, "Hide", venues(events)[-1])
    before, tweets, layer = listed(events), events.layer("OUTPUT"), events.layer("EVENTS")
    tweets.startEditing()
    for tweet in tweets.getFeatures(f"event_id = {second + 1}"):
        tweets.changeAttributeValue(tweet.id(), tweets.fields().indexOf("event_id"), first + 1)
    edit(dock, "Hide", third)
    assert "Toggle Editing" in dock.workspace.tasks.messages.text()
    tweets.commitChanges()
    layer.startEditing()
    layer.changeAttributeValue(int(events.index.fid[third]), layer.fields().indexOf("label"), "Typed")
    layer.commitChanges()
    settle(dock)
    assert "Recount" in events.count.text()
    events.count.linkActivated.emit("recount")
    settle(dock)
    assert listed(events)[first][2] == before[first][2] + before[second][2]
    assert listed(events)[third - 1][1:] == ("Typed", before[third][2]) and events.index.counts_agree


@pytest.mark.parametrize("suffix", ["", "shp"])
def test_results_of_the_toolbox_can_be_curated(dock, sample, tmp_path, suffix):
    import processing

    outputs = {
        name: str(tmp_path / f"{name}.shp") if suffix else "TEMPORARY_OUTPUT" for name in ("OUTPUT", "EVENTS")
    }
    processing.runAndLoadResults("tweetatlas:tweetscan", {"INPUT": sample, "TEXT_MODEL": 2, **outputs})
    settle(dock)
    events = dock.events.browser
    before = listed(events)
    edit(dock, "Merge", 0, 1)
    counts = Counter(tweet["event_id"] or 0 for tweet in events.layer("OUTPUT").getFeatures())
    assert listed(events)[0][2] == counts[1] == before[0][2] + before[1][2]
    edit(dock, "Undo")
    assert listed(events) == before


def test_edits_stay_with_their_own_tweets(dock, events, tmp_path):
    edit(dock, "Mute words", text="nothing says this")
    assert "nothing was muted" in dock.workspace.tasks.messages.text() and not events.curator.edits
    edit(dock, "Mute words", text="the")
    rows = [f"2020-01-01 10:{n:02},2.17,41.39,u{n},the #show {n}" for n in range(40)]
    (tmp_path / "other.csv").write_text("\n".join(["time,lon,lat,user,text", *rows]))
    open_file(dock, tmp_path / "other.csv")
    dock.events.set_method("tweetscan")
    dock.events.forms["tweetscan"].set_parameters({"TEXT_MODEL": 2})
    run(dock, dock.events)
    assert events.index.tweets.tolist() == [40] and not events.curator.edits


def test_the_list_shows_scales_places_and_parts_and_is_sorted_by_a_heading(dock, events):
    layer, index, part = events.layer("EVENTS"), events.index, venues(events)[-1]
    wide = int(index.matching("blackout", None)[0])
    values = {"part_of": wide + 1, "relayed": True, "place": "Île Verte, Utrecht"}
    changes = {layer.fields().indexOf(name): value for name, value in values.items()}
    layer.dataProvider().changeAttributeValues({int(index.fid[part]): changes})
    events.curator.recount()
    settle(dock)
    QTest.keyClicks(events.search, "ile verte")
    assert shown(events.events, 4) == ["Île Verte"] and shown(events.events, 1)[0].startswith("↳ Relayed: ")
    click_row(events.events, 0)
    events.family.linkActivated.emit("whole")
    assert events.current == wide and part in events.rows
    assert events.layer("OUTPUT").selectedFeatureCount() == index.tweets[wide] + index.tweets[part]
    area = layer.getFeature(int(index.fid[wide])).geometry().boundingBox()
    assert (
        iface.mapCanvas()
        .extent()
        .contains(iface.mapCanvas().mapSettings().layerToMapCoordinates(layer, area))
    )
    click(events.show_all)
    QTest.keyClick(events.scale, Qt.Key.Key_End)
    assert events.rows.tolist() == [wide]
    click(events.show_all)

    header = events.events.horizontalHeader()
    click_row(events.events, 0)
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionViewportPosition(2) + 20, 8))
    starts = events.index.start[events.rows].tolist()
    assert starts == sorted(starts) and events.rows[events.events.marked()].tolist() == [0]
    QTest.mouseClick(header.viewport(), LEFT, pos=QPoint(10, 8))
    assert events.rows.tolist() == sorted(events.rows)


def test_words_need_no_run_and_follow_the_chosen_layer(dock, sample):
    dock.workspace.inputs.fields["TEXT_FIELD"].setField("event")
    for words, expected in (
        ("power cut", len(list(sample.getFeatures("event = 'Power cut'")))),
        ("blackout", 0),
    ):
        follow(dock, words)
        pause(100)
        assert dock.words.layers()[0].featureCount() == expected
    project.removeMapLayer(sample)
    pause(100)
    assert dock.words.answer is None and not project.count()


def test_followed_words_on_own_areas_for_a_period_are_kept(dock, events, tmp_path):
    dock.words.regions.setLayer(events.layer("EVENTS"))
    assert not follow(dock, "-fire") and "no word" in dock.workspace.tasks.messages.text()
    whole = follow(dock, "the")
    assert len(whole.areas.shapes) == len(events.index) and not whole.areas.hexagon_size
    strip = dock.words.timeline
    QTest.mousePress(strip, LEFT, pos=QPoint(strip.width() // 2, 5))
    QTest.mouseRelease(strip, LEFT, pos=QPoint(strip.width() * 3 // 4, 5))
    settle(dock)
    followed = dock.words.answer.followed
    assert 0 < len(followed.rows) < len(whole.rows)
    click_row(dock.words.areas, 1)
    assert dock.words.layers()[1].selectedFeatures()[0]["matching"] <= dock.words.tweets.model().rowCount()

    click(dock.words.keep_button)
    settle(dock)
    matches, shares, _ = (node.layer() for node in project.layerTreeRoot().children()[0].children())
    assert matches.featureCount() == len(followed.rows)
    assert [
        area["matching"] for area in shares.getFeatures(QgsFeatureRequest())
    ] == followed.matching.tolist()

    project.write(str(tmp_path / "asked.qgz"))
    new_project()
    iface.addProject(str(tmp_path / "asked.qgz"))
    settle(dock)
    assert dock.words.words.text() == "the" and dock.words.layers()[0].featureCount() > 0
    dock.words.words.clearValue()
    pause()
    assert project.layerTreeRoot().findGroup("Words: the") is None
