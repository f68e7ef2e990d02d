"""Regions from names and polygons."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.local.regions import regions_from_names, regions_from_polygons
from tweet_atlas.core.tweets import Tweets

BOXES = [shapely.box(0, 0, 1, 1), shapely.box(1, 0, 2, 1), shapely.box(0.4, 0.4, 0.6, 0.6), None]
NAMES = ["West", "East", "Enclave", "No shape"]


def names_at(points, polygons=BOXES, uncertainty=None):
    tweets = Tweets(*np.array(points, float).T, uncertainty=uncertainty)
    return list(regions_from_polygons(tweets, polygons, NAMES[: len(polygons)]).name_of_tweet)


def test_spellings_of_a_name_are_one_region():
    regions = regions_from_names(["new  york", "New York", "New York", " NEW YORK", None, " ", 12.0])
    assert list(regions.name_of_tweet) == ["New York"] * 4 + [None, None, "12.0"]
    assert list(regions.chosen("12")) == [True, False]


def test_smallest_polygon_then_nearest_within_reach():
    points = [(0.1, 0.1), (0.5, 0.5), (2.05, 0.5), (2.5, 0.5), (np.nan, np.nan), (-358.5, 0.5)]
    assert names_at(points) == ["West", "Enclave", "East", None, None, "East"]


def test_a_detailed_outline_is_taken_at_its_word():
    assert names_at([(1.05, 0.5), (1.001, 0.5)], [shapely.segmentize(BOXES[0], 0.001)]) == [None, "West"]


def test_places_are_used_unless_they_span_several_regions():
    sizes = [20_000, np.inf, 2_000_000]
    assert names_at([(0.5, 0.5)] * 3, uncertainty=sizes) == ["Enclave", "Enclave", None]


@given(st.lists(st.tuples(st.floats(1e-6, 2), st.floats(0, 1)), min_size=1))
def test_points_lie_in_their_polygons(points):
    for point, name in zip(points, names_at(points), strict=True):
        assert BOXES[NAMES.index(name)].intersects(shapely.Point(point))


def test_namesakes_stay_apart():
    tweets = Tweets([0.1, 1.5, 1.6], [0.1] * 3)
    regions = regions_from_polygons(tweets, BOXES[:2], ["Limburg"] * 2, ["Belgium", "Netherlands"])
    assert regions.names == ["Limburg (Belgium)", "Limburg (Netherlands)"]
    assert list(regions.number(np.array(["limburg", "Limburg (belgium)", "Ohio"], object))) == [1, 0, -1]
    with pytest.raises(TweetAtlasError, match=r"several regions.*Limburg \(Belgium\)"):
        regions.chosen("Limburg")
    alone = regions_from_polygons(
        tweets.take(slice(1)), BOXES[:2], ["Limburg"] * 2, ["Belgium", "Netherlands"]
    )
    assert alone.names == ["Limburg"]


def test_numbered_regions_sort_by_their_numbers():
    names = ["Region 100", "Region 10", "Region 9", "Region 09"]
    assert regions_from_names(names).names == ["Region 09", "Region 9", "Region 10", "Region 100"]


def test_a_small_regions_outline_stays_true_beside_a_vast_one(monkeypatch):
    polygons = [shapely.Point(5, 52).buffer(0.2, 500), shapely.Point(100, 30).buffer(30, 500)]
    tweets = Tweets(np.array([5, 5, 100]), np.array([52, 52, 30]))
    outlines = regions_from_polygons(tweets, polygons, ["Small", "Vast"]).outlines
    assert shapely.hausdorff_distance(outlines["Small"], polygons[0]) < 0.001
    assert shapely.get_num_coordinates(outlines["Vast"]) < 200
    monkeypatch.setattr("tweet_atlas.core.local.regions._OUTLINE_POINTS", 10)
    assert list(regions_from_polygons(tweets, polygons, ["Small", "Vast"]).outlines) == ["Small"]
