import numpy as np
import pytest
import shapely

from tweet_atlas.core.briefing import brief as briefs
from tweet_atlas.core.briefing.brief import BriefSettings, event_brief, words_brief
from tweet_atlas.core.briefing.course import course_of
from tweet_atlas.core.briefing.event_list import EventList
from tweet_atlas.core.briefing.following import follow_words, hexagon_areas
from tweet_atlas.core.briefing.search import TweetSearch
from tweet_atlas.core.events.result import Event
from tweet_atlas.core.maps.plane import COARSE_CELL, ROW_HEIGHT
from tweet_atlas.core.tweets import Tweets

START, COUNT = 1_718_000_000 // 3600 * 3600, 200
FILLER = [f"{a}{b}{c}" for a in "bdgk" for b in ("ara", "olo", "imi") for c in "nrstv"]


@pytest.fixture(scope="module")
def flood():
    """It spreads from one spot for 200 minutes, amid as many other tweets."""
    rng, order = np.random.default_rng(0), np.arange(COUNT)
    themes = np.select([order < 30, order < 120], ["sirens", "sandbags"], "cleanup")
    texts = [" ".join(rng.permutation(["flood", theme, *rng.choice(FILLER, 3)])) for theme in themes]
    texts += [" ".join(rng.choice(FILLER, 5)) for _ in order]
    spread = np.append(0.001 + order / 40_000, np.full(COUNT, 0.005))
    lon, lat = rng.normal([[5], [52]], spread)
    users = [f"user_{number}" for number in range(2 * COUNT)]
    return Tweets(lon, lat, START + 60.0 * np.tile(order, 2), texts, users)


def listed(label="flood"):
    event = Event(1, label, (), START, START + 60 * COUNT, COUNT, COUNT, 1, "", shapely.Polygon())
    return EventList([event], np.repeat([1, 0], COUNT))


def test_each_phase_has_its_own_words_and_the_area_grows(flood):
    phases = course_of(TweetSearch(flood), np.arange(COUNT)).phases
    assert [len(phase.rows) for phase in phases] == [30, 90, 80]
    for phase, theme in zip(phases, ("sirens", "sandbags", "cleanup"), strict=True):
        assert theme in phase.words[:2]
    assert 0 < 2 * phases[0].square_km < phases[1].square_km < phases[2].square_km


def test_everyday_words_swearing_and_second_forms_are_no_phase_words(flood):
    said = np.where(np.arange(2 * COUNT) < 30, " just another fucking siren", "")
    search = TweetSearch(Tweets(flood.lon, flood.lat, flood.time, flood.text + said, flood.user))
    words = {word for phase in course_of(search, np.arange(COUNT)).phases for word in phase.words}
    assert "cleanup" in words and len(words & {"siren", "sirens"}) == 1
    assert words.isdisjoint({"just", "another", "fucking"})
    (said_with_it,) = words_brief(search, follow_words(search, "floo*")).notes[1].lines
    assert "sandbags" in said_with_it and "flood" not in said_with_it


@pytest.mark.parametrize("lon", [5, 180])
def test_talk_from_afar_is_not_where_an_event_spread(flood, lon):
    moved = (flood.lon - 5 + lon + 3 * (np.arange(2 * COUNT) % 4 == 0) + 180) % 360 - 180
    search = TweetSearch(Tweets(moved, flood.lat, flood.time, flood.text, flood.user))
    course = course_of(search, np.arange(COUNT), footprint=shapely.Point(lon, 52).buffer(0.02))
    assert course.afar.tolist() == list(range(0, COUNT, 4)) and 0.1 < course.phases[-1].square_km < 5


def test_tweets_at_one_towns_pin_cover_the_town():
    tweets = Tweets(np.full(5, 5), np.full(5, 52), uncertainty=np.full(5, 2000))
    assert course_of(TweetSearch(tweets), np.arange(5)).phases[0].square_km == pytest.approx(4 * np.pi)


def test_quotes_are_not_near_repeats():
    texts = [f"bridge closed water rising fast {tail}" for tail in ("now", "wow", "omg", "help")]
    texts += ["school evacuated because of water", "lol"]
    tweets = Tweets(np.full(6, 5), np.full(6, 52), START + np.arange(6), texts, list("abcdef"))
    quotes = course_of(TweetSearch(tweets), np.arange(6), quotes=2).quotes.tolist()
    assert quotes[0] < 4 and quotes[1] == 4


def test_a_brief_masks_what_an_export_masks_and_keeps_text_as_text(flood):
    private = " @neighbour user_7 lives at 12 Elm Street, call 415-555-0199 http://t.co/x <script>"
    tweets = Tweets(flood.lon, flood.lat, flood.time, flood.text + private, flood.user)
    search = TweetSearch(tweets)
    pages = [
        event_brief(search, listed("<i>flood</i>"), 1),
        words_brief(search, follow_words(search, "flood")),
    ]
    for page in (brief.html(for_qt=False) for brief in pages):
        assert "&lt;script&gt;" in page and "<i>" not in page
        assert not any(secret in page for secret in ("neighbour", "user_", "Elm Street", "555-0199", "t.co/"))
    named = event_brief(search, listed(), 1, BriefSettings("Asia/Kolkata", name_authors=True))
    assert named.quotes[0][2].startswith("user_") and "Elm Street" not in named.html()
    assert ("11:30", "onset, Mon 10 Jun") in named.figures


def test_no_small_cell_shows_fewer_than_three_authors(flood, monkeypatch):
    maps = []
    monkeypatch.setattr(briefs, "map_picture", lambda *drawn: maps.append(drawn) or b"")
    search = TweetSearch(flood)
    event_brief(search, listed(), 1)
    words_brief(search, follow_words(search, "cleanup", hexagon_areas(search, [200])))
    for (plane, _, patches, _), rows in zip(maps, (np.arange(COUNT), np.arange(120, COUNT)), strict=True):
        x, y = plane.project(flood.lon[rows], flood.lat[rows]).T
        shapes = np.concatenate([patch.shapes for patch in patches])
        assert len(shapes) > 3 and shapely.area(shapes).max() < ROW_HEIGHT * COARSE_CELL**2
        assert not {int(shapely.intersects_xy(shape, x, y).sum()) for shape in shapes} & {1, 2}


def test_a_brief_needs_no_times_texts_or_authors(flood):
    brief = event_brief(TweetSearch(Tweets(flood.lon, flood.lat)), listed(), 1)
    assert brief.map and not brief.curve and not brief.quotes and brief.figures[0] == ("200", "tweets")
