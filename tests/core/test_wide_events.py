"""Events wider than a venue, coarse positions, and the traits of real data that pass for events."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from towns import DAY, HOUR, MIDNIGHT, Town

from tweet_atlas.core.events.finder import FindSettings, find_events
from tweet_atlas.core.events.result import Role
from tweet_atlas.core.events.uncertainty import rounding_error
from tweet_atlas.core.places.own_places import OwnPlaces
from tweet_atlas.core.reports.measures import Truth

FAR = 90_000


def country(**details):
    """Two towns, 90 km apart."""
    return Town(**details).daily("", 300, east=FAR, spread=3000)


def storm(town, name="storm", people=90, words=("flooded",), **details):
    details = {"spread": 3000, "hour": 14, "hours": 5, "share": 1, **details}
    return town.add(name, people, words=words, **details)


def f_measure(town, result, *names):
    return Truth(np.where(np.isin(town.truth, names), town.truth, "")).f_measure(result.event_id)


def test_a_flood_in_several_words_is_one_event_with_its_area_and_its_peak():
    town = storm(country(), words=["flood", "flooded", "flooding"])
    storm(town, people=30, words=["flooded"], hour=15, hours=0.2)
    result = find_events(town.tweets)
    (event,) = result.events
    assert f_measure(town, result, "storm") > 0.95
    assert (event.scale, event.part_of, event.relayed) == ("city", None, False)
    assert event.label.startswith("flood")
    # Nine in ten of a normal scatter lie within 2.15 standard deviations.
    assert event.radius_m == pytest.approx(2.15 * 3000, rel=0.2)
    assert (event.peak - MIDNIGHT - 3 * DAY) / HOUR == pytest.approx(15.1, abs=0.1)
    assert event.p_value < 1e-6
    assert shapely.contains_xy(event.footprint, [5 - 3000 / 71_700, 5 + 3000 / 71_700], 50).all()


def test_unlike_words_with_the_same_companions_are_one_event():
    town = country()
    for word in ("blackout", "outage"):
        for _ in range(50):
            storm(town, people=1, words=[f"{word} {town.rng.choice(['candles', 'darkness', 'trams', ''])}"])
    result = find_events(town.tweets)
    assert len(result.events) == 1
    assert f_measure(town, result, "storm") > 0.95


def test_the_same_word_two_days_later_or_in_another_town_is_another_event():
    town = storm(storm(country(), "first", day=1), "again", 40, day=3)
    storm(town.daily("", 300, east=-FAR, spread=3000), "elsewhere", 60, day=5, east=FAR)
    result = find_events(town.tweets)
    assert len(result.events) == 3
    assert f_measure(town, result, "first", "again", "elsewhere") > 0.95


def test_a_shelter_is_part_of_the_flood_and_a_concert_is_not():
    town = storm(country(), people=200).add("shelter", 20, hour=16, words=["flooded #shelter"], share=1)
    result = find_events(town.add("gig", 20, hour=16, east=1500, words=["#gig"]).tweets)
    flood, *parts = result.events
    assert {event.keywords[0]: event.part_of for event in parts} == {"#shelter": 1, "#gig": None}
    assert f_measure(town, result, "storm", "shelter", "gig") > 0.95
    assert flood.tweets == (result.event_id == 1).sum() + sum(part.tweets for part in parts if part.part_of)


def test_a_show_that_everyone_watches_is_everywhere():
    town = storm(storm(country(), words=["#finale"]), words=["#finale"], east=FAR)
    assert [event.scale for event in find_events(town.tweets).events] == ["everywhere"]


def test_good_morning_is_no_event():
    town = country().daily("", 60, hour=6, hours=2, spread=3000, words=["morning"], share=1)
    assert not find_events(town.tweets).events


def keyword_collection(by_day):
    town = Town(days=0)
    for day, people in enumerate(by_day):
        storm(town, "", people, ["earthquake"], day=day, hour=0, hours=24, spread=20_000)
    return town


def test_in_a_collection_by_keyword_the_volume_tells():
    town = keyword_collection([30] * 8)
    storm(town, "quake", 900, ["earthquake damn", "earthquake"], day=2, hours=2, spread=20_000)
    storm(town, "aftershock", 50, ["earthquake"], day=4, hours=0.5, spread=20_000)
    result = find_events(town.tweets)
    assert [(event.keywords[0], event.scale) for event in result.events] == [("earthquake", "region")] * 2
    assert f_measure(town, result, "quake", "aftershock") > 0.95


def test_a_collection_by_keyword_that_speeds_up_for_good_has_no_event():
    assert not find_events(keyword_collection([30] * 5 + [300] * 5).tweets).events


def test_tweets_with_only_a_town_count_at_its_scale():
    town = storm(country(), people=40)
    tweets = town.tweets
    centre = np.where(tweets.lon > 5.6, 5 + FAR / 71_700, 5)
    coarse = replace(tweets, lon=centre, lat=np.full(len(tweets), 50), uncertainty=np.full(len(tweets), 8000))
    result = find_events(coarse)
    assert [(event.scale, event.radius_m) for event in result.events] == [("city", 8000)]
    assert f_measure(town, result, "storm") == 1
    assert Role.EXCLUDED not in result.role
    assert result.events[0].footprint.bounds[3] == pytest.approx(50 + 8000 / 111_200, abs=0.002)


def test_a_tweet_with_only_a_country_is_in_no_event_of_one_town():
    town = storm(storm(country()), "vague", 10)
    result = find_events(replace(town.tweets, uncertainty=np.where(town.truth == "vague", 400_000, 0)))
    assert not result.event_id[town.truth == "vague"].any()
    assert result.events[0].scale == "city"


@pytest.mark.parametrize("words", [[], ["@ Utrecht"]])
def test_a_towns_pin_is_no_venue(words):
    town = country().daily("pin", 100, hour=0, hours=24, spread=0, words=words)
    tweets = town.add("parade", 30, spread=0, words=["#parade"], share=1).tweets
    result = find_events(replace(tweets, lon=tweets.lon + 0.1214, lat=tweets.lat + 2.0908))
    assert [(event.label, event.scale) for event in result.events] == [("#parade", "city")]
    assert not result.landmarks


def test_rounding_is_told_from_chance():
    lon, lat = np.random.default_rng(0).uniform(0, 20, (2, 30_000))
    assert not rounding_error(lon.round(3), lat.round(3)).any()
    assert not rounding_error(np.full(9, 5.0), np.full(9, 50.0)).any()
    lon[:500], lat[:500] = lon[:500].round(2).astype(np.float32), (lat[:500] / 10).round(2)
    error = rounding_error(lon, lat)
    assert error[:500] == pytest.approx(1112 / np.sqrt(2), abs=1)
    assert not error[500:].any()


@pytest.mark.parametrize(("hours", "events"), [(12, 1), (3, 3)])
def test_a_festivals_long_days_are_one_event_and_short_matches_are_not(hours, events):
    town = Town(days=12)
    for day in (3, 4, 5):
        town.add("", 60, day, hour=11, hours=hours, words=["#summer"])
    assert len(find_events(town.tweets).events) == events


def test_a_campus_on_weekdays_is_no_event():
    town = Town(days=14)
    for day in (0, 3, 4, 5, 6, 7, 10, 11, 12, 13):
        town.add("campus", 30, day, hour=9, hours=7, words=["#lecture"])
    assert not find_events(town.tweets).events


def test_a_district_where_collection_started_late_is_no_event():
    town = Town(days=10)
    for day in range(6, 10):
        town.add("", 150, day, hour=8, hours=15, east=9000, spread=1000, words=["eastside"], share=0.2)
        town.add("", 20, day, hour=8, hours=15, east=9000, words=["#EastMall"])
    assert not find_events(town.tweets).events


def test_a_crowd_alone_is_no_event_without_other_days():
    assert not find_events(Town(days=1).add("", 60, day=0).tweets).events


@pytest.mark.parametrize("spread", [0, 3000])
def test_many_accounts_that_post_one_text_are_no_event(spread):
    text = "Shocking secret about the harbour bridge that they hide from you https://example.org/a"
    assert not find_events(country().add("ring", 40, spread=spread, text=text).tweets).events


def test_job_adverts_are_no_event():
    town = country()
    for _ in range(30):
        title = town.chatter(town.rng)
        town.add(
            "",
            1,
            spread=0,
            hours=6,
            text=f"Can you recommend anyone for this #job {title} http://a.b #Hiring",
        )
    assert not find_events(town.tweets).events


def test_pagers_are_marked_and_come_after_what_people_witnessed():
    town = Town().add("gig", 6, words=["#gig"], share=1)
    for opening in ("PRIO 1", "P1", "Crews to", "ALERT", "Urgent", "Call", "Now", "Units to", "Code red"):
        town.add(
            "fire", 1, day=2, east=900, spread=0, hours=0.1, text=f"{opening} barn fire Millroad 67 unit 4"
        )
    gig, fire = find_events(town.tweets).events
    assert (gig.relayed, fire.relayed, fire.users) == (False, True, 9)
    assert fire.score <= gig.score


def test_a_label_is_never_only_a_tiny_word_or_part_of_one():
    assert "SF" not in find_events(Town().add("", 30, words=["SF"], share=1).tweets).events[0].label
    letters = list("的一是不了人我在有他这中大来上个到说们为子和你地出")
    town = Town(chatter=lambda rng: "".join(rng.choice(letters, 10)) + "北京" * (rng.random() < 0.3))
    for _ in range(30):
        town.add("", 1, text=f"{town.chatter(town.rng)}，北京马拉松")
    assert find_events(town.tweets).events[0].label == "北京马拉松"


def test_the_users_own_places_name_events():
    own = OwnPlaces(np.array([shapely.Point(5, 50)]), ["Old Mill"])
    assert find_events(Town().add("", 30, words=["#gig"]).tweets, places=own).events[0].place == "Old Mill"


def test_row_order_changes_no_wide_event():
    tweets = storm(country(), words=["flood", "flooded", "flooded basement"]).tweets
    order = np.random.default_rng(2).permutation(len(tweets))
    assert find_events(tweets.take(order)).events == find_events(tweets).events


def test_p_values_are_not_small_by_chance():
    loose = FindSettings(max_p_value=1, min_score=0)
    least = [
        min((event.p_value for event in find_events(country(seed=seed).tweets, loose).events), default=1)
        for seed in range(12)
    ]
    assert np.count_nonzero(np.array(least) <= 0.05) <= 1


@pytest.mark.parametrize("keywords", [["fire"], ["earthquake", "tremor", "sismo", "temblor"]])
def test_short_or_several_keywords(keywords):
    town = Town(days=0)
    for day in range(8):
        storm(town, "", 60, keywords, day=day, hour=0, hours=24, spread=20_000)
    result = find_events(storm(town, "burst", 300, keywords, hours=1, spread=20_000).tweets)
    assert len(result.events) == 1
    assert f_measure(town, result, "burst") > 0.95


def test_days_of_more_volume_are_an_event_only_if_they_have_a_place():
    assert not find_events(keyword_collection([30] * 4 + [300] + [30] * 4).tweets).events
    town = keyword_collection([30] * 14)
    for day in (5, 6, 7):
        storm(town, "local", 200, ["earthquake"], day=day, hour=8, hours=14, east=30_000)
    result = find_events(town.tweets)
    assert len(result.events) == 1
    assert f_measure(town, result, "local") > 0.9


def test_a_day_without_clock_times_is_no_surge_in_volume():
    tweets = keyword_collection([100] * 8).tweets
    time = np.where((tweets.time - MIDNIGHT) // DAY == 3, MIDNIGHT + 3 * DAY, tweets.time)
    assert not find_events(replace(tweets, time=time)).events


def test_a_disaster_where_nobody_tweets_on_other_days():
    town = storm(country(), people=40, words=["wildfire"], east=FAR / 2)
    assert f_measure(town, find_events(town.tweets), "storm") > 0.95


@pytest.mark.parametrize("words", [["гроза", "грозы", "грозу"], ["태풍", "태풍이"], ["outage", "blackout"]])
def test_other_forms_and_synonyms_with_the_same_course_are_one_event(words):
    town = storm(country(), people=240, words=words)
    assert f_measure(town, find_events(town.tweets), "storm") > 0.95


def test_the_event_comes_before_the_swearing():
    town = storm(country(), people=120, words=["shit earthquake", "shit tremor", "shit earthquake", "shit"])
    assert find_events(town.tweets).events[0].keywords[0] == "earthquake"


@pytest.mark.parametrize("spread", [20, 3000])
def test_a_ring_with_a_short_text_is_no_event(spread):
    assert not find_events(country().add("", 60, spread=spread, text="Vote Pedro #pedro").tweets).events


def test_a_fire_that_spills_over_a_venue_keeps_all_its_tweets():
    town = country().add("fire", 100, spread=900, words=["fire"], share=1)
    result = find_events(town.tweets)
    assert [event.scale for event in result.events] == ["district"]
    assert (result.event_id[town.truth == "fire"] == 1).all()


def test_a_stray_word_an_hour_before_does_not_date_the_event():
    town = storm(
        storm(country(), words=["flooded basement", "flooded"]), "", 1, ["basement"], hour=12.5, hours=0
    )
    assert (find_events(town.tweets).events[0].start - MIDNIGHT - 3 * DAY) / HOUR == pytest.approx(
        14, abs=0.2
    )
