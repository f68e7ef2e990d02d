"""An output destroys nothing that it was not asked to replace, and nothing before it has succeeded."""

import itertools
import os
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from uuid import uuid4

import pytest
from faults import CancelAt, CancelAtCheck, contents
from osgeo import gdal
from qgis.core import (
    QgsProcessingException,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
    QgsProviderRegistry,
    QgsRemappingSinkDefinition,
    QgsVectorLayer,
)

from headless import Log, run
from layers import altered, crowd, point_layer, saved, scan
from support import ROOT
from tweet_atlas.gui.layers.record import read_record

TABLE_IN = {
    "layername": "{}|layername=x",
    "ogr": "ogr:dbname='{}' table=\"x\" (geom)",
    "spatialite": "spatialite://dbname='{}' table=\"x\" (geom)",
}


def dump(path):
    with closing(sqlite3.connect(path)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE name IN ('x', 'mine')").fetchall()
        return {name: database.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables}


def with_tables(path, driver, names, options=()):
    """A file of the user's, with three points in each table."""
    points = saved(point_layer(crowd(3, lon=9)), path.with_name("points.gpkg")).source()
    with gdal.ExceptionMgr():
        for name in names:
            how = {"accessMode": "update"} if path.exists() else {"datasetCreationOptions": list(options)}
            gdal.VectorTranslate(str(path), points, format=driver, layerName=name, **how)
    return path


@pytest.fixture(params=["SPATIALITE=NO", "SPATIALITE=YES"])
def database(request, tmp_path):
    return with_tables(
        tmp_path / "mine.sqlite", "SQLite", ["mine", "x"], [request.param, "INIT_WITH_EPSG=NO"]
    )


def test_a_database_that_holds_no_geometries_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "mine.sqlite")) as plain:
        plain.executescript("CREATE TABLE mine AS SELECT 'kept' note; CREATE TABLE x AS SELECT 'old' note")
    with pytest.raises(QgsProcessingException, match="not a spatial database"):
        scan(point_layer(crowd()), OUTPUT=f"{tmp_path / 'mine.sqlite'}|layername=x")
    assert dump(tmp_path / "mine.sqlite") == {"mine": [("kept",)], "x": [("old",)]}


@pytest.mark.parametrize("spelling", TABLE_IN)
def test_a_database_keeps_its_other_tables(database, tmp_path, spelling):
    (tmp_path / "tweets.csv").write_text("lon,lat,text,Mood,is_retweet\n2.17,41.39,hello,glad,true\n")
    before = dump(database)
    results = run("importtweets", INPUT=tmp_path / "tweets.csv", OUTPUT=TABLE_IN[spelling].format(database))
    assert dump(database)["mine"] == before["mine"]
    (tweet,) = results.layer().getFeatures()
    assert (tweet["text"], tweet["is_retweet"], tweet.geometry().asWkt(2)) == (
        "hello",
        True,
        "Point (2.17 41.39)",
    )
    assert "Mood" in tweet.fields().names() and results.layer().crs().authid() == "EPSG:4326"
    assert read_record(results.layer())["algorithm"] == "importtweets"


def test_cancel_at_every_check_spares_the_table_of_a_database(database):
    before, tweets = dump(database), point_layer(crowd())
    # The last checks are those of the writing.
    counter = CancelAtCheck(10**6)
    scan(tweets, feedback=counter, OUTPUT=shutil.copy(database, database.with_name("copy.sqlite")))
    for number in itertools.count(10**6 - counter.left - 12):
        try:
            results = scan(
                tweets, feedback=CancelAtCheck(number), OUTPUT=TABLE_IN["spatialite"].format(database)
            )
            break
        except QgsProcessingException as error:
            assert "Cancelled" in str(error) and dump(database) == before
    assert len(results.rows()) == 15


def test_a_new_spatialite_output_is_one_that_its_provider_opens(tmp_path):
    scan(point_layer(crowd()), OUTPUT=TABLE_IN["spatialite"].format(tmp_path / "new.db"))
    layer = QgsVectorLayer(f"dbname='{tmp_path / 'new.db'}' table=\"x\" (geometry)", "x", "spatialite")
    assert layer.featureCount() == 15


@pytest.mark.parametrize("driver", ["XLSX", "ODS"])
@pytest.mark.parametrize("spelling", ["layername", "ogr"])
def test_a_workbook_with_other_sheets_is_refused_and_left_alone(tmp_path, driver, spelling):
    book = with_tables(tmp_path / f"book.{driver.lower()}", driver, ["budget", "x"])
    before = book.read_bytes()
    with pytest.raises(QgsProcessingException, match="without losing what else it holds: budget"):
        scan(point_layer(crowd()), OUTPUT=TABLE_IN[spelling].format(book))
    assert book.read_bytes() == before


def test_a_named_sheet_gets_its_name_and_can_be_written_again(tmp_path):
    for count in (12, 15):
        scan(point_layer(crowd(count)), OUTPUT=f"{tmp_path / 'book.xlsx'}|layername=x")
        assert QgsVectorLayer(f"{tmp_path / 'book.xlsx'}|layername=x").featureCount() == count


def test_a_cancelled_run_appends_nothing(tmp_path):
    mine = saved(point_layer(crowd(3)), tmp_path / "mine.gpkg")
    mapping, output = QgsRemappingSinkDefinition(), QgsProcessingOutputLayerDefinition(mine.source())
    mapping.setDestinationFields(mine.fields())
    mapping.setDestinationWkbType(mine.wkbType())
    mapping.addMappedField("text", QgsProperty.fromField("text"))
    output.setRemappingDefinition(mapping)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        scan(point_layer(crowd()), feedback=CancelAt(94), OUTPUT=output)
    assert len(list(mine.getFeatures())) == 3
    scan(point_layer(crowd()), OUTPUT=output)
    assert len(list(mine.getFeatures())) == 18


@pytest.mark.parametrize("held", ["out.shp", "out.dbf", "out.shx", "events.geojson"])
def test_a_failed_overwrite_leaves_every_file_as_it_was(tmp_path, monkeypatch, held):
    outputs = {"OUTPUT": tmp_path / "out.shp", "EVENTS": tmp_path / "events.geojson"}
    scan(point_layer(crowd()), **outputs)
    before = contents(tmp_path)

    def replace(path, target, replace=Path.replace):
        # Windows does so with a file that another program has open.
        if tmp_path / held in (path, target):
            raise PermissionError(13, "The file is in use")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(QgsProcessingException, match="in use"):
        scan(point_layer(crowd(20, lon=9)), **outputs)
    assert contents(tmp_path) == before and "out.prj" in before


def test_a_folder_with_the_name_of_a_shapefiles_part_is_left_alone(tmp_path):
    (tmp_path / "out.dbf").mkdir()
    (tmp_path / "out.prj").write_text("mine")
    with pytest.raises(QgsProcessingException, match=r"out\.dbf is a folder"):
        scan(point_layer(crowd()), OUTPUT=tmp_path / "out.shp")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.dbf", "out.prj"]


def test_a_draft_is_as_open_to_others_as_any_new_folder(tmp_path):
    (tmp_path / "usual").mkdir()
    modes, log = set(), Log()
    log.progressChanged.connect(lambda _: modes.update(d.stat().st_mode for d in tmp_path.glob(".tweet*")))
    scan(point_layer(crowd()), feedback=log, OUTPUT=tmp_path / "out.gpkg")
    assert modes == {(tmp_path / "usual").stat().st_mode}


def test_a_private_file_stays_private_when_it_is_replaced(tmp_path):
    (tmp_path / "out.csv").touch(0o600)
    scan(point_layer(crowd()), OUTPUT=tmp_path / "out.csv")
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600


def test_a_users_topic_label_and_category_are_kept(tmp_path):
    pytest.importorskip("gensim")
    from news import stories

    mine = {"topic": 7, "topic_label": "my label", "category": "my category"}
    rows = [
        {"point": (5, 52), "text": text, "area": theme, **mine} for text, theme in stories(each=40, words=4)
    ]
    layer = point_layer(rows, area="string(0)", topic="integer", topic_label="string", category="string")
    result = run("findlocaltweets", INPUT=layer, REGION_FIELD="area", OUTPUT=tmp_path / "0.gpkg")
    for number in (1, 2):
        result = run("summarisetopics", INPUT=result["OUTPUT"], TOP_N=5, OUTPUT=tmp_path / f"{number}.gpkg")
        row = result.rows()[0]
        assert {name: value for name, value in row.items() if "_input" in name} == {
            f"{name}_input": value for name, value in mine.items()
        }


def test_a_users_fields_that_look_just_like_ours_are_kept_through_an_import(tmp_path):
    rows = "".join(f"2.17,41.39,2015-07-22T21:{20 + n}:00Z,u{n},77,core\n" for n in range(12))
    (tmp_path / "mine.csv").write_text("lon,lat,time,user,event_id,role\n" + rows)
    imported = run("importtweets", INPUT=tmp_path / "mine.csv", OUTPUT=tmp_path / "in.gpkg")
    row = scan(imported["OUTPUT"]).rows()[0]
    assert (int(row["event_id_input"]), row["role_input"], row["event_id"]) == (77, "core", 1)


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson", "sqlite"])
def test_our_fields_are_known_in_a_file_that_is_given_by_its_path(tmp_path, suffix):
    first = scan(point_layer(crowd()), OUTPUT=tmp_path / f"first.{suffix}")
    row = scan(first["OUTPUT"], MIN_TWEETS=50).rows()[0]
    assert row["role"] == "noise" and "role_input" not in row


def test_the_record_of_a_file_with_the_same_stem_does_not_make_a_users_fields_ours(tmp_path):
    mine = point_layer([{**row, "event_id": 77} for row in crowd()], event_id="integer")
    run("native:savefeatures", INPUT=mine, OUTPUT=tmp_path / "tweets.geojson")
    for _ in range(2):
        assert (
            scan(tmp_path / "tweets.geojson", OUTPUT=tmp_path / "tweets.fgb").rows()[0]["event_id_input"]
            == 77
        )


def test_the_input_is_untouched_by_a_copy_of_the_same_name(tmp_path):
    source = altered(tmp_path)
    before = source.read_bytes()
    for _ in range(2):
        assert len(scan(source, OUTPUT=tmp_path / "results" / "tweets.gpkg").rows()) == 15
    assert source.read_bytes() == before


def test_our_fields_are_known_after_another_algorithm_added_its_own(tmp_path):
    rows = crowd() + crowd(lon=9, prefix="b")
    layer = point_layer([{**row, "area": row["user"][0]} for row in rows], area="string")
    first = scan(layer, OUTPUT=tmp_path / "first.gpkg")
    ranked = run(
        "findlocaltweets", INPUT=first["OUTPUT"], REGION_FIELD="area", OUTPUT=tmp_path / "local.gpkg"
    )
    assert not [name for name in scan(ranked["OUTPUT"]).rows()[0] if name.endswith("_input")]


def test_our_fields_are_known_in_a_stored_result_of_format_1(tmp_path):
    zipfile.ZipFile(ROOT / "tests/window/format_1/fair_results.zip").extractall(tmp_path)
    records = {path: read_record(QgsVectorLayer(str(path))) for path in sorted(tmp_path.rglob("*.gpkg"))}
    path = next(path for path, record in records.items() if record["fields"] == ["event_id", "role"])
    assert records[path]["format"] == 1
    assert list(scan(path).rows()[0]) == QgsVectorLayer(str(path)).fields().names()


def test_our_fields_are_known_in_a_stored_result_of_format_2(tmp_path):
    zipfile.ZipFile(ROOT / "tests/gui/format_2/by_event.zip").extractall(tmp_path)
    row = scan(tmp_path / "by_event.gpkg").rows()[0]
    assert list(row)[-3:] == ["role_input", "event_id", "role"] and row["role_input"] == "journalist"


@pytest.fixture
def postgis():
    """A connection, and the output for a table of this test's own."""
    if "TWEET_ATLAS_POSTGIS" not in os.environ:
        pytest.skip("set TWEET_ATLAS_POSTGIS to the connection string of a PostGIS database for tests")
    address, schema = os.environ["TWEET_ATLAS_POSTGIS"], f"test_{uuid4().hex}"
    server = QgsProviderRegistry.instance().providerMetadata("postgres").createConnection(address, {})
    server.createSchema(schema)
    yield server, schema, f'postgres://{address} table="{schema}"."x" (geom)'
    server.dropSchema(schema, True)


@pytest.mark.parametrize("fault", ["cancel", "a refused row", "a view", "another output"])
def test_a_servers_table_outlives_a_failed_run(postgis, tmp_path, fault):
    server, schema, output = postgis
    for count in (11, 12):
        scan(point_layer(crowd(count)), OUTPUT=output)
        assert server.executeSql(f"SELECT count(*) FROM {schema}.x") == [[count]]
    tweets, log = point_layer(crowd()), CancelAt(94) if fault == "cancel" else Log()
    if fault == "a refused row":
        tweets = point_layer([{**row, "id": 1} for row in crowd()], id="integer")
        output = output.replace(" table=", " key='id' table=")
    elif fault == "a view":
        server.executeSql(f"CREATE VIEW {schema}.seen AS SELECT * FROM {schema}.x")
    elif fault == "another output":
        (tmp_path / "events.dbf").mkdir()
    with pytest.raises(QgsProcessingException):
        scan(tweets, feedback=log, OUTPUT=output, EVENTS=tmp_path / "events.shp")
    assert server.executeSql(f"SELECT count(*) FROM {schema}.x") == [[12]]
    assert {table.tableName() for table in server.tables(schema)} == {"x", *["seen"] * (fault == "a view")}
    assert not (tmp_path / "events.shp").exists()
