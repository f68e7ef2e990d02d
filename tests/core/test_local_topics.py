"""Each region's topics, from its own tweets."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from local_data import CHATTER, as_tweets, read_columns, tweets_of

from support import real_data
from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.local import topics
from tweet_atlas.core.local.ranking import find_local_tweets
from tweet_atlas.core.local.regions import regions_from_names
from tweet_atlas.core.local.topics import summarise_topics
from tweet_atlas.core.local.vocabulary import load_thesaurus
from tweet_atlas.core.resources import RESOURCES
from tweet_atlas.core.text.settings import Language, SummarySettings
from tweet_atlas.core.text.summary import NO_TOPIC
from tweet_atlas.core.text.topic_model import TopicModel

TOP = {
    "Michigan": [
        *["so much snow in Detroit", "snow again in Flint", "ten degrees in Detroit"],
        *["go Wombats", "those Wombats", "the Wombats game", "what a game by the Wombats", "ugh Wombats"],
        *["traffic in zeetown", "bad traffic in zeetown", "a crash in zeetown"],
        "I am in Detroit",
    ],
    "Ohio": ["rain in Akron", "more rain in Akron", "a storm in Dayton"],
}
FILLERS = (
    "in bed",
    "by the way",
    "so much",
    "it is bad",
    "not again",
    "go on now",
    "those days",
    "ugh",
    "I am",
    "weer",
)
POSITIONS = {"Michigan": (-83.3, 42.6), "Ohio": (-82.5, 40.5)}


def summarised(top=TOP, model=None, order=slice(None), **settings):
    """Topic, label, where and category by text. Each region also has 200 tweets of chatter."""
    rows, ranks = [], []
    for region, texts in top.items():
        chatter = [f"{CHATTER[n % len(CHATTER)]} {FILLERS[n % len(FILLERS)]}" for n in range(200)]
        rows += [(region, f"{region}{n}", text) for n, text in enumerate([*texts, *chatter])]
        ranks += [*range(1, len(texts) + 1), *range(1_000, 1_200)]
    rows, ranks = rows[order], np.array(ranks)[order]
    tweets, regions = as_tweets(rows)
    lon, lat = np.array([POSITIONS[region] for region, _, _ in rows]).T
    settings = SummarySettings(top_n=100, **settings)
    found = summarise_topics(replace(tweets, lon=lon, lat=lat), regions, ranks, model, settings)
    assert [label is None for label in found.label] == list(ranks > 100)
    columns = zip(found.topic.tolist(), found.label, found.where, found.category, strict=True)
    return {text: values for text, values in zip(tweets.text, columns, strict=True) if values[1]}


def test_one_subject_has_each_regions_own_words_and_places():
    found = summarised()
    assert found["ten degrees in Detroit"][1:] == ("snow, degrees", "Detroit, Flint", "Weather")
    assert found["a storm in Dayton"] == (1, "rain, storm", "Akron, Dayton", "Weather")


def test_a_team_is_a_topic_and_learns_its_subject():
    assert summarised()["ugh Wombats"] == (1, "Wombats, game", None, "Sport")


def test_a_nickname_that_stands_where_places_stand_is_a_place():
    assert summarised()["a crash in zeetown"][1:] == ("traffic, crash", "zeetown", "Roads and traffic")


def test_a_name_that_ends_as_places_do_is_a_place():
    texts = ["the Copper Bridge has bad traffic", "so the Copper Bridge is bad for traffic"]
    assert summarised({**TOP, "Ohio": texts})[texts[0]][1:3] == ("traffic", "Copper Bridge")


def test_a_place_alone_is_no_topic():
    assert summarised()["I am in Detroit"] == (0, NO_TOPIC, None, None)


def test_a_hint_counts_only_beside_a_name():
    near, far = "come to Akron", "come on now, it is not so in Akron"
    found = summarised({**TOP, "Ohio": [*TOP["Ohio"], near, far]})
    assert (found[near][3], found[far][3]) == ("Travel", None)


def test_other_languages_have_shared_words_and_no_subjects():
    found = summarised({**TOP, "Ohio": ["sneeuw in Akron", "weer sneeuw in Dayton"]}, language=Language.NL)
    assert found["sneeuw in Akron"][1] == "sneeuw"
    assert {category for *_, category in found.values()} == {None}


def test_the_largest_topics_are_kept():
    assert {topic for topic, *_ in summarised(topics=2).values()} == {0, 1, 2}


def test_a_models_topics_come_first_but_never_by_a_place():
    words = ["snow", "ice", "detroit", "cars"]
    counts = np.array([[9, 8, 0, 0], [0, 0, 9, 8]], np.float32)
    keywords, weights = (
        np.array([[0, 1], [2, 3]], np.int32),
        np.array([[1, 1, 0, 0], [-1, -1, 0, 0]], np.float32),
    )
    found = summarised(
        model=TopicModel(words, words, ["weather", "trade"], counts, keywords, weights, 0.5, 0.05)
    )
    assert found["snow again in Flint"] == (1, "snow", "Detroit, Flint", "weather")
    assert found["I am in Detroit"][0] == 0
    assert found["ugh Wombats"] == (3, "Wombats, game", None, None)


def test_a_sample_of_the_other_tweets_is_enough(monkeypatch):
    whole = summarised()
    monkeypatch.setattr(topics, "_MOST_BACKGROUND", 300)
    assert summarised() == whole


PIECES = st.sampled_from(["in", "Detroit", "Ann Arbor", "snow", "come", "#Wombats", "game", "@x", "渋谷駅"])


@given(st.lists(st.lists(PIECES | st.text(max_size=3), max_size=6).map(" ".join), min_size=1, max_size=8))
def test_any_text_gets_a_label_whatever_the_order(texts):
    found = summarised({"Michigan": texts})
    assert all((topic == 0) == (label == NO_TOPIC) for topic, label, *_ in found.values())
    assert set(found) == set(texts)
    assert summarised({"Michigan": texts}, order=slice(None, None, -1)) == found


def test_the_top_is_three_per_cent_by_default():
    tweets, regions = as_tweets(
        [*[("north", "", "snow")] * 100, *[("south", "", "snow")] * 10, ("", "", "snow")]
    )
    ranks = np.array([*range(100, 0, -1), *range(1, 11), np.nan])
    assert list(np.flatnonzero(summarise_topics(tweets, regions, ranks).topic)) == [97, 98, 99, 100]
    with pytest.raises(TweetAtlasError, match="raise TOP_N"):
        summarise_topics(tweets, regions, ranks + 50)


def test_the_thesaurus_reads_whole_and_gives_no_word_two_subjects():
    lines = (
        (RESOURCES / "subjects" / "en.txt").read_text(encoding="utf-8").partition("\nPlaces:")[0].splitlines()
    )
    words = " ".join(line.rpartition(":")[2] for line in lines if line[:1] != "#").replace(";", " ").split()
    assert sorted(words) == sorted(load_thesaurus(Language.EN).senses)


def test_most_real_local_tweets_have_a_topic():
    columns = read_columns(real_data("regions/us_tweets.csv"))
    tweets, regions = tweets_of(columns), regions_from_names(columns["region"])
    found = summarise_topics(tweets, regions, find_local_tweets(tweets, regions).rank)
    assert np.count_nonzero(found.topic) >= 0.75 * np.count_nonzero(found.label)
    assert "Pistons" in " ".join(filter(None, found.label[columns["region"] == "Michigan"]))
