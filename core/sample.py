"""A synthetic festival week to try the plugin on. Every tweet, account, venue and act is made up."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

COLUMNS = ("id", "time", "user", "lon", "lat", "text", "region", "event", "is_local")

_FIRST_DAY = np.datetime64("2024-06-17T00:00:00")
_DAYS = 7
_RESIDENTS = 260
_EVERYDAY_TWEETS = 1_300


@dataclass(frozen=True)
class _City:
    region: str
    lon: float
    lat: float
    places: tuple[str, ...]


@dataclass(frozen=True)
class _Happening:
    """`east` and `north` are metres from the festival city's centre."""

    name: str
    hashtag: str
    phrases: tuple[str, ...]
    day: int
    hour: float
    east: float
    north: float
    people: int
    spread: float = 55


_CITIES = (
    _City("Utrecht", 5.121, 52.091, ("Lantern Wharf", "Heron Park", "Weavers Market", "Copper Bridge")),
    _City("Gelderland", 5.911, 51.985, ("Otter Quay", "Beacon Hill", "Millers Arcade", "Juniper Fields")),
    _City("Noord-Brabant", 5.478, 51.441, ("Foundry Square", "Kestrel Arena", "Tanners Lane", "Amber Baths")),
    _City("Overijssel", 6.094, 52.512, ("Plover Docks", "Clover Green", "Saddlers Hall", "Willow Lock")),
)
_HAPPENINGS = (
    _Happening("Opening parade", "#LanternParade",
               ("floats", "drummers", "giant puppets", "marching band"), 3, 17, -250, 650, 70, 90),
    _Happening("Jazz night", "#CanalJazz",
               ("saxophone solo", "trumpet", "swing quartet", "double bass"), 3, 20, 700, -550, 38),
    _Happening("Food market", "#StreetFood",
               ("dumplings", "tacos", "grilled corn", "food trucks"), 4, 12, -900, -450, 48),
    _Happening("Wine tasting", "#WineTasting",
               ("riesling", "sommelier", "vineyard stalls", "pinot noir"), 4, 12, -880, -440, 34),
    _Happening("Rock concert", "#PaperComets",
               ("guitar riff", "encore", "main stage", "mosh pit"), 4, 20, 1350, 750, 115, 70),
    _Happening("Bike protest", "#SafeStreets",
               ("cyclists", "banners", "protest ride", "bike lanes"), 5, 10, 150, -1250, 44, 80),
    _Happening("Boat race", "#DragonBoats",
               ("paddlers", "finish line", "rowing crews", "final heat"), 5, 14, -1400, 900, 56, 80),
    _Happening("Warehouse fire", "#DepotFire",
               ("smoke", "firefighters", "sirens", "flames"), 6, 8, 1700, -1100, 24, 70),
    _Happening("Fireworks", "#Fireworks",
               ("rockets", "grand finale", "golden sparks", "night sky"), 6, 21, 450, 1400, 90, 90),
)  # fmt: skip
_AT_EVENT = (
    "{a} and {b}", "Look at the {a}", "So much {a} here", "{a}, then {b}", "Right next to the {a}",
    "Wow, {a}",
)  # fmt: skip
_IN_POWER_CUT = (
    "Blackout in our street", "Another blackout?", "Whole block is dark, blackout", "No power here #blackout",
    "Power is out, looking for candles", "Traffic lights are dead in this blackout", "Lift stuck, no power",
    "Blackout, so no dinner", "Trams stopped by the blackout", "Power cut here too",
)  # fmt: skip
_AT_LANDMARK = (
    "View from the Old Tower",
    "Climbed the Old Tower",
    "Old Tower selfie",
    "So many steps up the Old Tower",
)
_ABOUT_PLACE = (
    "Roadworks at {} again, traffic is slow",
    "The council votes on the plan for {} tonight",
    "New bakery opening at {}",
    "Football match at {} this weekend",
    "Rain has flooded the path at {}",
    "Live music at {} next month",
)
_OPENINGS = (
    "Cannot stop thinking about", "Really need", "Finally done with", "No time for", "Dreaming of",
    "Tired of", "Talking about", "Forgot",
)  # fmt: skip
_SUBJECTS = (
    "coffee", "homework", "my inbox", "the laundry", "that series", "a holiday", "lunch", "the gym",
    "my phone", "this book", "the dishes", "some sleep", "my keys", "the meeting", "a haircut", "the cat",
    "breakfast", "exams",
)  # fmt: skip
_ENDINGS = ("", "", " today", " again", " right now", " haha", ", as usual", " 😴", " 🙂")

# Seconds into the week, author, metres east and north, text, event, whether it is about the place.
_Post = tuple[float, str, float, float, str, str, bool]


def write_sample(path: Path | str, seed: int = 0) -> None:
    """Write the sample as CSV. `event` and `is_local` hold the truth, for trying the evaluation tools."""
    rng = np.random.default_rng(seed)
    posts = [(city, post) for city in _CITIES for post in _everyday(city, rng)]
    posts += [(_CITIES[0], post) for source in (_events, _landmark, _bot, _power_cut) for post in source(rng)]
    posts.sort(key=lambda item: item[1][0])
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for number, (city, (seconds, user, east, north, text, event, is_local)) in enumerate(posts, 1):
            time = _FIRST_DAY + np.timedelta64(int(seconds), "s")
            lon, lat = city.lon + east / (111_320 * np.cos(np.radians(city.lat))), city.lat + north / 111_250
            position = f"{lon:.6f}", f"{lat:.6f}"
            writer.writerow([number, f"{time}Z", user, *position, text, city.region, event, int(is_local)])


def _account(city: _City, number: int) -> str:
    return f"synthetic_{_CITIES.index(city)}{number:03d}"


def _daytime(rng: np.random.Generator) -> float:
    return rng.integers(_DAYS) * 86_400 + rng.normal(14, 4) % 24 * 3600


def _everyday(city: _City, rng: np.random.Generator) -> Iterator[_Post]:
    for _ in range(_EVERYDAY_TWEETS * (2 if city is _CITIES[0] else 1)):
        is_local = rng.random() < 0.06
        if is_local:
            text = rng.choice(_ABOUT_PLACE).format(rng.choice(city.places))
        else:
            text = f"{rng.choice(_OPENINGS)} {rng.choice(_SUBJECTS)}{rng.choice(_ENDINGS)}"
        if rng.random() < 0.3:
            friends_city = city if rng.random() < 0.7 else _CITIES[rng.integers(len(_CITIES))]
            text = f"@{_account(friends_city, int(rng.integers(_RESIDENTS)))} {text}"
        east, north = rng.normal(0, 1500, 2)
        yield _daytime(rng), _account(city, int(rng.integers(_RESIDENTS))), east, north, text, "", is_local


def _events(rng: np.random.Generator) -> Iterator[_Post]:
    visitors = iter(rng.permutation(np.arange(_RESIDENTS, 1000)))
    for event in _HAPPENINGS:
        for _ in range(event.people):
            user = _account(_CITIES[0], next(visitors))
            for _ in range(1 + (rng.random() < 0.3)):
                a, b = rng.choice(event.phrases, 2, replace=False)
                text = rng.choice(_AT_EVENT).format(a=a, b=b).capitalize()
                text += f" {event.hashtag}" * (rng.random() < 0.75) + " #SyntheticFest" * (rng.random() < 0.1)
                east, north = rng.normal((event.east, event.north), event.spread)
                seconds = event.day * 86_400 + rng.normal(event.hour, 0.6) * 3600
                yield seconds, user, east, north, text, event.name, True


def _landmark(rng: np.random.Generator) -> Iterator[_Post]:
    for number in range(45 * _DAYS):
        east, north = rng.normal(0, 20, 2)
        seconds = number % _DAYS * 86_400 + rng.normal(13, 2) * 3600
        text = f"{rng.choice(_AT_LANDMARK)} #OldTower"
        yield seconds, f"synthetic_tourist{number}", east, north, text, "", True


def _bot(rng: np.random.Generator) -> Iterator[_Post]:
    for number in range(120):
        text = f"Now hiring: {rng.choice(('driver', 'cook', 'cleaner', 'clerk'))} wanted, apply today #jobs"
        yield 2 * 86_400 + 9 * 3600 + number * 120, "synthetic_jobs_bot", -1900, -1500, text, "", False


def _power_cut(rng: np.random.Generator) -> Iterator[_Post]:
    for number in rng.permutation(_RESIDENTS)[:85]:
        east, north = rng.normal(0, 1900, 2)
        seconds = 86_400 + 17.5 * 3600 + rng.exponential(2400)
        text = f"{rng.choice(_IN_POWER_CUT)}{rng.choice(_ENDINGS[:6])}"
        yield seconds, _account(_CITIES[0], int(number)), east, north, text, "Power cut", True
