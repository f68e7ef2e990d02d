import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import bootstrap

from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.reports.measures import Match, Truth, event_precision

# Found event 1 holds aaa b and one untagged tweet, 2 holds a bb, 7 only untagged; a and cc are noise.
TAGS = ["a", "a", "a", "b", "", "a", "b", "b", "", "", "a", "c", "c", ""]
FOUND = [1, 1, 1, 1, 1, 2, 2, 2, 7, 7, 0, 0, 0, 0]


def test_measures_match_sums_worked_on_paper():
    scores = Truth(TAGS).evaluate(FOUND)
    assert scores.f_measure == pytest.approx((5 * 6 / 10 + 3 * 4 / 6 + 2 * 0) / 10)
    assert scores.purity == pytest.approx((3 + 2) / (5 + 3))
    assert scores.inverse_purity == pytest.approx((3 + 2 + 0) / 10)
    assert scores.bcubed_precision == pytest.approx((3 * 3 / 5 + 1 / 5 + 1 / 3 + 2 * 2 / 3) / 7)
    assert scores.bcubed_recall == pytest.approx((3 * 3 / 5 + 1 / 5 + 1 / 3 + 2 * 2 / 3) / 10)
    assert scores.bcubed_f == pytest.approx(2 * (11 / 3) / 17)
    assert (scores.events, scores.events_judged) == (3, 2)
    assert scores.matches == [
        Match("a", tweets=5, event_id=1, found_tweets=5, shared=3, pieces=2, in_noise=1),
        Match("b", tweets=3, event_id=2, found_tweets=3, shared=2, pieces=2, in_noise=0),
        Match("c", tweets=2, event_id=0, found_tweets=0, shared=0, pieces=0, in_noise=2),
    ]


def test_finding_nothing_scores_nothing():
    scores = Truth(TAGS).evaluate([0] * len(TAGS))
    assert (scores.f_measure, scores.purity, scores.inverse_purity, scores.bcubed_f) == (0, 0, 0, 0)


@given(st.lists(st.tuples(st.sampled_from(["", "a", "b", "c"]), st.sampled_from([0, 1, 2, 10**12]))))
def test_measures_match_their_definitions_over_sets(rows):
    tags, found = zip(*rows, ("a", 1), strict=True)
    tagged = [{row for row, tag in enumerate(tags) if tag == name} for name in set(tags) - {""}]
    clusters = [{row for row, one in enumerate(found) if one == number} for number in set(found) - {0}]
    judged = [cluster for cluster in clusters if any(cluster & event for event in tagged)]
    total = sum(map(len, tagged))
    per_tweet = [(event, cluster) for event in tagged for cluster in clusters for _ in event & cluster]
    scores = Truth(tags).evaluate(found)
    assert scores.f_measure == pytest.approx(
        sum(len(e) * max(2 * len(e & c) / (len(e) + len(c)) for c in clusters) for e in tagged) / total
    )
    assert scores.f_measure == pytest.approx(sum(match.f1 * match.tweets for match in scores.matches) / total)
    assert scores.purity == pytest.approx(
        sum(max(len(e & c) for e in tagged) for c in judged) / sum(map(len, judged))
    )
    assert scores.inverse_purity == pytest.approx(
        sum(max(len(e & c) for c in clusters) for e in tagged) / total
    )
    assert scores.bcubed_precision == pytest.approx(np.mean([len(e & c) / len(c) for e, c in per_tweet]))
    assert scores.bcubed_recall == pytest.approx(sum(len(e & c) / len(e) for e, c in per_tweet) / total)
    assert Truth(tags[::-1]).evaluate(found[::-1]) == scores


def test_blank_tags_are_untagged_and_stray_spaces_do_not_split_an_event():
    truth = Truth(["gig", " gig ", None, math.nan, "  ", 3])
    assert (truth.names, truth.sizes.tolist()) == (["3", "gig"], [1, 2])
    with pytest.raises(TweetAtlasError, match="No tweet is tagged"):
        Truth(["", None, " "])


def test_event_precision_needs_half_judged_and_most_in_favour():
    events = {
        1: ["sport", ""],
        2: ["sport", "", ""],
        3: ["sport", "Not event"],
        4: ["sport", "meeting", "not_event"],
        0: ["sport"],
    }
    found = [number for number, verdicts in events.items() for _ in verdicts]
    precision = event_precision([verdict for verdicts in events.values() for verdict in verdicts], found)
    assert (precision.real, precision.judged) == (2, 3)
    assert math.isnan(event_precision(["sport"], [0]).share)


def test_the_interval_of_the_f_measure_is_scipys_bootstrap_of_tagged_events():
    rng = np.random.default_rng(0)
    tags = rng.integers(0, 60, 900) ** 2 // 60
    event_id = np.where(rng.random(900) < tags / 60, tags + 1, rng.integers(0, 3, 900))
    truth = Truth(tags)
    theirs = bootstrap(
        (truth.best_f1(event_id), truth.sizes),
        lambda f1, sizes, axis: np.average(f1, axis, sizes),
        paired=True,
        method="percentile",
        random_state=0,
    )
    intervals, scores = truth.intervals(event_id), truth.evaluate(event_id)
    assert intervals["f_measure"] == pytest.approx(tuple(theirs.confidence_interval), abs=0.015)
    assert all(low < getattr(scores, name) < high for name, (low, high) in intervals.items())


def test_n_of_equation_8_is_the_tagged_tweets_with_the_papers_wording_beside_it():
    scores = Truth(["gig", "gig", "", "", ""]).evaluate([1, 1, 0, 0, 0])
    assert (scores.f_measure, scores.f_measure_of_all) == (1, 2 / 5)


@pytest.mark.parametrize(
    ("tags", "scored"),
    [
        ("ssssssss", [1, 1, 1, 1, 1, 1, 1, 1]),
        ("ssssssgg", [1, 1, 1, 1, 1, 1, 4, 4]),
        ("  ffff  ", [1, 1, 2, 2, 2, 2, 4, 4]),
        ("      gg", [1, 1, 2, 2, 3, 3, 4, 4]),
        ("ss      ", [1, 1, 2, 2, 3, 3, 4, 4]),
    ],
)
def test_a_wide_event_takes_its_parts_where_the_tags_are_that_wide(tags, scored):
    event_id, part_of = np.array([1, 1, 2, 2, 3, 3, 4, 4]), {2: 1, 3: 2, 4: 1}
    assert Truth(list(tags)).with_parts(event_id, part_of).tolist() == scored
