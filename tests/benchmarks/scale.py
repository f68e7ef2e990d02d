"""Memory, stalls and Cancel at scale, each job in a process of its own: scale.py [--full].

--full adds ten million tweets through core, which needs about 10 GB of memory and 2 GB of disk.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np
from measuring import Watch, as_task, city

from tweet_atlas.core.events.finder import FindSettings, find_events
from tweet_atlas.core.events.tweetscan import TweetScanSettings, tweet_scan
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.tweets import Tweets

MILLION = 1_000_000


def task(name, parameters):
    watch = as_task(name, parameters)
    return f"{watch.figures}, longest stall {watch.stall:.2f} s, Cancel waits at most {watch.unchecked:.2f} s"


def core(file):
    tweets = load_tweets(file).tweets
    with Watch() as watch:
        find_events(tweets)
    return watch.figures


def pile(file, finder, eps_text):
    """30,000 tweets on one point within an hour."""
    some = load_tweets(file).tweets.take(slice(30_000))
    seconds = np.random.default_rng(0).integers(0, 3600, len(some)) + 1.4e9
    tweets = Tweets(np.full(len(some), 2.17), np.full(len(some), 41.39), seconds, some.text, some.user)
    with Watch() as watch:
        if finder == "findevents":
            find_events(tweets, FindSettings() if eps_text is None else FindSettings(eps_text=eps_text))
        else:
            tweet_scan(tweets, TweetScanSettings(eps_text=eps_text or 0.8))
    return watch.figures


def measure(title, job, *arguments):
    print(f"{title}: ", end="", flush=True)
    subprocess.run([sys.executable, __file__, json.dumps([job.__name__, *arguments])], check=True)


def main(full):
    with tempfile.TemporaryDirectory() as folder:
        small, million, layer = city(folder, 45_000), city(folder, MILLION), f"{folder}/tweets.gpkg"
        measure("importtweets, a million", task, "importtweets", {"INPUT": million, "OUTPUT": layer})
        for name, options in (("tweetscan", {"TEXT_MODEL": 2}), ("findevents", {}), ("kdistance", {})):
            outputs = {
                key: f"{folder}/{name}_{key}.gpkg" for key in ("OUTPUT", "EVENTS", "LANDMARKS", "CURVES")
            }
            measure(f"{name}, a million", task, name, {"INPUT": layer, **options, **outputs})
        to_memory = dict.fromkeys(("OUTPUT", "EVENTS", "LANDMARKS"), "TEMPORARY_OUTPUT")
        measure("findevents, a million, to memory layers", task, "findevents", {"INPUT": layer, **to_memory})
        for finder in ("findevents", "tweetscan"):
            measure(f"{finder}, pile with text", pile, small, finder, None)
            measure(f"{finder}, pile without text", pile, small, finder, 1)
        # One slow run here would flatter the ratio to ten million, so compare with the best.
        for _ in range(3):
            measure("core find_events, a million", core, million)
        if full:
            measure("core find_events, ten million", core, city(folder, 10 * MILLION))


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1].startswith("["):
        job, *arguments = json.loads(sys.argv[1])
        print(globals()[job](*arguments), flush=True)
        os._exit(0)
    main("--full" in sys.argv)
