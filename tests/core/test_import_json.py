"""API records and other JSON, whole and broken."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tweet_files import HEADER, PLACE, as_csv, as_lines, essence, first, load, rows, v1


def test_the_full_text_of_a_long_retweet_with_its_mentions_and_links(tmp_path):
    entities = {
        "user_mentions": [{"screen_name": "Cy"}],
        "urls": [{"url": "https://t.co/a", "expanded_url": "https://example.org/a"}],
    }
    original = v1(
        2, text="cut…", extended_tweet={"full_text": "fish &amp; chips @Cy ?a&copy=1", "entities": entities}
    )
    retweet = v1(
        text="RT @Bob: cut…",
        retweeted_status=original,
        in_reply_to_screen_name="Di",
        entities={"user_mentions": [{"screen_name": "Bob"}]},
        label="food",
    )
    loaded, _ = load(tmp_path, as_lines([retweet]))
    assert first(loaded, "text", "is_retweet", "mentions", "reply_to", "links", "label") == [
        "RT @Bob: fish & chips @Cy ?a&copy=1",
        True,
        "Bob Cy",
        "Di",
        "https://example.org/a",
        "food",
    ]


def test_v2_pages_are_filled_in_from_their_includes(tmp_path):
    tweet = {
        "id": "11", "author_id": "7", "in_reply_to_user_id": "80808",
        "text": "cut…", "note_tweet": {"text": "@Bob all of it"},
        "geo": {"place_id": "p"}, "entities": {"mentions": [{"username": "Bob", "id": "80808"}]},
    }  # fmt: skip
    includes = {
        "users": [{"id": "7", "username": "Ann"}, {"id": "80808", "username": "Bob"}],
        "places": [{"id": "p", "geo": {"bbox": [2, 41, 3, 42]}}],
        "tweets": [{"id": "12", "text": "only referred to"}],
    }
    loaded, _ = load(tmp_path, as_lines([{"data": [tweet], "includes": includes}]))
    assert loaded.counts.read == 1
    assert first(loaded, "user", "text", "reply_to", "mentions", "lon") == [
        "Ann",
        "@Bob all of it",
        "Bob",
        "Bob",
        2.5,
    ]
    bare, _ = load(tmp_path, as_lines([{"data": tweet}]))
    assert first(bare, "user", "reply_to", "mentions", "precision") == ["7", "80808", "80808", "none"]


def test_tweets_as_the_website_sends_them(tmp_path):
    result = {
        "rest_id": "11",
        "legacy": {"full_text": "some words", "place": PLACE},
        "core": {"user_results": {"result": {"core": {"screen_name": "Ann"}}}},
    }
    loaded, _ = load(tmp_path, as_lines([{"source_platform": "x.com", "data": {"tweet": result}}]))
    assert first(loaded, "tweet_id", "user", "precision") == ["11", "Ann", "place"]


OWN = [
    {
        "tweetId": int(id),
        "posted": time,
        "author": {"handle": user},
        "message": text,
        "loc": {"lat": float(lat), "lng": float(lon)},
    }
    for id, time, user, lon, lat, text in rows()
]
FLAT = [dict(zip(HEADER, row, strict=True)) for row in rows()]
AS_JSON = {
    "lines": as_lines(OWN),
    "array": json.dumps(OWN, indent=2),
    "no line ends": "".join(map(json.dumps, OWN)),
    "wrapped": json.dumps({"status": "ok", "tweets": OWN}),
    "printed by Python": "\n".join(map(repr, OWN)),
    "columns of pandas": json.dumps({name: dict(enumerate(row[name] for row in FLAT)) for name in HEADER}),
    "MongoDB": as_lines(
        {**row, "id": {"$numberLong": row["id"]}, "time": {"$date": row["time"]}} for row in FLAT
    ),
    "GeoJSON": json.dumps(
        {
            "features": [
                {
                    "type": "Feature",
                    "geometry": {"type": "Point", "coordinates": [float(row["lon"]), float(row["lat"])]},
                    "properties": {key: row[key] for key in ("id", "time", "user", "text")},
                }
                for row in FLAT
            ]
        }
    ),
}


@pytest.mark.parametrize("form", AS_JSON)
def test_json_with_keys_of_its_own(tmp_path, form):
    assert essence(load(tmp_path, AS_JSON[form])[0]) == essence(load(tmp_path, as_csv([HEADER, *rows()]))[0])


STORED = {
    "encoded twice": lambda tweet: json.dumps(json.dumps(tweet)),
    "after its id": lambda tweet: f"{tweet['id_str']}\t{json.dumps(tweet)}",
    "beside notes": lambda tweet: json.dumps({"query": "rain", "tweet": tweet}),
    "by Python 2": lambda tweet: repr(tweet).replace("{", "{u'id': 624000000000000101L, ", 1),
}


@pytest.mark.parametrize("form", STORED)
def test_api_records_as_scripts_store_them(tmp_path, form):
    tweets = [v1(n, place=PLACE) for n in range(3)]
    loaded, _ = load(tmp_path, "\n".join(map(STORED[form], tweets)))
    assert essence(loaded) == essence(load(tmp_path, as_lines(tweets))[0])


def test_a_gnip_activity(tmp_path):
    activity = {
        "id": "tag:search.twitter.com,2005:624000000000000101",
        "actor": {"preferredUsername": "Ann"},
        "body": "cut…",
        "long_object": {"body": "all of it"},
        "geo": {"type": "Point", "coordinates": [41.4, 2.1]},
    }
    loaded, _ = load(tmp_path, as_lines([activity]))
    assert first(loaded, "tweet_id", "user", "text", "lon") == ["624000000000000101", "Ann", "all of it", 2.1]


def test_keys_that_first_appear_late_are_not_lost(tmp_path):
    records = [{"text": "some words"}] * 6000 + [
        {"text": "more words", "lat": 41.4, "lon": 2.1, "topic": "food"}
    ]
    loaded, _ = load(tmp_path, as_lines(records))
    assert (loaded.counts.exact, loaded.columns["topic"][-2:].tolist()) == (1, [None, "food"])


@given(st.lists(st.none() | st.integers(1, 150), min_size=1, max_size=8), st.sampled_from([None, 2]))
def test_a_broken_record_costs_no_other(tmp_path, cuts, indent):
    records = [json.dumps(v1(n), indent=indent)[:cut].rstrip() for n, cut in enumerate([None, *cuts])]
    loaded, _ = load(tmp_path, "\n".join(records))
    whole = [n for n, cut in enumerate([None, *cuts]) if cut is None]
    assert loaded.columns["text"].tolist() == [f"words of tweet {n}" for n in whole]
    starts = np.cumsum([1, *(record.count("\n") + 1 for record in records)])
    assert [item.line for item in loaded.skipped] == [starts[n] for n, cut in enumerate(cuts, 1) if cut]


KEYS = [
    "data", "includes", "users", "places", "tweets", "text", "id", "id_str", "user", "geo", "coordinates",
    "place", "legacy", "entities", "urls", "author_id", "referenced_tweets", "type", "tweet",
    "renderedContent", "columns", "properties", "0",
]  # fmt: skip
values = st.recursive(
    st.none() | st.integers(0, 3) | st.sampled_from(["a b", "Feature", "retweeted", "\ud800\0"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=6),
    max_leaves=8,
)


@given(st.lists(st.dictionaries(st.sampled_from(KEYS), values, max_size=6), max_size=6), st.booleans())
def test_no_shape_of_json_breaks_the_reader(tmp_path, oddities, as_tweets):
    records = [{**v1(5), **odd} if as_tweets else odd for odd in oddities]
    loaded, _ = load(tmp_path, as_lines([v1(), *records]))
    assert first(loaded, "text") == ["words of tweet 1"]
