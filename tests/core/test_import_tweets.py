"""Ids, columns and content, and the real files."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import real_data
from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.importing.columns.roles import detect_columns
from tweet_atlas.core.importing.load import load_tweets
from tweet_files import HEADER, PLACE, as_csv, as_lines, first, load, rows, v1


def test_only_rows_that_agree_in_id_time_and_text_are_merged(tmp_path):
    row = rows(1)[0]
    others = [["9", *row[1:]], [row[0], "2015-07-24T10:00:00Z", *row[2:]], [*row[:5], "other words"]]
    respelled = [row[0], "2015-07-23T12:00:00+02:00", *row[2:]]
    loaded, _ = load(tmp_path, as_csv([HEADER, row, *others, row, respelled]))
    assert (loaded.counts.exact, loaded.counts.merged, loaded.counts.read) == (4, 2, 6)


@given(st.permutations([{}, {"place": PLACE}, {"coordinates": {"coordinates": [2.1, 41.4]}}]))
def test_the_best_located_repeat_is_kept_in_any_order(tmp_path, versions):
    loaded, _ = load(tmp_path, as_lines(v1(**version) for version in versions))
    assert (loaded.counts.merged, first(loaded, "lon", "precision")) == (2, [2.1, "exact"])


@pytest.mark.parametrize("rounded", ["6.24E+17", "6,24E+17", "624000000000001000"])
def test_rounded_ids_are_reported_and_merge_nothing(tmp_path, rounded):
    loaded, log = load(tmp_path, as_csv([HEADER, *rows(1, id=lambda n: rounded) * 3]))
    assert loaded.columns["tweet_id"].tolist() == [rounded] * 3
    assert "3 id(s) were rounded" in log


def test_rows_without_ids_are_all_kept_and_numbered(tmp_path):
    same = rows(1)[0][1:]
    assert load(tmp_path, as_csv([HEADER[1:], same, same]))[0].columns["tweet_id"].tolist() == ["1", "2"]
    mixed, _ = load(tmp_path, as_csv([HEADER, ["2", *same], ["", *same]]))
    assert mixed.columns["tweet_id"].tolist() == ["2", "row-2"]


def test_other_columns_keep_their_values_and_get_safe_types(tmp_path):
    extra = {
        "likes": str,
        "score": lambda n: f"{n}.5" if n else "NA",
        "zip": lambda n: f"0{n}",
        "big": lambda n: str(10**18 + 1),
        "Precision": lambda n: "high",
    }
    columns = load(tmp_path, as_csv([[*HEADER, *extra], *rows(2, **extra)]))[0].columns
    assert [columns[name][1] for name in list(columns)[10:]] == [1, 1.5, "01", "1000000000000000001", "high"]
    assert list(columns)[-1] == "Precision_input"


def test_a_file_without_times_imports(tmp_path):
    loaded, log = load(tmp_path, "text,lon,lat\nsome words,2.1,41.4\n")
    assert loaded.tweets.time is None and loaded.counts.exact == 1 and "No time column" in log


def test_a_date_and_a_clock_in_two_columns(tmp_path):
    loaded, _ = load(tmp_path, "date,time,tweet\n23/07/2015,02:03:09,some words\n", time_zone="Europe/Madrid")
    assert first(loaded, "time") == [1437609789]


@pytest.mark.parametrize(
    "cell",
    [
        "Bob|Cy",
        "@Bob, @Cy",
        'c("Bob", "Cy")',
        "['Bob', 'Cy']",
        '[{"username": "Bob"}, {"username": "Cy"}]',
        "[{'screen_name': 'Bob'}, {'screen_name': 'Cy'}]",
        "[User(username='Bob', id=1), User(username='Cy', id=2)]",
        "",
    ],
)
def test_mentions_in_the_forms_of_tools_or_else_from_the_text(tmp_path, cell):
    text = "some words" if cell else "hi @Bob and @Cy, write to me@example.org"
    assert first(load(tmp_path, as_csv([["text", "mentions"], [text, cell]]))[0], "mentions") == ["Bob Cy"]


def test_authors_and_links_as_snscrape_prints_them(tmp_path):
    link = "[TextLink(text='a', url='https://example.org/a', tcourl='https://t.co/a', indices=(1, 2))]"
    table = [
        ["rawContent", "user", "inReplyToUser", "links"],
        ["some words", "https://twitter.com/Ann", "https://twitter.com/Bob", link],
    ]
    loaded, _ = load(tmp_path, as_csv(table))
    assert first(loaded, "user", "reply_to", "links") == ["Ann", "Bob", "https://example.org/a"]


@pytest.mark.parametrize(
    "spelled",
    ["<ed><U+00A0><U+00BD><ed><U+00B8><U+008D>", "<f0><U+009F><U+0098><U+008D>", "<f0><9f><98><8d>"],
)
def test_emoji_that_r_spelled_out_as_bytes(tmp_path, spelled):
    assert first(load(tmp_path, f"text\n<ed> cake {spelled} <3\n")[0], "text") == ["<ed> cake 😍 <3"]


@pytest.mark.parametrize("zone", ["CST", "Central Standard Time", "Hora estándar central"])
def test_the_offset_of_twint_stands_in_for_an_unknown_zone(tmp_path, zone):
    content = f"created_at,timezone,tweet\n2015-07-22 18:03:09 {zone},-0600,some words\n"
    assert first(load(tmp_path, content)[0], "time") == [1437609789]
    with pytest.raises(TweetAtlasError, match="TIME_ZONE"):
        load(tmp_path, content.replace("-0600", ""))


def test_a_name_with_eight_digits_is_no_date():
    sample = {"column_1": [f"USER_7932175{n}" for n in range(5)], "column_2": ["2010-03-03T04:15:26"] * 5}
    assert detect_columns(sample) == {"user": "column_1", "time": "column_2"}


def test_result_and_truth_columns_get_no_role():
    words = [f"these are some words {n}" for n in range(9)]
    names = [f"name{n}" for n in range(9)]
    sample = {"fid": list("123456789"), "evidence": words, "label": words, "region": names, "event": names}
    assert detect_columns(sample) == {}
    assert detect_columns({**sample, "zin": words, "wie": names}) == {"text": "zin", "user": "wie"}


@pytest.mark.parametrize(
    ("name", "tweets", "exact", "place", "skipped"),
    [
        ("v1_folder", 269, 9, 260, 0),
        ("v1_stream_deletes.txt", 13, 0, 0, 7),
        ("v1_stream_retweets.txt", 20, 0, 0, 0),
        ("v1_array.json", 3, 0, 1, 0),
        ("v2_pages.jsonl", 215, 3, 27, 0),
        ("v2_geo.jsonl", 2, 1, 1, 0),
        ("v2_flat.jsonl", 100, 0, 0, 0),
        ("v2_stream_cut_off.jsonl", 7, 2, 5, 1),
        ("twarc_csv.csv", 30, 0, 0, 0),
        ("rtweet.csv", 1995, 10, 101, 0),
        ("snscrape.json", 238, 0, 6, 0),
        ("x_archive_tweets.js", 197, 0, 0, 0),  # three of its 200 were edited
        ("tags_sheet.csv", 10, 0, 0, 0),
        ("minet.csv", 4, 0, 0, 0),
        ("zeeschuimer.ndjson", 104, 0, 2, 0),
        ("tabs_no_header.txt", 1000, 1000, 0, 0),
    ],
)
def test_real_files(name, tweets, exact, place, skipped):
    loaded = load_tweets(real_data(f"formats/{name}"))
    counts = loaded.counts
    assert (len(loaded.tweets), counts.exact, counts.place, counts.skipped) == (tweets, exact, place, skipped)
    assert np.isfinite(loaded.tweets.time).all() and all(loaded.tweets.text)


def test_real_retweets_stray_quotes_and_counts():
    assert load_tweets(real_data("formats/v1_stream_retweets.txt")).columns["is_retweet"].sum() == 12
    path = real_data("formats/tabs_no_header.txt")
    quotes = [line.count('"') for line in path.read_text("utf-8").split("\n") if line]
    assert [text.count('"') for text in load_tweets(path).tweets.text] == quotes
    with pytest.raises(TweetAtlasError, match="count of tweets"):
        load_tweets(real_data("formats/v2_counts_not_tweets.jsonl"))


@pytest.mark.parametrize("name", ["david_19900", "@madrid_201415", "xavid12345", "x12345"])
def test_a_name_that_looks_like_a_labelled_id_stays_whole(tmp_path, name):
    loaded, _ = load(tmp_path, as_csv([HEADER, *rows(user=lambda n: name)]))
    assert set(loaded.columns["user"]) == {name.removeprefix("@")}
