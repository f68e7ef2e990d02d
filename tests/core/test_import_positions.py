"""Points and places, in the forms that the APIs and the usual tools give them."""

import numpy as np
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.importing.settings import AxisOrder
from tweet_atlas.core.importing.values.cells import to_pair
from tweet_files import BOX, HEADER, PLACE, as_csv, as_lines, essence, first, load, rows, v1


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("geo", "{'type': 'Point', 'coordinates': [41.4, 2.1]}"),
        ("geo", "{'coordinates': {'type': 'Point', 'coordinates': [2.1, 41.4]}, 'place_id': '01a9'}"),
        ("coordinates", '{"type": "Point", "coordinates": [2.1, 41.4]}'),
        ("coordinates", "2.1 41.4"),
        ("geo_coordinates", "loc: 41.4,2.1"),
        ("geo.coordinates.coordinates", "[2.1, 41.4]"),
        ("coords_coords", "c(2.1, 41.4)"),
        ("tweet_coord", "[41.4, 2.1]"),
        ("location", "41.4, 2.1"),
        ("position", "41.4°N 2.1°E"),
        ("position", "41°24'0\"N, 2°6'0\"E"),
        (
            "the_geom",
            shapely.to_wkb(shapely.set_srid(shapely.Point(2.1, 41.4), 4326), True, include_srid=True),
        ),
        ("WKT", "POINT (2.1 41.4)"),
        ("coordinates", "Coordinates(longitude=2.1, latitude=41.4)"),
    ],
)
def test_pairs_in_one_column(tmp_path, name, cell):
    loaded, _ = load(tmp_path, as_csv([["text", name], ["some words", cell]]))
    assert first(loaded, "lon", "lat", "precision") == [2.1, 41.4, "exact"]


@given(st.text("0123456789.,-+ []()NSEWe°'latong:;"), st.booleans())
def test_no_cell_breaks_the_reading_of_a_pair(cell, lat_first):
    lon, lat = to_pair(cell, lat_first)
    assert np.isnan(lon) == np.isnan(lat)


@pytest.mark.parametrize(("lon", "lat"), [(139.7, 35.7), (-73.9, 40.7)], ids=["out of range", "Antarctica"])
def test_swapped_headers_are_put_right_and_reported(tmp_path, lon, lat):
    loaded, log = load(tmp_path, as_csv([HEADER, *rows(lon=lambda n: lat, lat=lambda n: lon)]))
    assert first(loaded, "lon", "lat") == [lon, lat]
    assert "swapped" in log and loaded.roles["lon"] == "lat"


def test_the_choices_of_the_user_are_obeyed(tmp_path):
    content = as_csv([HEADER, *rows(lon=lambda n: 40.7, lat=lambda n: -73.9)])
    loaded, _ = load(tmp_path, content, lon_column="LON", lat_column="5", text_column="user", id_column="-")
    assert first(loaded, "lon", "text", "tweet_id", "text_input") == [
        40.7,
        "author0",
        "1",
        "a few words about thing 0",
    ]
    loaded, _ = load(
        tmp_path, "text,spot\nsome words,2.1 41.4\n", point_column="spot", axis_order=AxisOrder.LAT_FIRST
    )
    assert first(loaded, "lon") == [41.4]
    with pytest.raises(TweetAtlasError, match=r'"body" for TEXT_COLUMN.*id, time'):
        load(tmp_path, content, text_column="body")


def test_tweets_without_a_usable_position_are_kept(tmp_path):
    spots = [("0", "0"), ("", ""), ("-999", "-999"), ("about 3", "41"), ("0", "51.5"), ("2.1", "41.4")]
    loaded, log = load(
        tmp_path, as_csv([HEADER, *rows(6, lon=lambda n: spots[n][0], lat=lambda n: spots[n][1])])
    )
    assert loaded.columns["precision"].tolist() == ["none"] * 4 + ["exact"] * 2
    assert "2 position(s)" in log


def test_scores_are_not_taken_for_coordinates(tmp_path):
    loaded, _ = load(tmp_path, "text,polarity,toxicity\nsome words,0.1234,2.5678\nmore words,0.4321,1.8765\n")
    assert loaded.counts.not_located == 2


def test_v1_points_win_over_places_in_either_axis_order(tmp_path):
    tweets = [
        v1(1, geo={"coordinates": [41.4, 2.1]}, place=PLACE),
        v1(2, coordinates={"coordinates": [2.1, 41.4]}),
        v1(3, place=PLACE),
        v1(4, coordinates={"coordinates": [0, 0]}, place=PLACE),
    ]
    loaded, _ = load(tmp_path, as_lines(tweets))
    assert loaded.columns["precision"].tolist() == ["exact", "exact", "place", "place"]
    assert essence(loaded)[-2:] == [[2.1, 2.1, 2.5, 2.5], [41.4, 41.4, 41.5, 41.5]]
    to_corner = pyproj.Geod(ellps="WGS84").inv(2.5, 41.5, 2, 41)[2]
    assert loaded.tweets.uncertainty.tolist() == pytest.approx([0, 0, to_corner, to_corner], rel=0.005)


def test_boxes_of_rtweet_and_across_the_antimeridian(tmp_path):
    table = [
        ["status_id", "text", "bbox_coords", "lat", "lng"],
        ["x624000000000000101", "so good <U+0001F602>", "2 3 3 2 41 41 42 42", "41.5", "2.5"],
        ["x624000000000000102", "some words", "[177, -19, -179, -17]", "NA", "NA"],
        ["x624000000000000103", "a venue", "2.5 2.5 2.5 2.5 41 41 41 41", "NA", "NA"],
    ]
    loaded, _ = load(tmp_path, as_csv(table))
    assert first(loaded, "tweet_id", "text") == ["624000000000000101", "so good 😂"]
    assert (loaded.counts.place, loaded.tweets.lon.tolist()) == (3, [2.5, 179, 2.5])
    assert loaded.tweets.uncertainty[2] == 0


def test_the_corner_that_snscrape_gives_for_a_place_is_no_exact_point(tmp_path):
    spots = [(2.0, 41.0)] * 3 + [(2.2, 41.3), (2.4, 41.1)]
    records = [
        {
            "_type": "snscrape.modules.twitter.Tweet",
            "id": n,
            "rawContent": "some words",
            "place": {"fullName": "A county", "type": "admin"},
            "coordinates": {"longitude": lon, "latitude": lat},
        }
        for n, (lon, lat) in enumerate(spots)
    ]
    assert load(tmp_path, as_lines(records))[0].tweets.uncertainty.tolist() == [np.inf] * 3 + [0, 0]


@pytest.mark.parametrize(
    ("names", "located", "other"),
    [
        (["longitude", "latitude"], ["2.1", "41.4"], ["absent", "absent"]),
        (["coordinates"], ["list(long = 2.1, lat = 41.4)"], ["list(long = NA, lat = NA)"]),
        (["geo/coordinates/0", "geo/coordinates/1"], ["41.4", "2.1"], ["", ""]),
    ],
)
def test_a_few_positions_among_many_placeholders(tmp_path, names, located, other):
    loaded, log = load(tmp_path, as_csv([["text", *names], *[["a b", *other]] * 300, ["a b", *located]]))
    assert (loaded.counts.exact, loaded.tweets.lon[-1]) == (1, 2.1) and "position(s)" not in log


def test_points_that_start_after_thousands_of_places_are_found(tmp_path):
    table = [["text", "coordinates"], *[["a b", "[2, 41, 3, 42]"]] * 8000, ["a b", "[2.1, 41.4]"]]
    counts = load(tmp_path, as_csv(table))[0].counts
    assert (counts.exact, counts.place) == (1, 8000)


def test_points_and_boxes_in_one_column(tmp_path):
    cells = ["[2.1, 41.4]", str(BOX), "POLYGON((2 41, 2 42, 3 42, 3 41, 2 41))"]
    loaded, log = load(tmp_path, as_csv([["text", "coordinates"], *(["a b", cell] for cell in cells)]))
    assert loaded.columns["precision"].tolist() == ["exact", "place", "place"]
    assert loaded.tweets.lon.tolist() == [2.1, 2.5, 2.5] and "position(s)" not in log


@pytest.mark.parametrize("own", [["2.1", "41.4"], ["NA", "NA"], ["2.5", "41.5"]])
def test_the_centre_of_a_place_in_columns_of_its_own_is_no_exact_point(tmp_path, own):
    table = [
        ["text", "place_lon", "place_lat", "lon", "lat"],
        ["a b", 2.5, 41.5, "", ""],
        ["a b", 2.5, 41.5, *own],
    ]
    assert load(tmp_path, as_csv(table))[0].tweets.uncertainty.tolist() == [
        np.inf,
        0 if "2.1" in own else np.inf,
    ]


def test_a_country_across_the_antimeridian_is_not_put_in_europe(tmp_path):
    corners = [[[-179.2, 13.2], [-179.2, 71.4], [179.9, 71.4], [179.9, 13.2]]]
    loaded, _ = load(tmp_path, as_lines([v1(place={"bounding_box": {"coordinates": corners}})]))
    assert first(loaded, "lon", "precision") == [-180, "place"] and loaded.tweets.uncertainty[0] > 1e7
