import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from tweet_atlas.core.errors import Cancelled, TweetAtlasError
from tweet_atlas.core.events import nearest
from tweet_atlas.core.events.k_distance import KDistanceSettings, curve_table, k_distance_curves, suggested
from tweet_atlas.core.events.tweetscan import TweetScanSettings, tweet_scan
from tweet_atlas.core.events.value_lists import numbers_in
from tweet_atlas.core.progress import Progress
from tweet_atlas.core.projection import to_metres
from tweet_atlas.core.tweets import Tweets


def brute_force(tweets, ratio, min_tweets, crs=""):
    points = to_metres(tweets.lon, tweets.lat, crs)
    apart = np.maximum(cdist(points, points), ratio * np.abs(tweets.time[:, None] - tweets.time))
    return np.sort(np.sort(apart, axis=1)[:, min_tweets - 1])[::-1]


def town(seed=0):
    """900 tweets over 5 km and a day, and last a crowd of 100 within 50 m and ten minutes."""
    rng = np.random.default_rng(seed)
    offsets = np.vstack([rng.uniform(-1, 1, (900, 3)), rng.uniform(-0.01, 0.01, (100, 3))])
    return Tweets(*(offsets * (0.03, 0.022, 43_200) + (2.17, 41.39, 1.4e9)).T)


@given(
    seed=st.integers(0, 10**6),
    centre=st.sampled_from([(2.17, 41.39), (180, -17), (0, 89.99)]),
    degrees=st.sampled_from([0, 0.003, 200]),
    steps=st.sampled_from([1, 3, 1000]),
    min_tweets=st.integers(2, 30),
    ratio=st.sampled_from([0.01, 0.07, 1]),
)
def test_curves_equal_brute_force(seed, centre, degrees, steps, min_tweets, ratio):
    """Few `steps` give piles and ties; the centres include the antimeridian and a pole."""
    rng = np.random.default_rng(seed)
    x, y, t = rng.integers(-steps, steps + 1, (3, rng.integers(min_tweets, 250))) / steps
    lon, lat = (centre[0] + x * degrees + 180) % 360 - 180, np.clip(centre[1] + y * degrees, -90, 90)
    tweets = Tweets(lon, lat, 1.4e9 + 5000 * t)
    (curve,) = k_distance_curves(tweets, KDistanceSettings(min_tweets, [ratio]))
    np.testing.assert_allclose(curve.distances, brute_force(tweets, ratio, min_tweets), rtol=0, atol=1e-6)


def test_curves_in_a_plane_and_in_many_jobs(monkeypatch):
    monkeypatch.setattr(nearest, "_CANDIDATES_PER_JOB", 500)
    for curve in k_distance_curves(town(), KDistanceSettings(metric_crs="EPSG:25831")):
        np.testing.assert_allclose(curve.distances, brute_force(town(), curve.ratio, 10, "EPSG:25831"))


def test_a_tweet_diagonal_to_a_pile_finds_the_nearer_tweets_outside_its_cube():
    points = np.array([[0.0, 0]] + [[90, 90]] * 5000 + [[100, 0]] * 2)
    distances = nearest.kth_distances(points, np.arange(5003.0), ratio=0.01, count=3)
    assert distances[0] == 100
    assert distances[2:5000] == pytest.approx(0.01)


def test_the_suggestion_finds_the_crowd_and_makes_core_the_tweets_right_of_the_knee():
    curve = suggested(k_distance_curves(town()))
    assert curve.ratio == 0.07
    result = tweet_scan(town(), TweetScanSettings(*curve.reach, eps_text=1))
    assert (result.event_id[900:] == 1).all() and np.count_nonzero(result.event_id[:900]) < 20
    assert np.count_nonzero(result.role == 0) == np.count_nonzero(curve.distances <= curve.reach[0])
    assert curve.distances[curve.knee] <= curve.reach[0]


def test_a_thinned_table_keeps_the_ends_and_the_knee():
    (curve,) = k_distance_curves(town(), KDistanceSettings(ratios="0.5"))
    table = curve_table([curve], 10)
    assert table["rank"][[0, -1]].tolist() == [1, 1000] and len(table["rank"]) <= 11
    assert table["rank"][table["knee"] == 1].tolist() == [curve.knee + 1]
    assert (table["distance"] == curve.distances[table["rank"] - 1]).all()


def test_unusable_tweets_are_counted_and_too_few_are_refused():
    tweets, warnings = town(), []
    tweets.time[:995] = np.nan
    with pytest.raises(TweetAtlasError, match=r"Only 5 tweets.*MIN_TWEETS"):
        k_distance_curves(tweets, progress=Progress(warn=warnings.append))
    assert warnings == ["Left out of the curves: 995 of 1,000 tweets have no time."]


def test_cancel_stops_the_search():
    shares = [0.0]
    with pytest.raises(Cancelled):
        k_distance_curves(town(), progress=Progress(shares.append, lambda: shares[-1] > 0.3))


@pytest.mark.parametrize(
    "typed", ["100,250.5", "250.5 100", "100; 250.5;", "[100, 250.5]", [250.5, 100, 100]]
)
def test_lists_as_people_type_them(typed):
    assert numbers_in(typed, "X") == [100, 250.5]


@pytest.mark.parametrize("typed", ["0,5; 0,8", "1,800, 3,600", "0,07", "250 m", "nan", "0", "1e9", ""])
def test_unclear_ratios_are_refused(typed):
    with pytest.raises(TweetAtlasError, match="RATIOS"):
        k_distance_curves(town(), KDistanceSettings(ratios=typed))
