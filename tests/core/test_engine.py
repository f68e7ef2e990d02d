"""The engine against a brute-force reading of the Tweet-SCAN paper."""

import doctest

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod
from scipy.spatial.distance import jensenshannon

from tweet_atlas.core import threads
from tweet_atlas.core.errors import Cancelled, TweetAtlasError
from tweet_atlas.core.events.engine import blocks, clustering, neighbours
from tweet_atlas.core.events.engine.clustering import cluster
from tweet_atlas.core.events.engine.neighbours import Neighbours
from tweet_atlas.core.events.pattern import make_pattern
from tweet_atlas.core.progress import Progress
from tweet_atlas.core.text.hdp import JensenShannon
from tweet_atlas.core.tweets import Tweets

seeds = st.integers(0, 2**32 - 1)
# Slab size, pairs in a block and bytes kept: the defaults, then sizes that put borders everywhere.
budgets = st.sampled_from([(12_000, 4_000_000, 2**28), (7, 4_000_000, 0), (20, 600, 3_000), (50, 40, 2**28)])


def by_definition(metres, seconds, text, eps, min_tweets, author, diversity):
    """Labels and core flags from full distance matrices, one tweet at a time."""
    count = len(metres)
    near = (metres <= eps[0]) & (seconds <= eps[1]) & (text <= eps[2]) | np.eye(count, dtype=bool)
    around = [np.flatnonzero(row) for row in near]
    core = np.array([len(n) >= min_tweets and len(set(author[n])) / len(n) >= diversity for n in around])
    label = np.full(count, -1)
    for seed in np.flatnonzero(core):
        if label[seed] < 0:
            label[seed] = label.max() + 1
            frontier = [seed]
            while frontier:
                reached = [other for other in around[frontier.pop()] if core[other] and label[other] < 0]
                label[reached] = label[seed]
                frontier += reached
    scaled = np.max([metres / eps[0], seconds / eps[1], text / eps[2]], axis=0)
    for tweet in np.flatnonzero(~core):
        cores = [other for other in around[tweet] if core[other]]
        if cores:
            label[tweet] = label[min(cores, key=lambda other: (scaled[tweet, other], other))]
    return label, core


def apart(values):
    values = values.reshape(len(values), -1)
    return np.sqrt(np.square(values[:, None] - values[None]).sum(axis=2))


def use_budget(patch, budget):
    patch.setattr(blocks, "SLAB_TWEETS", budget[0])
    patch.setattr(blocks, "BLOCK_PAIRS", budget[1])
    patch.setattr(neighbours, "KEPT_BYTES", budget[2])
    patch.setattr(clustering, "_LINKS_BEFORE_MERGING", budget[1])


@given(seeds, budgets, st.integers(1, 8), st.sampled_from([0, 0.3, 0.5, 0.7, 1]), st.booleans())
def test_equals_the_definition_on_a_grid_full_of_ties(seed, budget, min_tweets, diversity, with_text):
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 160)
    # Steps of 50 m put duplicates everywhere, and neighbours at exactly 250 m: (250, 0) and (150, 200).
    points = rng.integers(0, rng.integers(1, 25), (count, 2)) * 50.0 + (431_000, 4_582_000)
    time = np.sort(rng.integers(0, rng.integers(1, 30), count)) * 900.0 + 1.4e9
    author = rng.integers(0, rng.integers(1, 40), count)
    topics, row_of = rng.dirichlet([0.3] * 4, 6), rng.integers(-1, 6, count)
    text = np.zeros((count, count))
    with pytest.MonkeyPatch.context() as patch:
        use_budget(patch, budget)
        pairs = Neighbours(points, time, 250, 3600)
        if with_text:
            table = np.ones((7, 7))
            table[:6, :6] = [[jensenshannon(one, other, base=2) for one in topics] for other in topics]
            text = table[np.ix_(row_of, row_of)]
            pairs = pairs.with_text(JensenShannon(topics, row_of), 0.6)
        found = cluster(pairs, min_tweets, author, diversity)
    label, core = by_definition(
        apart(points), apart(time), text, (250, 3600, 0.6), min_tweets, author, diversity
    )
    assert found.core.tolist() == core.tolist()
    assert found.label.tolist() == label.tolist()


PLACES = [(2.17, 41.39), (180, -16.8), (6, 52), (0, 89.998), (-74, 40.7), (139.7, 35.7)]


def scattered(rng, places, count=150):
    lon, lat = np.array(places)[rng.integers(0, len(places), count)].T
    lon, lat, _ = Geod(ellps="WGS84").fwd(lon, lat, rng.uniform(0, 360, count), rng.uniform(0, 500, count))
    repeated = rng.integers(0, count, count)
    users = [f"u{number}" for number in rng.integers(0, 30, count)]
    return Tweets(lon[repeated], lat[repeated], rng.integers(0, 12, count) * 1200.0, user=users)


@given(seeds, budgets, st.lists(st.sampled_from(PLACES), min_size=1, max_size=3))
def test_distances_are_true_metres_across_zones_the_antimeridian_and_the_pole(seed, budget, places):
    pattern = make_pattern(scattered(np.random.default_rng(seed), places), 250)
    with pytest.MonkeyPatch.context() as patch:
        use_budget(patch, budget)
        found = cluster(Neighbours(pattern.points, pattern.time, 250, 3600), 5, pattern.named_author, 0.5)
    lon, lat = (np.broadcast_to(axis, (len(pattern),) * 2) for axis in (pattern.lon, pattern.lat))
    metres = Geod(ellps="WGS84").inv(lon, lat, lon.T.copy(), lat.T.copy())[2]
    label, core = by_definition(
        metres, apart(pattern.time), 0 * metres, (250, 3600, 1), 5, pattern.named_author, 0.5
    )
    assert found.core.tolist() == core.tolist()
    assert found.label.tolist() == label.tolist()


@given(seeds, st.integers(1, 4))
def test_row_order_and_thread_count_change_nothing(seed, thread_count):
    def labels(tweets):
        pattern = make_pattern(tweets, 250)
        return pattern.spread(
            cluster(Neighbours(pattern.points, pattern.time, 250, 3600), 4, pattern.named_author, 0.6).label,
            -1,
        )

    rng = np.random.default_rng(seed)
    tweets = scattered(rng, PLACES[:2])
    order = rng.permutation(len(tweets))
    expected = labels(tweets)
    with pytest.MonkeyPatch.context() as patch:
        use_budget(patch, (9, 500, 0))
        patch.setattr(threads, "THREADS", thread_count)
        assert labels(tweets.take(order)).tolist() == expected[order].tolist()


@given(seeds, st.floats(0, 0.99))
def test_text_distance_equals_scipy(seed, eps):
    topics = np.random.default_rng(seed).dirichlet([0.05] * 20, 12)
    expected = np.array([[jensenshannon(one, other, base=2) for one in topics] for other in topics])
    model, tweets = JensenShannon(topics, np.arange(12)), np.arange(12)
    assert model.distance(*np.indices((12, 12)).reshape(2, -1)) == pytest.approx(expected.ravel(), abs=1e-7)
    assert (model.within(tweets, tweets, eps, np.ones((12, 12), bool)) == (expected <= eps)).all()


def test_no_block_of_a_pile_holds_more_pairs_than_the_budget(monkeypatch):
    use_budget(monkeypatch, (12_000, 50_000, 0))
    pile = Neighbours(np.zeros((2_000, 2)), np.linspace(0, 3_000, 2_000), 250, 3600)
    assert max(pile.map(lambda pairs: pairs.sizes().sum())) <= 50_000
    assert set(cluster(pile, 1).sizes) == {2_000}


def test_a_pile_past_the_limit_is_refused_by_name():
    count = blocks.LARGEST_PILE + 1
    with pytest.raises(TweetAtlasError, match=r"100,001 tweets.*2015-07-22.*EPS_SPACE"):
        Neighbours(np.zeros((count, 2)), np.linspace(0, 3_000, count) + 1_437_600_000, 250, 3600)


def test_cancel_stops_between_blocks():
    pairs = Neighbours(np.zeros((10, 2)), np.arange(10.0), 250, 3600)
    with pytest.raises(Cancelled):
        cluster(pairs, 3, progress=Progress(is_cancelled=lambda: True))


def test_the_docstring_example_holds():
    assert doctest.testmod(clustering) == (0, 2)
