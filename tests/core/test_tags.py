import pytest

from tweet_atlas.core.checking.tags import clean_tags, found_ids, join_tags
from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.progress import Progress

# As real numbers, the first two would be equal.
IDS = ["624000000000000001", "624000000000000002", "007", None, "624000000000000001"]


def test_ids_are_compared_as_exact_text_and_the_unmatched_are_counted():
    table = {
        "fid": [1, 2, 3, 4, 5],
        "Label": ["gig", "gig", "gig", None, "gig"],
        "status": [624000000000000001, "7", 6.24e17, None, " 624000000000000001"],
    }
    warnings = []
    tags = join_tags(IDS, table, progress=Progress(warn=warnings.append))
    assert tags.tolist() == ["gig", "", "", "", "gig"]
    assert warnings[0].startswith("2 of the 4 ids in the truth table match no tweet")


def test_a_table_without_a_header_joins_too():
    assert join_tags([5.0, 6.0], {"field_1": ["6"], "field_2": ["fire"]}).tolist() == ["", "fire"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"id": ["6.24E+17"], "event": ["gig"]}, "rounds them"),
        ({"id": ["007", "007"], "event": ["gig", "fire"]}, 'both "gig" and "fire"'),
        ({"id": ["007"], "a": ["x"], "b": ["y"]}, "TRUTH_EVENT_FIELD.*a, b"),
        ({"id": ["007"]}, "TRUTH_EVENT_FIELD.*none"),
    ],
)
def test_a_table_that_cannot_be_joined_says_why(table, message):
    with pytest.raises(TweetAtlasError, match=message):
        join_tags(IDS, table)


@pytest.mark.parametrize(
    ("values", "tags"),
    [
        (["gig", "NA", "Noise", "not_event", None], ["gig", "", "", "", ""]),
        ([0, 0, 0, 1.0, None], ["", "", "", "1", ""]),
        ([-1, -1, 0, 1], ["", "", "0", "1"]),
    ],
)
def test_words_for_no_event_are_untagged(values, tags):
    assert clean_tags(values).tolist() == tags


def test_a_tag_0_that_counts_as_an_event_is_pointed_out():
    warnings = []
    assert clean_tags([0, 1, None, None], Progress(warn=warnings.append)).tolist() == ["0", "1", "", ""]
    assert "tag 0" in warnings[0]


def test_cluster_0_is_kept_where_noise_is_negative():
    assert found_ids([0, -1, 1, None], "c").tolist() == [1, 0, 2, 0]
    assert found_ids([0, 1, None], "c").tolist() == [0, 1, 0]


def test_a_field_with_a_value_for_each_tweet_is_refused():
    with pytest.raises(TweetAtlasError, match="limit is 20,000"):
        clean_tags(list(range(20_001)))


def test_cluster_numbers_may_be_text_or_reals():
    assert found_ids([3, "2", 1.0, None, -1, ""], "c").tolist() == [3, 2, 1, 0, 0, 0]
    with pytest.raises(TweetAtlasError, match='"c" does not hold whole numbers'):
        found_ids(["gig"], "c")
