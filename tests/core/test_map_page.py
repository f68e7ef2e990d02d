import json
import re
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from browser import Browser, Firefox
from fair import HOSTILE, LABELS, NOON, SECRETS, event_findings, local_findings, wide_findings

from support import ROOT
from tweet_atlas.core.maps.content import ExportSettings, prepare_map
from tweet_atlas.core.maps.groups import Findings
from tweet_atlas.core.maps.page import write_page
from tweet_atlas.core.projection import WGS84, reproject
from tweet_atlas.core.reports.palette import ACCENT_COLOUR, EVENT_COLOURS
from tweet_atlas.core.tweets import Tweets


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("chromium"))
    yield browser
    browser.close()


@pytest.fixture
def page(tmp_path):
    def write(findings, **settings):
        write_page(prepare_map(findings, ExportSettings(**settings)), tmp_path / "map.html")
        return tmp_path / "map.html"

    return write


def text_of(path):
    return path.read_text(encoding="utf-8")


def numbers(browser):
    return browser.texts("#list .badge")


def drawn(browser):
    return sorted(set(browser.js("map.targets.map(target => target.entry.number)")))


def opened(browser):
    return browser.texts("[aria-expanded=true] .badge")


def click_map(browser, x, y):
    box = browser.box("#map")
    browser.drag(*[(box["x"] + x, box["y"] + y)] * 2)


def spread_findings():
    """As `event_findings`, with the third event in Paris."""
    findings = event_findings()
    is_far, tweets = findings.event_id == 3, findings.tweets
    return replace(
        findings, tweets=replace(tweets, lon=tweets.lon - 2.8 * is_far, lat=tweets.lat - 3.2 * is_far)
    )


def select(browser, name, value):
    browser.js(f"(byId({name!r}).value = {value!r}, byId({name!r}).dispatchEvent(new Event('input')))")


@pytest.mark.parametrize("findings", [event_findings, local_findings])
def test_no_author_mention_id_or_path_gets_out(page, findings):
    path = page(findings())
    assert not [secret for secret in (*SECRETS, str(path.parent)) if secret in text_of(path)]


def test_authors_are_named_on_request_but_positions_still_are_not_given(page):
    text = text_of(page(event_findings(), name_authors=True))
    assert '"visitor_7"' in text and "@hidden_friend" in text
    assert "52.091234" not in text


def test_the_page_cannot_tell_where_in_its_cell_a_tweet_was(page):
    findings = event_findings()
    content = prepare_map(findings, ExportSettings())
    centres = reproject(*content.points.T, content.plane.crs, WGS84)
    moved = replace(findings.tweets, lon=centres[:, 0], lat=centres[:, 1])
    jitter = np.random.default_rng(1).uniform(-0.0002, 0.0002, (2, len(moved)))
    shaken = replace(moved, lon=moved.lon + jitter[0], lat=moved.lat + jitter[1])
    first, second = (text_of(page(replace(findings, tweets=tweets))) for tweets in (moved, shaken))
    assert first == second


def test_row_order_does_not_change_the_page(page):
    findings, order = event_findings(), np.random.default_rng(2).permutation(260)
    shuffled = Findings(findings.tweets.take(order), findings.event_id[order], findings.events)
    assert text_of(page(shuffled)) == text_of(page(findings))


def test_the_page_is_bounded_whatever_the_input(page):
    random, count = np.random.default_rng(3), 40_000
    texts = [f"{row} {'word ' * 8}" for row in range(count)]
    tweets = Tweets(*random.uniform(0, 20, (2, count)), NOON + np.arange(count), texts)
    events = [replace(event_findings().events[0], event_id=number) for number in range(1, 3001)]
    path = page(Findings(tweets, np.arange(count) % 3000 + 1, events))
    (subject,) = json.loads(re.search(r'json">(.*?)</script>', text_of(path))[1])["subjects"]
    assert (subject["total"], len(subject["entries"])) == (3000, 1000)
    assert sum(len(entry["quotes"]) for entry in subject["entries"]) == 6000
    assert path.stat().st_size < 2_500_000


def test_the_example_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python(.*?)```", text_of(ROOT / "docs" / "export.md"), re.DOTALL)[1], {})
    assert "#Fireworks" in text_of(tmp_path / "festival.html")


def test_hostile_text_stays_text_and_nothing_is_fetched(browser, page):
    path = page(event_findings(), title=HOSTILE, credits=HOSTILE)
    browser.open(path)
    spot = browser.js("map.targets.find(target => target.entry.number === 3)")
    box = browser.box("#map")
    x, y = box["x"] + spot["x"], box["y"] + spot["y"]
    browser.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
    assert browser.texts("#tip b") == [LABELS[2]]
    browser.drag((x, y), (x, y))
    assert browser.texts("[aria-expanded=true] b") == [LABELS[2]]
    assert browser.texts(".quotes p")[0] == f"{HOSTILE} 55"
    assert browser.texts("h1") == [HOSTILE]
    assert browser.js("[window.ran, document.images.length]") == [None, 0]
    assert (browser.requests, browser.errors) == ([path.as_uri()], [])


def test_search_finds_labels_and_tweets_whatever_the_case_or_accents(browser, page):
    browser.open(page(event_findings()))
    assert numbers(browser) == ["1", "2", "3"]
    for words, expected in (("CAFE", ["1"]), ("paddlers fair", ["2"]), ("(.*", []), ("hidden_friend", [])):
        browser.type("#search", words)
        assert numbers(browser) == expected
    assert browser.texts("#count") == ["0 of 3 events"]
    browser.click("#reset")
    assert browser.js("map.targets.length") == 6


def test_dragging_on_the_timeline_filters_the_list_and_the_map(browser, page):
    browser.open(page(event_findings()))
    box = browser.box("#timeline")
    browser.drag(*((box["x"] + share * box["width"], box["y"] + 20) for share in (0.25, 0.55)))
    assert numbers(browser) == ["2"]
    assert set(browser.js("map.targets.map(target => target.entry.number)")) == {2}


def test_region_then_category_or_topic_leads_to_ranked_tweets(browser, page):
    browser.open(page(local_findings()))
    select(browser, "category", "food")
    assert browser.texts(".head b") == ["South"]
    select(browser, "category", "sport")
    browser.click("#head-1")
    assert [text.split()[2] for text in browser.texts(".quotes p")] == ["0", "2", "4"]
    browser.click(".body div + div .chip:last-child")
    assert browser.js("byId('topic').value") == "oars"
    assert [text.split()[2] for text in browser.texts(".quotes p")] == ["4"]
    assert not browser.errors


def test_a_layer_with_both_results_offers_both(browser, page):
    events = event_findings()
    browser.open(page(replace(local_findings(), event_id=events.event_id, events=events.events)))
    assert len(numbers(browser)) == 3
    browser.js("byId('subject').focus()")
    browser.press("ArrowDown")
    assert browser.texts(".head b") == ["North", "South"]


def test_the_keyboard_reaches_everything(browser, page):
    browser.open(page(event_findings()))
    x, scale = browser.js("[map.x, map.scale]")
    browser.press("Tab", "ArrowRight", "+")
    assert browser.js("[map.x, map.scale]") == pytest.approx([x + 80 * scale, scale / 2])
    browser.press(*["Tab"] * 4, *["ArrowRight"] * 20)
    assert numbers(browser) == ["2", "3"]
    browser.press(*["Tab"] * 5, "ArrowDown", "Enter")
    assert browser.texts("[aria-expanded=true] .badge") == ["3"]
    browser.press("Escape")
    assert browser.texts(".quotes") == []


def test_a_phone_needs_no_sideways_scrolling(browser, page):
    browser.open(page(event_findings(), title="W" * 90), 360, 740)
    browser.click("#head-3")
    assert browser.js("document.documentElement.scrollWidth") == 360
    assert browser.box("#map")["width"] == 360


def test_a_page_without_events_times_text_or_authors_still_opens(browser, page):
    browser.open(page(Findings(Tweets(np.array([5.0]), np.array([52.0])), np.zeros(1, int))))
    assert browser.texts("header p") == ["No events found in 1 tweet"]
    assert browser.texts("#legend div") == ["Tweets per 2 km cell"]
    assert not browser.errors


def follow_the_main_path(browser, path):
    """Search for a place, open the event, follow its address, go back, and choose a period."""
    browser.open(path)
    assert (numbers(browser), drawn(browser)) == (["1", "2", "3"], [1, 2])
    browser.type("#search", "paris")
    assert (numbers(browser), drawn(browser)) == (["3"], [3])
    browser.click("#head-3")
    assert (browser.js("location.hash"), len(browser.texts(".quotes p"))) == ("#event-3", 10)
    assert "Paris" in browser.js("map.basemap.shown.join()")
    browser.back()
    assert (browser.js("location.hash"), opened(browser)) == ("", [])
    browser.open(path, fragment="#event-3")
    assert (opened(browser), drawn(browser)) == (["3"], [3])
    box = browser.box("#timeline")
    browser.drag(*((box["x"] + share * box["width"], box["y"] + 20) for share in (0.25, 0.55)))
    assert (numbers(browser), drawn(browser), browser.js("location.hash")) == (["2"], [2], "")


def test_the_main_path_in_chromium(browser, page):
    follow_the_main_path(browser, page(spread_findings()))
    assert not browser.errors


def test_the_main_path_in_firefox(page, tmp_path_factory):
    with closing(Firefox(tmp_path_factory.mktemp("firefox"))) as firefox:
        follow_the_main_path(firefox, page(spread_findings()))


def test_back_closes_whichever_event_is_open_and_its_link_can_be_copied(browser, page):
    path = page(event_findings())
    browser.open(path, fragment="#event-99")
    assert opened(browser) == []
    browser.click("#head-3")
    browser.click("#head-1")
    browser.js("navigator.clipboard.writeText = async (text) => (window.copied = text)")
    browser.click(".copy")
    assert (browser.js("window.copied"), browser.texts(".copy")) == (
        f"{path.as_uri()}#event-1",
        ["Link copied"],
    )
    browser.back()
    assert opened(browser) == []


def test_the_map_follows_the_list_after_an_event_was_open_and_show_all_shows_all(browser, page):
    browser.open(page(spread_findings()))
    home = browser.js("[map.x, map.y, map.scale]")
    browser.type("#search", "paris")
    browser.click("#head-3")
    browser.click("#head-3")
    browser.click("#reset")
    assert browser.js("[map.x, map.y, map.scale]") == home
    assert browser.texts("#outside") == ["Show 1 more outside this view"]
    browser.click("#zoom-all")
    assert drawn(browser) == [1, 2, 3]
    browser.type("#search", "paddlers")
    assert drawn(browser) == [2]


def test_a_click_chooses_a_bar_and_an_event_then_shows_that_periods_tweets(browser, page):
    browser.open(page(event_findings()))
    box = browser.box("#timeline")
    first_bar = (box["x"] + 0.5 * box["width"] / browser.js("timeline.all.length"), box["y"] + 20)
    browser.drag(first_bar, first_bar)
    assert browser.texts("#period") == ["Fri 21 Jun, 14:00 – Fri 21 Jun, 14:15"]
    browser.click("#head-1")
    assert max(browser.texts(".quotes small")) == "Fri 21 Jun, 14:14"
    assert browser.texts("#head-1 small")[1] == "30 tweets by 30 authors · 15 in this period"
    browser.drag(first_bar, first_bar)
    assert numbers(browser) == ["1", "2", "3"]


def test_the_page_gives_the_meaning_of_the_rank_the_peak_and_the_hours(browser, page):
    browser.open(page(event_findings()))
    assert "stands out most" in browser.texts("#ranking")[0]
    assert browser.texts("#head-1 small")[0].endswith("peak 14:15")
    assert {"Sat 22 Jun", "12:00"} <= set(browser.js("timeline.tickLabels"))


def test_the_middle_of_a_venue_opens_its_largest_event_and_no_number_moves(browser, page):
    findings = event_findings()
    tweets = replace(findings.tweets, lon=findings.tweets.lon - 0.015 * np.maximum(findings.event_id - 1, 0))
    browser.open(page(replace(findings, tweets=tweets)))
    spots = "map.badges.map(({entry, x, y}) => [entry.number, x, y])"
    before = browser.js(spots)
    click_map(browser, *before[2][1:])
    assert (opened(browser), browser.js(spots)) == (["3"], before)
    click_map(browser, *browser.js("map.toScreen(...subject.entries[0].at)"))
    assert (opened(browser), browser.js(spots)) == (["1"], before)
    assert browser.box("#head-1")["top"] == pytest.approx(browser.box("#list")["top"], abs=1)


def test_wide_events_are_areas_that_hide_no_small_one_and_the_list_filters_by_scale(browser, page):
    browser.open(page(wide_findings()))
    assert browser.js("[map.areas, map.circles].map(marks => marks.map(mark => mark.entry.number))") == [
        [2, 6],
        [1, 3, 4],
    ]
    assert browser.texts("#head-4 .note, #head-5 .note") == ["relayed", "everywhere"]
    x, y = browser.js("map.toScreen(...subject.entries[0].at)")
    click_map(browser, x, y)
    assert opened(browser) == ["1"]
    click_map(browser, x - 60, y + 120)
    assert opened(browser) == ["2"]
    select(browser, "extent", "everywhere")
    assert (numbers(browser), drawn(browser), browser.errors) == (["5"], [], [])


def test_local_cells_and_offered_topics_follow_the_list(browser, page):
    browser.open(page(local_findings()))
    cells = "map.cells.map(cells => cells.topic)"
    assert sorted(browser.js(cells)) == ["goal", "oars", "oars", "pie"]
    select(browser, "category", "food")
    assert browser.js(cells) == ["pie"]
    browser.click("#reset")
    browser.click("#head-1")
    assert browser.texts("#topic option") == ["All topics", "goal (2)", "oars (1)"]


def test_on_a_phone_a_scroll_sets_no_filter_and_there_is_a_way_back_to_the_map(browser, page):
    browser.open(page(event_findings()), 360, 740)
    assert browser.box("#legend")["top"] >= browser.box("#map")["bottom"]
    box = browser.box("#timeline")
    x, y = box["x"] + 100, box["y"] + 20
    browser.swipe((x, y), (x + 80, y + 4))
    assert numbers(browser) == ["2"]
    browser.js("clearFilters()")
    browser.swipe((x, y), (x + 12, y - 200))
    assert browser.js("[timeline.period, scrollY > 0]") == [None, True]
    browser.open(page(event_findings()), 360, 740)
    browser.click("#head-1")
    assert browser.box("#head-1")["top"] == pytest.approx(0, abs=1)
    browser.click("#to-map")
    assert browser.box("#map")["top"] == pytest.approx(0, abs=1)


def test_each_slider_shows_that_it_has_the_focus(browser, page):
    browser.open(page(event_findings()))
    box = browser.box("#sliders")
    ends = [
        {"x": x, "y": box["y"], "width": 24, "height": 24, "scale": 1} for x in (box["x"], box["right"] - 24)
    ]

    def thumbs():
        browser.js("0")
        return np.array([browser.call("Page.captureScreenshot", clip=end)["data"] for end in ends])

    plain = thumbs()
    browser.press(*["Tab"] * 5)
    assert (thumbs() != plain).tolist() == [True, False]
    browser.press("Tab")
    assert (thumbs() != plain).tolist() == [False, True]


@pytest.mark.parametrize("colour", [*EVENT_COLOURS, ACCENT_COLOUR])
def test_white_numbers_have_the_contrast_that_wcag_asks(colour):
    channels = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    assert 1.05 / (linear @ [0.2126, 0.7152, 0.0722] + 0.05) >= 4.5
