import re

import numpy as np
import pytest
import shapely
from scipy import stats

from tweet_atlas.core.briefing.curves import baseline_of, curve_of
from tweet_atlas.core.briefing.following import follow_words, hexagon_areas, regions
from tweet_atlas.core.briefing.search import TweetSearch, account_query
from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.tweets import Tweets

TEXTS = [
    "FIRE at the dépôt!",
    "#Fire and smoke",
    "Fireworks tonight",
    "fire sale: power cut prices",
    "the #PowerCut goes on",
    "power",
    "cut, power",
    "大きな地震です",
    "#地震速報 火事",
    "the fire's out 🔥 http://4sq.com/abc",
    "ask @fire",
    "",
]


def search_of(texts, users=None, **columns):
    place = {"lon": np.full(len(texts), 5.0), "lat": np.full(len(texts), 52.0)}
    return TweetSearch(Tweets(**{**place, **columns}, text=texts, user=users))


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("fire", [0, 1, 3, 9]),
        ("#fire, -fire sale", [0, 1, 9]),
        ("fire -sale", [0, 1, 9]),
        ("fire*", [0, 1, 2, 3, 9]),
        ("depot OR smoke", [0, 1]),
        ("power cut", [3, 4]),
        ('"cut, power"', [6]),
        ("地震", [7, 8]),
        ("大きな地震", [7]),
        ("火", [8]),
        ("🔥", [9]),
        ("*4sq.com*", [9]),
        ("@fire", [10]),
        ("[fire]?", [0, 1, 3, 9]),
        ("nothing", []),
    ],
)
def test_queries(query, rows):
    assert np.flatnonzero(search_of(TEXTS).find(query)).tolist() == rows


@pytest.mark.parametrize("query", ["", " , ", "-fire", "*", "?!", ",".join("a" * 101)])
def test_a_query_without_words_or_with_too_many_is_refused(query):
    with pytest.raises(TweetAtlasError, match="Give"):
        search_of(TEXTS).find(query)


def test_accounts_are_found_however_they_are_written():
    search = search_of(["a"] * 5, ["Ann", "@ann", "", "Smith, J - news", "anna"])
    assert np.flatnonzero(search.find("from:@ANN")).tolist() == [0, 1]
    assert np.flatnonzero(search.find(account_query("Smith, J - news"))).tolist() == [3]


def test_phrases_match_as_a_regular_expression_does():
    rng, words = np.random.default_rng(0), ["ab", "cd", "ef", "g"]
    texts = [" ".join(rng.choice(words, rng.integers(6))) for _ in range(300)]
    search = search_of(texts)
    for _ in range(30):
        phrase = " ".join(rng.choice(words, rng.integers(1, 4)))
        assert search.find(phrase).tolist() == [bool(re.search(rf"\b{phrase}\b", text)) for text in texts]


@pytest.fixture(scope="module")
def town():
    rng, count = np.random.default_rng(1), 6000
    lon, lat = rng.normal(5, 0.05, count), rng.normal(52, 0.03, count)
    says = rng.random(count) < np.where(lon > 5.05, 0.5, 0.02)
    users = [f"u{number}" for number in rng.integers(2500, size=count)]
    uncertainty = np.where(np.arange(count) % 50, 0, 30_000)
    time = rng.uniform(0, 3 * 86400, count) + 1.5e9
    return search_of(
        np.where(says, "fire", "tea"), users, lon=lon, lat=lat, time=time, uncertainty=uncertainty
    )


@pytest.mark.parametrize("own", [False, True])
def test_shares_are_of_distinct_authors_inside_each_shape(town, own):
    tweets = town.tweets
    overlapping = np.array([shapely.box(5, 51.9, 5.2, 52.1), shapely.Point(5.05, 52).buffer(0.04), None])
    tilings = [regions(tweets, overlapping)] if own else []
    period = tweets.time.min() + 3600, tweets.time.max()
    followed = follow_words(town, "fire", tilings, period, mute=["from:u7"])
    areas = followed.areas
    counted = (tweets.uncertainty == 0) & (tweets.time >= period[0]) & (tweets.user != "u7")
    inside = [counted & shapely.intersects_xy(shape, tweets.lon, tweets.lat) for shape in areas.shapes]
    # A hexagon's straight edge in degrees is not quite straight in its own plane.
    slack = 0 if own else 1
    for found, rows in ((followed.authors, True), (followed.matching, tweets.text == "fire")):
        expected = [len(set(tweets.user[within & rows])) for within in inside]
        assert np.abs(found - expected).max() <= slack
    assert areas.shapes[followed.ranked_areas()[0]].centroid.x > 5.045
    assert followed.curve.count.sum() == ((tweets.text == "fire") & (tweets.user != "u7")).sum()
    if not own:
        assert followed.unplaced == (tweets.uncertainty[followed.rows] > 0).sum() > 0


def test_areas_are_ranked_by_wilsons_lower_bound(town):
    followed = follow_words(town, "fire")
    ranked = followed.ranked_areas()
    tests = map(stats.binomtest, followed.matching[ranked], followed.authors[ranked])
    lows = [test.proportion_ci(method="wilson").low for test in tests]
    assert len(lows) > 10 and (np.diff(lows) < 1e-4).all()


def test_a_rarer_word_gets_larger_hexagons(town):
    common, rare = (follow_words(town, query).areas for query in ("tea", "from:u1, from:u2, from:u3"))
    assert common.hexagon_size < rare.hexagon_size


def test_hexagons_stay_whole_at_the_antimeridian():
    lon = (np.linspace(179.9, 180.1, 400) + 180) % 360 - 180
    areas, *_ = hexagon_areas(search_of(["a"] * 400, lon=lon, lat=np.full(400, -17.0)))
    assert shapely.is_valid(areas.shapes).all() and shapely.length(areas.shapes).max() < 1


def test_the_baseline_follows_the_other_tweets_and_ignores_the_burst():
    rng = np.random.default_rng(2)
    others = np.tile([100, 1000, 2000, 500], 25)
    count = rng.poisson(others / 50)
    count[40:44] += 900
    assert baseline_of(count, count + others) == pytest.approx(others / 50, rel=0.08)


def test_onset_is_the_start_of_the_rise_and_not_the_first_stray():
    burst = 10_000 + np.random.default_rng(3).exponential(900, 500)
    times = np.append([0, 4000], burst)
    curve = curve_of(times)
    assert curve.onset(times) == burst.min() and 10_000 < curve.peak() < 10_700
