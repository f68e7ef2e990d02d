"""Finding place names in texts, and placing posts by them."""

import csv

import numpy as np
import pytest
import shapely

from support import real_data
from tweet_atlas.core.errors import Cancelled, TweetAtlasError
from tweet_atlas.core.places.gazetteer import PlaceKind, on_sphere
from tweet_atlas.core.places.geoparsing import Geoparser
from tweet_atlas.core.places.locator import locate_tweets
from tweet_atlas.core.places.mentions import find_mentions
from tweet_atlas.core.places.own_places import OwnPlaces
from tweet_atlas.core.places.settings import LocateSettings
from tweet_atlas.core.progress import Progress
from tweet_atlas.core.tweets import Tweets


def places_in(*texts, **options):
    return find_mentions(texts, geoparser=Geoparser(**options)).place.tolist()


def posts(*texts):
    return Tweets(np.full(len(texts), np.nan), np.full(len(texts), np.nan), text=np.array(texts, object))


@pytest.mark.parametrize(
    ("text", "name", "town"),
    [
        ("😀😀 Flooding in São Paulo tonight", "São Paulo", "São Paulo"),
        ("flooding in houston right now", "houston", "Houston"),
        ("So sad #PrayForBeirut", "Beirut", "Beirut"),
        ("So sad #prayforgreece", "greece", "Greece"),
        ("geen stroom in diemen vandaag", "diemen", "Diemen"),
        ("Hochwasser in München, die Keller sind voll", "München", "Munich"),
        ("İstanbul'da deprem oldu", "İstanbul", "Istanbul"),
        ("Сильный снег в Москве", "Москве", "Moscow"),
        ("熊本で地震がありました", "熊本", "Kumamoto"),
        ("郑州暴雨，很多地方被淹", "郑州", "Zhengzhou"),
        ("서울에 비가 많이 와요", "서울", "Seoul"),
        ("أمطار غزيرة بالرياض", "بالرياض", "Riyadh"),
        ("قصف في غزة الليلة", "غزة", "Gaza"),
        ("渋谷駅で火事だって", "渋谷", "Shibuya"),
        ("Flash floods in Jordan today", "Jordan", "Jordan"),
        ("Snow on Long Island", "Long Island", "Long Island"),
        ("मुंबई में भारी बारिश", "मुंबई", "Mumbai"),
        ("น้ำท่วมที่เชียงใหม่", "เชียงใหม่", "Chiang Mai"),
    ],
)
def test_names_are_found_in_any_script(text, name, town):
    found = find_mentions([text])
    assert found.name.tolist() == [name]
    assert found.place[0].split(", ")[0] == town


@pytest.mark.parametrize(
    "text",
    [
        "Hurricane Harvey is getting stronger #Harvey #HurricaneHarvey",
        "Reading a nice book on my mobile",
        "Jordan is the best ever, ask Chad",
        "Corona is everywhere now",
        "all the best #INDvPAK",
        "Long day, and it is not over",
        "see https://example.org/london and @paris_texas",
        "我今天很开心，大家一起来吃饭",
        "今日はとても楽しかった、明日も学校です",
        "",
        "\ud83d #",
    ],
)
def test_other_words_are_no_places(text):
    assert places_in(text) == []


def test_namesakes_are_settled_by_size_post_collection_positions_and_area():
    assert places_in("Power is out in Paris") == ["Paris, Île-de-France, France"]
    assert places_in("Power is out in Paris, TX")[0] == "Paris, Texas, United States"
    assert [place.split(",")[0] for place in places_in("Storms in Kansas, Oklahoma")] == [
        "Kansas",
        "Oklahoma",
    ]

    post, there = "Roads are closed in Birmingham", "Birmingham, Alabama, United States"
    assert places_in(post) == ["Birmingham, England, United Kingdom"]
    around = [f"Storm damage in {town}" for town in ("Tuscaloosa", "Alabama", "Huntsville", "Bessemer, AL")]
    assert places_in(post, *around)[0] == there
    assert places_in(post, positions=(np.full(50, -86.8), np.full(50, 33.4))) == [there]
    assert places_in(post, area=shapely.box(-88, 31, -85, 35)) == [there]
    assert places_in("Thinking of all in Tokyo", area=shapely.box(-88, 31, -85, 35)) == ["Tokyo, Japan"]


def test_a_state_wins_over_a_country_among_its_neighbours():
    post = "Tornado warning in Georgia"
    assert places_in(post, "Storms in Alabama", "Hail in Tennessee")[0] == "Georgia, United States"
    assert places_in(post, "Storms in Tbilisi", "Hail in Armenia")[0] == "Georgia"
    assert places_in("Earthquake in Mexico", "Damage in Puebla", "Help for Oaxaca")[0] == "Mexico"


def test_own_places_win_and_ignored_names_are_passed_over():
    street = [
        shapely.LineString([(-83.2, 42.44), (-83.1, 42.44)]),
        shapely.LineString([(-83.1, 42.44), (-83, 42.44)]),
    ]
    own = OwnPlaces([*street, shapely.Point(-83.05, 42.34)], ["8 Mile Road", "8 Mile Road", "Dublin"])
    found = find_mentions(["8 mile road is under water", "Meet me at Dublin"], geoparser=Geoparser(own))
    assert found.kind.tolist() == [PlaceKind.OWN] * 2
    assert found.place[1] == "Dublin, Michigan, United States"
    assert found.uncertainty[0] > 8000 and found.uncertainty[1] == 50

    texts = "We are in Houston", "We are in Chicago fire season", "We are in Chicago"
    assert places_in(*texts, ignore=["HOUSTON", "Chicago Fire"]) == ["Chicago, Illinois, United States"]
    assert LocateSettings(ignore=" Irma; Paris Hilton,\n").ignored_names == ["Irma", "Paris Hilton"]


def test_a_post_takes_its_narrowest_place_then_its_profile_and_never_moves():
    texts = ["Floods across Texas, worst in Houston", "What a day", "What a day", "Snow in Chicago", "Hm"]
    lon, lat = np.array([[np.nan] * 3 + [5.0, 6.0], [np.nan] * 3 + [52.0, 53.0]])
    tweets = Tweets(lon, lat, text=texts, uncertainty=[0, 0, 0, 0, 900])
    located = locate_tweets(
        tweets, profiles=np.array(["Boston", "Akron, OH", "the moon", "Boston", None], object)
    )
    assert located.precision.tolist() == ["text", "profile", "none", "exact", "place"]
    assert located.tweets.lon == pytest.approx([-95.36, -81.52, np.nan, 5, 6], abs=0.02, nan_ok=True)
    assert 10_000 < located.tweets.uncertainty[0] < 50_000
    assert located.tweets.uncertainty[3:].tolist() == [0, 900]
    assert located.mentions.name.tolist() == ["Texas", "Houston", "Chicago"]
    assert np.isnan(tweets.lon[0])


def test_order_and_copies_change_nothing_across_chunks():
    random = np.random.default_rng(0)
    words = ["in", "Paris", "Texas", "the", "Springfield", "near", "Utrecht", "rain", "#NYC", "東京", ","]
    texts = np.array([" ".join(random.choice(words, 7)) for _ in range(6000)], object)
    order = random.permutation(np.tile(np.arange(len(texts)), 2))
    first, second = locate_tweets(posts(*texts)), locate_tweets(posts(*texts[order]))
    assert first.count("text") > 1000
    np.testing.assert_array_equal(first.tweets.lon[order], second.tweets.lon)


def test_nothing_to_read_is_refused_and_cancel_stops():
    assert len(locate_tweets(posts()).mentions) == 0
    with pytest.raises(TweetAtlasError, match="no text"):
        locate_tweets(Tweets(np.zeros(1), np.zeros(1)))
    with pytest.raises(Cancelled):
        locate_tweets(posts("Paris"), progress=Progress(is_cancelled=lambda: True))


def test_dutch_towns_are_mostly_where_their_authors_were():
    with real_data("known/blackout.csv").open(encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines))
    found = find_mentions([row["text"] for row in rows])
    towns = found.take(np.flatnonzero(found.kind <= PlaceKind.TOWN))
    truth = on_sphere(*np.array([(row["lon"], row["lat"]) for row in rows], float)[towns.text].T)
    is_near = np.linalg.norm(truth - on_sphere(towns.lon, towns.lat), axis=1) < 25_000
    assert is_near.sum() > 3000 and is_near.mean() > 0.7
