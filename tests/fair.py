"""Made-up results to export: three events, two regions, and everything that must not get out."""

from dataclasses import replace

import numpy as np
import shapely

from tweet_atlas.core.events.result import Event
from tweet_atlas.core.maps.groups import Findings, LocalColumns
from tweet_atlas.core.tweets import Tweets

NOON = 1_718_971_200  # Friday 21 June 2024, 12:00 UTC
HOSTILE = '</script><img src=x onerror="window.ran=1"><!-- [% 6*7 %] $CURRENT_DATE {{ 6*7 }}'
SECRETS = ("visitor_", "hidden_friend", "624000000000", "52.091234")
LABELS = ("#Café Jazz, @hidden_friend", "#BoatRace, visitor_3", "<b>[% 6*7 %] $CURRENT_DATE")
TEXTS = (
    "Saxophone solo {} with @hidden_friend https://x.example/hidden_friend/status/624000000000000001",
    "Paddlers {} cheered on by visitor_3 at 52.091234,5.121234",
    HOSTILE + " {}",
)
SIZES = (30, 20, 10)


def event_findings(lon=5.12, lat=52.09):
    """The events lie 1 km and one day apart, among 200 other tweets."""
    random = np.random.default_rng(0)
    event = np.repeat([1, 2, 3, 0], [*SIZES, 200])
    spread = np.where(event > 0, 0.0003, 0.01)
    lons = (lon + 0.015 * np.maximum(event - 1, 0) + random.normal(0, spread) + 180) % 360 - 180
    lats = lat + random.normal(0, spread)
    time = NOON + np.where(event > 0, 86_400 * (event - 1) + 60 * np.arange(260), 900 * np.arange(260))
    texts = [
        TEXTS[number - 1].replace("{}", str(row)) if number else f"tea {row}"
        for row, number in enumerate(event)
    ]
    events = []
    for number, label in enumerate(LABELS, 1):
        rows = np.flatnonzero(event == number)
        outline = shapely.multipoints(np.column_stack([lons[rows], lats[rows]])).convex_hull
        keywords = (*label.split(", "), "fair")
        facts = (time[rows[0]], time[rows[-1]], len(rows), len(rows), 1.0, texts[rows[5]], outline)
        events.append(Event(number, label, keywords, *facts))
    return Findings(Tweets(lons, lats, time, texts, [f"visitor_{row}" for row in range(260)]), event, events)


def wide_findings():
    """Event 2 is city-wide, and holds 1 and district 6, which holds 3. 4 is relayed and 5 is everywhere."""
    findings = event_findings()
    jazz, boats, odd = findings.events
    event_id = np.repeat([1, 4, 3, 2, 6, 5, 0], [30, 20, 10, 60, 20, 40, 80])
    city = replace(boats, label="blackout", keywords=("blackout",), example="", tweets=120, users=120)
    outline = shapely.Point(5.12, 52.09).buffer(0.1)
    events = [
        replace(jazz, part_of=2, place="Wittevrouwen", peak=NOON + 600),
        replace(city, scale="city", radius_m=9000, footprint=outline, place="Utrecht area"),
        replace(odd, part_of=6),
        replace(boats, event_id=4, relayed=True),
        replace(city, event_id=5, label="final", scale="everywhere", footprint=outline.buffer(3)),
        replace(
            city, event_id=6, label="smoke", scale="district", radius_m=1500, part_of=2, tweets=30, users=30
        ),
    ]
    return replace(findings, event_id=event_id, events=events)


def local_findings():
    """North's three top tweets are about sport and South's about food, but for one."""
    tweets = event_findings().tweets
    region = np.array(["North", "South"] * 130, object)
    rank = np.arange(260) // 2 + 1

    def top(*values):
        return np.array([*values, *[""] * (260 - len(values))], object)

    return Findings(
        replace(tweets, lat=tweets.lat + (region == "North")),
        local=LocalColumns(
            region, rank, 1 / rank, top("Arena", "Market", "arena", "@hidden_friend", "Dock", "Pier")
        ),
        topic=top("goal", "pie", "goal", "pie", "oars", "oars"),
        category=top("sport", "food", "sport", "food", "sport", "sport"),
    )
