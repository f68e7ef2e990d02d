"""`locatetweets` in QGIS."""

import pytest
from qgis.core import QgsFeature, QgsGeometry, QgsProcessingException, QgsVectorLayer

from headless import run
from layers import point_layer, saved

ROWS = [
    {"point": None, "text": "Trees are down in Birmingham", "user_location": ""},
    {"point": None, "text": "What a day", "user_location": "Akron, OH"},
    {"point": None, "text": "What a day", "user_location": None},
    {"point": (556_597, 6_800_125), "text": "Snow in Chicago", "user_location": "Boston"},
]


def shapes(kind, **wkt_by_name):
    layer = QgsVectorLayer(f"{kind}?crs=EPSG:4326&field=name:string", "own", "memory")
    for name, wkt in wkt_by_name.items():
        feature = QgsFeature(layer.fields())
        feature.setAttributes([name])
        feature.setGeometry(QgsGeometry.fromWkt(wkt))
        layer.dataProvider().addFeature(feature)
    return layer


@pytest.mark.parametrize("in_files", [False, True])
def test_posts_are_placed_in_the_layers_own_crs(tmp_path, in_files):
    layer = point_layer(ROWS, "EPSG:3857", user_location="string(0)")
    outputs = {"OUTPUT": tmp_path / "out.gpkg", "MENTIONS": tmp_path / "mentions.csv"} if in_files else {}
    area = shapes("Polygon", Alabama="POLYGON((-88 31, -85 31, -85 35, -88 35, -88 31))")
    results = run(
        "locatetweets", INPUT=saved(layer, tmp_path / "in.gpkg") if in_files else layer, AREA=area, **outputs
    )
    assert [results[name] for name in ("BY_TEXT", "BY_PROFILE", "NOT_LOCATED")] == [1, 1, 1]
    rows, points = results.rows(), [feature.geometry() for feature in results.layer().getFeatures()]
    assert [row["precision"] for row in rows] == ["text", "profile", "none", "exact"]
    assert [row["uncertainty_m"] is None for row in rows] == [False, False, True, True]
    assert points[0].asPoint().x() == pytest.approx(-86.80 * 111_319.49, abs=2000)
    assert points[2].isNull() and points[3].asPoint().x() == 556_597
    assert [(row["tweet_id"], row["name"]) for row in results.rows("MENTIONS")] == [
        ("1", "Birmingham"),
        ("4", "Chicago"),
    ]


def test_an_import_keeps_its_fields_and_a_second_run_keeps_the_first(tmp_path):
    (tmp_path / "posts.csv").write_text(
        "id,time,user,text,user_location\n"
        "71,2024-05-01T10:00:00Z,ann,Flooding in Houston,\n"
        "72,2024-05-01T10:01:00Z,bob,The Ropery is shut,\n"
        '73,2024-05-01T10:02:00Z,cy,Wet,"Akron, OH"\n'
    )
    imported = run("importtweets", INPUT=tmp_path / "posts.csv", OUTPUT=tmp_path / "posts.gpkg")
    first = run("locatetweets", INPUT=imported["OUTPUT"], OUTPUT=tmp_path / "first.gpkg")
    assert set(first.layer().fields().names()) == set(imported.layer().fields().names())
    assert [row["precision"] for row in first.rows()] == ["text", "none", "profile"]
    assert first.rows("MENTIONS")[0]["tweet_id"] == "71"

    second = run("locatetweets", INPUT=first["OUTPUT"], PLACES=shapes("Point", Ropery="POINT(-95.3 29.7)"))
    assert [row["precision"] for row in second.rows()] == ["text", "text", "profile"]
    assert second.rows()[0]["uncertainty_m"] == first.rows()[0]["uncertainty_m"]


def test_a_table_becomes_points_and_ignored_names_stay_unplaced(tmp_path):
    (tmp_path / "posts.csv").write_text("id,text\n1,Flooding in Houston\n2,Snow in Chicago\n")
    results = run("locatetweets", INPUT=tmp_path / "posts.csv", IGNORE="houston")
    assert [feature.hasGeometry() for feature in results.layer().getFeatures()] == [False, True]


def test_unusable_layers_are_refused_by_name():
    with pytest.raises(QgsProcessingException, match="lines or polygons"):
        run("locatetweets", INPUT=shapes("LineString", Road="LINESTRING(0 0, 1 1)"))
    with pytest.raises(QgsProcessingException, match="AREA layer"):
        run("locatetweets", INPUT=point_layer(ROWS), AREA=shapes("Polygon"))
