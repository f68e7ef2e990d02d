"""How `tweet-atlas find-events` scales: processor time for each tweet, and the peak memory of each process.

    python tests/benchmarks/archive_scale.py make TEXTS.csv 3000000 city
    python tests/benchmarks/archive_scale.py memory city
    python tests/benchmarks/archive_scale.py command city results --workers 2 --memory 4GB
    python tests/benchmarks/archive_scale.py compare one-piece partitioned

`make` writes a city with 6,500 tweets a day as Parquet. Its texts are drawn from the column `text` of a file.
"""

import resource
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

A_DAY, DAYS_A_FILE, VENUES, SHOWS_A_DAY = 6500, 38, 2000, 8


def make(texts, count, folder):
    count, folder, rng = int(count), Path(folder), np.random.default_rng(0)
    folder.mkdir(parents=True)
    texts = pa.array(pd.read_csv(texts, keep_default_na=False)["text"], pa.string())
    venues = rng.normal(0, 2500, (VENUES, 2))
    for first in range(0, count, A_DAY * DAYS_A_FILE):
        size = min(A_DAY * DAYS_A_FILE, count - first)
        seconds, metres, tags = stretch_of_days(rng, size, first // A_DAY, venues)
        authors = (rng.pareto(1.0, size) * count / 50).astype(np.int64) % (count // 3)
        columns = {
            "id": first + 1 + np.arange(size),
            "time": np.datetime64("2014-09-19", "s") + seconds.astype("timedelta64[s]"),
            "user": pc.binary_join_element_wise("u", pa.array(authors).cast(pa.string()), ""),
            "lon": (2.17 + metres[:, 0] / 83_500).round(6),
            "lat": (41.39 + metres[:, 1] / 111_060).round(6),
            "text": pc.binary_join_element_wise(texts.take(rng.integers(0, len(texts), size)), tags, ""),
        }
        pq.write_table(pa.table(columns).take(rng.permutation(size)), folder / f"{first:010}.parquet")


def stretch_of_days(rng, size, first_day, venues):
    """Times, positions and hashtags: 45% at venues, 8% at shows, and the rest anywhere."""
    days, at_venues, at_shows = max(size // A_DAY, 1), int(size * 0.45), int(size * 0.08)
    elsewhere, shows = size - at_venues - at_shows, days * SHOWS_A_DAY

    def daytime(count):
        return (first_day + rng.integers(0, days, count)) * 86400 + rng.normal(17, 4, count) % 24 * 3600

    def draw(weights, count):
        return rng.choice(len(weights), count, p=weights / weights.sum())

    venue, show = draw(1 / np.arange(1, VENUES + 1), at_venues), draw(rng.lognormal(0, 1, shows), at_shows)
    has_gps = rng.random((at_venues, 1)) < 0.5
    metres = [
        venues[venue] + rng.normal(0, 30, (at_venues, 2)) * has_gps,
        rng.normal(0, 2500, (shows, 2))[show] + rng.normal(0, 80, (at_shows, 2)),
        rng.normal(0, 3000, (elsewhere, 2)),
    ]
    seconds = [daytime(at_venues), daytime(shows)[show] + rng.normal(0, 3000, at_shows), daytime(elsewhere)]
    letters = str.maketrans("0123456789", "abcdefghij")
    names = [f" #place{n}" for n in range(VENUES)] + [
        f" #show{first_day * SHOWS_A_DAY + n}" for n in range(shows)
    ]
    tag = np.concatenate([1 + venue, 1 + VENUES + show, np.zeros(elsewhere, int)]) * (rng.random(size) < 0.6)
    tags = pa.array(["", *(name.translate(letters) for name in names)]).take(tag)
    return np.concatenate(seconds), np.vstack(metres), tags


def memory(folder):
    """The same job with every tweet in memory, from Parquet to Parquet."""
    import tweet_atlas as ta

    start = time.process_time()
    tweets = ta.read_tweets(folder)
    read = time.process_time()
    found = ta.find_events(tweets)
    analysed = time.process_time()
    found.tweets_frame().to_parquet(f"{folder}-in-memory.parquet")
    found.events_frame().to_file(f"{folder}-in-memory.gpkg")
    each = 1e6 / len(tweets)
    print(
        f"{len(found.events):,} events. Processor seconds for a million tweets: "
        f"{(time.process_time() - start) * each:.2f} in all, {(analysed - read) * each:.2f} to find events. "
        f"Peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB."
    )


def command(folder, results, *options):
    tweets = sum(pq.read_metadata(file).num_rows for file in Path(folder).glob("*.parquet"))
    start, seconds, peaks, disk = time.monotonic(), {}, {}, 0
    run = subprocess.Popen([sys.executable, "-m", "tweet_atlas", "find-events", folder, results, *options])
    while run.poll() is None:
        with suppress(psutil.Error, OSError):
            main = psutil.Process(run.pid)
            for process in (main, *main.children(recursive=True)):
                seconds[process.pid] = sum(process.cpu_times()[:2])
                status = Path(f"/proc/{process.pid}/status").read_text()
                # A process that has ended has no such line.
                if peak := status.partition("VmHWM:")[2]:
                    peaks[process.pid] = int(peak.split()[0]) / 1e6
            disk = max(disk, sum(file.stat().st_size for file in Path(results).rglob("*")))
        time.sleep(0.5)
    print(
        f"Processor seconds for a million tweets: {sum(seconds.values()) * 1e6 / tweets:.2f}, of which "
        f"{seconds[run.pid] * 1e6 / tweets:.2f} in the main process. {time.monotonic() - start:.0f} s on the "
        f"clock. Peaks in GB, the main process first: {[round(peak, 2) for peak in peaks.values()]}. "
        f"Disk: {disk / 1e9:.2f} GB."
    )


def compare(one, other):
    """How many events of one folder of results the other has, with the same tweets or with most of them."""
    ids = [
        pd.read_parquet(Path(folder, "tweets"), columns=["tweet_id", "event_id"])
        .set_index("tweet_id")
        .event_id
        for folder in (one, other)
    ]
    both = pd.concat(ids, axis=1, keys=["one", "other"]).fillna(0).astype(int)
    pairs = both[(both > 0).all(axis=1)].value_counts().rename("shared").reset_index()
    sizes = sum(pairs[side].map(both[side].value_counts()) for side in both)
    jaccard = (pairs.shared / (sizes - pairs.shared)).groupby(pairs.one).max()
    events = gpd.read_file(Path(one, "events.gpkg"), layer="events").set_index("event_id")
    events = events.assign(events=1, same=jaccard == 1, most=jaccard >= 0.5)
    print(events.groupby("scale")[["events", "same", "most"]].sum())
    print(f"{both.one.max():,} events against {both.other.max():,}.")


if __name__ == "__main__":
    {"make": make, "memory": memory, "command": command, "compare": compare}[sys.argv[1]](*sys.argv[2:])
