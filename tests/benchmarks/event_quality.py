"""Print the quality table of docs/find-events.md: the recommended finder, the paper and ST-DBSCAN."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from support import DATA
from tweet_atlas.core.events.finder import EventFinder, FindSettings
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


def main():
    march, overlap = (
        load_tweets(DATA / "events" / name) for name in ("nl_march.csv", "nl_march_overlap.csv")
    )
    print("| Method | F, March | F, overlapping events | Event precision, March |\n|---|---|---|---|")
    for name, (finder, settings) in METHODS.items():
        found, overlapping = (finder(file.tweets).event_ids(settings) for file in (march, overlap))
        precision = event_precision(march.columns["verdict"], found)
        print(
            f"| {name} | {Truth(march.columns['event']).f_measure(found):.2f} "
            f"| {Truth(overlap.columns['event']).f_measure(overlapping):.2f} "
            f"| {precision.share:.2f} ({precision.real} of {precision.judged}) |",
            flush=True,
        )


if __name__ == "__main__":
    main()
