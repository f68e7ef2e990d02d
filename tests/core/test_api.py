"""`import tweet_atlas as ta`: frames in and out."""

import os
import subprocess
import sys
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
import shapely

import tweet_atlas as ta
from tweet_atlas.core.events.finder import find_events
from tweet_atlas.core.importing.load import load_tweets

pd = pytest.importorskip("pandas")
gpd = pytest.importorskip("geopandas")

NOON = 1_600_000_000 - 1_600_000_000 % 86400 + 43200  # 2020-09-13 12:00 UTC


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("api") / "synthetic.csv"
    ta.write_sample(path)
    return path, ta.read_tweets(path).to_frame(), find_events(load_tweets(path).tweets)


def test_the_import_loads_no_library():
    code = "import sys, tweet_atlas; print({'numpy', 'pandas', 'dask'} & set(sys.modules))"
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", code], text=True, env=env).strip() == "set()"


def test_a_file_a_frame_and_projected_points_give_the_same_events(sample):
    path, frame, expected = sample
    points = gpd.GeoDataFrame(
        frame.drop(columns=["lon", "lat"]), geometry=gpd.points_from_xy(frame.lon, frame.lat), crs=4326
    ).to_crs(3857)
    for source in (path, frame, points, frame.convert_dtypes()):
        assert ta.find_events(source).event_id.tolist() == expected.event_id.tolist()


def test_results_keep_the_index_and_leave_the_frame_alone(sample):
    frame = sample[1].sample(frac=1, random_state=0).set_index("tweet_id")
    before = frame.copy()
    found = ta.find_events(frame)
    tweets, events = found.tweets_frame(), found.events_frame()
    pd.testing.assert_frame_equal(frame, before)
    assert tweets.index.equals(frame.index)
    top = tweets[tweets.event_id == 1]
    assert (len(top), top.time.min()) == (events.tweets[0], events.start[0])
    assert events.crs == "EPSG:4326" and events.label.tolist() == [event.label for event in sample[2].events]
    assert len(found.landmarks_frame()) == len(sample[2].landmarks)


def test_no_events_give_an_empty_frame(sample):
    found = ta.find_events(sample[1].head(5))
    assert found.events_frame().empty and "p_value" in found.events_frame()
    assert "_" not in "".join(filter(lambda word: word.isupper(), found.advice().split()))


@pytest.mark.parametrize(
    "times",
    [
        pd.Series(pd.to_datetime(["2020-09-13 14:00", None])).dt.tz_localize("Europe/Madrid"),
        pd.Series(pd.to_datetime(["2020-09-13 12:00", None])),
        [datetime(2020, 9, 13, 12), None],
        [datetime(2020, 9, 13, 7, tzinfo=timezone(timedelta(hours=-5))), pd.NaT],
        pd.array([NOON, pd.NA], "Int64"),
        [NOON, pd.NA],
    ],
)
def test_times_of_any_type(times):
    np.testing.assert_array_equal(ta.Tweets([1, 1], [2, 2], times).time, [NOON, np.nan])
    np.testing.assert_array_equal(ta.read_tweets(pd.DataFrame({"time": times})).time, [NOON, np.nan])


@pytest.mark.parametrize(
    ("value", "zone"),
    [
        ("Sun Sep 13 12:00:00 +0000 2020", ""),
        (NOON * 1000, ""),
        ("2020-09-13 14:00", "Europe/Madrid"),
        (pd.Timestamp("2020-09-13 14:00"), "Europe/Madrid"),
    ],
)
def test_a_frames_times_are_read_as_a_files_are(value, zone):
    assert ta.read_tweets(pd.DataFrame({"created_at": [value]}), time_zone=zone).time.tolist() == [NOON]


def test_missing_values_and_null_island():
    tweets = ta.Tweets([0, pd.NA, 0], [0, 1, 51.5], text=["a", pd.NA, None], user=pd.array([7, pd.NA, 8]))
    assert tweets.located.tolist() == [False, False, True]
    assert tweets.text.tolist() == ["a", "", ""] and tweets.user[1] == ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time": False}, "Name its field in `time`"),
        ({"time": "sent"}, "`time` is 'sent', but the columns are tweet_id"),
        ({"lon": False}, "Name the columns in `lon` and `lat`"),
        ({"lon": "text"}, "lon must be numbers"),
        ({"eps_space": -1}, r"`eps_space` \(Distance\) is -1"),
        ({"min_author": 5}, "Did you mean `min_authors`"),
    ],
)
def test_errors_name_what_the_caller_wrote(sample, options, message):
    with pytest.raises(ta.TweetAtlasError, match=message):
        ta.find_events(sample[1], **options)


def test_regions_by_column_by_polygon_and_by_default():
    frame = pd.DataFrame(
        {"text": ["a b", "c d"], "lon": [-84.55, -83.0], "lat": [42.73, 39.96], "state": ["MI", "OH"]}
    )
    boxes = gpd.GeoDataFrame(
        {"name": ["north", "south"]}, geometry=[shapely.box(-90, 41, -80, 45), shapely.box(-90, 35, -80, 41)]
    )
    regions = [
        ta.find_local_tweets(frame, by).tweets_frame().region.tolist() for by in ("state", boxes, None)
    ]
    assert regions[:2] == [["MI", "OH"], ["north", "south"]]
    assert [name.split(",")[0] for name in regions[2]] == ["Michigan", "Ohio"]


def test_located_points_join_the_geometry():
    frame = gpd.GeoDataFrame(
        {"text": ["Flooding in Houston, Texas", "hello"]}, geometry=[None, None], crs=3857
    )
    placed = ta.locate_tweets(frame).tweets_frame()
    assert placed.precision.tolist() == ["text", "none"] and placed.crs == frame.crs
    assert placed.to_crs(4326).geometry[0].distance(shapely.Point(-95.37, 29.76)) < 0.3
