"""GeoPackage tables copied in bulk: all of the table arrives, nothing else does, and Cancel acts."""

import itertools
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest
from faults import CancelAtCheck, disk_full_at
from hypothesis import given, settings
from hypothesis import strategies as st
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsLayerMetadata,
    QgsProcessingException,
    QgsRectangle,
    QgsVectorLayer,
)

from headless import Log
from layers import altered, crowd, point_layer, scan
from tweet_atlas.core.errors import Cancelled, TweetAtlasError
from tweet_atlas.core.progress import SILENT, Progress
from tweet_atlas.gui.layers import geopackage
from tweet_atlas.gui.layers.geopackage import DatabaseTable, opened
from tweet_atlas.gui.layers.writing import sinks
from tweet_atlas.gui.layers.writing.bulk import copy_with_columns, replace_table
from tweet_atlas.gui.layers.writing.columns import INTEGER, REAL, TEXT, Column
from tweet_atlas.gui.layers.writing.destinations import FileDestination
from tweet_atlas.gui.layers.writing.staging import StagedFile, commit_together

OTHER_TABLE = "CREATE TABLE notes (note TEXT)"


def query(path, statement):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(statement).fetchall()


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        return list(database.iterdump())


@pytest.fixture(params=["new", "joined"])
def through(request, tmp_path):
    """Scans a package after some SQL into out.gpkg, which is a new file or one that is there."""

    def scanned(*statements):
        source = altered(tmp_path, *statements)
        if request.param == "joined":
            scan(point_layer(crowd(3)), OUTPUT=tmp_path / "out.gpkg")
        return scan(f"{source}|layername=tweets", OUTPUT=tmp_path / "out.gpkg")

    return scanned


def test_every_value_and_id_arrives_with_an_index_and_an_extent(through, tmp_path):
    kinds = {"big": "INTEGER", "flag": "BOOLEAN", "data": "BLOB", "day": "DATE", "seen": "DATETIME"}
    results = through(
        *(f"ALTER TABLE tweets ADD {name} {kind}" for name, kind in kinds.items()),
        "UPDATE tweets SET big = (1 << 60) + 1, flag = 1, data = x'00ff', day = '2015-07-22' WHERE fid < 9",
        "UPDATE tweets SET seen = '2015-07-22T10:00:00.250+02:00', text = '' WHERE fid = 1",
        "UPDATE tweets SET seen = '2015-07-22T10:00:00.500', text = NULL WHERE fid = 2",
        "UPDATE tweets SET seen = '2015-07-22T10:00:00.750Z', geom = NULL WHERE fid = 3",
        "DELETE FROM tweets WHERE fid = 5",
    )
    select = f"SELECT fid, geom, time, user, text, {', '.join(kinds)} FROM"
    assert query(tmp_path / "out.gpkg", f"{select} out") == query(
        tmp_path / "tweets.gpkg", f"{select} tweets"
    )
    layer = results.layer()
    assert layer.hasSpatialIndex() == Qgis.SpatialIndexPresence.Present
    assert (layer.featureCount(), len(list(layer.getFeatures(layer.extent().buffered(0.01))))) == (14, 13)
    assert layer.extent().center().x() == pytest.approx(2.17)


@pytest.mark.parametrize(
    "changes",
    [[], ["SELECT DisableSpatialIndex('tweets', 'geom')"], ["PRAGMA page_size = 1024", "VACUUM"]],
    ids=["indexed", "not indexed", "small pages"],
)
def test_the_index_and_count_are_sound_and_follow_later_edits(through, tmp_path, changes):
    layer = through(*["INSERT INTO tweets (geom) SELECT geom FROM tweets"] * 4, *changes).layer()
    added = next(point_layer(crowd(lon=9)).getFeatures())
    added.setFields(layer.fields())
    assert layer.dataProvider().addFeature(added) and layer.dataProvider().deleteFeatures([1, 2])
    assert [tweet.id() for tweet in layer.getFeatures(QgsRectangle(8, 41, 10, 42))] == [241]
    checks = "rtreecheck('rtree_out_geom'), count(*), (SELECT count(*) FROM rtree_out_geom)"
    assert query(tmp_path / "out.gpkg", f"SELECT {checks} FROM out") == [("ok", 239, 239)]
    assert QgsVectorLayer(layer.source()).featureCount() == 239


@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.sampled_from([None, "a"]), st.sampled_from([np.nan, 0.5])),
        min_size=12,
        max_size=12,
    )
)
@settings(max_examples=15)
def test_added_columns_arrive_row_for_row(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("columns")
    source = DatabaseTable(altered(folder, "DELETE FROM tweets WHERE fid IN (1, 5, 6)"), "tweets")
    ids, (numbers, texts, shares) = np.array([2, 3, 4, *range(7, 16)]), zip(*rows, strict=True)
    columns = [
        Column("n", INTEGER, np.ma.masked_equal(numbers, 0)),
        Column("t", TEXT, texts),
        Column("s", REAL, shares),
    ]
    assert copy_with_columns(source, DatabaseTable(folder / "out.gpkg", "out"), {}, ids, columns, SILENT)
    assert query(folder / "out.gpkg", "SELECT fid, n, t, s FROM out") == [
        (fid, number or None, text, share if share == share else None)
        for fid, (number, text, share) in zip(ids.tolist(), rows, strict=True)
    ]


def test_geometries_name_their_crs_by_its_number_in_the_file_that_they_join(tmp_path):
    for name, longitude in (("first", 2), ("second", 3)):
        layer = point_layer(crowd())
        layer.setCrs(
            QgsCoordinateReferenceSystem(f"PROJ:+proj=laea +lat_0=41 +lon_0={longitude} +datum=WGS84")
        )
        scan(layer, OUTPUT=f"{tmp_path / 'both.gpkg'}|layername={name}")
    numbers = dict(query(tmp_path / "both.gpkg", "SELECT table_name, srs_id FROM gpkg_geometry_columns"))
    assert numbers["first"] != numbers["second"]
    ((header,),) = query(tmp_path / "both.gpkg", "SELECT DISTINCT substr(geom, 5, 4) FROM second")
    assert int.from_bytes(header, "little") == numbers["second"]


@pytest.mark.parametrize("table", ["private", "gpkg_private", "rtree_private", "layer_styles"])
def test_no_other_table_travels_along(through, tmp_path, table):
    through(f"CREATE TABLE {table} (note TEXT)", f"INSERT INTO {table} VALUES ('a secret')")
    assert b"a secret" not in (tmp_path / "out.gpkg").read_bytes()


@pytest.mark.parametrize("statements", [[], [OTHER_TABLE]])
def test_the_inputs_styles_and_metadata_stay_behind(tmp_path, statements):
    layer = QgsVectorLayer(f"{altered(tmp_path, *statements)}|layername=tweets")
    metadata = QgsLayerMetadata()
    metadata.setAbstract("a secret")
    layer.setMetadata(metadata)
    assert layer.saveDefaultMetadata()[1]
    layer.setMapTipTemplate("a secret " * 50_000)
    getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)("mine", "", True, "")
    scan(layer, OUTPUT=tmp_path / "out.gpkg")
    assert b"a secret" not in (tmp_path / "out.gpkg").read_bytes()


def test_an_index_on_an_earlier_result_does_not_stop_a_new_run(through):
    results = through(
        "ALTER TABLE tweets ADD event_id MEDIUMINT",
        "ALTER TABLE tweets ADD role TEXT",
        "UPDATE tweets SET role = 'noise'",
        "CREATE INDEX by_event ON tweets (event_id)",
    )
    assert [(row["event_id"], row["role"]) for row in results.rows()] == [(1, "core")] * 15


def test_a_key_with_a_results_name_is_kept(through):
    rows = through("ALTER TABLE tweets RENAME fid TO event_id").rows()
    assert [(row["event_id_input"], row["event_id"]) for row in rows] == [(n, 1) for n in range(1, 16)]


@pytest.mark.parametrize("count", [10, 20])
def test_a_wrong_stored_count_does_no_harm(through, count):
    results = through(f"UPDATE gpkg_ogr_contents SET feature_count = {count}")
    assert [row["role"] for row in results.rows()] == ["core"] * 15
    assert results.layer().featureCount() == 15


def test_rows_still_in_the_write_ahead_log_are_copied(tmp_path):
    source = altered(tmp_path)
    with closing(sqlite3.connect(source)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; DELETE FROM tweets WHERE fid < 3")
        assert (tmp_path / "tweets.gpkg-wal").stat().st_size
        rows = scan(source, OUTPUT=tmp_path / "out.gpkg").rows()
    assert [row["fid"] for row in rows] == list(range(3, 16))


@pytest.mark.parametrize(
    "change", ["UPDATE tweets SET fid = 99 WHERE fid = 1", "INSERT INTO tweets (fid) VALUES (99)"]
)
def test_an_input_that_changes_during_the_run_is_refused(tmp_path, change):
    source, log, changes = altered(tmp_path), Log(), [change]

    def edit(percent):
        if percent > 30 and changes:
            with opened(source, update=True) as package:
                package.ExecuteSQL(changes.pop())

    log.progressChanged.connect(edit)
    with pytest.raises(QgsProcessingException, match="changed during the run"):
        scan(source, feedback=log, OUTPUT=tmp_path / "out.gpkg")


def test_cancel_at_every_check_spares_the_tables_to_be_replaced(tmp_path):
    source, target = altered(tmp_path, OTHER_TABLE), tmp_path / "out.gpkg"
    outputs = {"OUTPUT": f"{target}|layername=out", "EVENTS": f"{target}|layername=events"}
    scan(point_layer(crowd(3)), **outputs)
    before = dump(target)
    for number in itertools.count():
        try:
            results = scan(f"{source}|layername=tweets", feedback=CancelAtCheck(number), **outputs)
            break
        except QgsProcessingException as error:
            assert "Cancelled" in str(error)
            assert dump(target) == before
    assert (len(results.rows()), len(results.rows("EVENTS"))) == (15, 1)


def test_cancel_breaks_off_the_building_of_an_index(tmp_path, monkeypatch):
    source = altered(tmp_path, *["INSERT INTO tweets (geom) SELECT geom FROM tweets"] * 12)
    target = tmp_path / "out.gpkg"
    scan(point_layer(crowd(3)), OUTPUT=target)
    before, asked = dump(target), threading.Event()

    def is_cancelled():
        # Only the thread that watches a long call starts the cancelling.
        if threading.current_thread() is not threading.main_thread():
            asked.set()
        return asked.is_set()

    monkeypatch.setattr(geopackage, "_POLL_SECONDS", 0.001)
    # The watcher may wake just as a call ends, and then there is nothing to interrupt.
    for _ in range(20):
        asked.clear()
        with pytest.raises(Cancelled) as stop:
            replace_table(
                DatabaseTable(source), DatabaseTable(target, "out"), Progress(is_cancelled=is_cancelled)
            )
        assert dump(target) == before
        if "interrupted" in str(stop.value.__context__):
            break
    assert "interrupted" in str(stop.value.__context__)


def test_running_out_of_room_half_way_spares_the_tables_count_and_extent(tmp_path):
    # More than SQLite's cache holds, so that the writing fails before the commit.
    source = altered(tmp_path, "UPDATE tweets SET text = hex(zeroblob(200000))")
    target = tmp_path / "out.gpkg"
    scan(point_layer(crowd(3, lon=9)), OUTPUT=target)
    with disk_full_at(1_000_000), pytest.raises(TweetAtlasError, match="Is the disk full"):
        replace_table(DatabaseTable(source), DatabaseTable(target, "out"), SILENT)
    layer = QgsVectorLayer(str(target))
    assert layer.featureCount() == len(list(layer.getFeatures())) == 3
    assert query(target, "SELECT round(min_x), round(max_x) FROM gpkg_contents WHERE table_name = 'out'") == [
        (9, 9)
    ]


@pytest.mark.parametrize("suffix", ["csv", "geojson"])
def test_cancel_empties_a_text_file_that_is_being_read_back(tmp_path, monkeypatch, suffix):
    log, open_bare, counts = Log(), sinks.open_bare, []

    def open_once_emptied(path):
        log.cancel()
        for _ in range(600):
            if not any(draft.stat().st_size for draft in tmp_path.glob(f"*/out.{suffix}")):
                break
            threading.Event().wait(0.05)
        counts.append(open_bare(path).featureCount())
        return open_bare(path)

    monkeypatch.setattr(sinks, "open_bare", open_once_emptied)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        scan(point_layer(crowd()), feedback=log, OUTPUT=tmp_path / f"out.{suffix}")
    assert counts[0] <= 0
    assert not list(tmp_path.iterdir())


def test_two_runs_that_start_one_package_at_once_both_keep_their_table(tmp_path):
    target = tmp_path / "both.gpkg"
    first, second = (StagedFile(FileDestination(target, "GPKG", name)) for name in ("first", "second"))
    for file in (first, second):
        scan(point_layer(crowd(3)), OUTPUT=f"{file.draft}|layername={file.table}")
    rival = threading.Thread(target=commit_together, args=[[second], SILENT])

    def overtake(_):
        rival.start()
        rival.join(0.5)

    commit_together([first], Progress(overtake))
    rival.join()
    assert [query(target, f"SELECT count(*) FROM {name}") for name in ("first", "second")] == [[(3,)]] * 2
