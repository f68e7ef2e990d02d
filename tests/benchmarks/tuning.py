"""What tuning costs and gains on the tagged real files. With --first, on the first of them only."""

import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from headless import run, start_qgis
from support import DATA
from tweet_atlas.core.checking.settings import Method
from tweet_atlas.core.checking.trials import finder_for
from tweet_atlas.core.checking.tuning import SearchSettings, tune
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.reports.measures import Truth

CASES = (
    ("nl_march.csv", Method.RECOMMENDED),
    ("nl_march_overlap.csv", Method.RECOMMENDED),
    ("nl_march.csv", Method.PUBLISHED),
)
SETTINGS = 50


def timed(job, *arguments, **parameters):
    """CPU seconds of all threads, and the answer."""
    start = time.process_time()
    answer = job(*arguments, **parameters)
    return time.process_time() - start, answer


def measure(file, method, folder):
    imported = run("importtweets", INPUT=file, OUTPUT=f"{folder}/{method.algorithm}_{file.stem}.gpkg")
    layer, start = imported.layer(), method.settings()
    # This first run loads the libraries, which the timed runs should not pay for.
    run(method.algorithm, INPUT=layer)
    single, _ = timed(run, method.algorithm, INPUT=layer)
    number = list(Method).index(method)
    many, tuned = timed(
        run, "tuneevents", INPUT=layer, TRUTH_FIELD="event", METHOD=number, MAX_TRIALS=SETTINGS
    )
    assert len(tuned.rows("TRIALS")) == SETTINGS
    tweets, truth = load_tweets(file).tweets, Truth([row["event"] for row in imported.rows()])
    core_single, _ = timed(finder_for(tweets, start).result, start)
    core_many, _ = timed(tune, tweets, truth, start, SearchSettings(max_trials=SETTINGS))
    trials = tuned.rows("TRIALS")
    default = next(row for row in trials if "defaults" in (row["note"] or ""))
    gains = (f"{tuned[f'DEFAULT_{name}']:.2f} → {tuned[f'HELD_OUT_{name}']:.2f}" for name in ("SCORE", "F"))
    counts = (f"{default[name]:,} → {trials[0][name]:,}" for name in ("events", "confirmed"))
    costs = f"{single:.1f} s", f"{many / single:.1f}", f"{core_many / core_single:.1f}"
    print("|", " | ".join([file.name, f"`{method.algorithm}`", *gains, *counts, *costs]), "|", flush=True)


if __name__ == "__main__":
    start_qgis()
    print(
        "| File | Finder | Score, held out | F-measure, held out | Events | Confirmed "
        f"| One run | {SETTINGS} settings, in runs | The same in core |\n" + "|---" * 9 + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, method in CASES[: 1 if "--first" in sys.argv else None]:
            measure(DATA / "events" / name, method, folder)
    os._exit(0)
