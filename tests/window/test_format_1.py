"""What release 0.1.0 stored must always open. It wrote the files in format_1 from made-up tweets and news.

Never write them again: a new format gets a folder of its own.
"""

import shutil
from pathlib import Path

import pytest
from driving import choosing, click_row, menu_action, settle, shown
from qgis.core import QgsProject, QgsVectorLayer
from qgis.utils import iface

from tweet_atlas.core.text.topic_model import load_model

FROZEN = Path(__file__).with_name("format_1")


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(FROZEN, tmp_path, dirs_exist_ok=True)
    shutil.unpack_archive(FROZEN / "fair_results.zip", tmp_path)
    return tmp_path


def check_settings(dock):
    settings = dock.settings()
    assert (settings.time_zone, settings.topic_model) == ("Europe/Amsterdam", "news.topics")
    assert (settings.findevents.eps_space, settings.findevents.min_tweets) == (300, 8)
    assert (settings.tweetscan.eps_time, settings.tweetscan.metric_crs) == (1800, "EPSG:28992")
    assert not settings.tweetscan.uses_text and settings.summarisetopics.top_n == 5
    assert dock.local.regions.currentText() == "A field of the tweets"


def test_the_settings_file(dock):
    with choosing(FROZEN / "settings.json"):
        menu_action(dock.menu, "Load settings")
    check_settings(dock)


def test_the_project_is_listed_and_exported(dock, folder):
    iface.addProject(str(folder / "fair.qgs"))
    settle(dock)
    check_settings(dock)
    assert dock.workspace.tweets().name() == "fair"
    assert dock.settings().inputs["REGION_FIELD"] == "district"
    events, local = dock.events.browser, dock.local.browser
    click_row(events.events, 0)
    assert "#HeronStadium" in events.title.text() and "22:00 to 22:38" in events.facts.text()
    assert events.layer("OUTPUT").selectedFeatureCount() == 20
    dock.tabs.setCurrentWidget(dock.local)
    assert dock.local.runs.count() == 2 and shown(local.groups, 0)[1:] == ["striker, penalty"]
    local.grouping.setCurrentText("By category")
    local.grouping.activated.emit(local.grouping.currentIndex())
    assert shown(local.groups, 0)[1:] == ["sport"]
    for subject, expected in (("Events", "1 event found"), ("Local tweets", "Otter Quay")):
        dock.export.subject.setCurrentText(subject)
        assert dock.export.export_to(folder / "map.html")
        assert expected in (folder / "map.html").read_text(encoding="utf-8")


def test_result_files_carry_their_record_into_another_project(dock, folder):
    for name in ("tweets", "events"):
        path = folder / "fair_results" / "fair_events" / f"{name}.gpkg"
        QgsProject.instance().addMapLayer(QgsVectorLayer(str(path), name))
    settle(dock)
    assert dock.events.browser.result.layer_ids.keys() == {"OUTPUT", "EVENTS"}
    menu_action(dock.events.tools, "Use the settings")
    assert dock.settings().findevents.eps_space == 300


def test_the_topic_model():
    model = load_model(FROZEN / "news.topics")
    words = [model.vocabulary.index(word) for word in ("striker", "blizzard", "merger")]
    categories = [model.categories[row] for row in model.category_weights[:, words].argmax(axis=0)]
    assert categories == ["sport", "weather", "business"]
    assert sorted(model.beta[:, words].argmax(axis=0)) == [0, 1, 2]
