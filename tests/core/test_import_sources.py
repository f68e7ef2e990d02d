"""The sources in the table of formats, from the invented files in tests/cases and from generated ones."""

import bz2
import io
import json
import tarfile
from itertools import chain
from pathlib import Path

import numpy as np
import pytest

from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.importing.load import load_tweets, stream_tweets
from tweet_atlas.core.importing.result import Counts
from tweet_atlas.core.importing.settings import DateOrder, ImportSettings
from tweet_atlas.core.progress import Progress
from tweet_files import CLEAN, HEADER, as_csv, as_lines, essence, first, load, rows, v1

CASES = Path(__file__).parent.parent / "cases"
MOMENT, PIER = 1_716_058_870, [-74.0121, 40.7011]
LANTERNS = "Paper lanterns are drifting over the harbour"


def case(name, **settings):
    log = []
    loaded = load_tweets(CASES / name, ImportSettings(**settings), Progress(info=log.append, warn=log.append))
    return loaded, "\n".join(log)


@pytest.mark.parametrize(
    ("name", "author", "text", "exact", "place"),
    [
        ("bluesky_search.json", "adafern.example.org", LANTERNS, 2, 0),
        ("bluesky_mixed.json", "adafern.example.org", LANTERNS, 2, 0),
        ("bluesky_feed.json", "adafern.example.org", LANTERNS, 2, 0),
        ("bluesky_jetstream.jsonl", "did:plc:cec51a185a58cb61c20fd9b2", LANTERNS, 2, 0),
        ("mastodon.json", "ada_fern", f"{LANTERNS} #lanterns", 0, 0),
        ("telegram_chat.json", "Ada Fern", f"{LANTERNS} #lanterns", 6, 0),
        ("telegram_messages_only.json", "Ada Fern", f"{LANTERNS} #lanterns", 6, 0),
        ("flickr_api.json", "ada_fern", f"{LANTERNS} lanterns harbour", 6, 0),
        ("yfcc.tsv", "ada_fern", f"{LANTERNS} lanterns harbour night", 6, 0),
        ("foursquare_tsmc.txt", "470", "Ferry Terminal", 6, 0),
        ("academictwitter", "ada_fern", LANTERNS, 1, 5),
        ("academictwitter/data_1.json", "ada_fern", LANTERNS, 1, 5),
        ("tweets.tar.gz", "ada_fern", LANTERNS, 6, 0),
        ("nested.parquet", "ada_fern", LANTERNS, 6, 0),
        ("clock_digits.csv", "ada_fern", LANTERNS, 6, 0),
        ("dotted_clock.csv", "ada_fern", LANTERNS, 6, 0),
        ("nodexl.csv", "ada_fern", f"@pier_0 @ferry_0 {LANTERNS}", 6, 0),
        ("usuario_id.csv", "1", None, 6, 0),
        ("local_datetime.csv", "9001", None, 6, 0),
    ],
)
def test_six_posts_by_three_authors(name, author, text, exact, place):
    if name.endswith(".parquet") and not pytest.importorskip("osgeo.gdal").GetDriverByName("Parquet"):
        pytest.skip("this GDAL does not read Parquet")
    loaded, _ = case(name)
    counts, to_the_minute = loaded.counts, name in ("nodexl.csv", "dotted_clock.csv")
    assert (len(loaded.tweets), counts.exact, counts.place, counts.skipped) == (6, exact, place, 0)
    assert first(loaded, "user", "text", "time") == [author, text, MOMENT - 10 * to_the_minute]
    assert len(set(loaded.columns["user"])) == 3 and (np.diff(loaded.tweets.time) > 0).all()
    assert (not exact or first(loaded, "lon", "lat") == PIER) and not loaded.report.doubts
    assert not any("quoted" in (text or "") for text in loaded.columns["text"])


@pytest.mark.parametrize(
    ("name", "zone", "moment", "point"),
    [
        ("japanese.csv", "", MOMENT, [139.6401, 35.4501]),
        ("russian.csv", "", MOMENT - 10, [37.6103, 55.7501]),
        ("weibo_gbk.csv", "Shanghai", MOMENT - 10, [121.4901, 31.2401]),
    ],
)
def test_tables_in_other_scripts(name, zone, moment, point):
    loaded, _ = case(name, time_zone=zone)
    assert first(loaded, "time", "lon", "lat") == [moment, *point]
    assert loaded.counts.exact == 6 and len(set(loaded.columns["user"])) == 3 and all(loaded.tweets.text)


def test_retweets_of_one_thread_stay_apart():
    loaded, _ = case("brandwatch.csv")
    assert (
        len(set(loaded.columns["user"])) == len(set(loaded.columns["tweet_id"])) == loaded.counts.exact == 10
    )


@pytest.mark.parametrize(
    ("name", "exact", "metres"),
    [("profile_positions.csv", 0, np.inf), ("4cat_x.csv", 0, np.inf), ("cga_no_geom.tsv", 2, 18_930.5)],
)
def test_coarse_positions_are_places(name, exact, metres):
    loaded, _ = case(name)
    assert loaded.tweets.uncertainty.tolist() == [0] * exact + [metres] * (14 - exact)


def test_valid_csv_with_a_list_in_a_text():
    texts = case("quoted_list.csv")[0].columns["text"]
    assert len(texts) == 40 and texts[20].endswith("2, Detroit, Michigan\n3, Akron, Ohio")


def test_one_bad_byte_spoils_one_character():
    loaded, log = case("one_bad_byte.csv")
    assert sum("Très beau café au marché numéro" in text for text in loaded.tweets.text) == 39
    assert "line 19." in log


def test_a_year_of_two_digits_that_may_come_first_is_asked_about():
    with pytest.raises(TweetAtlasError, match=r"15/02/23.*day or the year.*DATE_ORDER"):
        case("year_first.csv")
    loaded, _ = case("year_first.csv", date_order=DateOrder.YEAR_FIRST)
    assert loaded.tweets.time[0] == np.datetime64("2015-02-23T19:01:10").astype(float)


def test_barcelona_is_not_put_in_somalia():
    assert first(case("swapped_on_land.csv")[0], "lon", "lat") == [2.17, 41.38]


def test_projected_columns_need_their_crs():
    assert "set CRS" in case("projected.csv")[0].report.doubts[0]
    assert first(case("projected.csv", crs="EPSG:27700")[0], "lon", "lat") == pytest.approx(
        [-0.1282, 51.5042], abs=1e-4
    )
    with pytest.raises(TweetAtlasError, match='CRS is "British"'):
        case("projected.csv", crs="British")


def test_weibo_has_a_hint_of_gcj_02():
    assert "set CRS to GCJ-02" in case("weibo_cov.csv")[1]
    loaded, log = case("weibo_cov.csv", crs="GCJ-02")
    assert first(loaded, "lon", "lat") == pytest.approx([121.4857, 31.2421], abs=1e-4) and "GCJ" not in log


def test_the_post_names_of_x():
    long, repost = case("x_posts.json")[0].columns["text"]
    assert long.endswith("Montjuic") and repost.startswith("RT @bob: word") and "…" not in repost


def test_an_archive_has_its_long_and_community_posts():
    loaded, _ = case("x_archive.zip")
    assert loaded.counts == Counts(exact=4) and loaded.columns["text"][0].endswith("word Montjuic")


@pytest.mark.parametrize("step", [1, -1])
def test_the_last_edit_of_a_post_is_kept(tmp_path, step):
    loaded, _ = load(tmp_path, "\n".join((CASES / "x_edits.jsonl").read_text().splitlines()[::step]))
    assert (loaded.columns["text"].tolist(), loaded.counts.merged) == (["Fireworks at the beach v2"], 2)


PIN = {"lng": 2.1744, "lat": 41.4036}
INSTAGRAM = {
    "the app's": lambda pin: {
        "source_platform": "instagram.com",
        "data": {
            "code": "Cx1",
            "taken_at": MOMENT,
            "user": {"username": "ann"},
            "caption": {"text": LANTERNS, "created_at": 1},
            "location": pin,
        },
    },
    "Instaloader": lambda pin: {
        "instaloader": {"version": "4"},
        "node": {
            "shortcode": "Cx1",
            "taken_at_timestamp": MOMENT,
            "owner": {"id": "7", "username": "ann"},
            "location": pin,
            "edge_media_to_caption": {"edges": [{"node": {"text": LANTERNS}}]},
        },
    },
    "Apify": lambda pin: {
        "shortCode": "Cx1",
        "timestamp": "2024-05-18T19:01:10.000Z",
        "ownerUsername": "ann",
        "caption": LANTERNS,
        "latestComments": [{"text": "so nice"}],
        "locationName": pin["name"],
        "latitude": pin["lat"],
        "longitude": pin["lng"],
    },
}


@pytest.mark.parametrize("scraper", INSTAGRAM)
@pytest.mark.parametrize(("name", "is_town"), [("Sagrada Corner Bar", False), ("Barcelona, Spain", True)])
def test_a_pin_of_instagram_is_as_large_as_what_it_names(tmp_path, scraper, name, is_town):
    loaded, _ = load(tmp_path, json.dumps(INSTAGRAM[scraper]({**PIN, "name": name})))
    assert first(loaded, "user", "text", "time", "lon", "precision") == [
        "ann",
        LANTERNS,
        MOMENT,
        2.1744,
        "place",
    ]
    assert (loaded.tweets.uncertainty[0] > 3000) == is_town


def test_events_that_are_no_posts_are_counted(tmp_path):
    like = {
        "did": "did:plc:a",
        "time_us": 1,
        "kind": "commit",
        "commit": {"collection": "app.bsky.feed.like"},
    }
    content = as_lines([like, {"heartbeat": 1}]) + (CASES / "bluesky_jetstream.jsonl").read_text()
    loaded, _ = load(tmp_path, content)
    assert (len(loaded.tweets), sorted(item.line for item in loaded.skipped)) == (6, [1, 2])


def test_a_whole_telegram_account(tmp_path):
    chat = json.loads((CASES / "telegram_chat.json").read_text())
    chat["messages"].insert(
        0, {"id": 1, "date": "2024-05-18T10:00:00", "actor": "Ann", "action": "pin_message", "text": ""}
    )
    loaded, _ = load(
        tmp_path, json.dumps({"about": "Your data", "chats": {"about": "Chats", "list": [chat]}}, indent=1)
    )
    assert loaded.counts == Counts(exact=6, skipped=1)


def test_flickr_in_the_call_that_it_is_wrapped_in_by_default(tmp_path):
    content = f"jsonFlickrApi({(CASES / 'flickr_api.json').read_text()})"
    assert load(tmp_path, content)[0].counts == Counts(exact=6)


def test_a_boost_on_mastodon(tmp_path):
    toot = {
        "id": "1",
        "account": {"acct": "bo@example.org"},
        "content": "<p>fish &amp; chips</p><p>1 &lt; 2</p>",
    }
    boost = {"id": "2", "account": {"acct": "ann"}, "content": "", "reblog": toot}
    loaded, _ = load(tmp_path, as_lines([boost]))
    assert first(loaded, "user", "text", "is_retweet") == ["ann", "fish & chips\n1 < 2", True]


def test_a_flattened_table_is_read_as_its_source(tmp_path):
    names = [
        "uri",
        "author.createdAt",
        "author.handle",
        "embed.record.value.text",
        "record.createdAt",
        "record.text",
    ]
    row = [
        "at://a/b/c",
        "2023-01-02T03:04:05Z",
        "ann.example.org",
        "a far longer quoted post",
        "2024-05-18T19:01:10Z",
        "hi",
    ]
    loaded, _ = load(tmp_path, as_csv([names, row]))
    assert first(loaded, "user", "text", "time") == ["ann.example.org", "hi", MOMENT]


@pytest.mark.parametrize("mode", ["w", "w:gz", "cut"])
def test_a_tar_of_packed_json(tmp_path, mode):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w" if mode == "cut" else mode) as archive:
        for minute in range(3):
            packed = bz2.compress(as_lines([v1(minute), {"delete": {}}]).encode())
            member = tarfile.TarInfo(f"./2015/07/23/00/{minute:02}.json.bz2")
            member.size = len(packed)
            archive.addfile(member, io.BytesIO(packed))
    content = data.getvalue()[: 2 * 1024 + 600 if mode == "cut" else None]
    loaded, _ = load(tmp_path, content, "stream.tar" + ".gz" * (mode == "w:gz"))
    assert (len(loaded.tweets), loaded.counts.skipped) == (2 if mode == "cut" else 3, 3)


def test_the_profile_location_has_one_name(tmp_path):
    table = as_csv([["text", "author.location"], ["some words", "Leeds"]])
    for content in (table, as_lines([v1(user={"id": 7, "location": "Leeds"})])):
        assert first(load(tmp_path, content)[0], "user_location") == ["Leeds"]


def test_a_stream_gives_the_same_tweets_in_parts(tmp_path):
    def day(n):
        return f"{13 if n == 0 else 1}/02/2020 10:00"

    table = [HEADER, *rows(16_000, time=day, lon=lambda n: 40.7, lat=lambda n: -73.9)]
    whole, _ = load(tmp_path, as_csv(row[1:] for row in table) + "broken\n")
    parts = list(stream_tweets(tmp_path / "tweets.csv", rows=4_000))
    assert len(parts) > 2 and max(len(part.tweets) for part in parts) < 10_000
    assert [list(chain(*columns)) for columns in zip(*map(essence, parts), strict=True)] == essence(whole)
    assert sum((part.counts for part in parts), Counts()) == whole.counts


def test_earlier_results_are_read_only_where_they_are_alone(tmp_path):
    own = [*HEADER, "precision", "is_retweet", "reply_to", "links"]
    (tmp_path / "out.csv").write_text(
        as_csv([["tweet_id", *own[1:]], *([*row, "exact", "", "", ""] for row in rows(3))])
    )
    (tmp_path / "skipped.csv").write_text("file,line,reason,content\na.csv,3,broken,some words\n")
    assert len(load_tweets(tmp_path).tweets) == 3
    (tmp_path / "raw.csv").write_text(CLEAN, "utf-8")
    assert load_tweets(tmp_path).counts == Counts(exact=12)


def test_a_mastodon_archive_gives_its_public_posts_only(tmp_path):
    actor, public = "https://example.org/users/ada", ["https://www.w3.org/ns/activitystreams#Public"]
    note = {
        "id": f"{actor}/statuses/112233",
        "published": "2024-05-18T19:01:10Z",
        "content": "<p>Lanterns</p>",
    }
    items = [
        {"type": "Announce", "actor": actor, "to": public, "object": "https://example.org/notes/1"},
        {"type": "Create", "actor": actor, "to": public, "cc": [], "object": note},
        {"type": "Create", "actor": actor, "to": [actor], "cc": [], "object": {**note, "content": "secret"}},
    ]
    (tmp_path / "outbox.json").write_text(json.dumps({"id": "outbox.json", "orderedItems": items}))
    (tmp_path / "actor.json").write_text(json.dumps({**note, "type": "Person", "name": "Ada"}))
    loaded = load_tweets(tmp_path)
    assert first(loaded, "tweet_id", "time", "user", "text") == ["112233", MOMENT, actor, "Lanterns"]
    assert (loaded.counts.read, loaded.counts.skipped) == (3, 2)


STATUS = {"id": "5", "created_at": "2024-05-18T19:01:10Z", "account": {"acct": "ada"}}
TELETHON = {"_": "Message", "id": 5, "date": "2024-05-18 19:01:10+00:00", "peer_id": {"channel_id": 9}}
PHOTO = {
    "id": "5",
    "owner": {"nsid": "1@N01", "username": "ada"},
    "title": {"_content": "Paper"},
    "description": {"_content": ""},
    "tags": {"tag": [{"raw": "lanterns"}]},
    "dates": {"posted": "1800000000", "taken": "2024-05-18 19:01:10"},
    "location": {"longitude": "-74.01", "latitude": "40.70", "accuracy": "11"},
}
RECORDS = {
    "Mastodon's stream": (
        {"event": "update", "payload": json.dumps({**STATUS, "content": "Paper <b>lanterns</b>"})},
        ["ada", "none"],
    ),
    "Telethon": (
        {**TELETHON, "message": "Paper lanterns", "from_id": {"user_id": 7},
         "media": {"geo": {"long": -74.01, "lat": 40.7}}},
        ["7", "exact"],
    ),
    "a channel in Telethon": ({**TELETHON, "message": "Paper lanterns", "from_id": None}, ["9", "none"]),
    "VK, which is no Telegram": (
        {"id": 5, "from_id": 7, "date": MOMENT, "text": "Paper lanterns",
         "geo": {"coordinates": "40.7 -74.01"}},
        ["7", "exact"],
    ),
    "a Bluesky repository": (
        {"uri": "at://did:plc:ada/app.bsky.feed.post/3k",
         "value": {"text": "Paper lanterns", "createdAt": "2024-05-18T19:01:10Z"}},
        ["did:plc:ada", "none"],
    ),
    "a photo's details": ({"photo": PHOTO, "stat": "ok"}, ["ada", "place"]),
    "Reddit": (
        {"title": "Paper", "selftext": "lanterns", "author": "ada", "created_utc": MOMENT}, ["ada", "none"],
    ),
    "YFCC100M with names": (
        {"photoid": 5, "uid": "1@N01", "unickname": "ada", "datetaken": "2024-05-18 19:01:10.0",
         "title": "Paper+lanterns", "usertags": "", "longitude": -74.01, "latitude": 40.7, "accuracy": 12},
        ["ada", "place"],
    ),
    "CrowdTangle": (
        {"Page Name": "Harbour News", "User Name": "", "Page Created": "2010-01-01 10:00:00",
         "Followers at Posting": 5, "Post Created": "2024-05-18 15:01:10 EDT", "Message": "Paper lanterns",
         "Description": "The summary of a linked page"},
        ["Harbour News", "none"],
    ),
}  # fmt: skip


@pytest.mark.parametrize("source", RECORDS)
def test_a_post_of_each_further_source(tmp_path, source):
    record, expected = RECORDS[source]
    content = as_csv([record, record.values()]) if source == "CrowdTangle" else as_lines([record])
    found = first(load(tmp_path, content)[0], "time", "text", "user", "precision")
    assert found == [MOMENT, "Paper lanterns", *expected]


def test_a_bluesky_thread_is_read_up_and_down(tmp_path):
    def view(text, **others):
        return {
            "post": {"uri": f"at://did:plc:ada/app.bsky.feed.post/{text}", "record": {"text": text}},
            **others,
        }

    thread = view("c", parent=view("b", parent=view("a")), replies=[view("d", replies=[view("e")])])
    assert sorted(load(tmp_path, as_lines([{"thread": thread}]))[0].columns["text"]) == list("abcde")
