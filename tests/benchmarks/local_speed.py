"""Time the recommended ranking beside scikit-learn merely counting words and pairs in the same tweets.

The CSV needs the columns user, lon, lat and text. Without a region column, regions are a grid of 7 x 7 cells.
"""

import argparse
import csv
import time
from pathlib import Path

import numpy as np
from measuring import peak_bytes

from tweet_atlas.core.local.ranking import find_local_tweets
from tweet_atlas.core.local.regions import regions_from_names
from tweet_atlas.core.local.settings import LocalSettings, Scheme
from tweet_atlas.core.progress import Progress
from tweet_atlas.core.tweets import Tweets

GRID = 7


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        columns = {name: [] for name in ("user", "lon", "lat", "text", "region")}
        for row in csv.DictReader(file):
            for name, column in columns.items():
                column.append(row.get(name))
    tweets = Tweets(columns["lon"], columns["lat"], text=columns["text"], user=columns["user"])
    if columns["region"][0] is not None:
        return tweets, columns["region"]
    x, y = (
        np.searchsorted(np.quantile(axis, np.arange(1, GRID) / GRID), axis)
        for axis in (tweets.lon, tweets.lat)
    )
    return tweets, np.array([f"cell {number}" for number in range(GRID**2)], object)[x * GRID + y]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("--scheme", default=Scheme.RECOMMENDED.value, choices=[s.value for s in Scheme])
    parser.add_argument("--no-peer", action="store_true", help="leave scikit-learn out")
    arguments = parser.parse_args()
    tweets, names = read(arguments.csv)
    before, checks = peak_bytes() / 2**20, [time.process_time()]
    progress = Progress(is_cancelled=lambda: checks.append(time.process_time()))
    find_local_tweets(
        tweets, regions_from_names(names), LocalSettings(scheme=arguments.scheme), None, progress
    )
    checks.append(time.process_time())
    ours = checks[-1] - checks[0]
    print(f"{len(tweets):,} tweets, {arguments.scheme}: {ours:.2f} s of CPU time")
    print(f"Memory beyond the input: {peak_bytes() / 2**20 - before:,.0f} MB")
    print(f"Longest wait for Cancel: {np.diff(checks).max():.2f} s")
    if not arguments.no_peer:
        from sklearn.feature_extraction.text import CountVectorizer

        start = time.process_time()
        CountVectorizer(ngram_range=(1, 2)).fit_transform(tweets.text)
        theirs = time.process_time() - start
        print(f"CountVectorizer(ngram_range=(1, 2)): {theirs:.2f} s. {theirs / ours:.1f} times ours.")


if __name__ == "__main__":
    main()
