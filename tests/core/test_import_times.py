"""Times in every usual spelling, against the standard library's reading."""

import time
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.importing.values.times import DateOrder, parse_times

MOMENT = datetime(2015, 7, 23, 0, 3, 9, tzinfo=timezone.utc).timestamp()
moments = st.datetimes(datetime(2006, 3, 21), datetime(2036, 1, 1)).map(lambda at: at.replace(microsecond=0))


@pytest.mark.parametrize(
    "text",
    [
        "2015-07-23T00:03:09Z",
        "2015-07-23T00:03:09.000Z",
        "2015-07-23 05:33:09+05:30",
        "2015-07-22 20:03:09 -0400",
        "2015/07/23 00:03:09+00",
        "20150723T000309Z",
        "20150723000309",
        "Thu Jul 23 00:03:09 +0000 2015",
        "Wed Jul 22 17:03:09 PDT 2015",
        "Do. Juli 23 02:03:09 MESZ 2015",
        "jeu. 23 juil. 2015 00:03:09",
        "Thu, 23 Jul 2015 00:03:09 GMT",
        "Thu Jul 23 2015 02:03:09 GMT+0200 (CEST)",
        "2015-07-23 02:03:09 CEST Thu",
        "2015-07-23 02:03:09 Europe/Paris",
        "7/23/15 12:03:09 AM",
        "23.07.2015 00:03:09",
        "2015年7月23日 0:03:09",
        "2015年7月23日 0時3分9秒",
        "2015. 7. 23. 오전 12:03:09",
        "23-07-2015 00.03.09",
        "1437609789",
        " 1437609789.0 ",
        "1437609789000",
        "1437609789000000000",
        "1.437609789E+09",
        "42208.0021875",
    ],
)
def test_each_spelling_gives_the_same_moment(text):
    assert parse_times([text]).tolist() == [MOMENT]


@pytest.mark.parametrize(
    "text",
    ["", "NA", "soon", "2015-02-30", "2015-07-23 25:00", "1.43761E+09", "12:30", "2015-07-23 nachm. 3:00"],
)
def test_what_is_no_time_is_nan(text):
    np.testing.assert_array_equal(parse_times([text, "1437609789"]), [np.nan, MOMENT])


@given(
    st.lists(st.tuples(moments, st.integers(-48, 56)), min_size=1),
    st.sampled_from(["%a %b %d %H:%M:%S %z %Y", "%Y-%m-%dT%H:%M:%S%z", "%d %B %Y %I:%M:%S %p %z"]),
)
def test_times_with_offsets_come_back(pairs, pattern):
    times = [at.replace(tzinfo=timezone(timedelta(minutes=15 * quarters))) for at, quarters in pairs]
    assert parse_times([at.strftime(pattern) for at in times]).tolist() == [at.timestamp() for at in times]


@given(
    st.lists(moments, min_size=1),
    st.sampled_from(["Europe/Madrid", "America/New_York", "Australia/Adelaide"]),
)
def test_local_times_follow_daylight_saving(times, zone):
    times = [at.replace(hour=max(at.hour, 4)) for at in times]
    expected = [at.replace(tzinfo=ZoneInfo(zone)).timestamp() for at in times]
    assert parse_times([str(at) for at in times], zone=zone).tolist() == expected


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone of a process cannot be changed here")
def test_the_zone_of_the_machine_plays_no_part(monkeypatch):
    with monkeypatch.context() as changed:
        changed.setenv("TZ", "Asia/Tokyo")
        time.tzset()
        read = parse_times(["2015-07-23 00:03:09", "1437609789"])
    time.tzset()
    assert read.tolist() == [MOMENT, MOMENT]


def test_one_late_date_settles_the_order_of_the_whole_column():
    dates = ["01/02/2020"] * 25_000
    assert parse_times([*dates, "13/02/2020"])[0] == parse_times(["2020-02-01"])[0]
    assert parse_times([*dates, "02/13/2020"])[0] == parse_times(["2020-01-02"])[0]


@pytest.mark.parametrize("dates", [["01/02/2020", "03/02/2020"], ["13/02/2020", "02/13/2020"]])
def test_an_open_order_is_not_guessed(dates):
    with pytest.raises(TweetAtlasError, match=r'"posted".*DATE_ORDER'):
        parse_times(dates, "posted")


def test_a_year_of_two_digits_comes_last_where_that_keeps_the_dates_together():
    assert (
        parse_times(["23/07/15", "24/07/15"]).tolist() == parse_times(["2015-07-23", "2015-07-24"]).tolist()
    )


def test_the_order_can_be_given():
    assert parse_times(["01/02/2020"], order=DateOrder.MONTH_FIRST) == parse_times(["2020-01-02"])


def test_a_zone_name_with_several_meanings_needs_time_zone():
    with pytest.raises(TweetAtlasError, match=r"IST.*TIME_ZONE"):
        parse_times(["2015-07-23 05:33:09 IST"])
    assert parse_times(["2015-07-23 05:33:09 IST"], zone="Asia/Kolkata") == MOMENT
    with pytest.raises(TweetAtlasError, match="Mars/Olympus"):
        parse_times([], zone="Mars/Olympus")


@given(st.lists(st.text("0123456789-/:.,+ TZJanpme\0²٣") | st.text()))
def test_no_text_breaks_the_parser(texts):
    assert len(parse_times(texts, zone="UTC", order=DateOrder.DAY_FIRST)) == len(texts)
