"""The gazetteer, against places that anyone can look up."""

import numpy as np
import pytest
import shapely

from tweet_atlas.core.places.gazetteer import PlaceKind, load_gazetteer, read_columns, write_columns
from tweet_atlas.core.places.geography import people_nearby, towns_in_box, zone_of_name, zone_of_points
from tweet_atlas.core.places.own_places import OwnPlaces
from tweet_atlas.core.places.reverse_geocoding import name_area, name_circles
from tweet_atlas.core.places.spelling import name_keys, split_segments

YANKEE_STADIUM, BUFFALO = (-73.9262, 40.8296), (-78.87, 42.89)


def scatter(lon, lat, degrees, count=300):
    return np.random.default_rng(1).normal([lon, lat], degrees, (count, 2)).T


@pytest.mark.parametrize(
    ("lon", "lat", "radius", "name"),
    [
        (*YANKEE_STADIUM, 8000, "Bronx, New York"),
        (*YANKEE_STADIUM, 30_000, "New York"),
        (-74.03, 40.745, 200, "Hoboken, New Jersey"),
        (5.09, 52.03, 200, "Nieuwegein, Utrecht"),
        (4.9, 52.6, 30_000, "North Holland"),
        (-83.05, 42.34, 35_000, "Detroit area"),
        (5.3, 52.2, 120_000, "Netherlands"),
        (4.764, 52.309, 200, "near Hoofddorp"),
        (-83.048, 42.339, 200, "central Detroit"),
        (-90.05, 35.11, 12_000, "Memphis"),
        (31.245, 30.06, 10_000, "Cairo"),
        (179.34, -16.78, 200, "Savusavu, Fiji"),
        (-30, 20, 200, ""),
        (np.nan, np.nan, 200, ""),
    ],
)
def test_circles_are_named_at_their_own_scale(lon, lat, radius, name):
    assert name_circles([lon], [lat], [radius]) == [name]


def test_a_venue_is_named_with_its_borough_and_a_desert_by_its_distance():
    venue, desert = name_circles([YANKEE_STADIUM[0], -119.2], [YANKEE_STADIUM[1], 40.78], 200)
    assert venue.endswith(", Bronx, New York")
    assert " km " in desert and desert.endswith("Nevada")
    assert name_circles([], [], []) == []


def test_own_places_win_where_they_fit_the_scale():
    lon, lat = YANKEE_STADIUM
    shapes = [shapely.Point(lon, lat), shapely.Point(lon, lat).buffer(0.03), None, shapely.Point(lon, lat)]
    own = OwnPlaces(shapes, ["Yankee Stadium", "Ward 4", "Nowhere", " "])
    names = name_circles([lon + 0.001, lon + 0.02, lon, lon], [lat] * 4, [100, 100, 3000, 30_000], own)
    assert names == ["Yankee Stadium", "Ward 4", "Ward 4", "New York"]
    assert name_circles(*np.transpose([BUFFALO]), 100, own) == ["central Buffalo"]


def test_titles_name_what_the_points_cover():
    assert name_area(*scatter(*BUFFALO, 0.01)) == "Buffalo"
    assert name_area(*np.hstack([scatter(-97, 31, 1), scatter(-81.5, 28, 0.4, 200)])) == "Texas and Florida"
    assert name_area(*scatter(179.34, -16.78, 0.2)).endswith("Fiji")
    bay = np.hstack([scatter(-122.3, 38.3, 0.1), scatter(-122.44, 37.76, 0.02, 100)])
    assert name_area(*bay) == "San Francisco area"
    assert name_area(*scatter(2.5, 47, 1.5)) == "France"
    assert name_area(*scatter(-30, 20, 1)) == name_area([np.nan], [np.nan]) == ""


def test_points_give_their_time_zone():
    assert zone_of_points(*scatter(*BUFFALO, 0.01)) == "America/New_York"
    assert zone_of_points(*scatter(139.7, 35.7, 0.1)) == "Asia/Tokyo"
    assert zone_of_points([], []) == "UTC"


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("New York", "America/New_York"),
        ("beijing", "Asia/Shanghai"),
        ("北京", "Asia/Shanghai"),
        ("Portland", "America/Los_Angeles"),
        ("Portland, Maine", "America/New_York"),
        ("Texas", "America/Chicago"),
        ("xqzzy", ""),
        ("", ""),
    ],
)
def test_typed_places_give_their_time_zone(typed, zone):
    assert zone_of_name(typed) == zone


def test_towns_come_by_population_also_across_the_antimeridian():
    towns = towns_in_box(4.5, 51.8, 5.3, 52.5, most=20)
    assert towns.names[0] == "Amsterdam" and "Utrecht" in towns.names and len(towns.names) == 20
    assert {"Suva", "Apia"} <= set(towns_in_box(170, -20, -170, -10).names)


def test_people_nearby_are_those_of_the_towns_in_a_square():
    places = load_gazetteer()
    inside = (np.abs(places.lon - 2.15) < 0.25) & (np.abs(places.lat - 41.35) < 0.25)
    expected = places.population[inside & (places.kind == PlaceKind.TOWN)].sum()
    barcelona, swapped, invalid = people_nearby(np.array([2.15, 41.35, 0]), np.array([41.35, 2.15, 120]))
    assert barcelona == pytest.approx(expected, rel=0.02)
    assert swapped < barcelona / 100 and invalid == 0


def test_keys_ignore_case_accents_and_spaces_wherever_a_name_stands():
    keys, counts = name_keys(["São Paulo", "#SaoPaulo", "sao-paulo", "Sa\u0303o Paulo", "Sao Paolo", "?"])
    assert len(set(keys[:4])) == 1 and keys[4] != keys[0] and keys[5] == 0
    assert counts.tolist() == [2, 2, 2, 2, 2, 0]
    segments = split_segments(["😀 rain", "in SÃO PAULO now"])
    assert segments.keys(np.array([2]), np.array([4])) == keys[0]


def test_stored_columns_come_back_whole(tmp_path):
    columns = {"wide": np.array([-1, 2**40], np.int64), "narrow": np.array([7, 255], np.uint8)}
    write_columns(tmp_path / "t.npz", columns)
    assert {k: v.tolist() for k, v in read_columns(tmp_path / "t.npz").items()} == {
        k: v.tolist() for k, v in columns.items()
    }
