"""Match the events that a run reports with a list of known ones."""

import json

import numpy as np


def match_known(truth, result, tweet_ids):
    """Each known event with the `rank` and the `share` of its posts of the best reported event.

    A reported event counts with its parts, and only if a quarter of it is related to the known one.
    """
    held = {event.event_id: set() for event in result.events}
    for number in held:
        tweets, event = tweet_ids[result.event_id == number].tolist(), number
        while event:
            held[event].update(tweets)
            event = result.events[event - 1].part_of
    matches = []
    for known in map(json.loads, truth.read_text(encoding="utf-8").splitlines()):
        posts, related = set(np.intersect1d(known["posts"], tweet_ids).tolist()), set(known["related"])
        shares = {
            number: len(posts & tweets) / len(posts)
            for number, tweets in held.items()
            if posts & tweets and 4 * len(related & tweets) >= len(tweets)
        }
        rank = max(shares, key=shares.get, default=0)
        matches.append({**known, "rank": rank, "share": shares.get(rank, 0)})
    return matches
