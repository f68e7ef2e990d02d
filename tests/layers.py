"""Small layers of tweets for tests."""

from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDateTime, QTimeZone

from headless import run
from tweet_atlas.core.progress import SILENT
from tweet_atlas.gui.layers.geopackage import DatabaseTable, clear_empty_geometries, opened

START = 1_437_600_000


def at(seconds):
    return QDateTime.fromSecsSinceEpoch(START + seconds, QTimeZone.utc())


def crowd(count=15, lon=2.17, prefix="u"):
    """Rows by distinct authors on one point, a minute apart."""
    return [
        {"point": (lon, 41.39), "time": at(60 * n), "user": f"{prefix}{n}", "text": f"Fïreworks {n} #show"}
        for n in range(count)
    ]


def point_layer(rows, crs="EPSG:4326", **kinds):
    kinds = {"time": "datetime", "user": "string(0)", "text": "string(0)", **kinds}
    fields = "".join(f"&field={name}:{kind}" for name, kind in kinds.items())
    layer = QgsVectorLayer(f"Point?crs={crs}{fields}", "tweets", "memory")
    features = []
    for row in rows:
        feature = QgsFeature(layer.fields())
        feature.setAttributes([row.get(name) for name in kinds])
        if row["point"]:
            feature.setGeometry(QgsGeometry.fromPointXY(QgsPointXY(*row["point"])))
        features.append(feature)
    assert layer.dataProvider().addFeatures(features)[0]
    return layer


def saved(layer, path):
    options = QgsVectorFileWriter.SaveVectorOptions()
    error = QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, str(path), QgsProject.instance().transformContext(), options
    )
    assert error[0] == QgsVectorFileWriter.WriterError.NoError, error
    if layer.isSpatial() and not all(feature.hasGeometry() for feature in layer.getFeatures()):
        clear_empty_geometries(DatabaseTable(path), SILENT)
    return QgsVectorLayer(str(path), layer.name(), "ogr")


def altered(folder, *statements):
    """The path of a GeoPackage of tweets after these SQL statements."""
    saved(point_layer(crowd()), folder / "tweets.gpkg")
    with opened(folder / "tweets.gpkg", update=True) as package:
        for statement in statements:
            package.ExecuteSQL(statement)
    return folder / "tweets.gpkg"


def scan(layer, **parameters):
    return run("tweetscan", INPUT=layer, TEXT_MODEL=2, **parameters)
