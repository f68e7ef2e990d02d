"""Cancelling, bad outputs and a full disk: a clear message, and nothing lost."""

import shutil
import sqlite3
from contextlib import closing

import psutil
import pytest
from faults import CancelAt, contents, disk_full_at
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFeatureSink,
    QgsProcessingUtils,
    QgsProject,
    QgsVectorLayer,
    QgsVectorLayerJoinInfo,
)

from headless import Log, run
from layers import at, crowd, point_layer, saved, scan
from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.gui.layers.record import read_record
from tweet_atlas.gui.layers.writing.destinations import overlap, parse_destination, server_table
from tweet_atlas.gui.layers.writing.staging import StagedFile


@pytest.fixture
def tweets(tmp_path):
    return saved(point_layer(crowd()), tmp_path / "tweets.gpkg")


@pytest.mark.parametrize("algorithm", ["tweetscan", "findevents"])
@pytest.mark.parametrize("percent", [1, 15, 30, 50, 70, 90, 96, 100])
def test_cancel_at_any_stage_leaves_earlier_outputs_as_they_were(tweets, tmp_path, algorithm, percent):
    outputs = {"OUTPUT": tmp_path / "out.gpkg", "EVENTS": tmp_path / "events.geojson"}
    scan(tweets, MIN_TWEETS=50, **outputs)
    before = contents(tmp_path)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run(algorithm, CancelAt(percent), INPUT=tweets, EPS_TEXT=1, **outputs)
    assert contents(tmp_path) == before


def test_an_output_may_not_be_the_input_or_another_output(tweets, tmp_path):
    (tmp_path / "link.gpkg").symlink_to(tmp_path / "tweets.gpkg")
    before = contents(tmp_path)
    for target in ("tweets.gpkg", "link.gpkg", "tweets.gpkg|layername=Tweets"):
        for provider in ("", "ogr:"):
            with pytest.raises(QgsProcessingException, match="OUTPUT would overwrite the input"):
                scan(tweets, OUTPUT=f"{provider}{tmp_path / target}")
    with pytest.raises(QgsProcessingException, match="EVENTS would overwrite OUTPUT"):
        scan(tweets, OUTPUT=tmp_path / "out.gpkg", EVENTS=tmp_path / "out.gpkg")
    assert contents(tmp_path) == before


def test_an_output_may_not_be_a_joined_table_a_part_of_the_input_or_its_database(tweets, tmp_path):
    (tmp_path / "users.csv").write_text("user,home\nu1,Reus\n")
    users, join = QgsVectorLayer(str(tmp_path / "users.csv")), QgsVectorLayerJoinInfo()
    join.setJoinLayer(users)
    join.setJoinFieldName("user")
    join.setTargetFieldName("user")
    tweets.addJoin(join)
    table = f"ogr:dbname='{tmp_path / 'in.sqlite'}' table=\"in\" (geom)"
    for layer, target in (
        (tweets, tmp_path / "users.csv"),
        (scan(tweets, OUTPUT=tmp_path / "in.shp").layer(), tmp_path / "in.dbf"),
        (scan(tweets, OUTPUT=table).layer(), table),
    ):
        with pytest.raises(QgsProcessingException, match="OUTPUT would overwrite the input"):
            scan(layer, OUTPUT=target)


def test_a_table_on_a_server_is_told_from_its_neighbours():
    sink, context = QgsProcessingParameterFeatureSink("OUTPUT"), QgsProcessingContext()
    source = server_table("dbname='city' host=db.example key='id' table=\"public\".\"tweets\" (geom)")
    for table, same in (("tweets", True), ("events", False)):
        target = parse_destination(
            sink, f"postgres://dbname='city' host=db.example table=\"{table}\"", context
        )
        assert overlap(source, target.replaced) == same
    assert parse_destination(sink, "memory:Tweets by event", context).replaced is None


def test_another_sheet_of_the_input_workbook_is_the_input_too(tweets, tmp_path):
    scan(tweets, OUTPUT=tmp_path / "book.xlsx")
    with pytest.raises(QgsProcessingException, match="OUTPUT would overwrite the input"):
        scan(f"{tmp_path}/book.xlsx|layername=book", OUTPUT=f"{tmp_path}/book.xlsx|layername=more")


@pytest.mark.parametrize("suffix", ["dxf", "gpx", "docx"])
def test_a_format_that_cannot_hold_the_layer_is_refused_at_once(tweets, tmp_path, suffix):
    log = Log()
    with pytest.raises(QgsProcessingException, match=rf'"\.{suffix}" file cannot hold'):
        run("findevents", log, INPUT=tweets, EVENTS=tmp_path / f"out.{suffix}")
    assert not log.lines


def test_an_earlier_files_index_goes_and_a_users_style_stays(tweets, tmp_path):
    earlier = scan(tweets, OUTPUT=tmp_path / "out.shp").layer()
    earlier.dataProvider().createSpatialIndex()
    assert (tmp_path / "out.qix").exists()
    (tmp_path / "out.qml").write_text("<qgis/>")
    scan(point_layer(crowd(lon=9)), OUTPUT=tmp_path / "out.shp")
    assert not (tmp_path / "out.qix").exists()
    assert (tmp_path / "out.qml").read_text() == "<qgis/>"


def test_the_journal_of_a_deleted_geopackage_is_not_applied_to_the_new_one(tweets, tmp_path):
    scan(tweets, MIN_TWEETS=50, OUTPUT=tmp_path / "out.gpkg")
    with closing(sqlite3.connect(tmp_path / "out.gpkg")) as crashed:
        crashed.executescript("PRAGMA journal_mode = WAL; DELETE FROM out")
        journal = (tmp_path / "out.gpkg-wal").read_bytes()
    (tmp_path / "out.gpkg").unlink()
    (tmp_path / "out.gpkg-wal").write_bytes(journal)
    assert [row["role"] for row in scan(tweets, OUTPUT=tmp_path / "out.gpkg").rows()] == ["core"] * 15


@pytest.mark.parametrize("fault", ["read-only", "too full"])
def test_a_late_fault_in_one_output_spares_all(tweets, tmp_path, monkeypatch, fault):
    outputs = {"OUTPUT": tmp_path / "out.gpkg", "EVENTS": tmp_path / "events.gpkg"}
    scan(tweets, MIN_TWEETS=50, **outputs)
    before, log = contents(tmp_path), Log()
    if fault == "read-only":
        log.progressChanged.connect(lambda _: outputs["EVENTS"].chmod(0o444))
    else:
        # Enough for the new tables twice over, but not for a journal of the old ones too.
        nearly_full = shutil.disk_usage(tmp_path)._replace(free=600_000)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    with pytest.raises(QgsProcessingException, match=fault):
        scan(tweets, feedback=log, **outputs)
    assert contents(tmp_path) == before


def test_a_failure_between_two_tables_says_which_is_new(tweets, tmp_path, monkeypatch):
    outputs, copied = {"OUTPUT": tmp_path / "out.gpkg", "EVENTS": tmp_path / "events.gpkg"}, []
    scan(tweets, **outputs)

    def copy_one(file, progress, copy=StagedFile.copy_into_database):
        if copied:
            raise TweetAtlasError("The disk went away.")
        copied.append(file.path)
        copy(file, progress)

    monkeypatch.setattr(StagedFile, "copy_into_database", copy_one)
    with pytest.raises(QgsProcessingException, match="went away") as failure:
        scan(tweets, **outputs)
    assert f"Only {copied[0]} got the new results" in str(failure.value)


@pytest.mark.parametrize("file", ["tweets.gpkg", "new.gpkg"])
def test_outputs_can_be_tables_of_one_geopackage_even_the_inputs(tweets, tmp_path, file):
    tables = {
        name: f"ogr:dbname='{tmp_path / file}' table=\"{name.lower()}\" (geom)"
        for name in ("OUTPUT", "EVENTS")
    }
    results = scan(tweets, **tables)
    assert [len(results.rows(name)) for name in tables] == [15, 1]
    assert results.layer("EVENTS").labelsEnabled()
    assert QgsVectorLayer(f"{tmp_path / 'tweets.gpkg'}|layername=tweets").featureCount() == 15


def test_an_earlier_output_that_is_open_is_replaced_whole(tweets, tmp_path):
    earlier = scan(tweets, MIN_TWEETS=50, OUTPUT=tmp_path / "out.gpkg").layer()
    assert {feature["role"] for feature in earlier.getFeatures()} == {"noise"}
    assert {row["role"] for row in scan(tweets, OUTPUT=tmp_path / "out.gpkg").rows()} == {"core"}
    earlier.reload()
    assert {feature["role"] for feature in earlier.getFeatures()} == {"core"}


def test_a_read_only_output_is_refused(tweets, tmp_path):
    scan(tweets, OUTPUT=tmp_path / "out.gpkg")
    (tmp_path / "out.gpkg").chmod(0o444)
    before = contents(tmp_path)
    with pytest.raises(QgsProcessingException, match=r"out\.gpkg is read-only"):
        scan(tweets, MIN_TWEETS=50, OUTPUT=tmp_path / "out.gpkg")
    assert contents(tmp_path) == before


def test_a_locked_output_is_refused(tweets, tmp_path):
    scan(tweets, OUTPUT=tmp_path / "out.gpkg")
    other_program = sqlite3.connect(tmp_path / "out.gpkg")
    for lock in ("IMMEDIATE", "EXCLUSIVE"):
        other_program.execute(f"BEGIN {lock}")
        with pytest.raises(QgsProcessingException, match=r"out\.gpkg.*locked"):
            scan(tweets, MIN_TWEETS=50, OUTPUT=tmp_path / "out.gpkg")
        other_program.rollback()
    assert other_program.execute("SELECT DISTINCT role FROM out").fetchall() == [("core",)]
    other_program.close()


@pytest.mark.parametrize("suffix", ["gpkg", "csv", "geojson", "shp"])
@pytest.mark.parametrize("in_file", [False, True])
def test_a_full_disk_fails_the_run_and_spares_the_earlier_output(tweets, tmp_path, suffix, in_file):
    target = tmp_path / f"out.{suffix}"
    scan(tweets, OUTPUT=target)
    large = point_layer(
        [{**row, "time": at(3600 * n), "text": "x" * 200} for n, row in enumerate(crowd(3000))]
    )
    large = saved(large, tmp_path / "large.gpkg") if in_file else large
    before = contents(tmp_path)
    with (
        disk_full_at(300_000),
        pytest.raises(QgsProcessingException, match=rf"out\.{suffix} could not be written"),
    ):
        scan(large, OUTPUT=target)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("suffix", ["csv", "gpkg"])
def test_a_draft_that_fails_its_check_is_closed_before_it_is_deleted(tmp_path, monkeypatch, suffix):
    # Windows cannot delete an open file, and the draft would stay on a disk that is full already.
    full, still_open = shutil.disk_usage(tmp_path)._replace(free=0), []

    def discard(file, discard=StagedFile.discard):
        still_open.extend(held for held in psutil.Process().open_files() if str(tmp_path) in held.path)
        discard(file)

    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    monkeypatch.setattr(StagedFile, "discard", discard)
    with pytest.raises(QgsProcessingException, match="could not be written whole"):
        scan(point_layer(crowd()), OUTPUT=tmp_path / f"out.{suffix}")
    assert not still_open


def test_outputs_that_the_toolbox_should_open_are_registered(tweets, tmp_path):
    project = QgsProject.instance()
    outputs = {"OUTPUT": str(tmp_path / "out.gpkg"), "EVENTS": "TEMPORARY_OUTPUT"}
    results = scan(
        tweets, **{name: QgsProcessingOutputLayerDefinition(to, project) for name, to in outputs.items()}
    )
    assert set(results.context.layersToLoadOnCompletion()) == {results["OUTPUT"], results["EVENTS"]}
    assert (
        read_record(QgsProcessingUtils.mapLayerFromString(results["OUTPUT"], results.context))["output"]
        == "OUTPUT"
    )


@pytest.mark.parametrize("with_other_table", [False, True])
def test_an_output_holds_nothing_else_of_the_inputs_package(tmp_path, with_other_table):
    source = saved(point_layer([*crowd(), {**crowd()[0], "text": "withdrawn " * 2000}]), tmp_path / "in.gpkg")
    assert source.dataProvider().deleteFeatures([16])
    if with_other_table:
        scan(source, EVENTS=f"{tmp_path / 'in.gpkg'}|layername=withdrawn")
    results = scan(source, OUTPUT=tmp_path / "out.gpkg")
    assert b"withdrawn" not in (tmp_path / "out.gpkg").read_bytes()
    assert len(list(results.layer().getFeatures(source.extent().buffered(0.01)))) == 15
