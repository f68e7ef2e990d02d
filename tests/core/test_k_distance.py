import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from tweet_atlas.core.checking import nearest
from tweet_atlas.core.checking.k_distance import KDistanceSettings, curve_table, k_distance_curves, suggested
from tweet_atlas.core.checking.value_lists import numbers_in
from tweet_atlas.core.errors import Cancelled, TweetAtlasError
from tweet_atlas.core.events.tweetscan import TweetScanSettings, tweet_scan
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


def test_accounts_that_keep_posting_and_a_city_pin_do_not_shorten_the_suggestion():
    plain, rng = town(), np.random.default_rng(1)
    (expected,) = k_distance_curves(plain, KDistanceSettings(ratios="0.07"))
    authors = np.arange(1000).astype(str)
    again = plain.take(np.tile(np.arange(0, 1000, 10), 12))
    chatter = again.lon, again.lat, again.time + rng.uniform(1, 300, 1200), np.tile(authors[::10], 12)
    pin = np.full(1200, 2.17), np.full(1200, 41.39), 1.4e9 + rng.uniform(0, 9000, 1200), np.full(1200, "")
    for extra in (chatter, pin):
        lon, lat, time, user = map(np.append, (plain.lon, plain.lat, plain.time, authors), extra)
        tweets = Tweets(lon, lat, time, user=user)
        (curve,) = k_distance_curves(tweets, KDistanceSettings(ratios="0.07"))
        assert curve.reach == expected.reach
        np.testing.assert_allclose(curve.distances, brute_force(tweets, 0.07, 10))


def test_a_sample_of_tweets_is_measured_against_all():
    tweets = town().take(np.argsort(town().time))
    (curve,) = k_distance_curves(tweets, KDistanceSettings(ratios="0.5", curve_points=10))
    points = to_metres(tweets.lon, tweets.lat, "")
    apart = np.maximum(cdist(points[::111], points), 0.5 * np.abs(tweets.time[::111, None] - tweets.time))
    table = curve_table([curve])
    assert table["distance"] == pytest.approx(sorted(np.sort(apart)[:, 9], reverse=True))
    assert table["rank"].tolist() == list(range(1, 1001, 111)) and table["knee"].sum() == 1
    assert curve.knee == k_distance_curves(tweets, KDistanceSettings(ratios="0.5"))[0].knee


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


def test_a_thousands_separator_is_not_read_as_two_values():
    with pytest.raises(TweetAtlasError, match="no thousands separators"):
        numbers_in("3,600", "X")


@pytest.mark.parametrize(
    "typed", ["0,5; 0,8", "1,800, 3,600", "0,07", "1,050", "250 m", "nan", "0", "1e9", ""]
)
def test_unclear_ratios_are_refused(typed):
    with pytest.raises(TweetAtlasError, match="RATIOS"):
        k_distance_curves(town(), KDistanceSettings(ratios=typed))
