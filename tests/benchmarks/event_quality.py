"""Print the tables of docs/find-events.md: the methods side by side, and how steady the defaults are."""

import subprocess
import sys
import tempfile
import zlib
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from unittest.mock import patch

import numpy as np

sys.path.insert(0, str(Path(__file__).parent.parent))

from known_events import match_known
from support import DATA
from tweet_atlas.core.events import model
from tweet_atlas.core.events.finder import EventFinder, FindSettings, find_events
from tweet_atlas.core.events.tweetscan import TextModel, TweetScan, TweetScanSettings
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.reports.measures import Truth, event_precision

# Without text and diversity, Tweet-SCAN is ST-DBSCAN; the tests hold it to QGIS's own.
ST_DBSCAN = {"text_model": TextModel.NONE, "user_diversity": 0}
METHODS = {
    "`findevents`, defaults": (EventFinder, FindSettings()),
    "`findevents`, `EPS_TEXT` 1": (EventFinder, FindSettings(eps_text=1)),
    "`tweetscan`, as published": (TweetScan, TweetScanSettings()),
    "ST-DBSCAN, 250 m, 1 h, 10 tweets": (TweetScan, TweetScanSettings(**ST_DBSCAN)),
    "ST-DBSCAN, 250 m, 1 h, 4 tweets": (TweetScan, TweetScanSettings(min_tweets=4, **ST_DBSCAN)),
}


SETTINGS = {
    "eps_space": (150, 400),
    "eps_time": (3600, 10_800),
    "eps_text": (0.5, 0.8),
    "min_authors": (3, 5),
    "max_p_value": (0.05, 0.5),
}
CONSTANTS = (
    "LIFT",
    "LEAST_LLR",
    "MINORITY",
    "PRIOR",
    "QUIET_SHARE",
    "SPOT",
    "STAY",
    "GAP",
    "PAUSE",
    "SMALL_CROWD",
)
KNOWN = ("blackout", "detroit", "detroit.coarse", "napa", "harvey_irma")
MID_MARCH = np.datetime64("2015-03-16", "s").astype(float)


def scores(files, finder, settings, keep=np.isfinite):
    """F on both files and event precision on the first, from the tweets whose time `keep` marks."""
    rows = [keep(file.tweets.time) for file in files]
    found = [
        finder(file.tweets.take(some)).event_ids(settings) for file, some in zip(files, rows, strict=True)
    ]
    f_measures = [
        Truth(file.columns["event"][some]).f_measure(ids)
        for file, some, ids in zip(files, rows, found, strict=True)
    ]
    return *f_measures, event_precision(files[0].columns["verdict"][rows[0]], found[0])


def show(name, march, overlap, precision):
    print(
        f"| {name} | {march:.3f} | {overlap:.3f} "
        f"| {precision.share:.3f} ({precision.real} of {precision.judged}) |",
        flush=True,
    )


def header(first):
    print(f"\n| {first} | F, March | F, overlapping | Event precision, March |\n|---|--:|--:|--:|")


def paired_anew(march, seed):
    """A new overlapping file: events of like size moved onto each other, with half as many passers-by."""
    rng, tweets = np.random.default_rng(seed), march.tweets
    tags = np.array([tag or "" for tag in march.columns["event"]], object)
    keep = np.array([not verdict for verdict in march.columns["verdict"]])
    strangers = iter(rng.permutation(np.flatnonzero(keep)))
    names, sizes = np.unique(tags[tags != ""], return_counts=True)
    names = names[sizes >= 10][np.argsort(sizes[sizes >= 10] * rng.lognormal(0, 0.25, (sizes >= 10).sum()))]
    where = np.column_stack([tweets.lon, tweets.lat, tweets.time])
    metre = np.array([1 / 68_000, 1 / 111_000, 0])
    for host, guest in zip(names[::2], names[1::2], strict=False):
        centre, moved = np.median(where[tags == host], axis=0), tags == guest
        where[moved] += centre - np.median(where[moved], axis=0) + rng.normal(0, 45, 3) * metre
        pair = moved | (tags == host)
        passing = list(islice(strangers, pair.sum() // 2))
        where[passing] = centre + rng.normal(0, 150, (len(passing), 3)) * metre
        where[passing, 2] = rng.uniform(where[pair, 2].min(), where[pair, 2].max(), len(passing))
        keep |= pair
    return replace(tweets, lon=where[:, 0], lat=where[:, 1], time=where[:, 2]).take(keep), tags[keep]


def show_new_pairs(march, count=10):
    files = (paired_anew(march, seed) for seed in range(100, 100 + count))
    found = [Truth(tags).f_measure(EventFinder(tweets).event_ids(FindSettings())) for tweets, tags in files]
    print(f"\nF on {count} new pairings: mean {np.mean(found):.3f}, {min(found):.3f} to {max(found):.3f}")


def show_steadiness(files):
    show_new_pairs(files[0])
    header("Change")
    show("1 to 15 March alone", *scores(files, EventFinder, FindSettings(), lambda time: time < MID_MARCH))
    show("16 to 31 March alone", *scores(files, EventFinder, FindSettings(), lambda time: time >= MID_MARCH))
    for name, values in SETTINGS.items():
        for value in values:
            show(f"`{name.upper()}` {value}", *scores(files, EventFinder, FindSettings(**{name: value})))
    seen = []
    modules = [module for name, module in sys.modules.items() if name.startswith("tweet_atlas.core.events")]
    for name, factor in product(CONSTANTS, (2 / 3, 3 / 2)):
        value = getattr(model, name) * factor
        with ExitStack() as patches:
            for module in modules:
                if hasattr(module, name):
                    patches.enter_context(patch.object(module, name, value))
            march, overlap, precision = scores(files, EventFinder, FindSettings())
        seen.append((march, overlap, precision.share))
    ranges = " | ".join(f"{min(column):.3f} to {max(column):.3f}" for column in zip(*seen, strict=True))
    print(f"| Each of {len(seen) // 2} constants at 2/3 and at 3/2 of its value | {ranges} |")


def show_known():
    """Each known event's rank and share; and in how many of three draws of 3/4 of the authors it is whole."""
    print("\n| File | Event | Radius | Rank | Share | Whole in draws |\n|---|---|--:|--:|--:|--:|")
    for name in KNOWN:
        tweets, truth = (
            load_tweets(DATA / f"known/{name}.csv").tweets,
            DATA / f"known/{name.split('.')[0]}.truth.jsonl",
        )
        draws = [np.arange(len(tweets))] + [
            np.flatnonzero([zlib.crc32(f"{user} {seed}".encode()) % 1000 < 750 for user in tweets.user])
            for seed in range(3)
        ]
        runs = [match_known(truth, find_events(tweets.take(rows)), rows + 1) for rows in draws]
        for known, *drawn in zip(*runs, strict=True):
            whole = sum(one["share"] >= 0.5 for one in drawn)
            cells = (
                name,
                known["name"],
                f"{known['radius_km']:g} km",
                known["rank"] or "",
                f"{known['share']:.0%}",
                whole,
            )
            print("|", " | ".join(map(str, cells)), "|")


def show_quiet(seeds=10):
    """Events reported, and the least p-value, in collections that have no event."""
    reported, least = [], []
    for seed in range(100, 100 + seeds):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([sys.executable, DATA.parent / "make_quiet.py", folder, str(seed)], check=True)
            for file in sorted(Path(folder).iterdir()):
                events = find_events(load_tweets(file).tweets, FindSettings(max_p_value=1)).events
                reported.append(sum(event.p_value <= FindSettings().max_p_value for event in events))
                least.append(min((event.p_value for event in events), default=1))
    print(f"\n{len(least)} quiet collections: {sum(reported)} events, at most {max(reported)} in one")
    for level in (0.05, 0.2, 0.5):
        print(f"with a p-value of {level} or less: {np.count_nonzero(np.array(least) <= level)}")


if __name__ == "__main__":
    files = [load_tweets(DATA / "events" / name) for name in ("nl_march.csv", "nl_march_overlap.csv")]
    header("Method")
    for name, (finder, settings) in METHODS.items():
        show(name, *scores(files, finder, settings))
    if "--known" in sys.argv:
        show_known()
    if "--quiet" in sys.argv:
        show_quiet()
    if "--steadiness" in sys.argv:
        show_steadiness(files)
