"""Time `locate_tweets` and the gazetteer's first use, and compare speed and F1 with spaCy's small model.

Usage: scripts/run python tests/benchmarks/places_speed.py [PYTHON]
PYTHON is an interpreter that has spaCy and en_core_web_sm; without it, spaCy is left out.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts"))

import numpy as np
from fit_geoparser import count_right, read_labelled, report, texts_of
from measuring import Watch, timed

from support import DATA
from tweet_atlas.core.places.gazetteer import load_gazetteer
from tweet_atlas.core.places.locator import locate_tweets
from tweet_atlas.core.places.mentions import Mentions, find_mentions, uncertainty_of
from tweet_atlas.core.places.name_index import load_name_index
from tweet_atlas.core.places.reverse_geocoding import name_circles
from tweet_atlas.core.places.spelling import name_keys
from tweet_atlas.core.tallies import best_of
from tweet_atlas.core.tweets import Tweets

# Only the entity recogniser runs, in batches: spaCy at its fastest.
SPACY = """
import json, sys, time, spacy
texts, model = json.load(sys.stdin), spacy.load("en_core_web_sm", enable=["ner"])
start = time.process_time()
documents = enumerate(model.pipe(texts, batch_size=256))
names = [(n, e.text) for n, document in documents for e in document.ents if e.label_ in ("GPE", "LOC", "FAC")]
json.dump([names, time.process_time() - start], sys.stdout)
"""


def first_use():
    start = time.process_time()
    with Watch() as watch:
        name_circles([5.0], [52.0], 100)
        megabytes = (watch.peak - watch.before) / 1e6
        print(f"first naming     {time.process_time() - start:.2f} s of CPU, {megabytes:.0f} MB")
        find_mentions(["Rain in Utrecht"])
    print(f"and first text   {time.process_time() - start:.2f} s of CPU, {watch.gigabytes * 1000:.0f} MB")


def tweets_a_second(texts):
    nowhere = np.full(len(texts), np.nan)
    with Watch() as watch:
        _, _, cpu = timed(lambda: locate_tweets(Tweets(nowhere, nowhere, text=texts)))
    print(f"{len(texts):>9,} tweets {len(texts) / cpu:,.0f} a second, {watch.gigabytes * 1000:.0f} MB more")
    return len(texts) / cpu


def most_populous(text, names):
    places, index = load_gazetteer(), load_name_index()
    name, entry = index.entries_of(name_keys(names)[0])
    best = best_of(name, places.population[index.place[entry]], len(names))
    rows, known = index.place[entry[best[best >= 0]]], best >= 0
    text, names = np.array(text)[known], np.array(names, object)[known]
    position = places.lon[rows], places.lat[rows], uncertainty_of(places, rows)
    return Mentions(text, names, names, *position, places.kind[rows], np.ones(len(rows)))


def main(spacy_python=None):
    first_use()
    labelled = read_labelled(DATA / "places/idrisi.csv", DATA / "places/idrisi.truth.csv")
    texts = texts_of(labelled)
    ours = tweets_a_second(texts)
    # Numbered, since copies would be read only once.
    tweets_a_second(np.array([f"{text} {number}" for number in range(50) for text in texts], object))
    if spacy_python:
        answer = subprocess.check_output(
            [spacy_python, "-I", "-c", SPACY], input=json.dumps(texts.tolist()), text=True
        )
        names, cpu = json.loads(answer)
        print(f"spaCy            {len(texts) / cpu:,.0f} a second, ours {ours * cpu / len(texts):.0f}x")
        report(
            "spaCy, then the most populous namesake",
            count_right(labelled, most_populous(*zip(*names, strict=True))),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
