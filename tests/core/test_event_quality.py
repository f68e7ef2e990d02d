import numpy as np
import pytest

from known_events import match_known
from support import real_data
from tweet_atlas.core.events.finder import find_events
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.reports.measures import Truth, event_precision


@pytest.mark.parametrize(("name", "floor"), [("nl_march.csv", 0.93), ("nl_march_overlap.csv", 0.9)])
def test_tagged_events_are_found_and_little_else(name, floor):
    loaded = load_tweets(real_data(f"events/{name}"))
    event_id = find_events(loaded.tweets).event_id
    assert Truth(loaded.columns["event"]).f_measure(event_id) >= floor
    assert event_precision(loaded.columns["verdict"], event_id).share >= 0.92


def test_new_york_has_its_concerts_and_matches_on_top_and_its_sights_apart():
    result = find_events(load_tweets(real_data("events/nyc_july.csv")).tweets)
    top = " ".join([event.label for event in result.events if event.scale != "everywhere"][:20])
    assert all(name in top for name in ("#u2", "#nickiminaj", "#mets", "#nycfc", "#dinerenblanc"))
    assert top.count("#mets") >= 3
    words = {word for event in result.events for word in event.keywords}
    assert not words & {"#timessquare", "#sorupanosu"}
    assert {"#timessquare", "#brooklynbridge"} <= {landmark.keywords[0] for landmark in result.landmarks}


@pytest.mark.parametrize(
    ("name", "whole"),
    [("blackout", 1), ("napa", 3), ("detroit", 8), ("detroit.coarse", 6), ("harvey_irma", 5)],
)
def test_known_events_come_whole_and_the_largest_first(name, whole):
    tweets = load_tweets(real_data(f"known/{name}.csv")).tweets
    truth = real_data(f"known/{name.split('.')[0]}.truth.jsonl")
    matches = match_known(truth, find_events(tweets), np.arange(len(tweets)) + 1)
    assert sum(match["share"] >= 0.5 for match in matches) >= whole
    assert max(matches, key=lambda match: match["authors"])["rank"] == 1


def test_the_blackout_leads_after_fifteen_minutes():
    tweets = load_tweets(real_data("known/blackout.csv")).tweets
    first = find_events(tweets.take(tweets.time < np.datetime64("2015-03-27T08:52:00").astype(float))).events[
        0
    ]
    assert (first.keywords[0], first.place) == ("#stroomstoring", "North Holland")
