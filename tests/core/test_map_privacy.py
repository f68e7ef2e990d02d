"""What is published must not lead to a home."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
import shapely
from fair import NOON, event_findings, wide_findings
from scipy.spatial import cKDTree

from tweet_atlas.core.maps.content import ExportSettings, prepare_map
from tweet_atlas.core.maps.groups import Findings, LocalColumns
from tweet_atlas.core.maps.masking import make_mask
from tweet_atlas.core.maps.page import write_page
from tweet_atlas.core.tweets import Tweets


def town(seed, spellings=("{}",)):
    """Forty people who each tweet five times from home, and a crowd of twenty on a square."""
    random = np.random.default_rng(seed)
    homes = np.repeat(random.normal(0, 0.012, (40, 2)), 5, axis=0)
    lon, lat = (np.vstack([homes, np.zeros((20, 2))]) + np.array([5.1, 52.1])).T
    people = [*np.repeat(np.arange(40), 5), *range(40, 60)]
    users = [spellings[row % len(spellings)].format(f"ann_{person}") for row, person in enumerate(people)]
    tweets = Tweets(lon, lat, NOON + 60.0 * np.arange(220), ["street party"] * 220, users)
    # The first event takes in some homes, and the second is nothing but three of them.
    event_id = np.repeat([2, 1, 0, 1], [15, 15, 170, 20])
    local = LocalColumns(
        np.array(["A", "B"] * 110, object), np.ones(220), np.ones(220), np.full(220, "party", object)
    )
    return Findings(tweets, event_id, local=local, topic=np.full(220, "fun", object)), np.array(people)


def fewest_in_a_cell(size, index, points, people):
    """By brute force: a point belongs to the nearest centre of the lattice."""
    lattice = np.mgrid[-150:150, -150:150].reshape(2, -1).T
    centres = size * np.column_stack([lattice[:, 0] + lattice[:, 1] / 2, lattice[:, 1] * 3**0.5 / 2])
    home = lattice[cKDTree(centres).query(points + np.array([0.7, 0.3]))[1]]
    return min((len(set(people[(home == cell).all(axis=1)])) for cell in index), default=np.inf)


def cells_of_page(path):
    data = json.loads(re.search(r'json">(.*?)</script>', path.read_text(encoding="utf-8"))[1])
    found = [(level["size"], steps) for level in data["levels"] for steps in level["shades"]]
    entries = [entry for subject in data["subjects"] for entry in subject["entries"]]
    found += [(cells["size"], cells["steps"]) for entry in entries for cells in entry["cells"]]
    return [(size, np.reshape(steps, (-1, 2)).cumsum(axis=0)) for size, steps in found if steps]


@pytest.mark.parametrize(("seed", "spellings"), [(0, ("{}",)), (1, ("{}", "@{}", " {}", ""))])
def test_no_fine_cell_of_the_page_holds_fewer_than_three_authors(tmp_path, seed, spellings):
    findings, people = town(seed, spellings)
    content = prepare_map(findings, ExportSettings())
    write_page(content, tmp_path / "map.html")
    fine = [cells for cells in cells_of_page(tmp_path / "map.html") if cells[0] < 2000]
    assert min(fewest_in_a_cell(*cells, content.points, people) for cells in fine) >= 3


def test_without_authors_no_cell_is_fine(tmp_path):
    findings, _ = town(0)
    nameless = replace(findings, tweets=replace(findings.tweets, user=None))
    write_page(prepare_map(nameless, ExportSettings()), tmp_path / "map.html")
    assert min(size for size, _ in cells_of_page(tmp_path / "map.html")) == 2000


def test_the_outline_of_a_wide_event_does_not_tell_where_its_outermost_tweets_were():
    def outline(shift):
        findings = wide_findings()
        footprint = shapely.Polygon([(5.01 + shift, 52.01), (5.2, 52.02), (5.11, 52.2 + shift)])
        events = [replace(event, footprint=footprint) for event in findings.events]
        return prepare_map(replace(findings, events=events), ExportSettings()).subjects[0].entries[1].area

    assert outline(0).equals(outline(0.002))


def test_an_event_is_marked_at_its_crowd_and_never_at_a_home():
    content = prepare_map(town(0)[0], ExportSettings())
    crowd, homes = content.subjects[0].entries
    assert np.array_equal(crowd.position, content.points[-1])
    assert np.hypot(*(content.points[:15] - homes.position).T).min() > 150


@pytest.mark.parametrize(
    "address",
    [
        "12 Elm Street",
        "4410 old mill rd",
        "350 W 5th Ave Apt 4B",
        "221B Baker St",
        "25000 W 8 Mile Rd",
        "7 Heron Close",
        "1633 Broadway",
        "910 N Woodward",
        "Kerkstraat 12a",
        "lindelaan 3-5, 1234 AB",
        "Berliner Straße 5",
        "Hauptstr. 17",
        "Rozenhof 8",
        "Quuxdijk : 67 7695TE",
        "Storgatan 41",
        "12 bis rue de la Paix",
        "Calle de Alcalá, 42",
        "Via Roma 5",
        "Rua das Flores nº 120",
        "Jl. Merdeka No. 10",
        "Gül Sokak No:5",
        "ул. Ленина, д. 5",
        "南京路100号",
        "銀座4丁目5-6",
        "1428 elm drive",
        "2607 Elm Crossing Trl",
        "9400 Quuxfort apt 23",
        "#1428ElmStreet",
        "R. Augusta 1500",
        "Alameda Santos, 45 apto 12",
        "Cra 7 # 32-16",
        "Тверская улица, 7, кв. 12",
        "οδός Ερμού 25",
        "רחוב הרצל 12",
        "神南一丁目2番3号",
        "建国路 88 号",
        "역삼동 123-45",
        "15 ش التحرير",
        "شارع التحرير رقم 15",
        "SW1A 1AA",
        "3511AB 12",
        "〒150-0041",
    ],
)
@pytest.mark.parametrize("name_authors", [False, True])
def test_a_street_with_a_house_number_is_masked(address, name_authors):
    text = f"come over: {address}! bring cake"
    mask = make_mask(event_findings().tweets, [text], name_authors=name_authors)
    assert mask(text) == "come over: [address]! bring cake"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("On the roof 7815 Quux Spring, Houston TX 77089", "On the roof [address], Houston TX 77089"),
        ("need rescue 5410 quuxvalley 77096", "need rescue [address] 77096"),
        ("Party at 16294 Karin be here", "Party at [address] be here"),
        ("we're at 12 oak lane", "we're at [address]"),
        ("渋谷区神南1-2-3にいます", "渋谷区[address]にいます"),
        ("강남구 테헤란로 152", "강남구 [address]"),
        ("here: 38.123,-122.456 87G8Q2JM+2X ///one.two.three", "here: [number] [number] [number]"),
        ("090-1234-5678, (11) 91234-5678, 06 12 34 56 78", "[number], [number], [number]"),
        ("Quux416: RT zelda: the wind is up", "@…: RT @…: the wind is up"),
        ("IG: ann.smith or snapchat annie22", "IG: @… or snapchat @…"),
    ],
)
def test_other_ways_to_a_door_or_an_account_are_masked(text, masked):
    assert make_mask(event_findings().tweets, [text])(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "crash on 610 EB at Ella, shown at 2014 Expo on 05-11-2014",
        "500 homes flooded and 20000 without power",
        "Update: the wind is up",
        "oh snap that was loud",
        "Estoy en casa, 東京3-2で勝った",
        "Elm Street is flooded",
        "3 feet of water on Main St",
        "2 hour drive, 1 more way to go",
        "closed at 8 Mile Road and I-75",
        "10 cars stuck in the road",
        "onderweg 2 uur, Kerkstraat 20:30, Stationsweg 5 minuten",
        "via Reuters 2 dead",
        "I'm at work and bored, don't @ me",
    ],
)
def test_streets_amounts_and_plain_talk_are_kept(text):
    assert make_mask(event_findings().tweets, [text])(text) == text


@pytest.mark.parametrize(
    ("form", "masked"),
    [
        ("I'm at {} https://t.example/a", "I'm at {} [link]"),
        ("I'm at {} w/ 2 others", "I'm at {} w/ 2 others"),
        ("Bed at last (@ {}) https://t.example/a", "Bed at last (@ {}) [link]"),
        ("Just posted a photo @ {} https://t.example/a", "Just posted a photo @ {} [link]"),
        ("Acabou de publicar uma foto em {} https://t.example/a", "Acabou de publicar uma foto em {} [link]"),
        ("Estoy en {} https://t.example/a", "Estoy en {} [link]"),
        ("Sunday 📍 {} #lazy", "Sunday 📍 {} #lazy"),
        ("I just became the mayor of {} on @app!", "I just became the mayor of {} on @…!"),
    ],
)
def test_a_check_in_keeps_its_place_only_if_several_authors_use_it(form, masked):
    places = ["Town Hall (East) in Novi, MI"] * 3 + ["Casa Quux in Novi, MI"] * 3 + ["Home"] * 3
    users = ["a", "b", "c", "d", "D", "e", "f", "g", "h"]
    texts = [form.format(place) for place in places]
    mask = make_mask(Tweets(np.array([0] * 6 + [1, 2, 3]), np.zeros(9), None, texts, users), texts)
    assert [mask(text) for text in texts[::3]] == [
        masked.format(place) for place in (places[0], "[place]", "[place]")
    ]


def test_no_piece_of_an_address_or_a_private_place_becomes_a_label():
    findings = event_findings()
    texts = ["Jazz at Quuxstraat 12 now", "Jazz (@ Villa Zelda in Utrecht)", *["Jazz"] * 258]
    event = replace(
        findings.events[0], label="Jazz, Quuxstraat, Villa Zelda", keywords=("Jazz", "Zelda"), example=""
    )
    findings = replace(findings, tweets=replace(findings.tweets, text=texts), events=[event])
    (entry,) = prepare_map(findings, ExportSettings()).subjects[0].entries
    assert (entry.label, entry.keywords) == ("Jazz", ("Jazz",))
