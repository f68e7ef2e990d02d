"""A CRS that QGIS first makes on a pooled thread goes empty when that thread expires. No result shows it."""

import threading
import time

import pytest
from osgeo import ogr, osr
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsProcessingException,
    QgsProject,
    QgsTask,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QEventLoop

from headless import run_as_task
from layers import crowd, point_layer, saved, scan
from tweet_atlas.core.sample import write_sample

OWN_CRS = "PROJ:+proj=laea +lat_0=41 +lon_0=2 +datum=WGS84 +units=m"


@pytest.fixture(autouse=True)
def as_after_starting_qgis():
    QgsCoordinateReferenceSystem.invalidateCache()


def expire_threads():
    assert QgsApplication.taskManager().threadPool().waitForDone(60_000)
    # Qt reports a thread as ended just before it destroys that thread's own objects.
    time.sleep(0.2)


def tweets_in(definition):
    crs = QgsCoordinateReferenceSystem(definition)
    request = QgsFeatureRequest().setDestinationCrs(crs, QgsProject.instance().transformContext())
    return point_layer(crowd()).materialize(request)


def is_stored_in(path, definition):
    """GDAL is asked, since QGIS would answer from its cache."""
    with osr.ExceptionMgr(), ogr.ExceptionMgr(), ogr.Open(str(path)) as file:
        expected = osr.SpatialReference()
        expected.SetFromUserInput(definition.removeprefix("PROJ:"))
        found = file.GetLayer(0).GetSpatialRef()
        return found is not None and found.ExportToProj4() == expected.ExportToProj4()


def test_a_pause_between_importing_and_finding_events(tmp_path):
    write_sample(tmp_path / "synthetic.csv")
    tweets = run_as_task(
        "importtweets", INPUT=tmp_path / "synthetic.csv", OUTPUT=tmp_path / "in.gpkg"
    ).layer()
    tweets.crs().isGeographic()
    expire_threads()
    assert "WGS 84" in tweets.crs().toWkt()
    run_as_task("tweetscan", INPUT=tweets, TEXT_MODEL=2, EVENTS=tmp_path / "events.gpkg")
    assert is_stored_in(tmp_path / "events.gpkg", "EPSG:4326")


@pytest.mark.parametrize("definition", ["EPSG:25831", OWN_CRS])
@pytest.mark.parametrize("suffix", ["gpkg", "shp", ""])
def test_a_result_keeps_its_crs_when_the_thread_that_wrote_it_ends(tmp_path, definition, suffix):
    outputs = {"OUTPUT": tmp_path / f"out.{suffix}"} if suffix else {}
    results = run_as_task("tweetscan", INPUT=tweets_in(definition), TEXT_MODEL=2, **outputs)
    layers = [results.layer(), results.layer("EVENTS")]
    before = [layer.crs().toWkt() for layer in layers]
    expire_threads()
    assert [layer.crs().toWkt() for layer in layers] == before and all(before)
    scan(layers[0], EVENTS=tmp_path / "events.gpkg")
    assert is_stored_in(tmp_path / "events.gpkg", definition)


def test_no_other_task_leaves_a_crs_to_be_emptied(tmp_path):
    path = saved(tweets_in("EPSG:25831"), tmp_path / "in.gpkg").source()
    QgsCoordinateReferenceSystem.invalidateCache()
    task, loop = QgsTask.fromFunction("", lambda _: QgsVectorLayer(path).isValid()), QEventLoop()
    task.taskCompleted.connect(loop.quit)
    QgsApplication.taskManager().addTask(task)
    loop.exec()
    layer = QgsVectorLayer(path)
    layer.crs().toWkt()
    expire_threads()
    assert "UTM zone 31N" in layer.crs().toWkt()


def emptied_by_other_work(path):
    """Other plugins may open files on threads, without a task."""
    QgsCoordinateReferenceSystem.invalidateCache()
    was_opened = threading.Event()

    def open_file():
        QgsVectorLayer(str(path))
        was_opened.set()

    QgsApplication.taskManager().threadPool().start(open_file)
    assert was_opened.wait(60)
    layer = QgsVectorLayer(str(path))
    layer.crs().toWkt()
    expire_threads()
    if layer.crs().toWkt():
        pytest.skip("this QGIS keeps a CRS when its thread ends")
    return layer


@pytest.mark.parametrize("definition", ["EPSG:4326", "EPSG:25831", OWN_CRS])
def test_a_crs_that_other_work_emptied_is_read_again(tmp_path, definition):
    saved(tweets_in(definition), tmp_path / "in.gpkg")
    layer = emptied_by_other_work(tmp_path / "in.gpkg")
    outputs = {"OUTPUT": tmp_path / "out.shp", "EVENTS": tmp_path / "events.gpkg"}
    assert scan(layer, **outputs)["EVENT_COUNT"] == 1
    assert all(is_stored_in(path, definition) for path in outputs.values())


def test_a_crs_that_cannot_be_read_again_is_refused(tmp_path):
    saved(tweets_in(OWN_CRS), tmp_path / "other.gpkg")
    layer = tweets_in("EPSG:25831")
    layer.setCrs(emptied_by_other_work(tmp_path / "other.gpkg").crs())
    with pytest.raises(QgsProcessingException, match="QGIS has lost the CRS"):
        scan(layer)


def test_geojson_is_refused_a_crs_that_it_would_forget(tmp_path):
    with pytest.raises(QgsProcessingException, match="cannot hold this layer's CRS"):
        scan(tweets_in(OWN_CRS), OUTPUT=tmp_path / "out.geojson")
    scan(tweets_in("EPSG:25831"), OUTPUT=tmp_path / "out.geojson")
    assert is_stored_in(tmp_path / "out.geojson", "EPSG:25831")
