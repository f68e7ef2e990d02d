from dataclasses import replace

import numpy as np
import pytest
import shapely
from towns import Town

from tweet_atlas.core.events.describing import describe
from tweet_atlas.core.events.pattern import make_pattern
from tweet_atlas.core.text.words import split_words


def staged(town, *names, **changes):
    pattern = make_pattern(replace(town.tweets, **changes), 250)
    truth = town.truth[pattern.rows]
    return pattern, np.select([truth == name for name in names], list(range(len(names))), -1)


def named(*texts):
    """The event whose authors each write one of these texts, in a town that says #town all day."""
    town = Town(days=1).add("", 200, words=["#town"], share=1)
    for text in texts:
        town.add("event", 1, text=text)
    return describe(*staged(town, "event"))[0]


def test_counts_times_and_footprints():
    town = Town(days=1).add("big", 9, each=2).add("small", 3, east=900)
    pattern, label = staged(town, "small", "big")
    small, big = describe(pattern, label)
    assert (small.event_id, small.tweets, small.users, small.score) == (1, 3, 3, 3)
    assert (big.event_id, big.tweets, big.users, big.score) == (2, 18, 9, 9)
    assert (big.start, big.end) == (pattern.time[label == 1].min(), pattern.time[label == 1].max())
    assert (shapely.contains_xy(big.footprint, pattern.lon, pattern.lat) >= (label == 1)).all()
    assert (big.scale, big.p_value, big.part_of) == ("venue", None, None)
    assert big.start <= big.peak <= big.end
    assert describe(pattern, label, words=split_words(pattern.source.text, rows=pattern.rows)) == [small, big]
    assert describe(pattern, np.full(len(pattern), -1)) == []


def test_the_label_leaves_out_common_words_mentions_links_and_near_repeats():
    event = named(*["#town #U2 @band http://t.co/x"] * 5, *["u2 #town #u2ietour"] * 3, "#U2", "#U2")
    assert (event.label, event.keywords) == ("#U2", ("#U2",))


def test_phrases_stay_whole_and_as_written():
    texts = ("At Dîner en Blanc!", "Dîner en Blanc tonight", "diner en blanc", "So: Dîner en Blanc")
    assert named(*texts).label == "Dîner en Blanc"


def test_swearing_is_no_label_and_no_part_of_one():
    assert named(*["holy shit earthquake"] * 6, *["shit"] * 3).label == "earthquake"


def test_authors_count_and_not_tweets():
    town = Town(days=1).add("event", 5, text="#regatta").add("event", 1, each=40, text="#buynow")
    event = describe(*staged(town, "event"))[0]
    assert (event.label, event.example) == ("#regatta", "#regatta")


def test_a_word_of_very_few_authors_is_a_keyword_but_no_label():
    event = named(*[""] * 120, "#lunch", "#lunch")
    assert event.label.startswith("122 tweets from")
    assert event.keywords[0] == "#lunch"


def test_the_example_has_the_most_of_the_shared_words():
    assert named("fireworks", "harbour", "harbour, fireworks", "lunch").example == "harbour, fireworks"


@pytest.mark.parametrize("text", [None, [""] * 2])
def test_without_words_the_label_is_plain(text):
    town = Town(days=0).add("event", 2, day=0, hour=20, hours=0)
    event = describe(*staged(town, "event", text=text, user=None))[0]

    assert (event.label, event.keywords, event.users) == ("2 tweets from 2024-10-04 20:00 UTC", (), None)
