"""Layers in and out, through `tweetscan` without text."""

import csv

import numpy as np
import pytest
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsField,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QMetaType

from headless import run
from layers import START, altered, at, crowd, point_layer, saved, scan
from tweet_atlas.gui.layers.geopackage import DatabaseTable, opened
from tweet_atlas.gui.layers.project.basemap import world_map_path
from tweet_atlas.gui.layers.reading.values import stream_table
from tweet_atlas.gui.layers.record import read_record
from tweet_atlas.gui.toolbox.base import TABLE, Algorithm


@pytest.fixture(params=["memory", "gpkg"])
def stored(request, tmp_path):
    """Puts a layer in memory or in a GeoPackage, which are read by different code."""
    return lambda layer: layer if request.param == "memory" else saved(layer, tmp_path / "tweets ñ.gpkg")


@pytest.fixture(params=["memory", "gpkg"])
def output(request, tmp_path):
    return "TEMPORARY_OUTPUT" if request.param == "memory" else tmp_path / "résultats d'été" / "out put.gpkg"


def test_the_output_keeps_every_feature_and_field(stored, output):
    rows = crowd()
    rows[0]["point"], rows[1]["time"], rows[2]["text"], rows[3]["point"] = None, None, None, (3.0, 42.0)
    results = scan(stored(point_layer(rows)), OUTPUT=output)
    found = results.rows()
    assert [(row["user"], row["text"], row["time"]) for row in found] == [
        (r["user"], r["text"], r["time"]) for r in rows
    ]
    assert [row["role"] for row in found] == ["excluded"] * 2 + ["core", "noise"] + ["core"] * 11
    assert [row["event_id"] for row in found] == [None, None, 1, None] + [1] * 11
    assert [feature.hasGeometry() for feature in results.layer().getFeatures()] == [False] + [True] * 14
    assert "1 of 15 tweets have no position" in results.log
    assert "1 of 15 tweets have no time" in results.log
    (event,) = results.rows("EVENTS")
    assert (event["start"], event["end"], event["tweets"], event["users"]) == (at(120), at(840), 12, 12)


@pytest.mark.parametrize("crs", ["EPSG:3857", "EPSG:25831", "EPSG:4258", "ESRI:54009"])
def test_any_crs_gives_true_metres_and_footprints_in_that_crs(stored, crs):
    # The middle group is 234 m from the first, which Web Mercator draws as 312; the last is 267 m further.
    rows = crowd(6) + crowd(6, lon=2.1728, prefix="b") + crowd(6, lon=2.176, prefix="c")
    to_crs = QgsFeatureRequest().setDestinationCrs(
        QgsCoordinateReferenceSystem(crs), QgsProject.instance().transformContext()
    )
    results = scan(stored(point_layer(rows).materialize(to_crs)))
    assert [row["event_id"] for row in results.rows()] == [1] * 12 + [None] * 6
    assert results.layer("EVENTS").crs().authid() == crs
    footprint = next(results.layer("EVENTS").getFeatures()).geometry()
    assert footprint.isGeosValid()
    assert [footprint.contains(tweet.geometry()) for tweet in results.layer().getFeatures()] == [
        True
    ] * 12 + [False] * 6


@pytest.mark.parametrize(
    ("kind", "spell"),
    [
        ("long", lambda seconds: START + seconds),
        ("double", lambda seconds: (START + seconds) * 1000.0),
        ("string", lambda seconds: at(seconds).toString("yyyy-MM-dd HH:mm:ss")),
        ("string", lambda seconds: at(seconds + 7200).toString("yyyy-MM-ddTHH:mm:ss") + "+02:00"),
    ],
)
def test_a_time_may_be_a_number_or_text(stored, kind, spell):
    rows = [{**row, "time": spell(60 * number)} for number, row in enumerate(crowd())]
    (event,) = scan(stored(point_layer(rows, time=kind))).rows("EVENTS")
    assert (event["start"], event["end"]) == (at(0), at(840))


@pytest.mark.parametrize("suffix", ["", "csv", "geojson", "sqlite"])
def test_no_feature_inherits_from_the_batch_before(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("tweet_atlas.gui.layers.reading.source.BATCH_FEATURES", 4)
    rows = crowd()
    rows[5]["point"], rows[6]["text"], rows[9]["time"] = None, None, None
    layer = point_layer(rows)
    if suffix:
        layer = scan(layer, OUTPUT=tmp_path / f"in.{suffix}").layer()
        layer.setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    found = scan(layer).rows()
    assert [n for n, row in enumerate(found) if row["event_id"] is None] == [5, 9]
    assert [row["text"] or None for row in found] == [row["text"] for row in rows]


def test_multipoints_and_heights_are_points_too(stored):
    for algorithm in ("native:promotetomulti", "native:setzvalue"):
        changed = run(algorithm, INPUT=point_layer(crowd()))
        assert scan(stored(changed.layer()))["EVENT_COUNT"] == 1


def test_a_filter_is_honoured(stored, output):
    layer = stored(point_layer(crowd() + crowd(prefix="b")))
    layer.setSubsetString("\"user\" LIKE 'b%'")
    assert {row["user"][0] for row in scan(layer, OUTPUT=output).rows()} == {"b"}


def test_a_selection_and_a_filter_expression_are_honoured(stored, output):
    layer = stored(point_layer(crowd() + crowd(prefix="b")))
    QgsProject.instance().addMapLayer(layer)
    layer.selectByExpression("\"user\" LIKE 'b%'")
    choice = QgsProcessingFeatureSourceDefinition(layer.id(), selectedFeaturesOnly=True)
    assert [row["user"] for row in scan(choice, OUTPUT=output).rows()] == [f"b{n}" for n in range(15)]
    choice.filterExpression = "\"user\" <> 'b0'"
    assert len(scan(choice, OUTPUT=output).rows()) == 14
    layer.removeSelection()
    with pytest.raises(QgsProcessingException, match="is empty"):
        scan(choice)
    QgsProject.instance().removeMapLayer(layer)


def test_unsaved_edits_and_virtual_fields_are_honoured(stored, output):
    layer = stored(point_layer(crowd(10)))
    layer.addExpressionField('upper("user")', QgsField("shouted", QMetaType.Type.QString))
    layer.startEditing()
    first = next(layer.getFeatures())
    layer.deleteFeature(first.id())
    assert scan(layer)["EVENT_COUNT"] == 0
    first["user"] = "new"
    layer.addFeature(first)
    found = {row["shouted"]: row["event_id"] for row in scan(layer, OUTPUT=output).rows()}
    assert found == dict.fromkeys(["NEW", *(f"U{n}" for n in range(1, 10))], 1)
    layer.rollBack()


def test_a_users_own_fields_are_kept_and_an_earlier_runs_are_replaced(stored, output, tmp_path):
    rows = [{**row, "Role": "journalist", "event_id": 77} for row in crowd()]
    first = scan(stored(point_layer(rows, Role="string", event_id="integer")), OUTPUT=output)
    second = scan(first.layer(), MIN_TWEETS=50, OUTPUT=tmp_path / "again.gpkg")
    for results, event_id, role in ((first, 1, "core"), (second, None, "noise")):
        row = {name: value for name, value in results.rows()[0].items() if not name.startswith("fid")}
        assert list(row)[3:] == ["Role_input", "event_id_input", "event_id", "role"]
        assert list(row.values())[3:] == ["journalist", 77, event_id, role]


class Moving(Algorithm):
    """Gives every second tweet a new position, or keeps the first three alone."""

    NAME = TITLE = GROUP = "moving"

    def define(self):
        self.add_source(kind=TABLE)
        self.add_sink("OUTPUT", "Moved")
        self.add_sink("FIRST", "First")

    def execute(self, run):
        source = run.sources["INPUT"]
        source.read([], run.progress)
        points = np.full((len(source.ids), 2), np.nan)
        points[::2] = 3, 0
        run.outputs.copy("OUTPUT", source, [], run.progress, points=points)
        run.outputs.copy("FIRST", source.only(np.arange(3)), [], run.progress)
        return {}


@pytest.mark.parametrize(
    ("change", "options", "moved"),
    [
        ("dropgeometries", {}, "Point (3 0)"),
        ("promotetomulti", {}, "MultiPoint ((3 0))"),
        ("reprojectlayer", {"TARGET_CRS": "EPSG:32631"}, "Point (500000 0)"),
    ],
)
def test_a_copy_may_have_new_positions_or_fewer_rows(stored, output, change, options, moved):
    changed = run(f"native:{change}", INPUT=point_layer(crowd(4)), **options)
    kept = next(changed.layer().getFeatures()).geometry().asWkt(0)
    results = run(Moving().create(), INPUT=stored(changed.layer()), OUTPUT=output)
    assert [tweet.geometry().asWkt(0) for tweet in results.layer().getFeatures()] == [moved, kept] * 2
    assert [row["user"] for row in results.rows("FIRST")] == ["u0", "u1", "u2"]


def test_a_users_fid_field_need_not_be_unique(tmp_path):
    layer = point_layer([{**row, "fid": 1} for row in crowd()], fid="integer")
    assert [row["fid"] for row in scan(layer, OUTPUT=tmp_path / "out.gpkg").rows()] == [1] * 15


def view(folder, key):
    path = altered(
        folder,
        f"CREATE VIEW seen AS SELECT {key} geom, time, user, text FROM tweets",
        "INSERT INTO gpkg_contents (table_name, data_type, srs_id) VALUES ('seen', 'features', 4326)",
        "INSERT INTO gpkg_geometry_columns VALUES ('seen', 'geom', 'POINT', 4326, 0, 0)",
    )
    return f"{path}|layername=seen"


@pytest.mark.parametrize("key", ["", "fid,"])
def test_a_view_is_a_layer_like_any_other(tmp_path, output, key):
    assert [row["role"] for row in scan(view(tmp_path, key), OUTPUT=output).rows()] == ["core"] * 15


def test_a_table_with_gaps_in_its_ids_reads_the_same_every_time():
    countries = DatabaseTable(world_map_path(), "countries")
    with opened(countries.path) as package:
        expected = [feature.GetFID() for feature in countries.layer_in(package)]
    assert expected[-1] > len(expected)
    for _ in range(50):
        assert [fid for (ids,) in stream_table(countries, [], False) for fid in ids] == expected


def test_features_that_share_an_id_are_refused(tmp_path):
    with pytest.raises(QgsProcessingException, match="share their ids"):
        scan(view(tmp_path, "fid / 2 AS OGC_FID,"))


@pytest.mark.parametrize("subset", ["", "fid > 0"])
def test_both_readers_agree_on_a_broken_time_and_text_past_its_width(tmp_path, output, subset):
    changes = [
        "ALTER TABLE tweets ADD lang TEXT(2)",
        "UPDATE tweets SET time = '', lang = 'und' WHERE fid = 1",
    ]
    layer = QgsVectorLayer(str(altered(tmp_path, *changes)))
    layer.setSubsetString(subset)
    first = scan(layer, OUTPUT=output).rows()[0]
    assert (first["role"], first["lang"]) == ("excluded", "und")


def test_a_crs_set_in_qgis_reaches_the_output(stored, output):
    layer = stored(point_layer(crowd()))
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:4230"))
    assert scan(layer, OUTPUT=output).layer().crs().authid() == "EPSG:4230"


def test_text_that_ends_in_half_an_emoji_is_written(output):
    layer = point_layer([{**row, "text": "Fire 🎆"} for row in crowd()])
    layer.addExpressionField('left("text", 6)', QgsField("cut", QMetaType.Type.QString))
    (event,) = scan(layer, TEXT_FIELD="cut", OUTPUT=output).rows("EVENTS")
    assert event["example"].startswith("Fire")


def test_a_shapefile_keeps_the_sizes_of_places_and_rounds_no_id(tmp_path):
    rows = [{**row, "precision": "place", "uncertainty_m": 100, "id": 2**60 + 1} for row in crowd()]
    places = point_layer(rows, precision="string", uncertainty_m="double")
    assert scan(scan(places, OUTPUT=tmp_path / "out.shp").layer())["EVENT_COUNT"] == 1
    with pytest.raises(QgsProcessingException, match="would round the number 1152921504606846977"):
        scan(point_layer(rows, id="long"), OUTPUT=tmp_path / "out.shp")


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3031"])
def test_an_event_at_the_south_pole_has_a_footprint(crs):
    layer = point_layer([{**row, "point": (10, -90)} for row in crowd()], crs)
    results = scan(layer)
    footprint = next(results.layer("EVENTS").getFeatures()).geometry()
    assert footprint.isGeosValid()
    assert footprint.intersects(next(layer.getFeatures()).geometry())


def test_saved_geopackages_reopen_with_their_style_and_record(stored, tmp_path):
    layer = stored(point_layer(crowd()))
    fresh = scan(layer)
    scan(layer, EPS_SPACE=300, OUTPUT=tmp_path / "OUTPUT.gpkg", EVENTS=tmp_path / "EVENTS.gpkg")
    for name in ("OUTPUT", "EVENTS"):
        reopened = QgsVectorLayer(str(tmp_path / f"{name}.gpkg"))
        assert reopened.renderer().dump() == fresh.layer(name).renderer().dump()
        assert reopened.mapTipTemplate() == fresh.layer(name).mapTipTemplate() != ""
        assert read_record(reopened)["parameters"]["EPS_SPACE"] == 300
    assert reopened.labelsEnabled()


def test_text_in_a_csv_output_cannot_be_a_formula(tmp_path):
    rows = crowd()
    rows[0]["text"], rows[1]["text"] = "=1+1", "-3.5"
    scan(point_layer(rows), OUTPUT=tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        written = list(csv.DictReader(file))
    assert [row["text"] for row in written[:2]] == ["'=1+1", "-3.5"]
    assert written[0]["WKT"] == "POINT (2.17 41.39)"


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"TIME_FIELD": "when"}, 'TIME_FIELD names "when"'),
        ({"EPS_TEXT": 2}, "EPS_TEXT"),
        ({"MIN_TWEETS": 0}, "MIN_TWEETS"),
        ({"METRIC_CRS": "EPSG:4326"}, "METRIC_CRS"),
    ],
)
def test_a_bad_parameter_is_named(parameters, named):
    with pytest.raises(QgsProcessingException, match=named):
        scan(point_layer(crowd()), **parameters)


def test_a_layer_that_is_empty_or_lacks_times_or_a_crs_is_named(stored):
    with pytest.raises(QgsProcessingException, match='"tweets" is empty'):
        scan(stored(point_layer([])))
    timeless = point_layer(crowd())
    timeless.dataProvider().deleteAttributes([0])
    timeless.updateFields()
    with pytest.raises(QgsProcessingException, match="TIME_FIELD"):
        scan(timeless)
    nowhere = point_layer(crowd())
    nowhere.setCrs(QgsCoordinateReferenceSystem())
    with pytest.raises(QgsProcessingException, match="has no CRS"):
        scan(nowhere)


@pytest.mark.parametrize("seed", range(4))
def test_core_clusters_equal_those_of_qgis_st_dbscan(seed):
    rng = np.random.default_rng(seed)
    centres = rng.uniform(0, (6000, 6000, 60_000), (25, 3))
    places = centres[rng.integers(0, 25, 1500)] + rng.normal(0, (250, 250, 3500), (1500, 3))
    rows = [{"point": (431_000 + x, 4_582_000 + y), "time": at(int(t))} for x, y, t in places.tolist()]
    layer = point_layer(rows, crs="EPSG:32631")
    ours = scan(layer, METRIC_CRS="EPSG:32631", USER_DIVERSITY=0, MIN_TWEETS=8).rows()
    parameters = {"DATETIME_FIELD": "time", "EPS": 250, "EPS2": 3_600_000, "MIN_SIZE": 8}
    theirs = run("native:stdbscanclustering", INPUT=layer, **parameters).rows()
    pairs = {
        (our["event_id"], their["CLUSTER_ID"])
        for our, their in zip(ours, theirs, strict=True)
        if our["role"] == "core"
    }
    assert len(pairs) == len({our for our, _ in pairs}) == len({their for _, their in pairs}) > 10
    assert [row["event_id"] is None for row in ours] == [row["CLUSTER_ID"] is None for row in theirs]
