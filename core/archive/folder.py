"""What a folder of results holds. QGIS reads this too, so it needs neither Arrow nor Dask."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import TweetAtlasError
from ..settings import Settings, setting

FOLDER_FORMAT = 1
RUN_FILE = "tweet-atlas.json"
TWEETS_FOLDER = "tweets"
EVENTS_FILE = "events.gpkg"
PHRASES_FILE = "phrases.parquet"
SKIPPED_FILE = "skipped.csv"
RESULT_NAMES = (TWEETS_FOLDER, EVENTS_FILE, PHRASES_FILE, SKIPPED_FILE, RUN_FILE)


@dataclass(frozen=True)
class ArchiveSettings(Settings):
    partition_tweets: int = setting(
        1_500_000,
        "Tweets in a partition",
        "The most that one worker holds, margins included. An archive no larger is analysed in one piece.",
        minimum=1000,
    )


def read_run(folder: Path) -> dict[str, Any]:
    """What `RUN_FILE` says: `algorithm`, `parameters`, `version` and the counts."""
    try:
        run = json.loads((folder / RUN_FILE).read_text(encoding="utf-8"))
        is_newer = run["format"] > FOLDER_FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        raise TweetAtlasError(
            f"{folder} has no readable {RUN_FILE}. Choose a folder that the tweet-atlas command wrote."
        ) from None
    if is_newer:
        raise TweetAtlasError(f"{folder} was written by a later Tweet Atlas. Upgrade this one.")
    return run
