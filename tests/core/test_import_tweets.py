"""Ids, positions and content, in the forms that the APIs and the usual tools give them."""

import json
import re

import numpy as np
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from support import ROOT, real_data
from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.importing.cells import to_pair
from tweet_atlas.core.importing.columns import detect_columns
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.importing.settings import AxisOrder
from tweet_files import BOX, HEADER, as_csv, as_lines, essence, load, rows, v1

PLACE = {"full_name": "A county", "bounding_box": {"coordinates": BOX}}


def first(loaded, *names):
    values = {**loaded.columns, "lon": loaded.tweets.lon, "lat": loaded.tweets.lat}
    return [values[name][0] for name in names]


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
    ("name", "cell"),
    [
        ("geo", "{'type': 'Point', 'coordinates': [41.4, 2.1]}"),
        ("geo", "{'coordinates': {'type': 'Point', 'coordinates': [2.1, 41.4]}, 'place_id': '01a9'}"),
        ("coordinates", '{"type": "Point", "coordinates": [2.1, 41.4]}'),
        ("coordinates", "2.1 41.4"),
        ("geo_coordinates", "loc: 41.4,2.1"),
        ("geo.coordinates.coordinates", "[2.1, 41.4]"),
        ("coords_coords", "c(2.1, 41.4)"),
        ("tweet_coord", "[41.4, 2.1]"),
        ("location", "41.4, 2.1"),
        ("position", "41.4°N 2.1°E"),
        ("position", "41°24'0\"N, 2°6'0\"E"),
        (
            "the_geom",
            shapely.to_wkb(shapely.set_srid(shapely.Point(2.1, 41.4), 4326), True, include_srid=True),
        ),
        ("WKT", "POINT (2.1 41.4)"),
        ("coordinates", "Coordinates(longitude=2.1, latitude=41.4)"),
    ],
)
def test_pairs_in_one_column(tmp_path, name, cell):
    loaded, _ = load(tmp_path, as_csv([["text", name], ["some words", cell]]))
    assert first(loaded, "lon", "lat", "precision") == [2.1, 41.4, "exact"]


@given(st.text("0123456789.,-+ []()NSEWe°'latong:;"), st.booleans())
def test_no_cell_breaks_the_reading_of_a_pair(cell, lat_first):
    lon, lat = to_pair(cell, lat_first)
    assert np.isnan(lon) == np.isnan(lat)


@pytest.mark.parametrize(("lon", "lat"), [(139.7, 35.7), (-73.9, 40.7)], ids=["out of range", "Antarctica"])
def test_swapped_headers_are_put_right_and_reported(tmp_path, lon, lat):
    loaded, log = load(tmp_path, as_csv([HEADER, *rows(lon=lambda n: lat, lat=lambda n: lon)]))
    assert first(loaded, "lon", "lat") == [lon, lat]
    assert "swapped" in log and loaded.roles["lon"] == "lat"


def test_the_choices_of_the_user_are_obeyed(tmp_path):
    content = as_csv([HEADER, *rows(lon=lambda n: 40.7, lat=lambda n: -73.9)])
    loaded, _ = load(tmp_path, content, lon_column="LON", lat_column="5", text_column="user", id_column="-")
    assert first(loaded, "lon", "text", "tweet_id", "text_input") == [
        40.7,
        "author0",
        "1",
        "a few words about thing 0",
    ]
    loaded, _ = load(
        tmp_path, "text,spot\nsome words,2.1 41.4\n", point_column="spot", axis_order=AxisOrder.LAT_FIRST
    )
    assert first(loaded, "lon") == [41.4]
    with pytest.raises(TweetAtlasError, match=r'"body" for TEXT_COLUMN.*id, time'):
        load(tmp_path, content, text_column="body")


def test_tweets_without_a_usable_position_are_kept(tmp_path):
    spots = [("0", "0"), ("", ""), ("-999", "-999"), ("about 3", "41"), ("0", "51.5"), ("2.1", "41.4")]
    loaded, log = load(
        tmp_path, as_csv([HEADER, *rows(6, lon=lambda n: spots[n][0], lat=lambda n: spots[n][1])])
    )
    assert loaded.columns["precision"].tolist() == ["none"] * 4 + ["exact"] * 2
    assert "2 position(s)" in log


def test_scores_are_not_taken_for_coordinates(tmp_path):
    loaded, _ = load(tmp_path, "text,polarity,toxicity\nsome words,0.1234,2.5678\nmore words,0.4321,1.8765\n")
    assert loaded.counts.not_located == 2


def test_v1_points_win_over_places_in_either_axis_order(tmp_path):
    tweets = [
        v1(1, geo={"coordinates": [41.4, 2.1]}, place=PLACE),
        v1(2, coordinates={"coordinates": [2.1, 41.4]}),
        v1(3, place=PLACE),
        v1(4, coordinates={"coordinates": [0, 0]}, place=PLACE),
    ]
    loaded, _ = load(tmp_path, as_lines(tweets))
    assert loaded.columns["precision"].tolist() == ["exact", "exact", "place", "place"]
    assert essence(loaded)[-2:] == [[2.1, 2.1, 2.5, 2.5], [41.4, 41.4, 41.5, 41.5]]
    to_corner = pyproj.Geod(ellps="WGS84").inv(2.5, 41.5, 2, 41)[2]
    assert loaded.tweets.uncertainty.tolist() == pytest.approx([0, 0, to_corner, to_corner], rel=0.005)


def test_boxes_of_rtweet_and_across_the_antimeridian(tmp_path):
    table = [
        ["status_id", "text", "bbox_coords", "lat", "lng"],
        ["x624000000000000101", "so good <U+0001F602>", "2 3 3 2 41 41 42 42", "41.5", "2.5"],
        ["x624000000000000102", "some words", "[177, -19, -179, -17]", "NA", "NA"],
        ["x624000000000000103", "a venue", "2.5 2.5 2.5 2.5 41 41 41 41", "NA", "NA"],
    ]
    loaded, _ = load(tmp_path, as_csv(table))
    assert first(loaded, "tweet_id", "text") == ["624000000000000101", "so good 😂"]
    assert (loaded.counts.place, loaded.tweets.lon.tolist()) == (3, [2.5, 179, 2.5])
    assert loaded.tweets.uncertainty[2] == 0


def test_the_corner_that_snscrape_gives_for_a_place_is_no_exact_point(tmp_path):
    spots = [(2.0, 41.0)] * 3 + [(2.2, 41.3), (2.4, 41.1)]
    records = [
        {
            "_type": "snscrape.modules.twitter.Tweet",
            "id": n,
            "rawContent": "some words",
            "place": {"fullName": "A county", "type": "admin"},
            "coordinates": {"longitude": lon, "latitude": lat},
        }
        for n, (lon, lat) in enumerate(spots)
    ]
    assert load(tmp_path, as_lines(records))[0].tweets.uncertainty.tolist() == [np.inf] * 3 + [0, 0]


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


@pytest.mark.parametrize(
    ("names", "located", "other"),
    [
        (["longitude", "latitude"], ["2.1", "41.4"], ["absent", "absent"]),
        (["coordinates"], ["list(long = 2.1, lat = 41.4)"], ["list(long = NA, lat = NA)"]),
        (["geo/coordinates/0", "geo/coordinates/1"], ["41.4", "2.1"], ["", ""]),
    ],
)
def test_a_few_positions_among_many_placeholders(tmp_path, names, located, other):
    loaded, log = load(tmp_path, as_csv([["text", *names], *[["a b", *other]] * 300, ["a b", *located]]))
    assert (loaded.counts.exact, loaded.tweets.lon[-1]) == (1, 2.1) and "position(s)" not in log


def test_points_that_start_after_thousands_of_places_are_found(tmp_path):
    table = [["text", "coordinates"], *[["a b", "[2, 41, 3, 42]"]] * 8000, ["a b", "[2.1, 41.4]"]]
    counts = load(tmp_path, as_csv(table))[0].counts
    assert (counts.exact, counts.place) == (1, 8000)


def test_points_and_boxes_in_one_column(tmp_path):
    cells = ["[2.1, 41.4]", str(BOX), "POLYGON((2 41, 2 42, 3 42, 3 41, 2 41))"]
    loaded, log = load(tmp_path, as_csv([["text", "coordinates"], *(["a b", cell] for cell in cells)]))
    assert loaded.columns["precision"].tolist() == ["exact", "place", "place"]
    assert loaded.tweets.lon.tolist() == [2.1, 2.5, 2.5] and "position(s)" not in log


@pytest.mark.parametrize("own", [["2.1", "41.4"], ["NA", "NA"]])
def test_the_centre_of_a_place_in_columns_of_its_own_is_no_exact_point(tmp_path, own):
    table = [
        ["text", "place_lon", "place_lat", "lon", "lat"],
        ["a b", 2.5, 41.5, "", ""],
        ["a b", 2.5, 41.5, *own],
    ]
    assert load(tmp_path, as_csv(table))[0].tweets.uncertainty.tolist() == [
        np.inf,
        np.inf if "NA" in own else 0,
    ]


def test_a_country_across_the_antimeridian_is_not_put_in_europe(tmp_path):
    corners = [[[-179.2, 13.2], [-179.2, 71.4], [179.9, 71.4], [179.9, 13.2]]]
    loaded, _ = load(tmp_path, as_lines([v1(place={"bounding_box": {"coordinates": corners}})]))
    assert first(loaded, "lon", "precision") == [-180, "place"] and loaded.tweets.uncertainty[0] > 1e7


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
        ("x_archive_tweets.js", 200, 0, 0, 0),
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


def test_the_example_in_the_manual_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(
        re.search(r"```python\n(.*?)```", (ROOT / "docs" / "formats.md").read_text("utf-8"), re.DOTALL)[1], {}
    )
    assert re.fullmatch(r"Read 1: 1 located exactly.*\n\[1.437678e\+09\]\n\[3\]\n", capsys.readouterr().out)
