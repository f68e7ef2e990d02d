from dataclasses import replace

import numpy as np
import pyproj
import pytest
import shapely
from fair import NOON, event_findings, local_findings, wide_findings
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist

from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.maps.clock import Clock, usual_span
from tweet_atlas.core.maps.content import ExportSettings, prepare_map
from tweet_atlas.core.maps.groups import Findings
from tweet_atlas.core.maps.labels import place_badges
from tweet_atlas.core.maps.masking import make_mask
from tweet_atlas.core.maps.plane import blur_lonely, is_inside, publishable_cells, snap
from tweet_atlas.core.maps.sheet import make_sheet
from tweet_atlas.core.sample import write_sample
from tweet_atlas.core.tweets import Tweets


def masked(text, users=("ann_92", "Bob Smith", "quietone", "1234567"), texts=None):
    tweets = Tweets(*np.zeros((2, len(users))), text=texts or [""] * len(users), user=users)
    return make_mask(tweets, [text])(text)


def entries(findings, **settings):
    return prepare_map(findings, ExportSettings(**settings)).subjects[0].entries


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @a_b: hi.@C and ＠d, cc:@e", "RT @…: hi.@… and @…, cc:@…"),
        ("@josé @a.b @c@d.social @田中 @tanakaさん", "@… @… @… @… @…さん"),
        ("write to me.too@mail.example now", "write to @… now"),
        ("josé.luis@mail.example 連絡はann@mail.example", "@… 連絡は@…"),
        ("HTTPS://t.co/x pic.twitter.com/y x.com/z ann.tumblr.com", "[link] [link] [link] [link]"),
        ("ANN_92, #ann_92, bob smith, QuietOne, 1234567", "@…, @…, @…, @…, @…"),
        ("ÜT: 40.817009,-73.947467 id 624000000000000001", "ÜT: [number],[number] id [number]"),
        (
            "U2 @ the Garden, 8.30 pm, 20,000 fans, ann and Bob",
            "U2 @ the Garden, 8.30 pm, 20,000 fans, ann and Bob",
        ),
        ("40°49'01.2\"N 73° 56.848'W, 30° today", "[number]N [number]W, 30° today"),
        ("call (212) 555-0134, 212.555.0134, 2125550134", "call [number], [number], [number]"),
        ("+31 6 1234 5678, 06-12345678 or 020 7946 0018", "[number], [number] or [number]"),
        ("2015-07-22 21:20, 03-04-2024 1900, 100 200 300", "2015-07-22 21:20, 03-04-2024 1900, 100 200 300"),
        ("a\x00b\u202ec\n\nd", "a b c d"),
    ],
)
def test_masking(text, expected):
    assert masked(text) == expected


def test_a_name_that_many_use_as_a_word_is_kept_but_a_handle_never():
    users = ["mets", "fan_1", *"abcdef"]
    assert masked("#Mets fan_1 @mets", users, ["go #mets fan_1"] * 8) == "#Mets @… @…"


@given(st.text(), st.sampled_from("@＠"), st.text())
def test_no_mention_survives(before, sign, after):
    assert "zq_secret" not in masked(f"{before} {sign}zq_secret {after}")


@given(st.integers(0, 999))
def test_points_snap_to_the_nearest_centre_of_the_lattice(seed):
    points = np.random.default_rng(seed).uniform(-900, 900, (50, 2))
    lattice = np.array([(200 * i + 100 * j, 100 * 3**0.5 * j) for i in range(-12, 13) for j in range(-8, 9)])
    assert np.allclose(snap(points), lattice[cKDTree(lattice).query(points)[1]])


def test_cells_count_authors_not_tweets():
    points = np.array([[0.0, 0], [10, 0], [0, 10], [-4000, 0]])
    cells = publishable_cells(points, 2000, np.array([7, 7, 8, 7]))
    assert dict(zip(cells.centres()[:, 0], cells.count, strict=True)) == {-4000: 1, 0: 2}


def test_an_author_far_from_others_is_placed_only_to_two_kilometres():
    points = np.array([[400.0, 0]] * 3 + [[20_400, 0]] * 5)
    blurred = blur_lonely(points, np.array([1, 2, 3, 4, 4, 4, 4, 4]))
    assert blurred[:, 0].tolist() == [400] * 3 + [20_000] * 5


@pytest.mark.parametrize("count", [2, 12, 60])
@pytest.mark.parametrize("spot", [(94, 73), (12, 12)])
def test_numbers_at_one_venue_stay_apart_and_on_the_map(count, spot):
    centres, size = np.tile(np.array(spot, float), (count, 1)), np.array([188, 146])
    badges = centres + place_badges(centres, np.full(count, 4), 2.6, size)
    assert pdist(badges).min() > 5.2
    assert (badges >= 2.6).all() and (badges <= size - 2.6).all()


@pytest.mark.parametrize(("lon", "lat"), [(5.12, 52.09), (179.985, -16.8), (15.6, 78.2)])
def test_the_frame_is_a_few_true_kilometres_anywhere(lon, lat):
    findings = event_findings(lon, lat)
    content = prepare_map(findings, ExportSettings())
    first, _, last = (entry.position for entry in content.subjects[0].entries)
    metres = pyproj.Geod(ellps="WGS84").inv(lon, lat, lon + 0.03, lat)[2]
    assert np.hypot(*(last - first)) == pytest.approx(metres, abs=250)
    assert is_inside(np.array([first, last]), content.frame).all()
    assert np.ptp(content.frame, axis=0).max() < 8000


def test_a_far_off_event_does_not_shrink_the_rest():
    findings = event_findings()
    tweets = replace(findings.tweets, lon=np.where(findings.event_id == 3, 139.7, findings.tweets.lon))
    content = prepare_map(replace(findings, tweets=tweets), ExportSettings())
    assert np.ptp(content.frame, axis=0).max() < 8000
    assert len(content.subjects[0].entries) == 3


def test_an_event_amid_the_tweets_is_on_the_map_however_close_together_the_others_are():
    findings = event_findings()
    is_away = (findings.event_id == 3) | (np.arange(260) > 200)
    tweets = replace(findings.tweets, lat=findings.tweets.lat - 1.5 * is_away)
    content = prepare_map(replace(findings, tweets=tweets), ExportSettings())
    assert is_inside(content.subjects[0].entries[2].position, content.frame)


def test_events_are_labelled_masked_and_timed_in_the_zone():
    first, second, _ = entries(event_findings(), time_zone="Europe/Amsterdam")
    assert (first.label, first.keywords) == ("#Café Jazz", ("#Café Jazz", "fair"))
    assert (first.when, first.size) == ("Fri 21 Jun, 14:00–14:29", "30 tweets by 30 authors")
    assert first.quotes[0].text == "Saxophone solo 5 with @… [link]"
    assert second.label == "#BoatRace"


@pytest.mark.parametrize(
    ("secret", "piece"),
    [
        ("Zelda.Quux@mail.example", "Zelda"),
        ("連絡はzquux@mail.example", "連絡は zquux"),
        ("@zelda.quux", "quux"),
        ("photos.example/Zquux", "Zquux"),
        ("(212) 555 0134", "555 0134"),
        ("40.817009,-73.947467", "947467"),
        ("visitor_77", "visitor 77"),
    ],
)
def test_no_piece_of_what_is_masked_becomes_a_label_or_keyword(secret, piece):
    findings = event_findings()
    texts = [f"@Jazz {row} {secret}" if row else "Jazz! @Jazz" for row in range(260)]
    event = replace(findings.events[0], label=f"Jazz, {piece}, My title", keywords=(piece, "Jazz"))
    local = replace(local_findings().local, evidence=np.full(260, piece, object))
    findings = replace(findings, tweets=replace(findings.tweets, text=texts), events=[event], local=local)
    events, regions = (subject.entries for subject in prepare_map(findings, ExportSettings()).subjects)
    assert (events[0].label, events[0].keywords) == ("Jazz, My title", ("Jazz",))
    assert not any(entry.keywords or entry.quotes[0].evidence for entry in regions)


def test_a_region_keeps_its_code_but_not_coordinates():
    findings = local_findings()
    region = np.array(["360610001001000", "ÜT: 40.817009,-73.947467"] * 130, object)
    found = entries(replace(findings, local=replace(findings.local, region=region)))
    assert [entry.label for entry in found] == ["360610001001000", "ÜT: [number],[number]"]


def test_without_an_events_layer_they_are_described_from_their_tweets():
    findings = event_findings()
    found = entries(Findings(findings.tweets, np.where(findings.event_id == 2, 0, findings.event_id)))
    assert [(entry.number, entry.tweets) for entry in found] == [(1, 30), (2, 10)]
    assert "Saxophone" in found[0].label


def test_events_whose_tweets_are_filtered_out_are_left_out():
    findings = event_findings()
    rows = np.flatnonzero(findings.event_id != 1)
    found = entries(Findings(findings.tweets.take(rows), findings.event_id[rows], findings.events))
    assert [(entry.number, entry.tweets) for entry in found] == [(1, 20), (2, 10)]


def test_a_wide_event_has_its_parts_tweets_and_an_area():
    jazz, city, odd, relayed, everywhere, district = entries(wide_findings())
    assert [len(entry.times) for entry in (jazz, city, district)] == [30, 120, 30]
    assert jazz.area is None and city.area.contains(shapely.Point(jazz.position))
    assert district.area.area == pytest.approx(np.pi * 1600**2, rel=0.01)
    assert [entry.notes for entry in (jazz, city, odd, relayed, everywhere)] == [
        ["part of 2"],
        ["city-wide"],
        ["part of 6"],
        ["relayed"],
        ["everywhere"],
    ]
    assert everywhere.area is None and np.isnan(everywhere.position).all()


def test_listed_events_are_numbered_without_gaps_and_keep_their_unlisted_parts():
    city, odd = entries(wide_findings(), event_ids="3, 2")
    assert [(entry.number, entry.part_of, len(entry.times)) for entry in (city, odd)] == [
        (1, None, 120),
        (2, 1, 10),
    ]
    for wrong in ("9", "one"):
        with pytest.raises(TweetAtlasError, match="EVENT_IDS"):
            entries(wide_findings(), event_ids=wrong)


def test_events_that_are_part_of_each_other_end():
    findings = wide_findings()
    events = [replace(event, part_of=6) if event.event_id == 2 else event for event in findings.events]
    assert len(entries(replace(findings, events=events))[1].times) == 120


def test_the_place_zone_and_title_are_the_datas_own():
    content = prepare_map(event_findings(-78.87, 42.89), ExportSettings())
    first = content.subjects[0].entries[0]
    assert content.title == "Buffalo: what happened, where and when"
    assert "Buffalo" in first.place
    assert (first.when, first.peak) == ("Fri 21 Jun, 08:00–08:29", "08:15")
    given = entries(wide_findings())[0]
    assert (given.place, given.peak) == ("Wittevrouwen", "14:10")


def test_a_map_of_places_mentioned_is_titled_by_what_it_shows():
    findings = event_findings(-78.87, 42.89)
    abroad = findings.event_id == 0
    lon, lat = findings.tweets.lon.copy(), findings.tweets.lat.copy()
    lon[abroad], lat[abroad] = np.resize([-118.2, -95.4, -80.2], 200), np.resize([34.0, 29.8, 25.8], 200)
    findings = replace(findings, tweets=replace(findings.tweets, lon=lon, lat=lat))
    assert prepare_map(findings, ExportSettings()).title.startswith("United States")
    mentioned = replace(findings, mentioned=np.ones(260, bool))
    assert prepare_map(mentioned, ExportSettings()).title.startswith("Buffalo")


def test_events_with_one_outline_do_not_hide_each_other():
    findings = wide_findings()
    twin = replace(findings.events[1], event_id=6)
    found = entries(replace(findings, events=[*findings.events[:5], twin]))
    assert found[5].area.contains_properly(found[1].area)


def test_a_map_of_places_mentioned_says_so():
    findings = event_findings()
    for count, words in (
        (260, "These are places mentioned"),
        (30, "For 30 tweets, these are places mentioned"),
    ):
        content = prepare_map(replace(findings, mentioned=np.arange(260) < count), ExportSettings())
        assert words in content.caveats
        assert ("places they mention" in content.subtitle) == (count == 260)
    assert "mention" not in prepare_map(findings, ExportSettings()).caveats


def test_a_label_in_the_users_own_words_is_kept():
    findings = event_findings()
    tweets = replace(findings.tweets, text=["Fire at Quuxstraat 12"] * 260)
    event = replace(findings.events[0], label="Quuxstraat fire", keywords=("Fire", "Quuxstraat"))
    (entry,) = entries(replace(findings, tweets=tweets, events=[event]))
    assert (entry.label, entry.keywords) == ("Quuxstraat fire", ("Fire",))


def test_regions_are_numbered_and_a_single_region_numbers_its_phrases():
    findings = local_findings()
    assert [(entry.label, entry.keywords, entry.themes) for entry in entries(findings)] == [
        ("North", ("Arena", "Dock"), ("sport",)),
        ("South", ("Market", "Pier"), ("food", "sport")),
    ]
    north = replace(findings.local, rank=findings.local.rank * (findings.local.region == "North"))
    found = entries(replace(findings, local=north))
    assert [(entry.label, entry.tweets) for entry in found] == [("Arena", 2), ("Dock", 1)]


def test_tweets_that_name_only_a_town_do_not_pile_up_on_the_map():
    findings = event_findings()
    tweets = replace(findings.tweets, uncertainty=np.where(np.arange(260) >= 200, 9000, 0))
    points = prepare_map(replace(findings, tweets=tweets), ExportSettings()).points
    assert np.flatnonzero(np.isnan(points[:, 0])).tolist() == list(range(200, 260))


def test_where_most_name_only_a_town_the_cells_are_as_large():
    findings = event_findings()
    tweets = replace(findings.tweets, uncertainty=np.full(260, 4000))
    assert (
        make_sheet(prepare_map(replace(findings, tweets=tweets), ExportSettings()), 12).density.size == 5000
    )


def test_plain_tweets_and_unknown_zones_are_refused():
    with pytest.raises(TweetAtlasError, match="Run Find events or Find local tweets"):
        entries(Findings(event_findings().tweets))
    with pytest.raises(TweetAtlasError, match="TIME_ZONE"):
        entries(event_findings(), time_zone="Nowhere/Quux")


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        (0, "21 Jun 2024"),
        (2, "21–23 Jun 2024"),
        (30, "21 Jun – 21 Jul 2024"),
        (365, "21 Jun 2024 – 21 Jun 2025"),
    ],
)
def test_dates(days, expected):
    assert Clock().dates(NOON, NOON + days * 86_400) == expected


def test_daily_bars_start_at_midnight_across_a_change_of_clocks():
    clock = Clock("Europe/Amsterdam")
    assert {clock.at(edge).hour for edge in clock.bar_edges(NOON, NOON + 200 * 86_400)} == {0}


def test_a_stray_date_does_not_stretch_the_span():
    assert usual_span(np.array([0, np.nan, 1e18, *range(NOON, NOON + 50)])) == (NOON, NOON + 49)


def test_an_empty_author_field_is_no_author_field():
    findings = event_findings()
    nameless = replace(findings, tweets=replace(findings.tweets, user=[""] * 260), events=None)
    assert prepare_map(nameless, ExportSettings()).author is None


def test_a_map_of_the_sample_says_that_it_is_made_up(tmp_path):
    write_sample(tmp_path / "renamed.csv")
    tweets = load_tweets(tmp_path / "renamed.csv").tweets
    findings = Findings(tweets, np.zeros(len(tweets), int))
    assert prepare_map(findings, ExportSettings()).title.startswith("Synthetic sample")
    assert "made-up tweets" in prepare_map(findings, ExportSettings(title="Mine")).subtitle
    assert "made-up" not in prepare_map(event_findings(), ExportSettings()).subtitle
