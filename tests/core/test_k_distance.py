from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from tweet_atlas.core.checking import nearest
from tweet_atlas.core.checking.k_distance import (
    Finding,
    KDistanceSettings,
    curve_table,
    k_distance_curves,
    suggested,
)
from tweet_atlas.core.checking.settings import numbers_in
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


@pytest.mark.parametrize(("wider", "longer"), [(1, 1), (20, 1), (1, 50), (0.1, 0.1)])
def test_the_suggestion_finds_the_crowd_at_any_scale(wider, longer):
    plain = town()
    tweets = Tweets(
        2.17 + (plain.lon - 2.17) * wider, 41.39 + (plain.lat - 41.39) * wider, plain.time * longer
    )
    best = suggested(k_distance_curves(tweets))
    result = tweet_scan(tweets, TweetScanSettings(*best.reach, eps_text=1))
    assert (result.event_id[900:] == 1).all() and np.count_nonzero(result.event_id[:900]) < 5
    assert np.count_nonzero(result.role == 0) == np.count_nonzero(best.curve.distances <= best.reach[0])


def test_long_events_get_a_lower_ratio_than_wide_ones():
    long, usual = (suggested(k_distance_curves(replace(town(), time=town().time * n))) for n in (10, 0.3))
    assert long.curve.ratio < usual.curve.ratio


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("min_tweets", "defaults"), [(10, (250, 3600)), (3, (250, 7200))])
def test_random_tweets_have_no_knee_and_keep_their_finders_defaults(seed, min_tweets, defaults):
    curves = k_distance_curves(town(seed).take(slice(900)), KDistanceSettings(min_tweets))
    best = suggested(curves)
    assert (best.reach, best.curve) == (defaults, None) and "no knee" in best.verdict
    assert not curve_table(curves)["knee"].any()


def test_a_knee_of_something_else_than_crowds_is_marked_but_not_suggested():
    plain, others = town(), np.arange(900).astype(str).tolist()
    pin = replace(
        plain, lon=np.append(plain.lon[:900], [2.17] * 100), lat=np.append(plain.lat[:900], [41.39] * 100)
    )
    busy_square = replace(plain, time=np.append(plain.time[:900], plain.time[:100]))
    for tweets, finding in (
        (replace(plain, user=others + ["bot"] * 100), Finding.REPEATS),
        (pin, Finding.REPEATS),
        (busy_square, Finding.CHANCE),
    ):
        curves = k_distance_curves(tweets, KDistanceSettings(ratios="0.01"))
        assert curves[0].finding is finding and curve_table(curves)["knee"].sum() == 1
        assert suggested(curves).curve is None and finding.value in suggested(curves).verdict


def test_a_knee_that_parts_one_tight_crowd_from_many_loose_ones_is_not_suggested():
    rng, plain = np.random.default_rng(2), town()
    centres = np.repeat(rng.uniform(-1, 1, (30, 3)), 20, axis=0)
    loose = centres + rng.normal(size=(600, 3)) * np.repeat(np.geomspace(0.02, 0.1, 30), 20)[:, None]
    offsets = np.vstack([loose, rng.uniform(-0.001, 0.001, (60, 3))]) * (0.03, 0.022, 43_200)
    columns = zip(
        (plain.lon, plain.lat, plain.time), (offsets + np.array([2.17, 41.39, 1.4e9])).T, strict=True
    )
    tweets = Tweets(*(np.append(ordinary[:900], more) for ordinary, more in columns))
    assert k_distance_curves(tweets, KDistanceSettings(ratios="0.07"))[0].finding is Finding.PARTIAL


def test_a_sample_of_tweets_is_measured_against_all():
    tweets = town().take(np.argsort(town().time))
    (curve,) = k_distance_curves(tweets, KDistanceSettings(ratios="0.5", curve_points=10))
    points = to_metres(tweets.lon, tweets.lat, "")
    apart = np.maximum(cdist(points[::111], points), 0.5 * np.abs(tweets.time[::111, None] - tweets.time))
    table = curve_table([curve])
    assert table["distance"] == pytest.approx(sorted(np.sort(apart)[:, 9], reverse=True))
    assert table["rank"].tolist() == list(range(1, 1001, 111))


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
