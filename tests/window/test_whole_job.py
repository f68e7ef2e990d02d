import json
import os
import sys
from pathlib import Path

import qgis.utils
from driving import (
    choosing,
    click,
    click_row,
    menu_action,
    new_project,
    open_dock,
    open_file,
    pause,
    run,
    settle,
    shown,
    wait_until,
)
from qgis.core import QgsApplication, QgsProject, QgsRectangle, QgsVectorLayer
from qgis.PyQt.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from qgis.PyQt.QtGui import QDragEnterEvent, QDropEvent, QImage
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QAction, QApplication, QDialog, QDockWidget, QMessageBox
from qgis.utils import iface

from support import real_data
from tweet_atlas.core.sample import write_sample

project = QgsProject.instance()


def result_files(folder=None):
    folder = folder or Path(QgsApplication.qgisSettingsDirPath(), "tweet_atlas", "results")
    return {path for path in folder.rglob("*") if not path.name.endswith(("-wal", "-shm"))}


def test_three_actions_lead_from_an_empty_project_to_a_map(dock, tmp_path):
    assert Path(sys.modules["tweet_atlas"].__file__).is_relative_to(QgsApplication.qgisSettingsDirPath())
    write_sample(tmp_path / "fête week.csv")
    with choosing(tmp_path / "fête week.csv"):
        click(dock.data.open_button)
    settle(dock)
    click(dock.events.run_button)
    settle(dock)
    with choosing(tmp_path / "map.png"):
        click(dock.events.export_button)
    assert QImage(str(tmp_path / "map.png")).width() > 2000
    assert len(project.layoutManager().printLayouts()) == 1
    group = project.layerTreeRoot().findGroup("Events: fête week")
    assert [node.name() for node in group.children()] == ["Events", "Landmarks", "Tweets by event"]
    assert dock.minimumSizeHint().width() <= 420 and dock.minimumSizeHint().height() <= 560


def test_a_saved_project_reopens_with_results_styles_and_settings(dock, events, tmp_path):
    labels = shown(events.events, 1)
    dock.workspace.clock.set_zone("Europe/Amsterdam")
    dock.events.forms["findevents"].editors["eps_space"].set(123.5)
    project.write(str(tmp_path / "festival.qgz"))
    new_project()
    assert events.index is None and dock.settings() == type(dock.settings())()
    iface.addProject(str(tmp_path / "festival.qgz"))
    settle(dock)
    assert dock.tabs.currentWidget() is dock.events
    assert shown(events.events, 1) == labels and len(labels) > 5
    assert events.layer("EVENTS").labelsEnabled()
    assert events.layer("OUTPUT").renderer().classAttribute() == "role"
    assert events.layer("OUTPUT").temporalProperties().isActive()
    assert dock.events.parameters()["EPS_SPACE"] == 123.5
    assert dock.workspace.clock.zone == "Europe/Amsterdam"
    assert dock.workspace.tweets().name() == "Synthetic festival"

    for _ in range(2):
        run(dock, dock.events)
    assert len(list((tmp_path / "festival_results").glob("*/events.gpkg"))) == 2
    assert dock.events.runs.count() == 3
    assert events.result.record["parameters"]["EPS_SPACE"] == 123.5
    QTest.keyClick(dock.events.runs, Qt.Key.Key_End)
    assert events.result.record["parameters"]["EPS_SPACE"] != 123.5
    assert not dock.workspace.tasks.messages.text()


def test_results_from_the_toolbox_are_listed(dock, sample, tmp_path):
    import processing

    outputs = {"OUTPUT": "TEMPORARY_OUTPUT", "EVENTS": str(tmp_path / "events.gpkg")}
    processing.runAndLoadResults("tweetatlas:tweetscan", {"INPUT": sample, "TEXT_MODEL": 2, **outputs})
    settle(dock)
    events = dock.events.browser
    click_row(events.events, 0)
    assert events.layer("OUTPUT").selectedFeatureCount() == events.index.tweets[0] > 50
    menu_action(dock.events.tools, "Use the settings")
    assert dock.events.parameters()["TEXT_FIELD"] == "text"
    assert not dock.events.tools.menu().actions()[-1].isEnabled(), "the user's own folder can be deleted"
    assert dock.events.method.currentData() == "tweetscan" and dock.events.parameters()["TEXT_MODEL"] == 2


def test_settings_go_to_a_file_and_back(dock, tmp_path):
    dock.events.forms["findevents"].editors["eps_time"].set(5400)
    with choosing(tmp_path / "mine.json"):
        menu_action(dock.menu, "Save settings")
        menu_action(dock.menu, "Restore the defaults")
        assert dock.events.parameters()["EPS_TIME"] != 5400
        menu_action(dock.menu, "Load settings")
        assert dock.events.parameters()["EPS_TIME"] == 5400
        assert json.loads((tmp_path / "mine.json").read_text())["format"] == 1
        (tmp_path / "mine.json").write_text("id,text")
        menu_action(dock.menu, "Load settings")
    assert "not Tweet Atlas settings" in dock.workspace.tasks.messages.text()
    assert dock.events.parameters()["EPS_TIME"] == 5400


def test_finding_nothing_gives_advice(dock, sample):
    before = result_files()
    dock.events.forms["findevents"].editors["min_tweets"].set(5000)
    dock.events.forms["findevents"].editors["min_authors"].set(5000)
    run(dock, dock.events)
    assert dock.events.notice.isVisible() and "“Fewest " in dock.events.notice.text()
    assert project.count() == 1 and result_files() == before


def test_finding_only_landmarks_shows_them(dock, sample):
    dock.events.forms["findevents"].editors["min_score"].set(1e6)
    run(dock, dock.events)
    assert dock.events.notice.isVisible() and dock.events.browser.result is None
    assert project.mapLayersByName("Landmarks")[0].featureCount() > 0


def test_files_without_positions_or_times_lead_somewhere(dock, tmp_path):
    (tmp_path / "nowhere.csv").write_text("time,text\n2020-01-01 10:00,hello there\n")
    open_file(dock, tmp_path / "nowhere.csv")
    assert dock.data.columns_button.isVisible()
    assert "Check the columns" in dock.workspace.tasks.messages.text()

    (tmp_path / "timeless.csv").write_text("lon,lat,text\n5.12,52.09,hello there\n")
    open_file(dock, tmp_path / "timeless.csv")
    assert dock.tabs.currentWidget() is dock.local
    run(dock, dock.events)
    assert "Local tweets" in dock.events.notice.text() and "TIME_FIELD" not in dock.events.notice.text()
    dock.workspace.tweets_box.setLayer(project.mapLayersByName("nowhere")[0])
    assert dock.events.notice.isHidden()


def test_a_layer_of_the_project_is_analysed_and_brought_into_view(dock, tmp_path):
    write_sample(tmp_path / "mine.csv")
    uri = f"{(tmp_path / 'mine.csv').as_uri()}?xField=lon&yField=lat&crs=EPSG:4326"
    mine = project.addMapLayer(QgsVectorLayer(uri, "mine", "delimitedtext"))
    pause(100)
    iface.mapCanvas().setExtent(QgsRectangle(100, 0, 101, 1))
    click(dock.data.local_button)
    click(dock.local.run_button)
    settle(dock)
    assert iface.mapCanvas().extent().intersects(mine.extent())
    box = dock.workspace.tweets_box
    assert {box.layer(row).name() for row in range(box.count())} == {"mine", "Local tweets"}


def test_a_deleted_result_goes_to_the_trash(dock, sample, monkeypatch):
    before = result_files()
    run(dock, dock.events)
    answers = [QMessageBox.StandardButton.No, QMessageBox.StandardButton.Yes]
    monkeypatch.setattr(QMessageBox, "question", lambda *_: answers.pop(0))
    menu_action(dock.events.tools, "Delete")
    assert project.count() == 4 and result_files() > before
    menu_action(dock.events.tools, "Delete")
    assert list(project.mapLayers().values()) == [sample] and result_files() == before
    (group,) = project.layerTreeRoot().children()
    assert group.findLayer(sample).isVisible() and dock.events.browser.result is None
    assert list(Path(os.environ["XDG_DATA_HOME"], "Trash", "files").glob("*/events.gpkg"))


def test_a_failed_import_shows_the_cause_and_the_columns(dock, tmp_path):
    (tmp_path / "ids.csv").write_text("id\n624000000000000001\n624000000000000002\n")
    before = result_files()
    open_file(dock, tmp_path / "ids.csv")
    assert "ids" in dock.workspace.tasks.messages.text()
    (dialog,) = [dialog for dialog in dock.data.findChildren(QDialog) if dialog.isVisible()]
    dialog.reject()
    assert project.count() == 0 and result_files() == before


def test_every_dialog_opens(dock, sample):
    tools = [action.trigger for action in dock.events.tools.menu().actions()[:4]]
    for opener in (*tools, dock.local.train_button.click, dock.data.columns_button.click):
        opener()
        pause()
        (dialog,) = [dialog for dialog in dock.findChildren(QDialog) if dialog.isVisible()]
        if hasattr(dialog, "parametersChosen"):
            dialog.parametersChosen.emit({"EPS_SPACE": 77.0})
        dialog.reject()
        pause()
    assert dock.events.parameters()["EPS_SPACE"] == 77


def test_comparing_rankings_opens_the_toolbox_dialog(dock, sample):
    titles = []

    def close():
        for dialog in QApplication.topLevelWidgets():
            if isinstance(dialog, QDialog) and dialog.isVisible():
                titles.append(dialog.windowTitle())
                dialog.reject()

    closer = QTimer(interval=200, timeout=close)
    closer.start()
    menu_action(dock.local.tools, "Compare")
    closer.stop()
    algorithm = QgsApplication.processingRegistry().algorithmById("tweetatlas:evaluatelocal")
    assert algorithm.displayName() in titles[0]


def test_a_dropped_file_is_opened(dock, tmp_path):
    write_sample(tmp_path / "dropped.csv")
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(str(tmp_path / "dropped.csv"))])
    drag = Qt.DropAction.CopyAction, files, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for event in (QDragEnterEvent(QPoint(), *drag), QDropEvent(QPointF(), *drag)):
        QApplication.sendEvent(dock.data, event)
    settle(dock)
    assert dock.workspace.tweets().name() == "dropped"


def test_removing_layers_during_a_run_is_harmless(dock, events):
    click_row(events.events, 0)
    click(dock.events.run_button)
    project.removeAllMapLayers()
    settle(dock)
    assert len(events.index) > 5
    click_row(events.events, 0)
    project.removeMapLayer(events.layer("OUTPUT"))
    click_row(events.events, 1)
    settle(dock)
    click_row(events.events, 2)
    assert events.title.text().startswith("3") and not shown(events.tweets, 1)


def test_closing_the_project_or_cancelling_during_a_run_leaves_nothing(dock, sample):
    before = result_files()
    for stop in (dock.workspace.tasks.cancel, project.clear):
        click(dock.events.run_button)
        stop()
        settle(dock)
        assert dock.events.browser.result is None and result_files() == before
    assert project.count() == 0


def test_unloading_during_a_run_and_loading_again(dock, events):
    window, labels = iface.mainWindow(), shown(events.events, 1)
    click(events.picker.button)
    click(dock.events.run_button)
    assert qgis.utils.unloadPlugin("tweet_atlas")
    assert not window.findChildren(QDockWidget, "tweetAtlasDock")
    assert not window.findChildren(QAction, "tweetAtlasAction")
    assert QgsApplication.processingRegistry().providerById("tweetatlas") is None
    wait_until(lambda: not QgsApplication.taskManager().countActiveTasks())
    project.mapLayersByName("Events")[0].selectAll()
    assert qgis.utils.loadPlugin("tweet_atlas") and qgis.utils.startPlugin("tweet_atlas")
    qgis.utils.reloadPlugin("tweet_atlas")
    dock = open_dock()
    settle(dock)
    assert window.findChildren(QDockWidget, "tweetAtlasDock") == [dock]
    assert shown(dock.events.browser.events, 1) == labels
    run(dock, dock.events)
    assert dock.events.runs.count() == 2


def test_new_york_twenty_times_running(dock):
    open_file(dock, real_data("events/nyc_july.csv"))
    iface.mapCanvas().freeze()
    for number in range(1, 21):
        run(dock, dock.events)
        index = dock.events.browser.index
        assert dock.events.runs.count() == number
        labels = " ".join(index.label).lower()
        for name in ("u2", "nickiminaj", "mets", "nycfc", "dinerenblanc"):
            assert name in labels
    iface.mapCanvas().freeze(False)
