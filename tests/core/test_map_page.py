import json
import re
from dataclasses import replace

import numpy as np
import pytest
from browser import Browser
from fair import HOSTILE, LABELS, NOON, SECRETS, event_findings, local_findings

from support import ROOT
from tweet_atlas.core.maps.content import ExportSettings, prepare_map
from tweet_atlas.core.maps.groups import Findings
from tweet_atlas.core.maps.page import write_page
from tweet_atlas.core.projection import WGS84, reproject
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
    assert path.stat().st_size < 1_500_000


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
