"""The main job at a person's pace: QGIS's pooled threads expire between its steps."""

import threading

import numpy as np
import psutil
import pytest
from driving import choosing, click, open_file, run, wait_until
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsLayoutItemMap,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QImage

from support import real_data
from tweet_atlas.core.sample import write_sample


@pytest.fixture
def let_threads_expire():
    """Waits until the threads that ran tasks have ended of idleness, which takes 1 s here and not 30."""
    pool = QgsApplication.taskManager().threadPool()
    usual = pool.expiryTimeout()
    pool.waitForDone()
    pool.setExpiryTimeout(1000)
    # As just after QGIS has started.
    QgsCoordinateReferenceSystem.invalidateCache()

    def wait():

        ids = []
        pool.start(lambda: ids.append(threading.get_native_id()))
        wait_until(lambda: ids and ids[0] not in {thread.id for thread in psutil.Process().threads()}, 60)
        pool.waitForDone()

    yield wait
    pool.setExpiryTimeout(usual)


@pytest.mark.parametrize("name", ["the sample", "events/nyc_july.csv"])
def test_pauses_between_importing_finding_events_and_exporting(dock, let_threads_expire, tmp_path, name):
    write_sample(tmp_path / "sample.csv")
    open_file(dock, tmp_path / "sample.csv" if name == "the sample" else real_data(name))
    tweets = dock.workspace.tweets()
    let_threads_expire()
    assert "WGS 84" in tweets.crs().toWkt()
    run(dock, dock.events)
    let_threads_expire()
    events = dock.events.browser.layer("EVENTS")
    for layer in (events, QgsVectorLayer(events.source()), dock.events.browser.layer("OUTPUT")):
        assert layer.crs().authid() == "EPSG:4326" and "WGS 84" in layer.crs().toWkt()
    assert events.extent().intersects(tweets.extent())

    with choosing(tmp_path / "map.png"):
        click(dock.events.export_button)
    assert QImage(str(tmp_path / "map.png")).width() > 2000
    (layout,) = QgsProject.instance().layoutManager().printLayouts()
    frames = [item for item in layout.items() if isinstance(item, QgsLayoutItemMap)]
    frame = max(frames, key=lambda item: item.rect().width())
    to_frame = QgsCoordinateTransform(events.crs(), frame.crs(), QgsProject.instance())
    centres = [to_frame.transform(event.geometry().centroid().asPoint()) for event in events.getFeatures()]
    shown = np.array([(at.x(), at.y()) for at in centres if frame.extent().contains(at)])
    # Most events are on the map, and spread over it rather than collapsed to a dot.
    assert len(shown) > len(centres) / 2
    assert np.ptp(shown, axis=0).max() > min(frame.extent().width(), frame.extent().height()) / 4
