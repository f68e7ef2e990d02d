from collections import Counter

import pytest

from headless import run
from tweet_atlas.core.sample import write_sample


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "festival.csv"
    write_sample(path)
    return run("importtweets", INPUT=path, OUTPUT=path.with_suffix(".gpkg"))["OUTPUT"]


def test_the_festival_gives_its_events_and_its_landmark(sample):
    results = run("findevents", INPUT=sample)
    tweets, events, landmarks = (results.rows(name) for name in ("OUTPUT", "EVENTS", "LANDMARKS"))
    tagged = {row["event"] for row in tweets if row["event"]}
    found = [
        Counter(row["event"] for row in tweets if row["event_id"] == event["event_id"]).most_common(1)[0][0]
        for event in events
    ]
    assert sorted(found) == sorted(tagged)
    assert [landmark["tweets"] for landmark in landmarks] == [
        sum(row["role"] == "landmark" for row in tweets)
    ]
    assert "Tower" in landmarks[0]["label"]


def test_landmarks_may_be_skipped_and_the_refining_settings_are_parameters(sample):
    results = run("findevents", INPUT=sample, LANDMARKS=None, MIN_AUTHORS=100, MIN_SCORE=20)
    assert results["EVENT_COUNT"] == 1
    assert "LANDMARKS" not in results
