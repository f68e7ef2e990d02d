import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from fair import LABELS, NOON, SECRETS, event_findings, wide_findings
from news import serving
from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsDistanceArea,
    QgsFeature,
    QgsGeometry,
    QgsLayoutItemLabel,
    QgsPalLayerSettings,
    QgsPointXY,
    QgsProcessingException,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QBuffer, QDateTime, QTimeZone
from qgis.PyQt.QtGui import QColor, QImage
from qgis.PyQt.QtWidgets import QFileDialog

from headless import run
from layers import point_layer, scan
from tweet_atlas.core.maps.plane import snap
from tweet_atlas.gui.export.printing import print_layout
from tweet_atlas.gui.layers.project import basemap
from tweet_atlas.gui.panels.export_page import ExportPage
from tweet_atlas.gui.styles.symbols import label_with


@pytest.fixture(autouse=True)
def project():
    QgsProject.instance().clear()
    metadata = QgsProject.instance().metadata()
    metadata.setAuthor("analyst_account")
    QgsProject.instance().setMetadata(metadata)
    yield QgsProject.instance()
    QgsProject.instance().clear()


def moment(seconds):
    return QDateTime.fromSecsSinceEpoch(int(seconds), QTimeZone.utc())


def results(findings=None):
    """INPUT and EVENTS, as an event algorithm would give them."""
    findings = findings or event_findings()
    tweets = findings.tweets
    rows = [
        {
            "point": (lon, lat),
            "time": moment(time),
            "text": text,
            "user": user,
            "event_id": int(event) or None,
        }
        for lon, lat, time, text, user, event in zip(
            tweets.lon, tweets.lat, tweets.time, tweets.text, tweets.user, findings.event_id, strict=True
        )
    ]
    fields = "event_id:int label:string start:datetime end:datetime tweets:int users:int example:string"
    fields += " scale:string radius_m:double part_of:int relayed:boolean place:string"
    events = QgsVectorLayer(
        "Polygon?crs=EPSG:4326&field=" + "&field=".join(fields.split()), "events", "memory"
    )
    for event in findings.events:
        feature = QgsFeature()
        times = map(moment, (event.start, event.end))
        facts = (event.event_id, event.label, *times, event.tweets, event.users, event.example)
        feature.setAttributes(
            [*facts, event.scale, event.radius_m, event.part_of, event.relayed, event.place]
        )
        feature.setGeometry(QgsGeometry.fromWkt(event.footprint.wkt))
        events.dataProvider().addFeature(feature)
    return {"INPUT": point_layer(rows, event_id="integer"), "EVENTS": events}


def export(path, layers=None, **parameters):
    name = run("exportmap", **(layers or results()), OUTPUT=path, **parameters)["LAYOUT"]
    return QgsProject.instance().layoutManager().layoutByName(name)


def svg_texts(path):
    return [
        "".join(text.itertext()) for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    ]


def test_a_printed_map_has_every_part_and_text_stays_text(tmp_path):
    layout = export(tmp_path / "map.svg", CREDITS="By [% 1+1 %]", TIME_ZONE="Europe/Amsterdam")
    texts = svg_texts(tmp_path / "map.svg")
    for text in (
        "Utrecht: what happened, where and when",
        "3 events found in 260 tweets, 21–24 Jun 2024",
        "#Café Jazz",
        "Fri 21 Jun, 14:00–14:29",
        "30 tweets by 30 authors",
        LABELS[2],
        "By [% 1+1 %] · Map: Natural Earth; names from GeoNames (CC BY 4.0) · Made with Tweet Atlas and QGIS",
    ):
        assert text in texts
    assert any(re.fullmatch(r"Authors per \d+ k?m cell", text) for text in texts)
    written = (tmp_path / "map.svg").read_text(encoding="utf-8")
    assert not [secret for secret in (*SECRETS, "analyst_account", str(tmp_path)) if secret in written]
    assert layout.itemById("Locator") is not None


def test_the_pdf_is_searchable_and_carries_no_secret_or_georeference(tmp_path, project):
    export(tmp_path / "Map é.PDF")
    assert [path.name for path in tmp_path.iterdir()] == ["Map é.PDF"]
    assert not re.search(rb"/Measure|/GPTS|analyst_account", (tmp_path / "Map é.PDF").read_bytes())
    assert project.metadata().author() == "analyst_account"
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not on PATH")
    text = subprocess.check_output(["pdftotext", tmp_path / "Map é.PDF", "-"], encoding="utf-8")
    assert "#BoatRace" in text and not [secret for secret in SECRETS if secret in text]


def test_no_printed_cell_under_two_kilometres_holds_fewer_than_three_authors(tmp_path):
    (layer,) = (x for x in export(tmp_path / "map.svg").itemById("Map").layers() if x.name() == "Activity")
    assert max(cell.geometry().boundingBox().width() for cell in layer.getFeatures()) < 1800
    assert min(cell["count"] for cell in layer.getFeatures()) >= 3


def test_wide_events_are_printed_as_areas_and_talk_everywhere_is_only_listed(tmp_path):
    layout = export(tmp_path / "map.svg", results(wide_findings()))
    layers = {layer.name(): layer for layer in layout.itemById("Map").layers()}
    assert [area["number"] for area in layers["Wide event"].getFeatures()] == [2, 6]
    marks = layers["Event, sized by its tweets"].getFeatures()
    assert {mark["number"]: mark["diameter_mm"] > 0 for mark in marks} == {
        1: True,
        2: False,
        3: True,
        4: True,
        6: False,
    }
    texts = svg_texts(tmp_path / "map.svg")
    assert {"Wittevrouwen", "part of 2", "city-wide", "relayed", "everywhere", "Utrecht"} <= set(texts)


def test_muted_tweets_are_left_out_and_places_mentioned_are_declared(tmp_path):
    row = {"point": (5.12, 52.09), "text": "fire", "time": moment(NOON), "event_id": 1, "precision": "text"}
    rows = [row | {"user": f"u{n}", "role": "muted" if n < 4 else "core"} for n in range(10)]
    tweets = point_layer(rows, event_id="integer", role="string", precision="string")
    layout = export(tmp_path / "map.svg", {"INPUT": tweets})
    assert (
        layout.itemById("Subtitle").text()
        == "1 event found in 6 tweets, 21 Jun 2024, mapped by the places they mention"
    )


def test_the_users_own_layer_goes_under_a_print_and_a_page_but_tweets_never(tmp_path, project):
    streets = QgsVectorLayer(
        "LineString?crs=EPSG:4326&field=name:string&field=owner:string", "Streets", "memory"
    )
    street = QgsFeature()
    street.setAttributes(["Heron <b>Quay", "secret_owner"])
    street.setGeometry(QgsGeometry.fromWkt("LINESTRING (4 52.08, 6 52.08)"))
    streets.dataProvider().addFeature(street)
    labels = QgsPalLayerSettings()
    labels.fieldName, labels.placement = "name", Qgis.LabelPlacement.Line
    label_with(streets, labels)
    streets.serverProperties().setAttribution("City survey")
    layers = results()
    layout = export(tmp_path / "map.svg", layers, LAYERS=[project.addMapLayer(streets)])
    assert streets in layout.itemById("Map").layers() and "City survey" in layout.itemById("Credits").text()
    assert "Heron <b>Quay" in svg_texts(tmp_path / "map.svg")
    export(tmp_path / "map.html", layers, LAYERS=[streets])
    page = (tmp_path / "map.html").read_text(encoding="utf-8")
    assert "Heron" in page and "City survey" in page and "<b>Quay" not in page and "secret_owner" not in page
    with pytest.raises(QgsProcessingException, match="exact positions"):
        export(tmp_path / "map.svg", layers, LAYERS=[layers["INPUT"]])


def test_the_dock_page_exports_what_the_list_shows(tmp_path, project):
    page = ExportPage(None)
    page.set_results(*project.addMapLayers(list(results().values())), None, None)
    page.set_listed([2, 3])
    assert page.export_to(tmp_path / "map.svg")
    (layout,) = project.layoutManager().printLayouts()
    assert layout.itemById("Key 1 label").text() == "#BoatRace" and layout.itemById("Key 3 label") is None
    page.set_listed([])
    assert not page.export_to(tmp_path / "map.svg") and "Clear its filters" in page.messages.text()


def test_the_layout_draws_only_centres_of_cells(tmp_path):
    view = export(tmp_path / "map.svg").itemById("Map")
    for layer in view.layers():
        # Nothing may reach past the frame, where an SVG would show it. The frame cuts some cells.
        assert view.extent().buffered(1).contains(layer.extent())
        if layer.name().startswith(("Basemap", "Place names")):
            continue
        shapes = [feature.geometry() for feature in layer.getFeatures()]
        whole = [shape for shape in shapes if view.extent().buffered(-1).contains(shape.boundingBox())]
        centres = [shape.centroid().asPoint() for shape in whole]
        centres = np.array([(point.x(), point.y()) for point in centres])
        assert np.allclose(centres, snap(centres), atol=0.01, rtol=0)


@pytest.mark.parametrize(("lon", "lat"), [(18.95, 69.65), (179.985, -16.8)])
def test_the_scale_bar_is_true(tmp_path, project, lon, lat):
    layout = export(tmp_path / "map.svg", results(event_findings(lon, lat)))
    view, bar = layout.itemById("Map"), layout.itemById("Scale bar")
    ruler = QgsDistanceArea()
    ruler.setSourceCrs(view.crs(), project.transformContext())
    ruler.setEllipsoid("EPSG:7030")
    extent = view.extent()
    across = ruler.measureLine(
        *(QgsPointXY(x, extent.center().y()) for x in (extent.xMinimum(), extent.xMaximum()))
    )
    metres = bar.unitsPerSegment() * {"m": 1, "km": 1000}[bar.unitLabel()]
    # With one segment, the bar's item grows by exactly that segment's length when it gets a second.
    width = bar.minimumSize().width()
    bar.setNumberOfSegments(2)
    assert (bar.minimumSize().width() - width) / view.rect().width() == pytest.approx(
        metres / across, rel=0.04
    )
    assert across < 10_000


@pytest.mark.parametrize("name", ["saved.qgz", "saved.qgs"])
def test_the_layout_prints_the_same_after_saving_and_reopening(tmp_path, project, name):
    export(tmp_path / "before.svg")
    assert project.write(str(tmp_path / name))
    project.clear()
    assert project.read(str(tmp_path / name))
    (layout,) = project.layoutManager().printLayouts()
    print_layout(layout, tmp_path / "after.svg")
    before, after = ((tmp_path / file).read_text(encoding="utf-8") for file in ("before.svg", "after.svg"))
    assert sorted(svg_texts(tmp_path / "after.svg")) == sorted(svg_texts(tmp_path / "before.svg"))
    assert after.count("<path") == before.count("<path") > 50
    export(tmp_path / "again.svg")
    assert len(project.layoutManager().printLayouts()) == 1


def test_exporting_again_keeps_the_users_edits(tmp_path, project):
    first = export(tmp_path / "map.svg")
    first.itemById("Title").setText("My own words")
    assert export(tmp_path / "map.svg") is first
    assert "My own words" in svg_texts(tmp_path / "map.svg")
    assert export(tmp_path / "map.svg", TOP_N=2).name() == f"{first.name()} (2)"
    assert first.itemById("Title").text() == "My own words"


def test_the_layers_of_a_deleted_layout_go_at_the_next_export(tmp_path, project):
    project.layoutManager().removeLayout(export(tmp_path / "map.svg"))
    layers, files = project.count(), len(project.attachedFiles())
    export(tmp_path / "map.svg", TITLE="Another")
    assert (project.count(), len(project.attachedFiles())) == (layers, files)


def test_a_layout_that_lost_a_layer_is_not_printed_again(tmp_path, project):
    first = export(tmp_path / "map.svg")
    project.removeMapLayer(first.itemById("Map").layers()[0].id())
    assert export(tmp_path / "map.svg") is not first
    assert svg_texts(tmp_path / "map.svg").count("3") == 2


def test_the_projects_tiles_are_drawn_and_credited(tmp_path, project, monkeypatch):
    tile, png = QImage(256, 256, QImage.Format.Format_RGB32), QBuffer()
    tile.fill(QColor("black"))
    tile.save(png, "PNG")
    with serving({"/tile": (200, {"Content-Type": "image/png"}, bytes(png.data()))}) as server:
        monkeypatch.setattr(basemap, "TILE_URL", server.url + "/tile#{z}/{x}/{y}")
        basemap.add_basemap(project, online=True)
        layout = export(tmp_path / "map.png")
        assert (
            "© OpenStreetMap contributors, openstreetmap.org/copyright" in layout.itemById("Credits").text()
        )
        assert 0 < len(server.visits) <= 40
        assert "OpenStreetMap" not in export(tmp_path / "bare.svg", BASEMAP=False).itemById("Credits").text()
    picture = QImage(str(tmp_path / "map.png"))
    assert picture.width() == 3507
    assert picture.pixelColor(2300, 2000).lightness() < 60


def test_an_image_is_a_basemap_and_a_heatmap_is_not(tmp_path, project):
    for name, bands in (("Heatmap", 1), ("Aerial", 3)):
        with (
            gdal.ExceptionMgr(),
            gdal.GetDriverByName("GTiff").Create(str(tmp_path / f"{name}.tif"), 4, 4, bands) as raster,
        ):
            raster.SetGeoTransform([5, 0.1, 0, 52.3, 0, -0.1])
            raster.SetProjection("EPSG:4326")
        project.addMapLayer(QgsRasterLayer(str(tmp_path / f"{name}.tif"), name))
    drawn = {layer.name() for layer in export(tmp_path / "map.svg").itemById("Map").layers()}
    assert drawn & {"Heatmap", "Aerial"} == {"Aerial"}


def test_local_tweets_whatever_the_users_own_fields_hold(tmp_path):
    own = {"event_id": "mine", "time": "03/04/2024 10:00"}
    rows = [
        {"point": (lon + n / 500, 52.0), "user": f"{region}_{n}", "region": region, "text": text} | own
        for region, lon, place in (("West", 4.5, "Heron Park"), ("East", 6.5, "Otter Quay"))
        for n, text in enumerate([f"Lunch at {place}"] * 12 + ["good morning", "lunch time"] * 20)
    ]
    found = run(
        "findlocaltweets",
        INPUT=point_layer(rows, region="string", event_id="string", time="string"),
        REGION_FIELD="region",
    )
    layout = export(tmp_path / "map.svg", {"INPUT": found.layer()})
    assert [layout.itemById(f"Key {n} label").text() for n in (1, 2)] == ["East", "West"]
    assert re.search("Otter|Quay", layout.itemById("Key 1 line 1").text())
    assert layout.itemById("Locator") is None


def test_a_topic_is_shown_with_its_places(tmp_path):
    found = {"region": "West", "specificity": 1.0, "evidence": "Heron Park", "topic_label": "snow"}
    rows = [
        {"point": (4.5, 52.0), "text": "snow in Leiden", "local_rank": n, "topic_where": "Leiden"} | found
        for n in (1, 2, 3)
    ]
    fields = dict.fromkeys(("region", "evidence", "topic_label", "topic_where"), "string")
    layer = point_layer(rows, **fields, specificity="double", local_rank="integer")
    export(tmp_path / "map.svg", {"INPUT": layer})
    assert any("snow · Leiden" in text for text in svg_texts(tmp_path / "map.svg"))


def test_the_key_shows_the_end_of_a_long_event(tmp_path):
    findings = event_findings()
    long = replace(findings.events[0], end=NOON + 5 * 86_400, users=123_456, tweets=200_000)
    layout = export(tmp_path / "map.svg", results(replace(findings, events=[long])))
    assert layout.itemById("Key 1 line 2").text().endswith("26 Jun, 14:00")


def test_a_run_that_found_nothing_still_gives_a_map(tmp_path):
    found = scan(results()["INPUT"], MIN_TWEETS=500)
    layout = export(tmp_path / "map.svg", {"INPUT": found.layer(), "EVENTS": found.layer("EVENTS")})
    assert layout.itemById("Subtitle").text().startswith("No events found in 260 tweets")
    assert not [
        item for item in layout.items() if isinstance(item, QgsLayoutItemLabel) and "Key" in item.id()
    ]


def test_wrong_inputs_are_named_and_spoil_nothing(tmp_path, project):
    first, second = (scan(results()["INPUT"]) for _ in range(2))
    plain = point_layer([{"point": (5, 52), "text": "hi"}])
    (tmp_path / "map.png").write_text("earlier")
    for layers, name, message in (
        ({"INPUT": first.layer(), "EVENTS": second.layer("EVENTS")}, "map.png", "different runs"),
        ({"INPUT": first.layer("EVENTS")}, "map.png", "has no points"),
        ({"INPUT": plain}, "map.png", "Run Find events"),
        (
            {"INPUT": plain, "EVENTS": QgsVectorLayer(f"{basemap.world_map_path()}|layername=countries")},
            "map.png",
            "no field event_id",
        ),
        (results(), "map.docx", r"\.png, \.pdf, \.svg, \.html"),
    ):
        with pytest.raises(QgsProcessingException, match=message):
            export(tmp_path / name, layers)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
    assert project.count() == 0


def test_the_dock_page_exports_by_file_name_and_survives_a_removed_layer(tmp_path, project, monkeypatch):
    page, layers = ExportPage(None), project.addMapLayers(list(results().values()))
    assert not page.button.isEnabled()
    page.set_results(*layers, None, "Europe/Amsterdam")
    page.options.set_parameters({"TITLE": "Fair week"})
    monkeypatch.setattr(
        QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "map"), "Web page (*.html)")
    )
    page.button.click()
    assert "<h1>Fair week</h1>" in (tmp_path / "map.html").read_text(encoding="utf-8")
    assert page.export_to(tmp_path / "map.svg") and "Edit layout" in page.links.text()
    assert "Fri 21 Jun, 14:00–14:29" in svg_texts(tmp_path / "map.svg")
    assert not page.export_to(tmp_path / "map.txt") and "End the name" in page.messages.text()
    project.removeMapLayer(layers[1].id())
    assert page.export_to(tmp_path / "described.html")
    project.removeMapLayer(layers[0].id())
    assert not page.export_to(tmp_path / "gone.svg") and "no results" in page.messages.text()
