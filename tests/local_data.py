"""Tweets in regions for tests and benchmarks of the local rankings."""

import csv

import numpy as np

from tweet_atlas.core.local.ranking import find_local_tweets
from tweet_atlas.core.local.regions import regions_from_names
from tweet_atlas.core.local.settings import LocalSettings
from tweet_atlas.core.tweets import Tweets

PLACES = {"North": "Wexcombe", "South": "Port Alder", "West": "Quillby"}
CHATTER = ("so tired", "need coffee", "what a day", "love this song", "cannot sleep", "best film ever")


def towns(regions=tuple(PLACES), authors=30):
    """Rows of region, author and text. Every fifth author names the region's place; all use its slang."""
    rng, rows = np.random.default_rng(0), []
    for number, region in enumerate(regions):
        for author in range(authors):
            user = f"{region}{author}"
            texts = [" ".join(rng.choice(CHATTER, 2)) for _ in range(4)]
            texts[0] += f" @{region}{(author + 1) % authors}"
            texts[1] += " " + ("innit", "yall", "hella")[number]
            if author % 5 == 0:
                texts.append(f"{rng.choice(('stuck', 'lunch', 'a concert'))} in {PLACES[region]} today")
            rows += [(region, user, text) for text in texts]
    return rows


def names_its_place(rows):
    return np.array([region in PLACES and PLACES[region] in text for region, _, text in rows])


def as_tweets(rows):
    regions, users, texts = zip(*rows, strict=True)
    nowhere = np.full(len(rows), np.nan)
    return Tweets(nowhere, nowhere, text=texts, user=users), regions_from_names(regions)


def ranked(rows, network=None, **settings):
    return find_local_tweets(*as_tweets(rows), LocalSettings(**settings), network)


def phrase_rows(result, region):
    table = result.phrases
    columns = {name: getattr(table, name) for name in ("rank", "score", "tweets", "authors")} | table.factors
    return {
        table.phrase[row]: {name: column[row] for name, column in columns.items()}
        for row in np.flatnonzero(table.region == region)
    }


def read_columns(path):
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(line.replace("\0", "") for line in file)
        header = next(rows)
        return {
            name: np.array(column, object)
            for name, column in zip(header, zip(*rows, strict=True), strict=True)
        }


def tweets_of(columns):
    return Tweets(columns["lon"], columns["lat"], text=columns["text"], user=columns.get("user"))
