from qgis.core import QgsProject, QgsVectorLayer

from tweet_atlas.gui.layers import basemap


def names(project):
    return [layer.name() for layer in project.layerTreeRoot().layerOrder()]


def test_the_world_map_goes_to_the_bottom_once():
    project = QgsProject()
    project.addMapLayer(QgsVectorLayer("Point?crs=EPSG:4326", "Tweets", "memory"))
    first = basemap.add_basemap(project, online=False)
    assert basemap.add_basemap(project, online=False) is first
    assert names(project) == ["Tweets", "World map"]
    assert first.featureCount() > 4000


def test_tiles_replace_the_world_map_and_carry_their_credit(monkeypatch):
    # The layer is never drawn, and has no host to ask.
    monkeypatch.setattr(basemap, "TILE_URL", "file:///tiles/{z}/{x}/{y}.png")
    project = QgsProject()
    basemap.add_basemap(project, online=False)
    tiles = basemap.add_basemap(project, online=True)
    assert names(project) == ["OpenStreetMap"]
    assert tiles.isValid()
    assert tiles.metadata().rights() == ["© OpenStreetMap contributors"]
