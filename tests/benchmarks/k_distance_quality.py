"""Print the table of docs/checking.md that sets the k-distance suggestion beside each finder's defaults."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from support import DATA
from tweet_atlas.core.checking.k_distance import k_distance_curves, suggested
from tweet_atlas.core.checking.settings import KDistanceSettings, Method
from tweet_atlas.core.checking.trials import finder_for
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.reports.measures import Truth
from tweet_atlas.core.sample import write_sample

MID_MARCH = np.datetime64("2015-03-16T00:00:00").astype(float)


def cases(folder):
    for name in ("nl_march.csv", "nl_march_overlap.csv"):
        file = load_tweets(DATA / "events" / name)
        tweets, tags = file.tweets, np.array(file.columns["event"], object)
        yield name, tweets, tags
        for half, rows in (("first", tweets.time < MID_MARCH), ("second", tweets.time >= MID_MARCH)):
            yield f"Its {half} half", tweets.take(rows), tags[rows]
    write_sample(Path(folder, "sample.csv"))
    file = load_tweets(Path(folder, "sample.csv"))
    tweets, tags = file.tweets, file.columns["event"]
    yield "The sample", tweets, tags
    for name, wider, longer in (
        ("5 times as wide", 5, 1),
        ("6 times as slow", 1, 6),
        ("a fifth in both", 0.2, 0.2),
    ):
        lon, lat = (axis.mean() + wider * (axis - axis.mean()) for axis in (tweets.lon, tweets.lat))
        yield f"The sample, {name}", replace(tweets, lon=lon, lat=lat, time=longer * tweets.time), tags


def outcome(tweets, tags, method):
    defaults = method.settings()
    best = suggested(k_distance_curves(tweets, KDistanceSettings(defaults.min_tweets)))
    metres, seconds = best.reach
    if best.curve is None:
        assert best.reach == (defaults.eps_space, defaults.eps_time)
        return "Defaults kept"
    finder, knee = finder_for(tweets, defaults), replace(defaults, eps_space=metres, eps_time=seconds)
    before, after = (Truth(tags).f_measure(finder.event_ids(one)) for one in (defaults, knee))
    return f"{metres:,.0f} m, {seconds:,.0f} s: {before:.2f} → {after:.2f}"


if __name__ == "__main__":
    print("| Tweets | " + " | ".join(f"`{method.algorithm}`" for method in Method) + " |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, tweets, tags in cases(folder):
            print(
                f"| {name} | " + " | ".join(outcome(tweets, tags, method) for method in Method) + " |",
                flush=True,
            )
