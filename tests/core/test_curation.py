from dataclasses import replace

import numpy as np
import pytest
import shapely

from tweet_atlas.core.briefing.curation import Action, Edit, carry_over, curate, with_fingerprints
from tweet_atlas.core.briefing.event_list import EventList
from tweet_atlas.core.briefing.search import TweetSearch
from tweet_atlas.core.events.footprints import footprints
from tweet_atlas.core.events.result import Event
from tweet_atlas.core.tweets import Tweets


def found_in(tweets, event_id, part_of=None):
    """Events as a finder would give them."""
    part_of, event_id = part_of or {}, np.array(event_id)
    blank = Event(0, "", (), 0, 0, 0, 0, 1.0, "", shapely.Polygon())
    numbers = range(1, event_id.max() + 1)
    bare = EventList([replace(blank, event_id=n, part_of=part_of.get(n)) for n in numbers], event_id)
    events = []
    for event in bare.events:
        own = tweets.take(bare.rows_of(event.event_id))
        (footprint,) = footprints(own.lon, own.lat, np.zeros(len(own), int), 1)
        words = tuple(own.text[-1].split())
        facts = {
            "start": own.time.min(),
            "end": own.time.max(),
            "tweets": len(own),
            "users": len(set(own.user)),
        }
        events.append(
            replace(
                event,
                label=", ".join(words),
                keywords=words,
                example=own.text[-1],
                footprint=footprint,
                **facts,
            )
        )
    return EventList(events, event_id)


def made_up(count, seed=0):
    rng = np.random.default_rng(seed)
    users = [f"u{number}" for number in rng.integers(12, size=count)]
    texts = [f"show t{number}" for number in range(count)]
    return Tweets(*rng.normal([[5], [52]], 0.01, (2, count)), 1.5e9 + 100.0 * np.arange(count), texts, users)


@pytest.mark.parametrize("seed", range(25))
def test_any_edits_leave_a_list_that_agrees_with_its_tweets(seed):
    rng, tweets = np.random.default_rng(seed), made_up(80, seed)
    part_of = {number: int(rng.integers(1, number)) for number in range(2, 9) if rng.random() < 0.5}
    found = found_in(tweets, rng.permutation(np.arange(80) % 9), part_of)
    edits = [Edit(Action.MERGE, tuple(rng.integers(1, 9, 2).tolist())) for _ in range(rng.integers(4))]
    edits += [Edit(Action.HIDE, (int(rng.integers(1, 9)),)), Edit(Action.MUTE, text="from:u3")]
    curated = curate(TweetSearch(tweets), found, edits)
    events, event_id = curated.listed.events, curated.listed.event_id
    assert [event.event_id for event in events] == list(range(1, len(events) + 1))
    assert not event_id[(tweets.user == "u3") | (found.event_id == edits[-2].events[0])].any()

    def chain(number, depth=0):
        assert depth <= len(events), "an event is a part of itself"
        return [number, *chain(events[number - 1].part_of, depth + 1)] if number else []

    for event in events:
        own = tweets.take(np.flatnonzero([event.event_id in chain(number) for number in event_id]))
        assert (event.tweets, event.users) == (len(own), len(set(own.user)))
        assert (event.start, event.end) == (own.time.min(), own.time.max())
        assert event.example in own.text and event.footprint.geom_type == "Polygon"
        assert shapely.intersects_xy(event.footprint, own.lon, own.lat).all()
    assert curate(TweetSearch(tweets), found, []).listed.events == found.events


def test_a_muted_account_takes_its_words_and_its_area_along():
    tweets = made_up(10)
    tweets.user[-1], tweets.text[-1], tweets.lon[-1] = "spammer", "show #casino", 6
    found = found_in(tweets, [1] * 10)
    (event,) = curate(TweetSearch(tweets), found, [Edit(Action.MUTE, text="from:spammer")]).listed.events
    assert (event.label, event.keywords, event.tweets) == ("show", ("show",), 9)
    assert event.footprint.bounds[2] < 5.1 < found[1].footprint.bounds[2]


def test_a_name_survives_a_merge_and_a_part_moves_up_when_its_whole_is_hidden():
    tweets = made_up(8)
    found = found_in(tweets, [1, 1, 2, 2, 3, 3, 4, 4], {2: 1, 3: 2})
    edits = [Edit(Action.RENAME, (4,), "Mine"), Edit(Action.MERGE, (1, 4)), Edit(Action.HIDE, (2,))]
    listed = curate(TweetSearch(tweets), found, edits).listed
    assert [(e.label, e.tweets, e.part_of) for e in listed.events] == [("Mine", 6, None), ("show, t5", 2, 1)]
    assert listed.event_id.tolist() == [1, 1, 0, 0, 2, 2, 1, 1]


def test_edits_find_their_events_in_a_longer_collection():
    longer = made_up(60)
    earlier = longer.take(slice(0, 40))
    found = found_in(earlier, [1] * 10 + [2] * 6 + [3] * 6 + [4] * 2 + [0] * 12 + [5] * 4)
    edits = [Edit(Action.HIDE, (1,)), Edit(Action.MERGE, (2, 3)), Edit(Action.HIDE, (4,))]
    edits = [with_fingerprints(edit, earlier, found) for edit in [*edits, Edit(Action.RENAME, (5,), "Late")]]
    # The first is now split, the fourth is lost in a larger event, and the fifth went on.
    again = found_in(longer, [6] * 5 + [5] * 5 + [4] * 6 + [3] * 6 + [2] * 14 + [1] * 24)
    carried = carry_over(edits, longer, again, (earlier.time.min(), earlier.time.max()))
    assert [edit.events for edit in carried] == [(5, 6), (3, 4), (), (1,)]
    events = curate(TweetSearch(longer), again, carried).listed.events
    assert [event.tweets for event in events] == [24, 14, 12] and events[0].label == "Late"
    back = carry_over(carried, earlier, found, (longer.time.min(), longer.time.max()))
    assert [edit.events for edit in back] == [edit.events for edit in edits]


@pytest.mark.parametrize(
    ("degrees_apart", "scales", "merged"),
    [
        (0, ("venue", "venue"), "venue"),
        (0.3, ("venue", "venue"), "city"),
        (0.3, ("city", "everywhere"), "city"),
        (0.3, ("everywhere", "everywhere"), "everywhere"),
    ],
)
def test_a_merged_event_has_the_scale_of_its_new_radius(degrees_apart, scales, merged):
    tweets = made_up(10)
    tweets.lon[:], tweets.lat[:] = 5 + (tweets.lon - 5) / 10, 52 + (tweets.lat - 52) / 10
    tweets.lon[5:] += degrees_apart
    found = found_in(tweets, [1] * 5 + [2] * 5)
    events = [replace(e, scale=scale, radius_m=200) for e, scale in zip(found.events, scales, strict=True)]
    edits = [Edit(Action.MERGE, (1, 2))]
    (event,) = curate(TweetSearch(tweets), EventList(events, found.event_id), edits).listed.events
    assert event.scale == merged
