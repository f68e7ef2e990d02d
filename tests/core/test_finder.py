from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from towns import DAY, HOUR, Town

from tweet_atlas.core.errors import Cancelled, TweetAtlasError
from tweet_atlas.core.events import baseline
from tweet_atlas.core.events.finder import EventFinder, FindSettings, find_events
from tweet_atlas.core.events.gatherings import visits
from tweet_atlas.core.events.result import Role
from tweet_atlas.core.progress import Progress
from tweet_atlas.core.reports.measures import Truth
from tweet_atlas.core.tweets import Tweets


def find(town, **settings):
    return find_events(town.tweets, FindSettings(**settings))


def f_measure(town, result, *names):
    return Truth(np.where(np.isin(town.truth, names), town.truth, "")).f_measure(result.event_id)


def share(town, name, marked):
    return marked[town.truth == name].mean()


def warnings_of(tweets):
    warnings = []
    return find_events(tweets, progress=Progress(warn=warnings.append)), " ".join(warnings)


def market_and_tasting(town):
    town.add("market", 40, spread=0, words=["#StreetFood"], share=0.9, each=2)
    return town.add("tasting", 25, spread=0, words=["#WineTasting"], share=0.9, each=2)


@pytest.fixture(scope="module")
def busy_town():
    town = market_and_tasting(Town())
    town.daily("tower", 30, east=2000, words=["#OldTower"])
    return town.add("gig", 12, day=5, east=-2000, words=["#PaperComets"])


def test_two_events_on_one_point_are_told_apart_ranked_and_named(busy_town):
    result = find(busy_town)
    assert [event.label for event in result.events] == ["#StreetFood", "#WineTasting", "#PaperComets"]
    assert f_measure(busy_town, result, "market", "tasting", "gig") > 0.95
    assert [event.tweets for event in result.events] == list(np.bincount(result.event_id)[1:])


def test_a_tourist_spot_is_one_landmark(busy_town):
    result = find(busy_town)
    assert [landmark.label for landmark in result.landmarks] == ["#OldTower"]
    assert share(busy_town, "tower", result.role == Role.LANDMARK) > 0.9


def test_one_slightly_busier_evening_is_no_landmark():
    town = Town(days=0)
    for day in range(7):
        town.add("bar", 10 if day == 3 else 2, day, spread=0, text="")
    result = find(town, min_score=20)
    assert not result.events
    assert not result.landmarks


def test_every_tweet_outside_events_is_counted_once(busy_town):
    result = find(busy_town)
    assert sum(loss.tweets for loss in result.losses) == (result.event_id == 0).sum()


@pytest.mark.parametrize(
    ("settings", "events"),
    [({"eps_text": 1}, 2), ({"min_authors": 20}, 2), ({"min_tweets": 40}, 2), ({"user_diversity": 0.8}, 1)],
)
def test_each_setting_has_its_effect(busy_town, settings, events):
    assert len(find(busy_town, **settings).events) == events


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"min_tweets": 500}, "MIN_TWEETS"),
        ({"min_authors": 500}, "MIN_AUTHORS"),
        ({"min_score": 1e5}, "MIN_SCORE"),
        ({"user_diversity": 0.9}, "USER_DIVERSITY"),
    ],
)
def test_advice_names_the_condition_that_removed_the_event(settings, remedy):
    result = find(Town(daily=2).add("gig", 40, each=2, words=["#gig"]), **settings)
    assert not result.events
    assert remedy in result.advice()


def test_a_smaller_text_difference_is_stricter():
    town = Town()
    for name in ("east", "west"):
        town.add(name, 20, text=f"#{name}stage", words=["#fest #summerfest"], share=0.45)
    assert [len(find(town, eps_text=eps).events) for eps in (0.3, 0.95)] == [2, 1]


def test_each_of_four_matches_in_a_week_is_an_event():
    town = Town().daily("", 2, words=["#Rovers"])
    for day in (0, 2, 3, 5):
        town.add(f"match{day}", 30, day, words=["#Rovers"])
    result = find(town)
    assert len(result.events) == 4
    assert f_measure(town, result, "match0", "match2", "match3", "match5") > 0.9


def test_a_square_that_never_sleeps_is_a_landmark_and_its_event_is_still_found():
    town = Town().daily("square", 200, hour=0, hours=24, spread=0, words=["#GrandSquare"])
    result = find(town.add("premiere", 20, spread=0, words=["#premiere"], share=1))
    assert [(event.label, event.scale) for event in result.events] == [("#premiere", "venue")]
    assert f_measure(town, result, "premiere") > 0.9
    assert share(town, "square", result.role == Role.LANDMARK) > 0.9


@pytest.mark.parametrize("words", [["#parade"], []])
def test_a_parade_longer_than_the_distance_is_one_event(words):
    town = Town()
    for step in range(20):
        town.add("parade", 10, hour=14 + step / 10, east=100 * step, spread=50, hours=1, words=words)
    assert f_measure(town, find(town), "parade") > 0.9


def test_a_wide_crowd_that_shares_no_word_is_one_event():
    town = Town().add("crowd", 150, spread=250)
    result = find(town)
    assert len(result.events) == 1
    assert f_measure(town, result, "crowd") > 0.95


def test_a_large_crowd_has_no_events_of_chance_words_inside_it():
    assert len(find(Town(seed=3).add("crowd", 1500, spread=60)).events) == 1


def test_an_event_with_many_words_and_no_leading_one_stays_whole():
    town = Town()
    for _ in range(100):
        town.add("fair", 1, text=" ".join(f"stall{number}" for number in town.rng.choice(30, 4)))
    assert f_measure(town, find(town), "fair") > 0.95


def test_a_matinee_and_an_evening_show_are_two_events():
    town = Town().add("matinee", 40, hour=13, words=["#show"]).add("evening", 40, words=["#show"])
    assert f_measure(town, find(town), "matinee", "evening") > 0.95


def test_matches_are_events_in_a_file_that_holds_nothing_else():
    town = Town(days=0)
    for day in (1, 3, 5):
        town.add(f"match{day}", 80, day, words=["#Rovers"])
    assert f_measure(town, find(town), "match1", "match3", "match5") > 0.95


def test_a_stray_tweet_long_before_does_not_make_a_landmark_an_event():
    town = Town(days=5, daily=0).daily("tower", 40, words=["#OldTower"]).add("", 1, day=-300)
    assert not find(town).events


def test_a_flooding_bot_neither_hides_nor_joins_the_event_around_it():
    town = Town().add("gig", 25, words=["#gig"])
    for turn in range(600):
        town.post("bot", "bot", 3 * DAY + 20 * HOUR + 12 * turn, 0, 0, f"Wind {turn} #weather")
    assert f_measure(town, find(town), "gig") > 0.95


def test_a_fan_who_repeats_the_tag_stays_in_the_event():
    town = Town().add("gig", 25, words=["#gig"]).add("fan", 1, each=20, text="#gig")
    assert share(town, "fan", find(town).event_id == 1) == 1


def test_a_few_accounts_that_flood_in_varied_words_are_no_event():
    town = Town(daily=2).add("ring", 5, each=30, spread=0, words=["#deal"], share=1)
    assert not find(town).events


@pytest.mark.parametrize(
    ("accounts", "days", "each"), [(1, 1, 60), (3, 1, 8), (6, 1, 4), (6, 1, 8), (6, 3, 3), (5, 7, 2)]
)
def test_bots_and_rings_are_neither_events_nor_landmarks(accounts, days, each):
    town = Town()
    for day, account, turn in np.ndindex(days, accounts, each):
        town.post(
            "ring", f"bot{account}", day * DAY + 12 * HOUR + turn * 600, 0, 0, "Win a free phone #promo"
        )
    result = find(town)
    assert not result.events
    assert not result.landmarks


@pytest.mark.parametrize(
    ("letters", "first", "second"),
    [
        ("あいうえおかきくけこさしすせそたちつてとなにぬねの", "隅田川花火大会", "盆踊り"),
        ("的一是不了人我在有他这中大来上个到说们为子和你地出", "草莓音乐节", "马拉松"),
        ("กขคงจฉชซญดตถทธนบปผพฟภมยรล", "สงกรานต์", "คอนเสิร์ต"),
    ],
    ids=["Japanese", "Chinese", "Thai"],
)
def test_scripts_without_spaces(letters, first, second):
    town = Town(chatter=lambda rng: "".join(rng.choice(list(letters), 10)))
    for name, people in ((first, 30), (second, 20)):
        for _ in range(people):
            town.add(name, 1, spread=0, text=town.chatter(town.rng) + name + town.chatter(town.rng))
    result = find(town)
    assert [event.label for event in result.events] == [first, second]
    assert f_measure(town, result, first, second) > 0.95


def test_one_day_finds_its_event_and_says_that_the_span_is_too_short(busy_town):
    town = Town(days=1).add("gig", 30, day=0, words=["#gig"])
    result, warnings = warnings_of(town.tweets)
    assert f_measure(town, result, "gig") > 0.95
    assert "too short" in warnings
    assert not warnings_of(busy_town.tweets)[1]


@pytest.mark.parametrize("people", [12, 150, 2000])
def test_a_file_that_is_only_one_event(people):
    town = Town(days=0).add("gig", people, words=["#gig"])
    result = find(town)
    assert [event.keywords[0] for event in result.events] == ["#gig"]
    assert f_measure(town, result, "gig") > 0.97


def test_a_file_that_is_only_two_events_on_one_point():
    town = market_and_tasting(Town(days=0))
    assert f_measure(town, find(town), "market", "tasting") > 0.9


@pytest.mark.parametrize(("column", "warning"), [("user", "no authors"), ("text", "no text")])
def test_a_missing_column(busy_town, column, warning):
    result, warnings = warnings_of(replace(busy_town.tweets, **{column: None}))
    assert warning in warnings
    assert f_measure(busy_town, result, "gig") > 0.9
    assert len(result.landmarks) == 1
    assert all(event.label for event in result.events)


def test_days_of_thin_collection_do_not_make_a_landmark_an_event():
    town = Town(days=9, daily=600).daily("tower", 40, words=["#OldTower"])
    tweets = town.tweets
    kept = (tweets.time // DAY % 20_000 < 3) | (town.rng.random(len(tweets)) < 0.03)
    assert not find_events(tweets.take(kept)).events


def test_row_order_and_batch_sizes_change_nothing(busy_town, monkeypatch):
    tweets, expected = busy_town.tweets, find(busy_town)
    order = np.random.default_rng(1).permutation(len(tweets))
    monkeypatch.setattr(visits, "_VISITS_AT_ONCE", 25)
    monkeypatch.setattr(baseline, "_WORDS_AT_ONCE", 2)
    monkeypatch.setattr(baseline, "_SITES_AT_ONCE", 3)
    monkeypatch.setattr(baseline, "_TWEETS_AT_ONCE", 40)
    result = find_events(tweets.take(order))
    assert (result.event_id == expected.event_id[order]).all()
    assert (result.role == expected.role[order]).all()
    assert (result.events, result.landmarks) == (expected.events, expected.landmarks)


def test_a_reused_finder_equals_a_fresh_one(busy_town):
    finder = EventFinder(busy_town.tweets)
    for changes in ({}, {"eps_text": 1}, {"min_authors": 20}, {"eps_space": 50}, {"min_tweets": 40}, {}):
        assert (finder.event_ids(FindSettings(**changes)) == find(busy_town, **changes).event_id).all()


def test_text_distances_are_smaller_within_an_event(busy_town):
    market, tasting = (np.flatnonzero(busy_town.truth == name)[:50] for name in ("market", "tasting"))
    finder = EventFinder(busy_town.tweets)
    assert finder.text_distances(FindSettings(), market, market[::-1]).mean() < 0.3
    assert finder.text_distances(FindSettings(), market, tasting).mean() > 0.9
    with pytest.raises(TweetAtlasError, match="TEXT_FIELD"):
        EventFinder(replace(busy_town.tweets, text=None)).text_distances(FindSettings(), market, tasting)


def test_progress_only_advances_and_can_be_cancelled(busy_town):
    shares = []
    find_events(busy_town.tweets, progress=Progress(shares.append))
    assert (np.diff(shares) > -1e-9).all()
    seen = []
    with pytest.raises(Cancelled):
        find_events(busy_town.tweets, progress=Progress(seen.append, lambda: len(seen) > len(shares) / 2))


ROWS = st.tuples(
    st.sampled_from([5.0, 5.001, 5.01, 180.0, np.nan]),
    st.sampled_from([50.0, 90.0]),
    st.sampled_from([0.0, 60.0, DAY, 2 * DAY, -3 * DAY, np.nan]),
    st.sampled_from(["", "#a", "#a b", "c d", "🎉", "@e http://f", "花火"]),
    st.sampled_from(["", "", "u", "v", "w"]),
)


@hypothesis_settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(ROWS, min_size=1, max_size=12),
    st.integers(1, 6),
    st.sampled_from([0, 0.65, 1]),
    st.integers(1, 3),
)
def test_any_small_input_gives_a_consistent_result(rows, copies, eps_text, min_tweets):
    settings = FindSettings(eps_text=eps_text, min_tweets=min_tweets, min_score=0)
    result = find_events(Tweets(*zip(*rows * copies, strict=True)), settings)
    assert ((result.event_id > 0) == (result.role <= Role.BORDER)).all()
    assert [event.tweets for event in result.events] == list(np.bincount(result.event_id)[1:])
    assert sum(loss.tweets for loss in result.losses) == (result.event_id == 0).sum()
    scores = [event.score for event in result.events]
    assert scores == sorted(scores, reverse=True)
    assert np.isfinite(scores).all()
