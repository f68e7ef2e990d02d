"""The algorithms and dialogs for choosing and checking event parameters."""

import re
from hashlib import sha256

import pytest
from qgis.core import QgsApplication, QgsProcessingException, QgsProject, QgsVariantUtils, QgsVectorLayer
from qgis.PyQt.QtCore import QEventLoop, QPoint, Qt
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QFileDialog

from headless import run
from layers import at, point_layer, saved, scan
from tweet_atlas.core.checking.settings import Study
from tweet_atlas.gui.dialogs import truth_chooser
from tweet_atlas.gui.dialogs.evaluate_dialog import EvaluateDialog
from tweet_atlas.gui.dialogs.k_distance_dialog import KDistanceDialog
from tweet_atlas.gui.dialogs.study_dialog import StudyDialog
from tweet_atlas.gui.dialogs.tune_dialog import TuneDialog
from tweet_atlas.gui.layers.record import store_record
from tweet_atlas.gui.widgets.profile_view import ProfileView

FIRST_ID = 624_000_000_000_000_000
ODD_NAME = r"<b>$\gig{$"


def tweets():
    """On three days: an event of 20 with 5 passers-by, and two events of 6, too small for the paper."""
    days = [[ODD_NAME] * 20 + [None] * 5, ["fire"] * 6, ["race"] * 6]
    rows = [
        {"point": (2.17, 41.39), "time": at(86_400 * day + 60 * n), "event": name, "text": f"see #show{day}"}
        for day, names in enumerate(days)
        for n, name in enumerate(names)
    ]
    rows = [{**row, "tweet_id": str(FIRST_ID + n), "user": f"u{n}"} for n, row in enumerate(rows)]
    return point_layer(rows, tweet_id="string(0)", event="string(0)")


PAPER_F = 20 * (2 * 20 / 45) / 32


@pytest.fixture
def found():
    results = scan(tweets(), EPS_SPACE=123)
    return results.context.takeResultLayer(results["OUTPUT"])


@pytest.fixture
def opened():
    dialogs = []

    def open_dialog(kind, layer, algorithm="tweetscan", **parameters):
        QgsProject.instance().addMapLayer(layer)
        base = {"algorithm": algorithm, "layer": layer, "parameters": {"TEXT_MODEL": 2, **parameters}}
        dialogs.append(kind(None, base, None))
        dialogs[-1].show()
        return dialogs[-1]

    yield open_dialog
    for dialog in dialogs:
        dialog.close()
        finish(dialog)
    QgsProject.instance().clear()


def finish(dialog):
    while dialog.tasks.busy:
        QgsApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QgsApplication.processEvents()


def test_evaluation_scores_and_reports_what_made_the_layer(found, tmp_path):
    results = run("evaluateevents", INPUT=found, TRUTH_FIELD="event", REPORT=tmp_path / "é.html")
    assert results["F_MEASURE"] == pytest.approx(PAPER_F)
    assert (results["PURITY"], results["INVERSE_PURITY"]) == (20 / 25, 20 / 32)
    rows = [(row["name"], row["event_id"], row["in_noise"]) for row in results.rows("MATCHES")]
    assert rows == [(ODD_NAME, 1, 0), ("fire", None, 6), ("race", None, 6)]
    page = (tmp_path / "é.html").read_text(encoding="utf-8")
    assert "EPS_SPACE</td><td>123<" in page and "TEXT_MODEL</td><td>none<" in page
    assert ">&lt;b&gt;" in page and ODD_NAME not in page


def test_a_wide_event_is_scored_with_its_parts(tmp_path, opened):
    rows = [{"point": (2.17, 41.39), "event": "storm", "event_id": number} for number in (1, 1, 2, 2, 3)]
    layer = point_layer(rows, event="string(0)", event_id="integer")
    rows = [{"point": (2.17, 41.39), "event_id": n, "part_of": n - 1 or None} for n in (1, 2, 3)]
    events = point_layer(rows, event_id="integer", part_of="integer")
    results = run(
        "evaluateevents", INPUT=layer, EVENTS=events, TRUTH_FIELD="event", REPORT=tmp_path / "r.html"
    )
    assert results["F_MEASURE"] == 1
    assert "holds them: 2 parts" in (tmp_path / "r.html").read_text(encoding="utf-8")

    for output, result in (("OUTPUT", layer), ("EVENTS", events)):
        record = {"algorithm": "findevents", "run": "1", "output": output, "version": "1", "parameters": {}}
        store_record(result, {"format": 1, **record})
    QgsProject.instance().addMapLayer(events)
    dialog = opened(EvaluateDialog, layer)
    dialog.truth.field.setField("event")
    dialog.run()
    finish(dialog)
    assert dialog.headline.text() == "F-measure 1.000"


def test_truth_joins_from_a_table_of_long_ids(found, tmp_path):
    lines = [f"{FIRST_ID + n};gig" for n in (*range(10), 999)]
    (tmp_path / "ids.csv").write_text("\n".join(lines))
    results = run("evaluateevents", INPUT=found, TRUTH_TABLE=tmp_path / "ids.csv", REPORT=tmp_path / "r.html")
    assert results["F_MEASURE"] == pytest.approx(2 * 10 / 35)
    assert "1 of the 11 ids" in results.log
    assert "1 of the 11 ids" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_clusters_of_another_tool_are_scored_too():
    clusters = run(
        "native:stdbscanclustering", INPUT=tweets(), DATETIME_FIELD="time", MIN_SIZE=10, EPS2=3.6e6
    )
    results = run(
        "evaluateevents",
        INPUT=clusters.layer(),
        TRUTH_FIELD="event",
        EVENT_FIELD="CLUSTER_ID",
        VERDICT_FIELD="event",
    )
    assert (results["F_MEASURE"], results["EVENT_PRECISION"]) == pytest.approx((PAPER_F, 1))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({}, "TRUTH_FIELD, or give a table"),
        ({"TRUTH_FIELD": "nothing"}, 'TRUTH_FIELD names "nothing"'),
        ({"TRUTH_FIELD": "event_id"}, "holds the found events"),
        ({"TRUTH_FIELD": "event", "EVENT_FIELD": "role"}, "whole numbers"),
    ],
)
def test_evaluation_names_what_is_wrong(found, parameters, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("evaluateevents", INPUT=found, **parameters)


def test_k_distance_writes_every_tweet_and_a_picture(tmp_path):
    results = run("kdistance", INPUT=tweets(), MIN_TWEETS=2, RATIOS=[0.5, 1], PLOT=tmp_path / "plot.png")
    assert [row["distance"] for row in results.rows("CURVES")] == [30] * 37 + [60] * 37
    assert (results["EPS_SPACE"], results["EPS_TIME"]) == (250, 7200)
    assert not results["FROM_KNEE"] and "no knee" in results["VERDICT"]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_tuned_parameters_give_the_promised_score():
    best = run("tuneevents", INPUT=tweets(), TRUTH_FIELD="event", METHOD=1, TEXT_MODEL=2, REPORT=None)
    assert best["DEFAULT_F"] == pytest.approx(PAPER_F)
    assert best["HELD_OUT_F"] == pytest.approx(PAPER_F + 12 / 32)
    chosen = {
        name: best[name] for name in ("EPS_SPACE", "EPS_TIME", "EPS_TEXT", "MIN_TWEETS", "USER_DIVERSITY")
    }
    again = scan(tweets(), **chosen)
    scores = run("evaluateevents", INPUT=again.layer(), TRUTH_FIELD="event", REPORT=None)
    assert scores["F_MEASURE"] == pytest.approx(best["BEST_F"]) == best.rows("TRIALS")[0]["f_measure"]


def test_a_click_on_a_curve_chooses_its_distance_and_time(opened):
    dialog, chosen = opened(KDistanceDialog, tweets(), MIN_TWEETS=2), []
    dialog.parametersChosen.connect(chosen.append)
    finish(dialog)
    canvas = dialog.view.canvas
    canvas.draw()
    x, y = canvas.figure.axes[0].transData.transform((10, 18))
    QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=QPoint(round(x), canvas.height() - round(y)))
    assert chosen == [{"EPS_SPACE": 18, "EPS_TIME": 60, "MIN_TWEETS": 2}]
    assert not dialog.use_button.isEnabled()


def test_one_click_uses_a_knee(opened):
    minutes = [*range(0, 40_000, 200), *(20_100 + n / 10 for n in range(60))]
    rows = [
        {
            "point": (2.17 + (n * 1e-3 if n < 200 else n * 1e-6), 41.39),
            "time": at(round(60 * minute)),
            "user": f"u{n}",
        }
        for n, minute in enumerate(minutes)
    ]
    dialog, chosen = opened(KDistanceDialog, point_layer(rows)), []
    dialog.parametersChosen.connect(chosen.append)
    finish(dialog)
    assert "the crowded 23% of tweets" in dialog.headline.text()
    dialog.use_button.click()
    assert 60 < chosen[0]["EPS_TIME"] < 6000


def test_a_report_names_its_input_and_the_missed_events(found, tmp_path):
    layer, pages = saved(found, tmp_path / "found.gpkg"), []
    for subset in ("", "event IS NOT NULL"):
        layer.setSubsetString(subset)
        run("evaluateevents", INPUT=layer, TRUTH_FIELD="event", REPORT=tmp_path / "r.html")
        pages.append((tmp_path / "r.html").read_text(encoding="utf-8"))
    digest = sha256((tmp_path / "found.gpkg").read_bytes()).hexdigest()
    assert f"found.gpkg</td><td>{digest}<" in pages[1]
    assert len({re.search("values analysed</td><td>(\\w+)", page)[1] for page in pages}) == 2
    for words in ("fire (6 tweets), race (6 tweets)", "95% interval 0.00 to 0.89", "Capdevila", "<dt>Purity"):
        assert words in pages[0]


@pytest.mark.parametrize(("words", "precision"), [(("gig", "not_event"), 0.5), (("true", "false"), None)])
def test_a_field_of_verdicts_is_detected_by_its_name_and_words(words, precision):
    rows = [
        {"point": (2, 41), "event": "gig", "found": n + 1, "verdict": word} for n, word in enumerate(words)
    ]
    layer = point_layer(rows, event="string(0)", found="integer", verdict="string(0)")
    results = run("evaluateevents", INPUT=layer, TRUTH_FIELD="event", EVENT_FIELD="found", REPORT=None)
    assert results["EVENT_PRECISION"] == precision


def test_tagging_is_one_undoable_edit_that_evaluation_sees_unsaved(opened, found, tmp_path, monkeypatch):
    layer = saved(found, tmp_path / "found.gpkg")
    dialog = opened(EvaluateDialog, layer)
    dialog.truth.field.setField("")
    assert not dialog.truth.tag.isEnabled()
    layer.selectByExpression("event_id = 1")
    dialog.truth.name.setEditText("O'Neill's gig")
    dialog.truth.tag.click()
    assert "Tagged 25 tweets" in dialog.tasks.messages.text()
    assert "true_event" not in layer.dataProvider().fields().names()
    dialog.run()
    finish(dialog)
    assert dialog.headline.text() == "F-measure 1.000"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "saved.html"), ""))
    dialog._save_report()
    assert "Neill" in (tmp_path / "saved.html").read_text(encoding="utf-8")
    dialog.truth.untag.click()
    assert all(QgsVariantUtils.isNull(feature["true_event"]) for feature in layer.getFeatures())
    assert layer.undoStack().count() == 2
    layer.undoStack().setIndex(0)
    assert "true_event" not in layer.fields().names()
    layer.rollBack()


def test_tagging_refuses_a_number_field_and_a_read_only_layer(opened, found, tmp_path):
    (tmp_path / "t.csv").write_text("x,y,event\n1,2,a\n")
    text_file = QgsVectorLayer(f"{(tmp_path / 't.csv').as_uri()}?xField=x&yField=y", "t", "delimitedtext")
    for layer, field, message in (
        (found, "event_id", "not a text field"),
        (text_file, "event", "cannot be edited"),
    ):
        dialog = opened(EvaluateDialog, layer)
        layer.selectAll()
        dialog.truth.field.setField(field)
        dialog.truth.name.setEditText("gig")
        dialog.truth.tag.click()
        assert message in dialog.tasks.messages.text() and not layer.isEditable()


def test_names_are_offered_only_where_listing_them_is_quick(opened, monkeypatch):
    assert opened(EvaluateDialog, tweets()).truth.name.count() == 3
    monkeypatch.setattr(truth_chooser, "_MOST_ROWS_TO_LIST", 10)
    assert opened(EvaluateDialog, tweets()).truth.name.count() == 0


def test_one_click_applies_the_best(opened):
    dialog, chosen = opened(TuneDialog, tweets(), EPS_SPACE=300.0), []
    dialog.parametersChosen.connect(chosen.append)
    assert not dialog.apply_button.isEnabled()
    dialog.run()
    finish(dialog)
    dialog.apply_button.click()
    assert (chosen[0]["EPS_SPACE"], chosen[0]["MIN_TWEETS"]) == (300, 5)
    assert "on held-out days" in dialog.headline.text()


@pytest.mark.parametrize("wanted", [list(Study), [Study.PAIR]])
def test_each_study_that_was_run_gets_a_plot(opened, wanted):
    dialog = opened(StudyDialog, tweets(), "findevents")
    for kind, tick in dialog.wanted.items():
        tick.setChecked(kind in wanted)
    dialog.events[0].setEditText(ODD_NAME)
    dialog.run()
    finish(dialog)
    assert [kind for kind, view in dialog.views.items() if view.has_plot] == wanted
    dialog.views[Study.PAIR].canvas.draw()
    assert "Within &lt;b&gt;" in dialog.report.read_text(encoding="utf-8")


def test_removing_the_layer_during_a_run_is_harmless(opened, found):
    dialog = opened(TuneDialog, tweets())
    QgsProject.instance().addMapLayer(found)
    dialog.run()
    QgsProject.instance().removeMapLayer(dialog.layer())
    finish(dialog)
    assert dialog.layer() is None and not dialog.apply_button.isEnabled()
    dialog.run()
    assert dialog.tasks.messages.text() == "Choose a layer of tweets."


def test_the_profile_is_counted_once_it_is_in_sight_and_outlives_its_layer():
    view = ProfileView()
    view.set_layer(tweets())
    QgsApplication.processEvents()
    assert view.profile is None
    view.show()
    while view.profile is None:
        QgsApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    assert view.profile.hashtags == {"#show0": 25, "#show1": 6, "#show2": 6}
    assert not view.grab().isNull()
    view.stop()
