import pytest
from qgis.core import QgsFeature, QgsGeometry, QgsProcessingException, QgsVectorLayer

from headless import run
from layers import at, crowd, point_layer, saved
from tweet_atlas.gui.layers.record import RECORD_KEY


@pytest.fixture
def tweets():
    """Of twelve authors in the west three say "fire", one of them twice; of twelve in the east, none."""
    rows = crowd(12, 2.17, "west") + crowd(12, 2.5, "east")
    for row in rows[:3]:
        row["text"] = "A #FIRE here"
    return point_layer([*rows, rows[0], {**rows[1], "point": None, "user": "nowhere"}])


@pytest.mark.parametrize("in_files", [False, True])
def test_tweets_hexagons_and_curve(tweets, tmp_path, in_files):
    files = {name: tmp_path / f"{name}.gpkg" for name in ("OUTPUT", "AREAS", "CURVE") if in_files}
    layer = saved(tweets, tmp_path / "in.gpkg") if in_files else tweets
    found = run("followwords", INPUT=layer, WORDS="fire", **files)
    assert [row["user"] for row in found.rows()] == ["west0", "west1", "west2", "west0", "nowhere"]
    shares = sorted((row["authors"], row["matching"], row["share"]) for row in found.rows("AREAS"))
    assert shares == [(12, 0, 0), (12, 3, 0.25)] and "too vaguely for one: 1" in found.log
    curve = found.rows("CURVE")
    assert [row["matching"] for row in curve[:4]] == [2, 2, 1, 0] and curve[0]["start"] == at(0)
    assert sum(row["tweets"] for row in curve) == 26


def test_own_polygons_keep_their_fields_and_crs(tweets):
    districts = QgsVectorLayer("Polygon?crs=EPSG:3857&field=name:string", "districts", "memory")
    for name, west in (("West", 230_000), ("Empty", 900_000)):
        district = QgsFeature(districts.fields())
        district["name"] = name
        district.setGeometry(QgsGeometry.fromWkt(f"POINT({west} 5070000)").buffer(20_000, 4))
        districts.dataProvider().addFeatures([district])
    found = run("followwords", INPUT=tweets, WORDS="fire", REGIONS=districts, START=at(60), MUTE="from:west2")
    assert [tuple(row.values()) for row in found.rows("AREAS")] == [
        ("West", 10, 1, 0.1),
        ("Empty", 0, 0, None),
    ]
    assert found.layer("AREAS").crs() == districts.crs()


def test_no_match_gives_empty_tweets_and_no_word_an_error(tweets):
    found = run("followwords", INPUT=tweets, WORDS="flood")
    assert not found.rows() and found["TWEET_COUNT"] == 0 and "No tweet says" in found.log
    with pytest.raises(QgsProcessingException, match="no word to look for"):
        run("followwords", INPUT=tweets, WORDS="?")


def test_tweets_muted_in_a_result_count_nowhere_but_a_users_own_role_mutes_none():
    tweets = point_layer(crowd(12, 2.17, "a"))
    result = run("tweetscan", INPUT=tweets, TEXT_MODEL=2)
    layer = result.layer()
    layer.dataProvider().changeAttributeValues({1: {layer.fields().indexOf("role"): "muted"}})
    assert run("followwords", INPUT=layer, WORDS="from:a0, from:a1")["TWEET_COUNT"] == 1
    layer.removeCustomProperty(RECORD_KEY)
    assert run("followwords", INPUT=layer, WORDS="from:a0, from:a1")["TWEET_COUNT"] == 2
