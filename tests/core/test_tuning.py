import csv
import math
from dataclasses import replace

import numpy as np
import pytest

from tweet_atlas.core.checking.settings import VARIED
from tweet_atlas.core.checking.studies import Study, study
from tweet_atlas.core.checking.tuning import SearchSettings, tune
from tweet_atlas.core.errors import Cancelled, TweetAtlasError
from tweet_atlas.core.events.finder import FindSettings, find_events
from tweet_atlas.core.events.tweetscan import TextModel, TweetScanSettings, tweet_scan
from tweet_atlas.core.progress import Progress
from tweet_atlas.core.reports.measures import Truth, Verdicts
from tweet_atlas.core.sample import write_sample
from tweet_atlas.core.tweets import Tweets

NO_TEXT = TweetScanSettings(text_model=TextModel.NONE)
MIDNIGHT = np.datetime64("2024-06-17T00:00").astype("M8[s]").astype(float)


def bursts(*events, lon=0.0):
    """Each event is (name, hour from the first midnight in UTC, tweets, seconds between them)."""
    time = np.concatenate([MIDNIGHT + hour * 3600 + gap * np.arange(n) for _, hour, n, gap in events])
    truth = Truth([name for name, _, count, _ in events for _ in range(count)])
    return Tweets(np.full(len(time), lon), np.full(len(time), 50.0), time), truth


def only_times(values):
    return SearchSettings("250", values, "0.8", "2", "0")


@pytest.fixture(scope="module")
def festival(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.csv"
    write_sample(path)
    with path.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["region"] == "Utrecht"]
    lon, lat, time, text, user, event = (
        np.array([row[name] for row in rows]) for name in ("lon", "lat", "time", "text", "user", "event")
    )
    return Tweets(lon, lat, np.char.rstrip(time, "Z").astype("M8[s]"), text, user), event


def test_the_held_out_score_is_worked_from_the_other_days_alone():
    # Day one needs 1,000 s to hold its slow event together. On day two that merges two quick ones.
    tweets, truth = bursts(("slow", 10, 30, 500), ("a", 34, 10, 10), ("b", 34.2, 10, 10))
    tuning = tune(tweets, truth, NO_TEXT, only_times("100, 1000"))
    assert tuning.best_settings.eps_time == 1000
    assert tuning.best_f == pytest.approx((30 * 1 + 20 * 2 / 3) / 50)
    assert [fold.days for fold in tuning.folds] == [["2024-06-17"], ["2024-06-18"]]
    assert [tuning.trials.settings[fold.chosen].eps_time for fold in tuning.folds] == [100, 1000]
    assert tuning.held_out_f == pytest.approx((30 * 0 + 20 * 2 / 3) / 50)
    assert tuning.default_f == pytest.approx((30 * 1 + 20 * 2 / 3) / 50)
    assert "defaults are the safer choice" in tuning.verdict()


def test_the_tags_of_a_held_out_day_do_not_sway_its_choice():
    tweets, truth = bursts(("slow", 10, 30, 500), ("a", 34, 10, 10), ("b", 34.2, 10, 10))
    as_one = Truth(["slow"] * 30 + ["a"] * 20)
    first, second = (tune(tweets, tags, NO_TEXT, only_times("100, 1000")).folds for tags in (truth, as_one))
    assert first[1].chosen == second[1].chosen and first[1].f_measure != second[1].f_measure
    assert first[0].chosen != second[0].chosen


def test_one_evening_in_new_york_is_one_day_and_has_no_held_out_score():
    tweets, truth = bursts(("early", 22, 10, 10), ("late", 29, 10, 10), lon=-74)
    tuning = tune(tweets, truth, NO_TEXT, only_times("100"))
    assert math.isnan(tuning.held_out_f) and "one day" in tuning.verdict()


def with_small_clusters():
    """Two days with tagged events of 30 and 4 tweets and six false ones of 4, then an untagged day."""
    day = [("big", 6, 30), ("small", 8, 4), *(("", 10 + 2 * n, 4) for n in range(6))]
    events = [(name and f"{name}{n}", 24 * n + hour, size, 1) for n in (0, 1) for name, hour, size in day]
    return bursts(*events, ("", 60, 30, 1))


def test_false_events_weigh_against_a_lenient_setting():
    search = SearchSettings("250", "3600", "0.8", "3, 10", "0.5")
    tuning = tune(*with_small_clusters(), NO_TEXT, search)
    table = tuning.table()
    assert (table["min_tweets"].tolist(), table["events"].tolist()) == ([10, 3], [3, 17])
    assert table["score"] == pytest.approx([30 / 34, (4 / 16) ** 0.33])
    unweighed = tune(*with_small_clusters(), NO_TEXT, replace(search, false_event_weight=0))
    assert unweighed.best_settings.min_tweets == 3


@pytest.mark.parametrize(("word", "best"), [("market", 3), ("not_event", 10), ("", 10)])
def test_verdicts_confirm_untagged_events(word, best):
    tweets, truth = with_small_clusters()
    verdicts = np.full(len(tweets), word, object)
    verdicts[truth.rows] = ""
    search = SearchSettings("250", "3600", "0.8", "3, 10", "0.5")
    assert tune(tweets, truth, NO_TEXT, search, verdicts=Verdicts(verdicts)).best_settings.min_tweets == best


def test_the_start_wins_a_tie():
    tweets, truth = bursts(("a", 10, 30, 1), ("b", 34, 30, 1))
    tuning = tune(tweets, truth, replace(NO_TEXT, eps_space=90.0))
    assert tuning.best == tuning.start != tuning.default
    assert tuning.table()["note"][0] == "best, start"


@pytest.mark.parametrize(("start", "find"), [(FindSettings(), find_events), (NO_TEXT, tweet_scan)])
def test_each_trial_scores_as_a_fresh_run_does_whatever_the_row_order(festival, start, find):
    tweets, tags = festival
    search = SearchSettings(max_trials=8)
    tuning = tune(tweets, Truth(tags), start, search)
    assert len(set(tuning.trials.settings)) == 8
    fresh = [find(tweets, one) for one in tuning.trials.settings]
    assert tuning.trials.f_measure == pytest.approx([Truth(tags).f_measure(run.event_id) for run in fresh])
    assert tuning.trials.events.tolist() == [len(run.events) for run in fresh]
    assert tuning.table()["score"][0] == pytest.approx(tuning.table()["score"].max())
    order = np.random.default_rng(0).permutation(len(tweets))
    shuffled = tune(tweets.take(order), Truth(tags[order]), start, search)
    assert (shuffled.best_settings, shuffled.folds) == (tuning.best_settings, tuning.folds)


def test_a_value_out_of_range_is_refused_before_any_work():
    with pytest.raises(TweetAtlasError, match=r"EPS_TEXT.* is 8"):
        tune(*bursts(("a", 1, 5, 1)), NO_TEXT, SearchSettings(eps_text_values="0.7, 8"), progress=None)


def test_cancel_stops_between_trials():
    shares = [0.0]
    with pytest.raises(Cancelled):
        tune(*bursts(("a", 1, 5, 1)), NO_TEXT, progress=Progress(shares.append, lambda: shares[-1] > 0.5))


def test_studies_vary_only_what_they_name_and_pick_the_two_events_that_overlap(festival):
    tweets, tags = festival
    start = FindSettings()
    studies = study(tweets, Truth(tags), start)
    trials = studies.trials
    varied = {}
    for kind in (Study.TEXT, Study.DIVERSITY, Study.GRID):
        rows = np.flatnonzero(trials["study"] == kind.value)
        varied[kind] = [name for name in VARIED if (trials[name][rows] != getattr(start, name)).any()]
        fresh = find_events(tweets, replace(start, **{name: trials[name].item(rows[-1]) for name in VARIED}))
        assert trials["f_measure"][rows[-1]] == pytest.approx(Truth(tags).f_measure(fresh.event_id))
    assert list(varied.values()) == [["eps_text"], ["user_diversity"], list(VARIED[:3])]
    assert studies.pair.names == ("Food market", "Wine tasting")
    a, b = (np.count_nonzero(tags == name) for name in studies.pair.names)
    within_a, within_b, between = studies.pair.distances
    assert (len(within_a), len(within_b), len(between)) == (a * (a - 1) // 2, b * (b - 1) // 2, a * b)
    assert max(within_a.mean(), within_b.mean()) < between.mean()
    assert studies.pair.table()["pairs"].sum() == (a + b) * (a + b - 1) // 2


def test_the_published_method_is_studied_with_its_own_text_model():
    pytest.importorskip("gensim")
    tweets, truth = bursts(("a", 1, 12, 1), ("b", 1, 12, 1), ("far", 9, 12, 1))
    texts = [text for text in ("#jazz solo", "#fire smoke", "#boat race") for _ in range(12)]
    studies = study(
        replace(tweets, text=texts), truth, TweetScanSettings(), [Study.TEXT, Study.PAIR], ("B", "")
    )
    assert studies.pair.names == ("b", "a")
    assert studies.pair.distances[0].max() < 0.01 < studies.pair.distances[2].min()
    assert studies.trials["f_measure"][[0, -1]] == pytest.approx([1, (24 * 2 / 3 + 12) / 36])


def test_studies_that_cannot_run_say_why():
    tweets, truth = bursts(("a", 1, 12, 1), ("b", 9, 12, 1))
    warnings = []
    studies = study(tweets, truth, NO_TEXT, progress=Progress(warn=warnings.append))
    assert studies.pair is None and set(studies.trials["study"]) == {Study.GRID.value}
    assert sum("was skipped" in warning for warning in warnings) == 3
    with pytest.raises(TweetAtlasError, match="no text model"):
        study(tweets, truth, NO_TEXT, [Study.TEXT])
    with pytest.raises(TweetAtlasError, match=r'tagged "c".*a, b'):
        study(tweets, truth, NO_TEXT, events=("c", ""))
