"""Write the events of a file of tweets as JSON, on any platform: events_of.py TWEETS OUT.json."""

import json
import sys
from pathlib import Path

import numpy as np

from tweet_atlas.core.events.finder import find_events
from tweet_atlas.core.importing.load import load_tweets

result = find_events(load_tweets(sys.argv[1]).tweets)
found = {
    "integer_bits": np.iinfo(np.array([0]).dtype).bits,
    "event_of_tweet": result.event_id.tolist(),
    "events": [[event.label, int(event.tweets), int(event.users)] for event in result.events],
    "scores": [float(event.score) for event in result.events],
    "landmarks": [landmark.label for landmark in result.landmarks],
}
Path(sys.argv[2]).write_text(json.dumps(found), encoding="utf-8")
