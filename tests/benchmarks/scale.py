"""Time and memory of core on large inputs and on piles, each job in a process of its own."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import numpy as np
from measuring import Watch, city

from tweet_atlas.core.events.finder import FindSettings, find_events
from tweet_atlas.core.events.tweetscan import TweetScanSettings, tweet_scan
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.tweets import Tweets

MILLION = 1_000_000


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="*", type=int, default=[MILLION], help="tweets in the dense city")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each size up to a million")
    parser.add_argument("--no-piles", action="store_true", help="leave out the tweets on one point")
    parser.add_argument("--no-hdp", action="store_true", help="leave out the slowest pile")
    parser.add_argument("--full", action="store_true", help="add ten million, which needs 10 GB of memory")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not options.no_piles:
            small = city(folder, 45_000)
            for finder in ("findevents", "tweetscan"):
                if finder == "findevents" or not options.no_hdp:
                    measure(f"{finder}, pile with text", pile, small, finder, None)
                measure(f"{finder}, pile without text", pile, small, finder, 1)
        for size in options.sizes + [10 * MILLION] * options.full:
            file = city(folder, size)
            # One slow run of a small size would flatter the ratio to a large one, so compare with the best.
            for _ in range(options.repeats if size <= MILLION else 1):
                measure(f"core find_events, {size:,}", core, file)


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1].startswith("["):
        job, *arguments = json.loads(sys.argv[1])
        print(globals()[job](*arguments), flush=True)
        os._exit(0)
    main()
