import numpy as np

from tweet_atlas.core.checking.profile import profile_tweets
from tweet_atlas.core.tweets import Tweets


def test_each_dimension_is_counted_as_on_paper():
    texts = ["#Deal bargain"] * 4 + ["the #fire smoke", "Smoke #Fire", "smoke"]
    tweets = Tweets(
        [2.0] * 6 + [np.nan],
        [41.0] * 7,
        [3600, 3601, 7199, 7200, 100 * 3600, np.nan, 3600],
        texts,
        ["shop"] * 4 + ["ann", "bo", ""],
        [0, np.nan, 1000, 1001, np.inf, 0, 0],
    )
    profile = profile_tweets(tweets)
    assert profile.positions == {
        "Exact": 3,
        "Within 1 km": 1,
        "Within 25 km": 1,
        "Coarser": 1,
        "No position": 1,
    }
    series = profile.over_time
    assert (series.start, series.step, series.tweets.tolist()) == (3600, 3600, [4, 1] + [0] * 97 + [1])
    assert {name: count for name, count in profile.authors.items() if count} == {"1": 2, "3–5": 1}
    assert profile.busiest_share == 4 / 6
    assert list(profile.words.items()) == [("smoke", 3), ("bargain", 1)]
    assert list(profile.hashtags.items()) == [("#fire", 2), ("#deal", 1)]


def test_missing_and_empty_columns_leave_their_parts_empty():
    for tweets in (Tweets([2.0], [41.0]), Tweets([2.0], [41.0], [np.nan], [""], [""])):
        profile = profile_tweets(tweets)
        assert (profile.over_time, profile.authors, profile.words, profile.hashtags) == (None, {}, {}, {})


def test_a_long_collection_keeps_few_bins():
    series = profile_tweets(Tweets([2.0] * 2, [41.0] * 2, [1, 1.7e9])).over_time
    assert len(series.tweets) <= 122 and series.tweets.sum() == 2
