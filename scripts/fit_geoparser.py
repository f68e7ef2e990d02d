"""Fit resources/places/weights.json: scripts/run python scripts/fit_geoparser.py TWEETS.csv TRUTH.csv.

TWEETS has `id`, `collection` and `text`, and TRUTH has `tweet_id`, `name`, `lon` and `lat`. First it
scores each collection with weights that were fitted without it, and then it fits on all.
"""

from __future__ import annotations

import csv
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from tweet_atlas.core.arrays import is_first
from tweet_atlas.core.places.gazetteer import FOLDER, PlaceKind, on_sphere
from tweet_atlas.core.places.geoparsing import Candidates, Cues, Geoparser, Weights
from tweet_atlas.core.places.mentions import Mentions, find_mentions

FOLDS, RIDGE, SMALL_BATCH = 5, 1.0, 25
# Added after the fit. The labels often miss the town in "Paris, Texas", and hold few everyday posts
# about a small town with a famous namesake, such as Plymouth in Michigan. Nor do they hold much chat,
# with its first names and its "OK", any script without capitals, or the country of Georgia.
CORRECTIONS = {
    "address": 4.0,
    "stray_code": -2.0,
    "focus_on_reach_if_small": 0.3,
    "state_like_country_in_focus": -0.9,
    "personal_name": -3.0,
    "code_like_word": -2.0,
    "other_name_in_lower_case": -1.5,
    "excess_zipf_if_in_city": 2.0,
}
# The field's usual tolerance, of 100 miles.
RIGHT_METRES = 161_000


@dataclass(frozen=True)
class Tweet:
    """`labels` has the position on the sphere of each labelled name."""

    collection: str
    text: str
    labels: dict[str, np.ndarray]


@dataclass(frozen=True)
class Examples:
    """Candidates with their cues (candidates, cues), grouped by match."""

    names: list[str]
    cues: np.ndarray
    opens_match: np.ndarray
    is_right: np.ndarray


def plain(name: str) -> str:
    return name.lower().strip("#. ")


def read_labelled(tweets_path: Path, truth_path: Path) -> list[Tweet]:
    labels = defaultdict(dict)
    with truth_path.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines):
            if row["lon"]:
                labels[row["tweet_id"]][plain(row["name"])] = on_sphere(
                    [float(row["lon"])], [float(row["lat"])]
                )[0]
    with tweets_path.open(encoding="utf-8", newline="") as lines:
        return [Tweet(row["collection"], row["text"], labels[row["id"]]) for row in csv.DictReader(lines)]


def texts_of(tweets: list[Tweet]) -> np.ndarray:
    return np.array([tweet.text for tweet in tweets], object)


def by_collection(tweets: list[Tweet]) -> list[list[Tweet]]:
    names = sorted({tweet.collection for tweet in tweets})
    return [[tweet for tweet in tweets if tweet.collection == name] for name in names]


def without_capitals(tweets: list[Tweet]) -> list[Tweet]:
    """They stand in for the scripts, and the writers, that use none."""
    return [Tweet(tweet.collection, tweet.text.lower(), tweet.labels) for tweet in tweets]


def unrelated_batches(tweets: list[Tweet]) -> list[list[Tweet]]:
    """Small batches with about one tweet of each disaster, in which no place is in focus."""
    collections = by_collection(tweets)
    return [[some[number] for some in collections if number < len(some)] for number in range(50)]


def as_examples(geoparser: Geoparser, tweets: list[Tweet], found: Candidates, cues: Cues) -> Examples:
    """Parts of hashtags are left out, since people seldom labelled them either way."""
    places, place = geoparser.places, geoparser.index.place[found.entry]
    opens_match = is_first(found.match)
    labelled, is_part = [], []
    for text, start, end in np.column_stack([found.text, found.start, found.end])[opens_match].tolist():
        whole = tweets[text].text
        labelled.append(tweets[text].labels.get(plain(whole[start:end]), np.zeros(3)))
        is_part.append(whole[start - 1 : start].isalnum() or whole[end : end + 1].isalnum())
    metres = np.linalg.norm(np.reshape(labelled, (-1, 3))[found.match] - places.xyz[place], axis=1)
    is_right = metres <= np.where(places.kind[place] >= PlaceKind.STATE, places.radius[place], 0).clip(
        RIGHT_METRES, 3e6
    )
    kept = ~np.array(is_part, bool)[found.match]
    return Examples(list(cues), np.column_stack(list(cues.values()))[kept], opens_match[kept], is_right[kept])


def fit_logit(parts: Iterable[Examples]) -> dict[str, float]:
    """The weights under which a right candidate, or else "no place", is likeliest."""
    parts = list(parts)
    cues, is_right = (
        np.vstack([part.cues for part in parts]),
        np.concatenate([part.is_right for part in parts]),
    )
    match = np.cumsum(np.concatenate([part.opens_match for part in parts])) - 1
    is_no_place = np.bincount(match, is_right) == 0
    # Whitened cues let the search end in tens of steps.
    whitening = np.linalg.inv(np.linalg.cholesky(cues.T @ cues / 100 + RIDGE * np.eye(cues.shape[1]))).T

    def loss(whitened: np.ndarray) -> tuple[float, np.ndarray]:
        weights = whitening @ whitened
        odds = np.exp((cues @ weights).clip(-50, 50))
        of_all, of_right = 1 + np.bincount(match, odds), is_no_place + np.bincount(match, odds * is_right)
        slope = (odds / of_all[match] - odds * is_right / of_right[match]) @ cues + RIDGE * weights
        return np.log(of_all / of_right).sum() + RIDGE * weights @ weights / 2, whitening.T @ slope

    best = minimize(loss, np.zeros(cues.shape[1]), jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    return dict(zip(parts[0].names, (whitening @ best.x).round(3).tolist(), strict=True))


def collections_to_learn_from(tweets: list[Tweet]) -> Iterator[list[Tweet]]:
    """Users bring one disaster, many at once, or a few posts."""
    yield tweets
    yield from unrelated_batches(tweets)
    for collection in by_collection(tweets):
        yield from (collection, without_capitals(collection[::2]), collection[:SMALL_BATCH])


def fit_weights(tweets: list[Tweet]) -> Weights:
    geoparser = Geoparser(weights={"match": {}})
    batches = (tweets, without_capitals(tweets[::3]))
    match = fit_logit(as_examples(geoparser, some, *geoparser.match_cues(texts_of(some))) for some in batches)
    geoparser, examples = Geoparser(weights={"match": match}), []
    for some in collections_to_learn_from(tweets):
        found, usage = geoparser.first_round(texts_of(some))
        (cues,) = geoparser.context_cues(found, usage)
        examples.append(as_examples(geoparser, some, found, cues))
    return {
        name: {cue: round(weight + CORRECTIONS.get(cue, 0), 3) for cue, weight in weights.items()}
        for name, weights in (("match", match), ("context", fit_logit(examples)))
    }


def count_right(tweets: list[Tweet], mentions: Mentions) -> np.ndarray:
    """Right, found and labelled names. Each counts once in a tweet; unlabelled parts of hashtags do not."""
    right = found = 0
    xyz = on_sphere(mentions.lon, mentions.lat)
    last = {
        (text, plain(name)): row
        for row, (text, name) in enumerate(zip(mentions.text, mentions.name, strict=True))
    }
    for (text, name), row in last.items():
        if name in tweets[text].labels:
            metres = np.linalg.norm(tweets[text].labels[name] - xyz[row])
            right += metres <= max(RIGHT_METRES, mentions.uncertainty[row])
        found += name in tweets[text].labels or bool(
            re.search(rf"\b{re.escape(name)}\b", tweets[text].text.lower())
        )
    return np.array([right, found, sum(len(tweet.labels) for tweet in tweets)])


def report(title: str, counts: np.ndarray) -> None:
    right, found, labelled = counts
    f1 = 2 * right / (found + labelled)
    print(f"{title:38} precision {right / found:.3f}  recall {right / labelled:.3f}  F1 {f1:.3f}")


def cross_validate(tweets: list[Tweet]) -> None:
    collections = sorted(by_collection(tweets), key=len)
    totals = defaultdict(int)
    for fold in range(FOLDS):
        held_out = collections[fold::FOLDS]
        others = [
            tweet for number, some in enumerate(collections) if number % FOLDS != fold for tweet in some
        ]
        geoparser = Geoparser(weights=fit_weights(others))
        trials = {
            "Held out, each disaster alone": held_out,
            "Held out, several disasters mixed": [[tweet for some in held_out for tweet in some]],
            "Held out, a few unrelated posts": unrelated_batches(
                [tweet for some in held_out for tweet in some]
            ),
            "Held out, without capitals": list(map(without_capitals, held_out)),
        }
        for title, batches in trials.items():
            for some in batches:
                totals[title] += count_right(some, find_mentions(texts_of(some), geoparser=geoparser))
    for title, counts in totals.items():
        report(title, counts)


if __name__ == "__main__":
    labelled = read_labelled(Path(sys.argv[1]), Path(sys.argv[2]))
    cross_validate(labelled)
    (FOLDER / "weights.json").write_text(json.dumps(fit_weights(labelled), indent=1) + "\n", encoding="utf-8")
