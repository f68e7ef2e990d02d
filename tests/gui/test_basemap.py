import pytest
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsExpressionContext,
    QgsExpressionContextUtils,
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProject,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize

from tweet_atlas.core.errors import Cancelled
from tweet_atlas.core.maps.themes import WATER
from tweet_atlas.core.progress import Progress
from tweet_atlas.gui.export.world_map import unpack_world_map
from tweet_atlas.gui.layers.project import basemap


def names(project):
    return [layer.name() for layer in project.layerTreeRoot().layerOrder()]


def test_the_world_map_goes_to_the_bottom_once():
    project = QgsProject()
    project.addMapLayer(QgsVectorLayer("Point?crs=EPSG:4326", "Tweets", "memory"))
    first = basemap.add_basemap(project, online=False)
    assert basemap.add_basemap(project, online=False) is first
    assert names(project) == ["Tweets", "Place names", "Roads, rivers and borders", "World map"]


def test_the_world_map_names_cities_from_afar_and_districts_close_up():
    project = QgsProject()
    basemap.add_basemap(project, online=False)

    def drawn(lon, lat, degrees):
        settings = QgsMapSettings()
        settings.setLayers(project.layerTreeRoot().layerOrder())
        settings.setDestinationCrs(settings.layers()[0].crs())
        settings.setOutputSize(QSize(801, 601))
        settings.setExtent(QgsRectangle(lon - degrees, lat - degrees, lon + degrees, lat + degrees))
        settings.setExpressionContext(
            QgsExpressionContext([QgsExpressionContextUtils.mapSettingsScope(settings)])
        )
        job = QgsMapRendererSequentialJob(settings)
        job.start()
        job.waitForFinished()
        results = job.takeLabelingResults()
        return job.renderedImage().pixelColor(400, 300).name(), {
            label.labelText for label in results.allLabels()
        }

    colour, far = drawn(-72, 39, 5)
    assert colour == WATER and "New York" in far and "Harlem" not in far and len(far) < 120
    assert "Harlem" in drawn(-73.95, 40.8, 0.06)[1]


def test_tiles_replace_the_world_map_and_carry_their_credit(monkeypatch):
    # The layer is never drawn, and has no host to ask.
    monkeypatch.setattr(basemap, "TILE_URL", "file:///tiles/{z}/{x}/{y}.png")
    project = QgsProject()
    basemap.add_basemap(project, online=False)
    tiles = basemap.add_basemap(project, online=True)
    assert names(project) == ["OpenStreetMap"]
    assert tiles.isValid()
    assert tiles.metadata().rights() == ["© OpenStreetMap contributors, openstreetmap.org/copyright"]
    assert not project.layerTreeRoot().findGroups()
    tiles.serverProperties().setAttribution("© OpenStreetMap contributors")
    assert basemap.credit_of(tiles) == tiles.metadata().rights()[0]


def test_a_cancelled_unpacking_leaves_nothing(tmp_path):
    with pytest.raises(Cancelled):
        unpack_world_map(
            tmp_path / "world",
            QgsCoordinateReferenceSystem("EPSG:4326"),
            Progress(lambda _: None, lambda: True),
        )
    assert not list(tmp_path.iterdir())
