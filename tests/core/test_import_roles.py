"""Columns are judged by their values as well as their names, and a doubt is never kept quiet."""

import json
import random

import pytest

from tweet_atlas.core.importing.settings import DateOrder, Precision
from tweet_atlas.core.importing.values.times import OpenDateOrder
from tweet_files import HEADER, as_csv, first, load, rows

MOMENT = 1_716_058_870


def table(folder, count=60, without=(), settings=None, **columns):
    names = list(dict.fromkeys([*HEADER, *columns]))
    kept = [at for at, name in enumerate(names) if name not in without]
    content = as_csv([row[at] for at in kept] for row in [names, *rows(count, **columns)])
    return load(folder, content, **(settings or {}))


def code(n):
    return f"{random.Random(n).getrandbits(64):016x}"


@pytest.mark.parametrize(
    "name", ["account_name", "user_hash", "AuthorKey", "id_usuario", "owner", "anon_user"]
)
def test_an_author_under_any_usual_name(tmp_path, name):
    loaded, _ = table(
        tmp_path, without=["user"], rev=code, user_followers=lambda n: n % 9, **{name: lambda n: code(n % 9)}
    )
    assert (loaded.roles["user"], loaded.report.doubts) == (name, [])


def test_a_value_that_differs_in_every_row_is_no_author(tmp_path):
    assert "user" not in table(tmp_path, without=["user"], rev=code)[0].roles
    assert (
        table(tmp_path, without=["user"], uid=code, user_hash=lambda n: code(n % 9))[0].roles["user"]
        == "user_hash"
    )


@pytest.mark.parametrize(
    ("columns", "doubt"),
    [
        ({"wie": lambda n: f"name{n % 9}"}, '"wie" is taken as the author by its values alone'),
        (
            {"a": lambda n: f"name{n % 9}", "b": lambda n: f"other{n % 8}"},
            '"a" is taken as the author, but "b"',
        ),
        ({"origem_id": lambda n: n % 9}, 'No author was taken, but "origem_id"'),
    ],
)
def test_a_doubt_about_the_author_comes_first(tmp_path, columns, doubt):
    loaded, log = table(tmp_path, without=["user"], **columns)
    assert log.startswith(doubt) and loaded.report.doubts == log.splitlines()[:1]
    assert not table(tmp_path, without=["user"], settings={"user_column": "-"}, **columns)[0].report.doubts


def test_the_date_of_an_account_is_not_the_time(tmp_path):
    joined = {"created_at": lambda n: f"201{n % 5}-01-02 03:04:05"}
    assert table(tmp_path, **joined)[0].roles["time"] == "time"
    assert table(tmp_path, **joined, text=lambda n: f"same words {n // 20}")[0].roles["time"] == "time"
    assert "date of an account" in table(tmp_path, without=["time"], **joined)[0].report.doubts[0]


def test_an_id_that_stands_for_several_posts_is_not_the_id(tmp_path):
    loaded, _ = table(tmp_path, id=lambda n: 1791800000000000586 + n // 4)
    assert "id" not in loaded.roles and len(set(loaded.columns["tweet_id"])) == 60


def test_two_columns_of_prose_are_asked_about(tmp_path):
    loaded, _ = table(
        tmp_path,
        without=["text"],
        een=lambda n: f"some words on thing {n}",
        twee=lambda n: f"other words on it {n}",
    )
    assert "TEXT_COLUMN" in loaded.report.doubts[0]


def test_the_report_says_what_came_from_where(tmp_path):
    loaded, _ = table(tmp_path, without=["time"], settings={"text_column": "5"}, wann=lambda n: MOMENT + n)
    assert loaded.report.taken[:3] == [
        ("Text", "text", "your choice"),
        ("Time", "wann", "its values"),
        ("Author", "user", "its name"),
    ]


@pytest.mark.parametrize(
    ("day", "clock", "seconds"),
    [
        ("2024-05-18", "1901", -10),
        ("2024-05-18", "19", -70),
        ("2024-05-18", "19.01", -10),
        ("2024-05-18", "19h01", -10),
        ("2024-05-18", "7 PM", -70),
        ("2024-05-18", "下午 7:01:10", 0),
        ("2024-05-18", "0.792476852", 0),
        ("2024-05-18", "1899/12/30 19:01:10", 0),
        ("2024-05-18 00:00:00", "19:01:10", 0),
        ("20240518", "190110", 0),
        ("45430", "19:01:10", 0),
    ],
)
def test_a_clock_column_in_any_spelling(tmp_path, day, clock, seconds):
    assert first(load(tmp_path, f"date,time,text\n{day},{clock},some words\n")[0], "time") == [
        MOMENT + seconds
    ]


def test_a_clock_in_three_columns(tmp_path):
    assert first(
        load(tmp_path, "date,hour,minute,second,text\n2024-05-18,19,1,10,some words\n")[0], "time"
    ) == [MOMENT]


@pytest.mark.parametrize(
    ("clock", "said"),
    [("evening", "stand at midnight"), ("7 o'clock", "7 o'clock"), ("", "stand at midnight")],
)
def test_a_clock_that_is_not_understood_is_named(tmp_path, clock, said):
    assert said in load(tmp_path, f"date,time,text\n2024-05-18,{clock},some words\n")[1]


@pytest.mark.parametrize(
    "columns",
    [
        {"gps": lambda n: n < 10},
        {"geo_source": lambda n: "coordinates" if n < 10 else "user_location"},
        {"is_centroid": lambda n: int(n >= 10)},
        {"accuracy_m": lambda n: 8 if n < 10 else 5000},
    ],
)
def test_a_column_that_says_how_exact_a_position_is(tmp_path, columns):
    assert table(tmp_path, **columns)[0].columns["precision"].tolist() == ["exact"] * 10 + ["place"] * 50


@pytest.mark.parametrize("prefix", ["city_", "user_", "centroid_", "place."])
def test_coordinates_that_are_named_after_a_place(tmp_path, prefix):
    columns = {f"{prefix}lat": lambda n: 40.7 + n / 100, f"{prefix}lng": lambda n: -74.0}
    assert table(tmp_path, without=["lon", "lat"], **columns)[0].counts.place == 60


@pytest.mark.parametrize("name", ["user_location", "city"])
def test_positions_that_follow_from_a_name_are_places(tmp_path, name):
    named = {"user": lambda n: f"author{n}", name: lambda n: f"Town {n % 6}"}
    looked_up = {"lon": lambda n: -74 + n % 6, "lat": lambda n: 40}
    assert table(tmp_path, **named)[0].counts.exact == 60
    assert table(tmp_path, **named, **looked_up)[0].counts.place == 60
    assert (
        table(tmp_path, **named, **looked_up, settings={"precision": Precision.EXACT})[0].counts.exact == 60
    )
    assert table(tmp_path, **named, lon=lambda n: -74, lat=lambda n: 40)[0].counts.exact == 60, "one stadium"


def test_check_ins_at_named_venues_stay_exact(tmp_path):
    spots = {"user": lambda n: f"author{n}", "lon": lambda n: -74 + n % 3, "lat": lambda n: 40}
    assert table(tmp_path, **spots, location=lambda n: f"Noodle House {n % 3}")[0].counts.exact == 60
    assert (
        table(tmp_path, **spots, location=lambda n: ("Newark", "Trenton", "Albany")[n % 3])[0].counts.place
        == 60
    )


CITIES = {
    "Barcelona": (2.17, 41.38), "Rome": (12.5, 41.9), "Istanbul": (28.98, 41.01), "Moscow": (37.62, 55.75),
    "Amsterdam": (4.9, 52.37), "Nairobi": (36.82, -1.29), "Cairo": (31.24, 30.04), "Riyadh": (46.72, 24.69),
}  # fmt: skip


@pytest.mark.parametrize("city", CITIES)
def test_swapped_axes_are_told_by_where_people_live_or_asked_about(tmp_path, city):
    lon, lat = CITIES[city]
    right, log = table(tmp_path, lon=lambda n: lon, lat=lambda n: lat)
    assert first(right, "lon") == [lon] and "swapped" not in log and not right.report.doubts
    swapped, log = table(tmp_path, lon=lambda n: lat, lat=lambda n: lon)
    if city in ("Cairo", "Riyadh"):
        assert first(swapped, "lon") == [lat] and "other order is plausible" in swapped.report.doubts[0]
    else:
        assert first(swapped, "lon") == [lon] and "swapped" in log


def test_points_at_sea_either_way_stay_as_named(tmp_path):
    assert first(table(tmp_path, lon=lambda n: -30, lat=lambda n: 40)[0], "lon") == [-30]


@pytest.mark.parametrize(
    ("crs", "pair"),
    [("GCJ-02", (116.41024449916938, 39.91640428150164)), ("bd09", (116.41662724378733, 39.922699552216216))],
)
def test_the_offsets_of_china_are_undone(tmp_path, crs, pair):
    """The pairs are what the coordtransform package gives for 116.404, 39.915."""
    loaded, _ = table(tmp_path, settings={"crs": crs}, lon=lambda n: pair[0], lat=lambda n: pair[1])
    assert first(loaded, "lon", "lat") == pytest.approx([116.404, 39.915], abs=2e-6)


@pytest.mark.parametrize(
    ("role", "columns"),
    [
        ("text", {"content": lambda n: f"quite other words on {n}"}),
        (
            "time",
            {"timestamp": lambda n: f"2016-01-01 10:00:{n:02}"},
        ),
        ("author", {"user": lambda n: f"coder{n % 2}", "author": lambda n: f"name{n % 9}"}),
        ("author", {"user": code, "pid": lambda n: f"name{n % 17}"}),
    ],
)
def test_usual_names_that_fit_alike_and_disagree_are_a_doubt(tmp_path, role, columns):
    (doubt,) = table(tmp_path, **columns)[0].report.doubts
    assert f"is taken as the {role}, but" in doubt


def test_two_spellings_of_one_value_are_no_doubt(tmp_path):
    twins = {
        "content": lambda n: f"A few words about thing {n}, and more",
        "timestamp": lambda n: 1_437_645_600 + 7200 + n,
        "user_id": lambda n: 900 + n % 5,
    }
    assert table(tmp_path, **twins)[0].report.doubts == []


@pytest.mark.parametrize(
    "parts",
    [
        {"year": 2024, "month": 5, "day": 18, "hour": 19, "minute": 1, "second": 10},
        {"Year": "2024.0", "Month": "5.0", "Day": "18.0", "clock": "19:01:10"},
        {"año": 2024, "mes": "mayo", "día": 18, "hora": "19:01:10"},
        {"date": "2024-05-18", "clock": "07:01:10", "am_pm": "PM"},
        {"date": "2024-05-18", "clock": "07:01:10 PM", "am_pm": "PM"},
        {"date": "2024-05-18", "clock": "21:01:10", "timezone": "+0200"},
        {"date_utc": "2024-05-18 19:01:10", "timezone": "+0200"},
        {"wann": "18/05/2024", "genau": "19.01.10"},
        {"дата": "18 мая 2024 г. 19:01:10"},
        {"indexed_at": "2024-05-18T19:01:10Z"},
        {"date": "2024-05-18T19:01:10Z", "year": 1999, "month": 1, "day": 2},
    ],
)
def test_a_time_is_joined_from_its_parts(tmp_path, parts):
    columns = {name: lambda n, cell=cell: cell for name, cell in parts.items()}
    loaded, log = table(tmp_path, count=3, without=["time"], **columns)
    assert first(loaded, "time") == [MOMENT] and "No time column" not in log and not loaded.report.doubts


@pytest.mark.parametrize(
    ("cells", "doubt"),
    [
        ({"date": "2024-05-18", "hour": "evening"}, '"hour" is not used as the time of day'),
        ({"date": "18 toukokuuta 2024"}, '"date" is not used as the time, with values such as "18 touko'),
        ({"scraped": "2024-05-18 19:01"}, '"scraped" is not used as the time'),
        ({"date": "18/05/2567 19:01"}, "or in the future"),
    ],
)
def test_a_time_that_is_not_understood_is_named(tmp_path, cells, doubt):
    columns = {name: lambda n, cell=cell: cell for name, cell in cells.items()}
    assert doubt in table(tmp_path, without=["time"], **columns)[0].report.doubts[0]


def test_a_year_may_stand_before_a_named_month(tmp_path):
    with pytest.raises(OpenDateOrder, match="the day or the year"):
        table(tmp_path, time=lambda n: f"24-May-{18 + n % 3} 19:01:10")
    for order in (DateOrder.DETECT, DateOrder.MONTH_FIRST):
        dates = {"time": lambda n: f"{18 + n % 3}-May-24 19:01:10"}
        assert first(table(tmp_path, settings={"date_order": order}, **dates)[0], "time") == [MOMENT]


@pytest.mark.parametrize(
    ("name", "cell"), [("geo_level", "city"), ("geotag_type", "user_location"), ("accuracy", 25_000)]
)
def test_a_column_that_tells_of_a_coarse_position_under_any_name(tmp_path, name, cell):
    assert table(tmp_path, **{name: lambda n: cell})[0].counts.place == 60


def test_many_authors_on_few_points_are_a_doubt(tmp_path):
    towns = {"user": code, "lon": lambda n: -74.01 - n % 3, "lat": lambda n: 40.71}
    assert table(tmp_path, **towns)[0].report.doubts[0].startswith("60 authors share only 3 points")
    assert not table(tmp_path, settings={"precision": Precision.EXACT}, **towns)[0].report.doubts
    named = table(tmp_path, ciudad=lambda n: ["Newark", "Allentown", "Harrisburg"][n % 3], **towns)[0]
    assert named.counts.place == 60 and not named.report.doubts


def test_a_longer_text_under_an_unknown_name_does_not_win_in_silence(tmp_path):
    texts = {"eigen": lambda n: f"my own words on {n}", "fremd": lambda n: f"{'so many words ' * 4}{n}"}
    assert '"eigen" fits as well' in table(tmp_path, without=["text"], **texts)[0].report.doubts[0]


@pytest.mark.parametrize("name", ["geo.place_type", "location.objectType"])
def test_the_kind_of_a_tagged_place_does_not_make_a_point_coarse(tmp_path, name):
    assert table(tmp_path, **{name: lambda n: "city"})[0].counts.exact == 60


def test_two_time_columns_that_are_never_filled_together(tmp_path):
    halves = {
        "time": lambda n: "2024-05-18T19:01:10Z" * (n % 2),
        "date": lambda n: "2024-05-18T19:01:10Z" * (1 - n % 2),
    }
    assert '"date" fits as well' in table(tmp_path, **halves)[0].report.doubts[0]


def same(**cells):
    return {name: lambda n, cell=cell: cell for name, cell in cells.items()}


@pytest.mark.parametrize(
    "cells",
    [
        {"y": 34.6, "a": "S", "x": 58.4, "b": "W"},
        {"y": 34.6, "x": 58.4, "a": "South", "b": "west"},
        {"GPSLatitudeRef": "S", "GPSLongitudeRef": "W", "GPSLatitude": 34.6, "GPSLongitude": -58.4},
        {"y": 34.6, "x": 58.4, "hemisphere": "SW"},
        {"y": -34.6, "x": 58.4, "E/W": "W"},
        {"city_lat": 34.6, "NS": "S", "city_lon": 58.4, "EW": "W"},
    ],
)
def test_hemispheres_in_columns_of_their_own(tmp_path, cells):
    loaded, _ = table(tmp_path, count=3, without=["lon", "lat"], **same(**cells))
    assert (first(loaded, "lon", "lat"), loaded.report.doubts) == ([-58.4, -34.6], [])


def test_each_row_has_its_own_hemisphere_and_a_lone_letter_is_a_doubt(tmp_path):
    loaded, _ = table(tmp_path, count=2, lat_dir=lambda n: "NS"[n])
    assert loaded.tweets.lat.tolist() == [40.71, -40.711]
    loaded, _ = table(tmp_path, count=2, verificado=lambda n: "NS"[n])
    assert loaded.tweets.lat.min() > 0 and '"verificado" may give the hemisphere' in loaded.report.doubts[0]


def test_each_row_has_its_own_zone(tmp_path):
    times = ["2024-05-18 21:01:10", "2024-05-18 15:01:10", "2024-05-18T19:01:10Z", "2024-05-18 19:01:10"]
    zones = ["Europe/Amsterdam", "America/New_York", "Asia/Tokyo", ""]
    loaded, _ = table(tmp_path, count=4, time=times.__getitem__, time_zone=zones.__getitem__)
    assert loaded.columns["time"].tolist() == [MOMENT] * 4
    assert loaded.report.doubts == ['Times in "time" are taken as UTC where "time_zone" is empty.']


@pytest.mark.parametrize(
    ("cells", "asks"),
    [
        ({"date": "2024-05-18", "clock": "21:01:10", "tz": "Europe/Amsterdam"}, False),
        ({"date": "45430.87581019", "tz": "Europe/Amsterdam"}, False),
        ({"local_time": "2024-05-18 21:01:10", "zone": "Europe/Amsterdam", "followers": 3}, False),
        ({"created_at": "Sat May 18 19:01:10 +0000 2024", "time_zone": "Europe/Amsterdam"}, False),
        ({"date": MOMENT, "time_zone": "Europe/Amsterdam"}, False),
        ({"date_utc": "2024-05-18 19:01:10", "time_zone": "Europe/Amsterdam"}, False),
        ({"created_at": "2024-05-18 19:01:10", "time_zone": "UTC"}, False),
        ({"created_at": "2024-05-18 19:01:10", "time_zone": "Europe/Amsterdam"}, True),
        ({"date": "2024-05-18 19:01:10", "time_zone": "Europe/Amsterdam", "followers": 3}, True),
        ({"date": "2024-05-18 19:01:10", "user_time_zone": "Europe/Amsterdam"}, True),
        ({"date": "2024-05-18 19:01:10", "time_zone": "Pacific Time (US & Canada)"}, True),
    ],
)
def test_a_column_of_zones_shifts_only_local_times(tmp_path, cells, asks):
    loaded, _ = table(tmp_path, count=3, without=["time"], **same(**cells))
    assert first(loaded, "time") == [MOMENT]
    assert ["author's profile" in doubt for doubt in loaded.report.doubts] == [True] * asks


@pytest.mark.parametrize("day", ["24.05.18", "24-May-18"])
def test_one_day_that_may_have_the_year_first_is_a_doubt(tmp_path, day):
    times = {"time": lambda n: f"{day} 19:{n + 1:02}:10"}
    assert "are read day first" in table(tmp_path, count=9, **times)[0].report.doubts[0]
    told, _ = table(tmp_path, count=9, settings={"date_order": DateOrder.YEAR_FIRST}, **times)
    assert (first(told, "time"), told.report.doubts) == ([MOMENT], [])
    for clear in (lambda n: f"{24 + n % 2}.05.18 19:01", lambda n: "18.05.18 19:01"):
        assert not table(tmp_path, time=clear)[0].report.doubts


@pytest.mark.parametrize("printed", [repr, json.dumps])
def test_telegram_flattened_to_a_table(tmp_path, printed):
    tag = {"type": "hashtag", "text": "#lanterns"}
    texts = [printed(["It's on ", tag, ""]), printed([tag, " again"]), "[1, 2]", "[video] lanterns"]
    times = same(date="2024-05-18T22:01:10", date_unixtime=MOMENT)
    loaded, _ = table(tmp_path, count=4, without=["time"], text=texts.__getitem__, **times)
    assert loaded.columns["text"].tolist() == ["It's on #lanterns", "#lanterns again", *texts[2:]]
    assert first(loaded, "time") == [MOMENT]
