"""Small generated files of tweets, for the tests of importing."""

import csv
import io
import json

from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.importing.settings import ImportSettings
from tweet_atlas.core.progress import Progress

HEADER = ["id", "time", "user", "lon", "lat", "text"]
BOX = [[[2.0, 41.0], [2.0, 42.0], [3.0, 42.0], [3.0, 41.0]]]
PLACE = {"full_name": "A county", "bounding_box": {"coordinates": BOX}}


def rows(count=12, **changes):
    """Rows under HEADER. `changes` gives a column a function of the row's number."""
    makers = {
        "id": lambda n: str(624000000000000101 + n),
        "time": lambda n: f"2015-07-23T10:{n // 60 % 60:02}:{n % 60:02}Z",
        "user": lambda n: f"author{n % 5}",
        "lon": lambda n: f"{-73.99 + n % 100 / 1000:.5f}",
        "lat": lambda n: f"{40.71 + n % 100 / 1000:.5f}",
        "text": lambda n: f"a few words about thing {n}",
        **changes,
    }
    return [[make(n) for make in makers.values()] for n in range(count)]


def as_csv(table, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(table)
    return text.getvalue()


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def v1(number=1, **changes):
    return {
        "id_str": str(624000000000000100 + number),
        "created_at": "Thu Jul 23 00:03:09 +0000 2015",
        "text": f"words of tweet {number}",
        "user": {"screen_name": "Ann", "id_str": "7"},
        "entities": {},
        "geo": None,
        "coordinates": None,
        "place": None,
        **changes,
    }


def load(folder, content, name="tweets.csv", **settings):
    """What `load_tweets` makes of this content, and its log."""
    path, log = folder / name, []
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    progress = Progress(info=log.append, warn=log.append)
    return load_tweets(path, ImportSettings(**settings), progress), "\n".join(log)


def essence(loaded):
    columns = [loaded.columns[name].tolist() for name in ("tweet_id", "time", "user", "text")]
    return [*columns, loaded.tweets.lon.tolist(), loaded.tweets.lat.tolist()]


def first(loaded, *names):
    values = {**loaded.columns, "lon": loaded.tweets.lon, "lat": loaded.tweets.lat}
    return [values[name][0] for name in names]


TABLE = [HEADER, *rows(text=lambda n: f"café words, and thing {n}")]
CLEAN = as_csv(TABLE)
