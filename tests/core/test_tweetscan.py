from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod
from scipy.spatial.distance import jensenshannon

from tweet_atlas.core.errors import Cancelled, TweetAtlasError
from tweet_atlas.core.events.footprints import MARGIN_METRES, footprints
from tweet_atlas.core.events.result import Role
from tweet_atlas.core.events.tweetscan import TextModel, TweetScan, TweetScanSettings, tweet_scan
from tweet_atlas.core.progress import Progress
from tweet_atlas.core.text.hdp import HdpTopics
from tweet_atlas.core.text.words import split_words
from tweet_atlas.core.tweets import Tweets

NO_TEXT = TweetScanSettings(text_model=TextModel.NONE)


def crowd(count=12, **columns):
    plain = {
        "lon": [2.17] * count,
        "lat": [41.39] * count,
        "time": np.arange(count) * 60.0,
        "text": ["#show"] * count,
        "user": [f"u{number}" for number in range(count)],
    }
    return Tweets(**{**plain, **columns})


def two_crowds_on_one_spot():
    rng = np.random.default_rng(1)
    themes = [
        "wine riesling cellar grape barrel cork vintage",
        "food tacos grill dumpling noodle curry bread",
    ]
    texts = [
        f"#{theme.split()[0]} {' '.join(rng.choice(theme.split(), 8))}" for theme in themes for _ in range(20)
    ]
    return crowd(41, text=[*texts, "1234 !!"])


@pytest.mark.parametrize("model", [TextModel.HASHTAGS, TextModel.KEYWORDS])
def test_the_hdp_tells_apart_two_events_that_share_a_place(model):
    pytest.importorskip("gensim")
    tweets, settings = two_crowds_on_one_spot(), TweetScanSettings(text_model=model, keywords=4)
    result = tweet_scan(tweets, settings)
    assert result.event_id.tolist() == [1] * 20 + [2] * 20 + [0]
    order = np.random.default_rng(0).permutation(len(tweets))
    assert tweet_scan(tweets.take(order), settings).event_id.tolist() == result.event_id[order].tolist()


@pytest.mark.parametrize(("sign", "warned"), [("#", 0), ("", 1)], ids=["two pools", "no hashtags"])
def test_an_hdp_of_one_topic_is_reported(sign, warned):
    pytest.importorskip("gensim")
    texts, warnings = [text.replace("#", sign) for text in two_crowds_on_one_spot().text[:40]], []
    HdpTopics(split_words(texts), None, 0, Progress(warn=warnings.append))
    assert sum("one topic" in warning for warning in warnings) == warned


def test_a_tweet_with_no_known_word_is_at_distance_one():
    pytest.importorskip("gensim")
    scan = TweetScan(two_crowds_on_one_spot())
    same, other, wordless = scan.text_distances(
        TweetScanSettings(), np.array([0, 0, 0]), np.array([1, 25, 40])
    )
    assert same < 0.3 < 0.8 < other < wordless == 1


def test_cancel_reaches_into_hdp_training():
    pytest.importorskip("gensim")
    shares = [0.0]
    with pytest.raises(Cancelled):
        tweet_scan(two_crowds_on_one_spot(), progress=Progress(shares.append, lambda: shares[-1] > 0.3))
    assert 0.3 < shares[-1] < 0.35


def test_eps_text_of_one_skips_the_text_model():
    assert set(tweet_scan(two_crowds_on_one_spot(), TweetScanSettings(eps_text=1)).event_id) == {1}


def test_events_rank_by_their_authors():
    result = tweet_scan(crowd(25, lon=[2.17] * 10 + [2.2] * 15), NO_TEXT)
    assert result.event_id.tolist() == [2] * 10 + [1] * 15
    assert [(event.event_id, event.tweets, event.users) for event in result.events] == [
        (1, 15, 15),
        (2, 10, 10),
    ]


def test_tweets_without_position_time_or_a_fine_place_are_excluded_and_counted():
    log = []
    tweets = crowd(
        14, lon=[np.nan] + [2.17] * 13, time=[0, np.nan] + [0] * 12, uncertainty=[0, 0, 251, 250] + [0] * 10
    )
    result = tweet_scan(tweets, NO_TEXT, Progress(warn=log.append))
    assert result.role.tolist() == [Role.EXCLUDED] * 3 + [Role.CORE] * 11
    assert [line.split("1 of 14 tweets have ")[1] for line in log] == [
        "no position.",
        "no time.",
        "only a place coarser than 250 m.",
    ]


def test_without_authors_diversity_is_not_applied_and_the_run_says_so():
    log = []
    assert len(tweet_scan(crowd(user=None), NO_TEXT, Progress(warn=log.append)).events) == 1
    assert "diversity is not applied" in log[0]


@pytest.mark.parametrize(
    ("tweets", "named"),
    [
        (crowd(9), "MIN_TWEETS"),
        (crowd(user=["bot"] * 12), "USER_DIVERSITY"),
        (crowd(time=[np.nan] * 12), "TIME_FIELD"),
    ],
)
def test_with_no_events_the_advice_names_the_condition(tweets, named):
    result = tweet_scan(tweets, NO_TEXT)
    assert not result.events
    assert named in result.advice()


def test_a_metric_crs_in_feet_still_measures_metres():
    east = Geod(ellps="WGS84").fwd(-74, 40.7, 90, 200)[0]
    tweets = crowd(lon=[-74, east] * 6, lat=[40.7] * 12)
    assert len(tweet_scan(tweets, replace(NO_TEXT, metric_crs="EPSG:2263")).events) == 1
    assert not tweet_scan(tweets, replace(NO_TEXT, metric_crs="EPSG:2263", eps_space=190)).events


@pytest.mark.parametrize(
    ("crs", "cause"), [("EPSG:4326", "not projected"), ("EPSG:3857", "as 1.3"), ("x", "cannot")]
)
def test_degrees_and_web_mercator_units_are_not_taken_for_metres(crs, cause):
    with pytest.raises(TweetAtlasError, match=f"METRIC_CRS.*{cause}"):
        tweet_scan(crowd(), replace(NO_TEXT, metric_crs=crs))


@pytest.mark.parametrize(
    "bad", [{"eps_space": 0}, {"eps_time": np.nan}, {"eps_text": 1.1}, {"text_model": "x"}]
)
def test_a_setting_out_of_range_is_named(bad):
    with pytest.raises(TweetAtlasError, match=next(iter(bad)).upper()):
        TweetScanSettings(**bad)


@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from([-180, 0, 179.999]),
    st.floats(-85, 85),
    st.sampled_from([0, 400]),
)
def test_footprints_are_valid_small_and_cover_their_tweets(seed, lon, lat, reach):
    rng, earth = np.random.default_rng(seed), Geod(ellps="WGS84")
    count = rng.integers(1, 9)
    lons, lats, _ = earth.fwd(
        [lon] * count, [lat] * count, rng.choice([0, 90, 200], count), rng.random(count) * reach
    )
    (polygon,) = footprints(np.array(lons), np.array(lats), np.zeros(count, int), 1)
    assert polygon.geom_type == "Polygon"
    assert polygon.is_valid
    assert shapely.contains_xy(polygon, np.add.outer([-360, 0, 360], lons), lats).any(axis=0).all()
    area = abs(earth.geometry_area_perimeter(polygon)[0])
    assert 0.9 * np.pi * MARGIN_METRES**2 < area < np.pi * (reach + MARGIN_METRES) ** 2


@pytest.mark.parametrize("lat", [89.9999, 90, -90, -89.99])
def test_a_footprint_around_a_pole_is_a_cap(lat):
    lon = np.array([0.0, 120, -120])
    (polygon,) = footprints(lon, np.full(3, lat), np.zeros(3, int), 1)
    assert (polygon.geom_type, polygon.is_valid) == ("Polygon", True)
    assert shapely.intersects_xy(polygon, lon, lat).all()
    assert np.abs(polygon.bounds[1::2]).min() > abs(lat) - 0.001


def test_a_longitude_that_is_no_angle_is_no_position():
    result = tweet_scan(crowd(12, lon=[431_000] + [2.17] * 11), NO_TEXT)
    assert result.role.tolist() == [Role.EXCLUDED] + [Role.CORE] * 11


def test_cancel_reaches_into_the_text_distances_of_one_block():
    pytest.importorskip("gensim")
    topics = HdpTopics(split_words(two_crowds_on_one_spot().text), None, 0, Progress())
    answers = []
    text = topics.distances(np.arange(2), Progress(is_cancelled=lambda: bool(answers) and answers.pop()))
    answers += [True, False, False]
    with pytest.raises(Cancelled):
        text.distance(np.zeros(100_000, int), np.ones(100_000, int))


def test_tweets_are_inferred_as_gensim_infers_them():
    matutils = pytest.importorskip("gensim.matutils")
    topics = HdpTopics(split_words(two_crowds_on_one_spot().text), None, 0, Progress())
    theirs = topics.model.inference(matutils.Sparse2Corpus(topics.counts[:40], documents_columns=False))
    first, second = np.arange(39), np.arange(1, 40)
    ours = topics.distances(np.arange(40), Progress()).distance(first, second)
    assert ours == pytest.approx(jensenshannon(theirs[first], theirs[second], base=2, axis=1), abs=1e-3)
