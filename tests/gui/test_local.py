"""findlocaltweets and evaluatelocal in real QGIS."""

import sys

import numpy as np
import pytest
from local_data import names_its_place, read_columns, towns
from qgis.core import (
    QgsExpression,
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsRectangle,
    QgsVectorLayer,
)

from headless import run
from layers import point_layer
from support import real_data
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.local.ranking import find_local_tweets
from tweet_atlas.core.local.settings import LocalSettings, Scheme
from tweet_atlas.core.progress import SILENT
from tweet_atlas.core.text.settings import Language
from tweet_atlas.gui.layers.reading.places import recorded_outlines, regions_from_world_map
from tweet_atlas.gui.layers.reading.source import Source
from tweet_atlas.gui.styles.local import style_local_tweets

# The two Limburgs, and Yankee Stadium, which the world map's coast leaves in the sea.
POINTS = {"North": (6.0, 51.35), "South": (5.34, 50.93), "West": (-73.9262, 40.8296)}
RESULTS = ["region", "specificity", "local_rank", "evidence"]
PLAIN_LCWC = LocalSettings(scheme=Scheme.LCWC, language=Language.NONE).as_parameters()


def tweets(rows=None, **more):
    rows = rows or towns()
    features = [
        {"point": POINTS.get(region), "region": region, "user": user, "text": text, "truth": int(local)}
        | {name: values[n] for name, values in more.items()}
        for n, ((region, user, text), local) in enumerate(zip(rows, names_its_place(rows), strict=True))
    ]
    return point_layer(features, region="string(0)", truth="integer", **dict.fromkeys(more, "string(0)"))


def tops(results):
    return {row["region"]: row["evidence"] for row in results.rows() if row["local_rank"] == 1}


def areas(*names):
    """Squares of 20 km in Web Mercator, around the two European points."""
    layer = QgsVectorLayer("Polygon?crs=EPSG:3857&field=code:string&field=BU_NAAM:string", "areas", "memory")
    for number, (name, (x, y)) in enumerate(zip(names, [(667917, 6683440), (594446, 6608921)], strict=True)):
        feature = QgsFeature(layer.fields())
        feature.setAttributes([f"BU{number}", name])
        feature.setGeometry(QgsGeometry.fromRect(QgsRectangle(x - 1e4, y - 1e4, x + 1e4, y + 1e4)))
        layer.dataProvider().addFeature(feature)
    return layer


def test_regions_from_a_field_and_a_rerun_on_the_output(tmp_path):
    rows = [*towns(), ("", "nomad", "in Wexcombe")]
    first = run("findlocaltweets", INPUT=tweets(rows), REGION_FIELD="region", OUTPUT=tmp_path / "a.gpkg")
    assert tops(first) == {"North": "Wexcombe", "South": "Port Alder", "West": "Quillby"}
    assert [first.rows()[-1][name] for name in RESULTS] == [None] * 4
    assert "kept but not ranked: 1." in first.log
    assert first.layer().fields().names()[-6:] == ["region_input", "truth", *RESULTS]
    assert list(first.layer("PHRASES").fields().names()[:4]) == ["region", "rank", "phrase", "score"]
    again = run("findlocaltweets", INPUT=first["OUTPUT"], REGION_FIELD="region", OUTPUT=tmp_path / "b.gpkg")
    assert again.rows() == first.rows()


def test_regions_from_the_world_map():
    assert tops(run("findlocaltweets", INPUT=tweets())) == {
        "Limburg (Netherlands)": "Wexcombe",
        "Limburg (Belgium)": "Port Alder",
        "New York": "Quillby",
    }


def test_regions_from_polygons_in_another_crs():
    results = run("findlocaltweets", INPUT=tweets(), REGIONS=areas("Hill", "Dale"), PRIMARY_REGION="dale")
    assert tops(results) == {"Dale": "Port Alder"}
    assert {row["region"] for row in results.rows()} == {"Hill", "Dale", None}


def test_the_result_remembers_its_regions_outlines(tmp_path):
    results = run(
        "findlocaltweets", INPUT=tweets(), REGIONS=areas("Hill", "Dale"), OUTPUT=tmp_path / "a.gpkg"
    )
    outlines = recorded_outlines(Source(results.layer()))
    assert set(outlines) == {"Hill", "Dale"}
    assert outlines["Hill"].centroid.coords[0] == pytest.approx(POINTS["North"], abs=1e-3)


def test_polygons_of_one_name_merge_only_when_the_field_is_chosen():
    assert set(
        tops(run("findlocaltweets", INPUT=tweets(), REGIONS=areas("Dale", "Dale"), REGION_NAME_FIELD="code"))
    ) == {"BU0", "BU1"}
    with pytest.raises(QgsProcessingException, match=r"one region \(Dale\)"):
        run("findlocaltweets", INPUT=tweets(), REGIONS=areas("Dale", "Dale"), REGION_NAME_FIELD="BU_NAAM")
    assert len(tops(run("findlocaltweets", INPUT=tweets(), REGIONS=areas("Dale", "Dale")))) == 2


def test_a_table_without_points_uses_its_region_field(tmp_path):
    path = tmp_path / "tweets.csv"
    path.write_text("Region;user;text\n" + "\n".join(map(";".join, towns())))
    assert tops(run("findlocaltweets", INPUT=path))["West"] == "Quillby"


@pytest.mark.parametrize("scheme", range(len(Scheme)))
def test_every_scheme_ranks_and_draws_every_tweet(scheme):
    results = run(
        "findlocaltweets", INPUT=tweets(), REGION_FIELD="region", **{**PLAIN_LCWC, "SCHEME": scheme}
    )
    assert sorted(row["local_rank"] for row in results.rows()) == sorted(list(range(1, 127)) * 3)
    renderer = results.layer().renderer()
    assert renderer.classAttribute() == "specificity"
    assert all(renderer.symbolForValue(row["specificity"]) for row in results.rows())


def test_unranked_tweets_are_drawn_too(tmp_path):
    options = {"REGION_FIELD": "region", "PRIMARY_REGION": "North", "OUTPUT": tmp_path / "o.gpkg"}
    layer = run("findlocaltweets", INPUT=tweets(), **options).layer()
    value, context = QgsExpression(layer.renderer().classAttribute()), layer.createExpressionContext()
    for feature in layer.getFeatures():
        context.setFeature(feature)
        label = layer.renderer().rangeForValue(value.evaluate(context)).label()
        assert (label == "Not ranked") == (feature["region"] != "North")


def test_network_from_fields_and_tables(tmp_path):
    rows = [("North", "ann", "harbour bridge"), ("North", "bob", "old mill"), ("South", "cat", "desert road")]
    layer = tweets(rows, mentions=["bob cat", "", ""], reply_to=["dan", "", ""])
    (tmp_path / "users.csv").write_text("State,Screen name,Age\nnorth ,@Dan,30\n")
    (tmp_path / "friends.csv").write_text("friend,user\neve,Ann\nfay,Ann\n")
    tables = {"USERS": tmp_path / "users.csv", "FRIENDS": tmp_path / "friends.csv"}
    results = run("findlocaltweets", INPUT=layer, REGION_FIELD="region", **tables, **PLAIN_LCWC)
    factors = [results.rows("PHRASES")[0][name] for name in ("pmi", "tf", "idf", "network")]
    assert factors == pytest.approx([np.log(8), 1 / 2, np.log(2), 2 / 5])
    assert "2 of 3 authors have no friends" in results.log


def test_saved_style_and_a_map_tip_that_stays_text(tmp_path):
    rows = [("North", "mal", "<img src=x> & [% 1+1 %] in Wexcombe"), *towns()]
    layer = run(
        "findlocaltweets", INPUT=tweets(rows), REGION_FIELD="region", OUTPUT=tmp_path / "o.gpkg"
    ).layer()
    assert layer.renderer().type() == "graduatedSymbol"
    context = layer.createExpressionContext()
    context.setFeature(next(layer.getFeatures()))
    tip = QgsExpression.replaceExpressionText(layer.mapTipTemplate(), context)
    assert "&lt;img src=x&gt; &amp; [% 1+1 %]" in tip
    assert "Wexcombe · rank" in tip


@pytest.mark.parametrize(
    ("scores", "labels"),
    [
        (np.arange(1000.0), ["Top 1%: most local", "Top 3%", "Top 10%", "Other tweets"]),
        (np.arange(1000.0) >= 995, ["Top 0.5%: most local", "Other tweets"]),
        (np.zeros(5), ["Other tweets"]),
    ],
)
def test_classes_say_what_they_hold(scores, labels):
    layer = tweets()
    style_local_tweets(layer, scores.astype(float))
    ranges = layer.renderer().ranges()
    assert [item.label() for item in ranges] == labels


def test_evaluation(tmp_path):
    results = run(
        "evaluatelocal",
        INPUT=tweets(),
        REGION_FIELD="region",
        TRUTH_FIELD="truth",
        LANGUAGE=PLAIN_LCWC["LANGUAGE"],
        REPORT=tmp_path / "report.html",
    )
    assert (results["PRECISION_AT_20"], results["AVERAGE_PRECISION"]) == pytest.approx((6 / 20, 1))
    assert len(results.rows("SCORES")) == 3 * len(Scheme)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(scheme.value in page for scheme in Scheme)


def test_evaluation_says_what_could_not_run(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "stopwordsiso", None)
    layer = tweets([(region, user, text.split("@")[0]) for region, user, text in towns()])
    results = run("evaluatelocal", INPUT=layer, TRUTH_FIELD="truth", REPORT=tmp_path / "report.html")
    assert {row["scheme"] for row in results.rows("SCORES")} == {"Recommended", "Geolocation"}
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Left out: LCWC, LCWC without network, LCWC on trigrams, Frequency. The package" in page


def test_job_adverts_do_not_fill_the_top():
    path = real_data("known/us_places.csv")
    tweets = load_tweets(path).tweets
    rank = find_local_tweets(tweets, regions_from_world_map(tweets, SILENT)).rank
    sources = read_columns(path)["source"][(rank > 0) & (rank <= 20)]
    assert np.mean(["job" in source.lower() or "career" in source.lower() for source in sources]) <= 0.05
