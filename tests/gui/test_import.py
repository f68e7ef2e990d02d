"""`importtweets` and its dialog, in real QGIS."""

import tarfile
import time
import zipfile

import pytest
from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsProcessingException,
    QgsProject,
    QgsRectangle,
)
from qgis.PyQt.QtCore import QDateTime, Qt

from headless import run
from support import real_data
from tweet_atlas.gui.dialogs.import_dialog import ImportDialog
from tweet_files import BOX, CLEAN, HEADER, as_csv, as_lines, load, rows, v1


def written(folder, content, name="tweets.csv"):
    (folder / name).write_text(content, "utf-8")
    return folder / name


def points(results):
    return [
        feature.geometry().asWkt(4).upper() if feature.hasGeometry() else None
        for feature in results.layer().getFeatures()
    ]


def own_fields(results):
    return [{name: value for name, value in row.items() if name != "fid"} for row in results.rows()]


@pytest.fixture
def mixed(tmp_path):
    exact = v1(1, text='@Bob =1+1, "so"\nit goes', coordinates={"coordinates": [2.1, 41.4]}, likes=3)
    records = [exact, v1(2, place={"bounding_box": {"coordinates": BOX}}), v1(3), exact, {"limit": {}}]
    (tmp_path / "in").mkdir()
    return written(tmp_path / "in", as_lines(records), "tweets.jsonl")


@pytest.mark.parametrize("output", ["TEMPORARY_OUTPUT", "out.gpkg"])
def test_a_folder_becomes_a_layer_with_counts_that_add_up(mixed, tmp_path, output):
    results = run("importtweets", INPUT=mixed.parent, OUTPUT=tmp_path / output if "." in output else output)
    counts = [results[name] for name in ("READ", "EXACT", "PLACE", "NOT_LOCATED", "MERGED", "SKIPPED_COUNT")]
    assert counts == [5, 1, 1, 1, 1, 1]
    assert results.log.splitlines()[-1].startswith("Read 5: 1 located exactly")
    assert points(results) == ["POINT (2.1 41.4)", "POINT (2.5 41.5)", None]
    first = results.rows()[0]
    assert (first["tweet_id"], first["likes"], first["mentions"]) == ("624000000000000101", 3, "Bob")
    assert first["time"] == QDateTime.fromString("2015-07-23T00:03:09Z", Qt.DateFormat.ISODate)
    assert results.layer().crs().authid() == "EPSG:4326"
    assert [(row["file"], row["line"]) for row in results.rows("SKIPPED")] == [("tweets.jsonl", 5)]


@pytest.mark.parametrize("suffix", [".csv", ".gpkg"])
def test_an_output_imports_again_as_it_was(mixed, tmp_path, suffix):
    original = run("importtweets", INPUT=mixed)
    run("importtweets", INPUT=mixed, OUTPUT=tmp_path / f"out{suffix}")
    again = run("importtweets", INPUT=tmp_path / f"out{suffix}")
    assert points(again) == points(original)
    assert own_fields(again) == own_fields(original)


def test_points_at_sea_one_way_and_on_land_the_other_are_turned(tmp_path):
    amsterdam = {"lon": lambda n: 52.37 + n / 1000, "lat": lambda n: 4.9}
    results = run("importtweets", INPUT=written(tmp_path, as_csv([HEADER, *rows(**amsterdam)])))
    assert points(results)[0] == "POINT (4.9 52.37)" and "swapped" in results.log


def converted(source, name, *options):
    target = source.with_name(name)
    with gdal.ExceptionMgr(useExceptions=True):
        opened = gdal.OpenEx(
            str(source),
            open_options=[
                "X_POSSIBLE_NAMES=lon",
                "Y_POSSIBLE_NAMES=lat",
                "KEEP_GEOM_COLUMNS=" + ("NO" if options else "YES"),
            ],
        )
        gdal.VectorTranslate(str(target), opened, options=list(options)).Close()
    return target


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.xlsx", ()),
        ("a.ods", ()),
        ("a.shp", ("-s_srs", "EPSG:4326", "-t_srs", "EPSG:32618")),
        ("a.geojson", ("-a_srs", "EPSG:4326")),
    ],
)
def test_what_gdal_reads_gives_the_same_tweets(tmp_path, name, options):
    source = written(tmp_path, as_csv([HEADER, *rows()]))
    expected, results = (
        run("importtweets", INPUT=source),
        run("importtweets", INPUT=converted(source, name, *options)),
    )
    assert (own_fields(results), points(results)) == (own_fields(expected), points(expected))


def test_a_zipped_workbook_whose_dates_count_from_1904(tmp_path):
    source = written(tmp_path, "time,text\n2011/07/22 10:00:00,some words\n")
    source.with_suffix(".csvt").write_text("DateTime,String")
    with (
        zipfile.ZipFile(converted(source, "a.xlsx")) as old,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<sheets>", b'<workbookPr date1904="1"/><sheets>'))
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        archive.write(tmp_path / "b.xlsx", "b.xlsx")
    when = run("importtweets", INPUT=tmp_path / "c.zip").rows()[0]["time"]
    assert when == QDateTime.fromString("2015-07-23T10:00:00Z", Qt.DateFormat.ISODate)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", "not a workbook", "damaged"),
        ("a.zip", "not an archive", "not a zip"),
        ("a.csv", "date,text\n01/02/2020,some words\n", "DATE_ORDER"),
    ],
)
def test_a_refused_file_leaves_no_output(tmp_path, name, content, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("importtweets", INPUT=written(tmp_path, content, name), OUTPUT=tmp_path / "out.gpkg")
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_the_real_new_york_file_lands_in_new_york():
    results = run("importtweets", INPUT=real_data("events/nyc_july.csv"))
    in_new_york = list(results.layer().getFeatures(QgsRectangle(-74.5, 40.3, -73.5, 41.2)))
    assert results["EXACT"] == 19_186 and len(in_new_york) > 17_000


def settled(app, dialog):
    deadline = time.monotonic() + 60
    while dialog.busy and time.monotonic() < deadline:
        app.processEvents()
        time.sleep(0.005)
    return dialog


def choose(app, dialog, box, index):
    box.setCurrentIndex(index)
    box.activated.emit(index)
    settled(app, dialog)


def test_the_dialog_shows_what_was_detected_and_takes_corrections(qgis_app, tmp_path):
    table = [HEADER, *rows(lon=lambda n: 40.7, lat=lambda n: -73.9, text=lambda n: "<b>some</b> words")]
    dialog = settled(qgis_app, ImportDialog(written(tmp_path, as_csv(table))))
    shown = [dialog.tables.imported.item(0, column).text() for column in range(5)]
    assert shown == ["<b>some</b> words", "2015-07-23 10:00:00", "author0", "-73.9", "40.7"]
    assert "swapped" in dialog.messages.text() and dialog.columns["lon"].currentText() == "lat (auto)"
    dialog.swap.click()
    choose(qgis_app, dialog, dialog.columns["user"], dialog.columns["user"].findText("None"))
    assert dialog.tables.imported.item(0, 3).text() == "40.7"
    dialog.accept()
    results = run("importtweets", **dialog.parameters())
    assert (points(results)[0], results.rows()[0]["user"]) == ("POINT (40.7 -73.9)", None)


def test_the_dialog_asks_for_an_open_date_order(qgis_app, tmp_path):
    dialog = settled(qgis_app, ImportDialog(written(tmp_path, "date,text\n01/02/2020,some words\n")))
    assert not dialog.import_button.isEnabled() and "date order" in dialog.messages.text()
    choose(qgis_app, dialog, dialog.date_order, 2)
    assert dialog.import_button.isEnabled() and dialog.tables.imported.item(0, 1).text().startswith(
        "2020-01-02"
    )
    dialog.reject()


def test_the_dialog_offers_the_columns_of_a_table_that_it_cannot_place(qgis_app, tmp_path):
    dialog = settled(qgis_app, ImportDialog(written(tmp_path, "town,label\nA,hello\nB,bye\n")))
    assert not dialog.import_button.isEnabled() and dialog.tables.original.item(1, 1).text() == "bye"
    choose(qgis_app, dialog, dialog.columns["text"], dialog.columns["text"].findData("label"))
    assert dialog.import_button.isEnabled()
    dialog.reject()


def test_the_dialog_reads_only_the_start_and_may_close_at_any_time(qgis_app, tmp_path):
    path = written(tmp_path, as_csv([HEADER, *rows(20_000)]))
    ImportDialog(path).reject()
    dialog = settled(qgis_app, ImportDialog(path))
    dialog.show()
    assert dialog.summary.text().startswith("Of the first") and dialog.import_button.isDefault()
    dialog.reject()


def test_a_geopackage_gets_the_same_rows_as_memory_with_an_index_and_an_extent(mixed, tmp_path):
    results = run("importtweets", INPUT=mixed, OUTPUT=f'{tmp_path / "out.gpkg"}|layername=Ann\'s "tweets"')
    layer = results.layer()
    assert own_fields(results) == own_fields(run("importtweets", INPUT=mixed))
    assert layer.hasSpatialIndex() == Qgis.SpatialIndexPresence.Present
    assert (layer.featureCount(), layer.extent().toString(1)) == (3, "2.1,41.4 : 2.5,41.5")
    assert len(list(layer.getFeatures(QgsRectangle(2, 41, 2.2, 42)))) == 1


@pytest.fixture
def cyrillic_shapefile(tmp_path):
    source = written(tmp_path, as_csv([HEADER, *rows(text=lambda n: "привет всем")]))
    with gdal.ExceptionMgr(useExceptions=True), gdal.config_option("SHAPE_ENCODING", "CP1251"):
        gdal.VectorTranslate(str(tmp_path / "a.shp"), str(source), options="-lco ENCODING=CP1251 -nlt POINT")
    return tmp_path / "a.shp"


def test_a_shapefile_keeps_its_code_page_after_qgis_has_written_another(cyrillic_shapefile, tmp_path):
    run("importtweets", INPUT=written(tmp_path, CLEAN), OUTPUT=tmp_path / "other.shp")
    assert run("importtweets", INPUT=cyrillic_shapefile).rows()[0]["text"] == "привет всем"


@pytest.mark.usefixtures("cyrillic_shapefile")
@pytest.mark.parametrize("language_mark", [0, 87])
def test_a_shapefile_that_does_not_name_its_code_page_takes_the_one_given(tmp_path, language_mark):
    (tmp_path / "a.cpg").unlink()
    table = bytearray((tmp_path / "a.dbf").read_bytes())
    table[29] = language_mark
    assert "set ENCODING" in load(tmp_path, bytes(table), "a.dbf")[1]
    loaded, log = load(tmp_path, bytes(table), "a.dbf", encoding="cp1251")
    assert set(loaded.columns["text"]) == {"привет всем"} and "ENCODING" not in log


def test_the_dialog_keeps_warning_of_a_code_page_until_one_is_chosen(qgis_app, tmp_path):
    (tmp_path / "a.csv").write_text(as_csv([HEADER, *rows(text=lambda n: "привет всем")]), "cp1251")
    dialog = settled(qgis_app, ImportDialog(tmp_path / "a.csv"))
    choose(qgis_app, dialog, dialog.date_order, 1)
    assert "not in UTF-8" in dialog.messages.text()
    choose(qgis_app, dialog, dialog.encoding, dialog.encoding.findText("cp1251"))
    assert dialog.tables.imported.item(0, 0).text() == "привет всем" and "UTF-8" not in dialog.messages.text()
    dialog.reject()


@pytest.mark.parametrize("suffix", [".gpkg", ".csv", ".shp"])
def test_outputs_in_the_folder_that_is_read_are_not_read_again(tmp_path, suffix):
    written(tmp_path, as_csv(row[1:] for row in [HEADER, *rows()]) + "a broken line\n", "raw.csv")
    outputs = {"OUTPUT": tmp_path / f"tweets{suffix}", "SKIPPED": tmp_path / "skipped.csv"}
    assert [run("importtweets", INPUT=tmp_path, **outputs)["READ"] for _ in range(2)] == [13, 13]
    elsewhere = run("importtweets", INPUT=tmp_path)
    assert elsewhere["READ"] == 13 and "Earlier results" in elsewhere.log


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson"])
def test_the_results_of_an_analysis_in_the_folder_are_not_read(tmp_path, suffix):
    layer = converted(written(tmp_path, CLEAN), "mine.gpkg", "-a_srs", "EPSG:4326")
    (tmp_path / "tweets.csv").unlink()
    run("findevents", INPUT=layer, OUTPUT=tmp_path / f"found{suffix}", EVENTS=tmp_path / f"events{suffix}")
    assert run("importtweets", INPUT=tmp_path)["READ"] == 12


def test_a_file_is_no_result_for_sharing_its_name_with_one(tmp_path):
    written(tmp_path, as_csv([HEADER, *rows(3, id=str)]), "more.csv")
    run("importtweets", INPUT=written(tmp_path, CLEAN), OUTPUT=tmp_path / "tweets.geojson")
    assert run("importtweets", INPUT=tmp_path)["READ"] == 15


def test_a_shapefile_and_a_workbook_in_a_packed_tar(tmp_path):
    source = written(tmp_path, as_csv([HEADER, *rows()]))
    converted(source, "a.shp", "-a_srs", "EPSG:4326")
    converted(source, "a.xlsx")
    with tarfile.open(tmp_path / "all.tgz", "w:gz") as archive:
        for part in sorted(tmp_path.glob("a.*")):
            archive.add(part, f"./{part.name}")
    results = run("importtweets", INPUT=tmp_path / "all.tgz")
    assert (results["EXACT"], results["MERGED"], results["SKIPPED_COUNT"]) == (12, 12, 0)


def test_projected_columns_land_where_qgis_puts_them(tmp_path):
    source = written(tmp_path, as_csv([HEADER, *rows(lon=lambda n: 530010, lat=lambda n: 180020)]))
    systems = map(QgsCoordinateReferenceSystem, ("EPSG:27700", "EPSG:4326"))
    expected = QgsCoordinateTransform(*systems, QgsProject.instance()).transform(530010, 180020)
    results = run("importtweets", INPUT=source, CRS="EPSG:27700")
    found = next(results.layer().getFeatures()).geometry().asPoint()
    assert found.distance(expected) < 5e-5
