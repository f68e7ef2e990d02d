"""Print the table of docs/checking.md that sets the k-distance suggestion beside each finder's defaults."""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from support import DATA
from tweet_atlas.core.checking.k_distance import KDistanceSettings, k_distance_curves, suggested
from tweet_atlas.core.checking.settings import Method
from tweet_atlas.core.checking.trials import finder_for
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.reports.measures import Truth, count_events, event_precision
from tweet_atlas.core.sample import write_sample


def scores(columns, event_id):
    f_measure = f"{Truth(columns['event']).f_measure(event_id):.2f}" if "event" in columns else "–"
    real = f"{event_precision(columns['verdict'], event_id).share:.2f}" if "verdict" in columns else "–"
    return f_measure, real, count_events(event_id)


def measure(path):
    file = load_tweets(path)
    for method in Method:
        defaults = method.settings()
        curves = k_distance_curves(file.tweets, KDistanceSettings(defaults.min_tweets))
        metres, seconds = suggested(curves).reach
        finder, knee = (
            finder_for(file.tweets, defaults),
            replace(defaults, eps_space=metres, eps_time=seconds),
        )
        pairs = zip(*(scores(file.columns, finder.event_ids(one)) for one in (defaults, knee)), strict=True)
        cells = " | ".join("–" if before == "–" else f"{before} → {after}" for before, after in pairs)
        print(
            f"| {path.name} | `{method.algorithm}` | {metres:,.0f} m, {seconds:,.0f} s | {cells} |",
            flush=True,
        )


if __name__ == "__main__":
    print("| File | Finder | Suggested | F-measure | Event precision | Events |\n|---|---|---|---|---|---|")
    for name in ("nl_march.csv", "nl_march_overlap.csv", "nyc_july.csv"):
        measure(DATA / "events" / name)
    with tempfile.TemporaryDirectory() as folder:
        write_sample(Path(folder, "sample.csv"))
        measure(Path(folder, "sample.csv"))
