"""What the Data page says of an import, and what it offers next."""

from driving import click, open_file, settle, wait_until
from qgis.core import QgsProject
from qgis.PyQt.QtWidgets import QApplication

from tweet_files import HEADER, as_csv, rows


def test_a_doubt_opens_the_column_check_and_stays_until_it_is_settled(dock, tmp_path):
    (tmp_path / "a.csv").write_text(as_csv([[*HEADER[:2], "<b>wie", *HEADER[3:]], *rows(30)]))
    open_file(dock, tmp_path / "a.csv")
    dialog, report = QApplication.activeModalWidget(), dock.data.report
    assert "is taken as the author" in report.doubts.text() and "&lt;b&gt;wie" in report.table.text()
    wait_until(lambda: not dialog.busy)
    click(dialog.import_button)
    settle(dock)
    assert not report.doubts.text() and QgsProject.instance().count() == 1
    assert dock.tabs.currentWidget() is dock.events


def test_posts_without_positions_are_located_by_the_places_that_they_name(dock, tmp_path):
    table = [HEADER, *rows(text=lambda n: f"Flooding in Rotterdam again, day {n}")]
    (tmp_path / "a.csv").write_text(as_csv([*row[:3], row[5]] for row in table))
    open_file(dock, tmp_path / "a.csv")
    click(dock.data.locate_button)
    settle(dock)
    layer = dock.workspace.tweets()
    assert layer.name() == "a, located" and round(layer.extent().center().y()) == 52
    assert dock.tabs.currentWidget() is dock.events and dock.data.locate_button.isHidden()


def test_the_notes_of_an_import_stay_folded(dock, tmp_path):
    path = tmp_path / "tweets.csv"
    path.write_text("user,time,text\nann,2015-07-23 10:00,a few words\nbo,2015-07-23 11:00,other words\n")
    open_file(dock, path)
    notes = dock.data.report.notes
    assert "taken as UTC" in notes.text() and not notes.isVisible()
