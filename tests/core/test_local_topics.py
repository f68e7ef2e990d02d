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
from tweet_atlas.core.local.thesaurus import load_thesauri, subject_names
from tweet_atlas.core.local.topics import summarise_topics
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


def summarised(top=TOP, model=None, order=slice(None), usual=None, **settings):
    """Topic, label, where and category by text. Each region also has 200 tweets of chatter."""
    rows, ranks = [], []
    for region, texts in top.items():
        chatter = [f"{CHATTER[n % len(CHATTER)]} {FILLERS[n % len(FILLERS)]}" for n in range(200)]
        chatter = [usual] * 200 if usual else chatter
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


def test_a_venue_is_explained_by_what_its_visitors_hint_at():
    texts = ["go Zed9 tonight", "so Zed9 tonight", "ugh Zed9", "not Zed9 again", "it is Zed9"]
    assert summarised({**TOP, "Ohio": texts})["ugh Zed9"][1:] == ("Zed9, tonight", None, None)


def test_dutch_is_recognised_and_its_compounds_are_read():
    texts = ["een stroomstoring in Akron", "ook een storing in Dayton", "aan de gang in Akron"]
    found = summarised({"Ohio": texts}, usual="ik heb het niet gedaan")
    assert [found[text][3] for text in texts] == ["Crime and emergencies", "Crime and emergencies", None]


def test_a_language_without_a_thesaurus_has_shared_words_and_no_subjects():
    texts = ["la neige est sale, Akron", "encore la neige sur Dayton", "cette pub est nulle"]
    found = summarised(
        {**TOP, "Ohio": texts},
        usual="je suis trop fatigué ce soir, et il ne veut pas de mon aide pour les devoirs",
    )
    assert "neige" in found[texts[1]][1]
    assert [found[text][3] for text in texts] == [None] * 3


def test_a_tweet_in_another_language_than_its_region_is_read_in_its_own():
    english = "the gang that you and I saw in Akron got out"
    assert (
        summarised({"Ohio": [english]}, usual="ik ben moe vanochtend")[english][3] == "Crime and emergencies"
    )


@pytest.mark.parametrize(("language", "category"), [(Language.EN, "Shopping"), (Language.FR, None)])
def test_bare_hashtags_are_in_the_chosen_language(language, category):
    assert summarised({"Ohio": ["#sale"]}, usual="#tbt", language=language)["#sale"][3] == category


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


@pytest.mark.parametrize("thesaurus", load_thesauri(), ids=lambda thesaurus: thesaurus.language.name)
def test_a_thesaurus_reads_whole_and_gives_no_word_two_subjects(thesaurus):
    path = RESOURCES / "subjects" / f"{thesaurus.language.name.lower()}.txt"
    lines = path.read_text(encoding="ascii").partition("\nPlaces:")[0].splitlines()
    words = " ".join(line.rpartition(":")[2] for line in lines if line[:1] != "#").replace(";", " ").split()
    assert sorted(word.lstrip("-") for word in words) == sorted(thesaurus.senses)
    assert {subject for subject, _ in thesaurus.senses.values()} == set(range(len(subject_names())))


def test_most_real_local_tweets_have_a_topic():
    columns = read_columns(real_data("regions/us_tweets.csv"))
    tweets, regions = tweets_of(columns), regions_from_names(columns["region"])
    found = summarise_topics(tweets, regions, find_local_tweets(tweets, regions).rank)
    assert np.count_nonzero(found.topic) >= 0.75 * np.count_nonzero(found.label)
    assert "Pistons" in " ".join(filter(None, found.label[columns["region"] == "Michigan"]))
