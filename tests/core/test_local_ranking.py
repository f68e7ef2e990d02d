"""The recommended ranking, and what holds for every scheme."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from local_data import PLACES, as_tweets, names_its_place, phrase_rows, ranked, read_columns, towns, tweets_of
from scipy.stats import rankdata

from support import real_data
from tweet_atlas.core.errors import Cancelled, TweetAtlasError
from tweet_atlas.core.local import ranking
from tweet_atlas.core.local.evaluation import measure
from tweet_atlas.core.local.network import Network
from tweet_atlas.core.local.ranking import find_local_tweets
from tweet_atlas.core.local.regions import regions_from_names
from tweet_atlas.core.local.settings import Scheme
from tweet_atlas.core.local.sorting import rank_within, sort_with_order
from tweet_atlas.core.local.toponyms import RegionExtents, place_odds
from tweet_atlas.core.progress import Progress
from tweet_atlas.core.text.settings import Language
from tweet_atlas.core.tweets import Tweets


def places_come_first(rows, result):
    return set(result.rank[names_its_place(rows)]) == set(range(1, 7))


@pytest.mark.parametrize("regions", [("North", "South"), tuple(PLACES)])
def test_places_beat_slang_that_more_people_use(regions):
    rows = towns(regions)
    result = ranked(rows)
    assert places_come_first(rows, result)
    assert set(result.evidence[result.rank == 1]) == {PLACES[region] for region in regions}
    assert ((result.specificity >= 0) & (result.specificity < 1)).all()
    assert list(result.specificity == 0) == [phrase is None for phrase in result.evidence]


def test_a_phrase_scores_the_product_of_its_factors():
    row = phrase_rows(ranked(towns()), "South")["Port Alder"]
    assert (row["rank"], row["tweets"], row["authors"]) == (1, 6, 6)
    assert row["score"] == pytest.approx(
        row["concentration"] * row["capitals"] * row["cues"] * row["company"] * row["gazetteer"]
    )
    # All 6 authors are in a region that has a third of all authors: the lean is 6 / (6 + 3).
    assert row["concentration"] == pytest.approx((6 / 9) ** 2 * 6 * np.log(3) / (6 * np.log(3) + 20))


@pytest.mark.parametrize(
    "advert",
    ["Big sale at Megastore {}", "We are hiring, apply in {place} now {}", "apply now {} #{tag}jobs"],
)
def test_one_accounts_adverts_stay_below(advert):
    rows = towns()
    adverts = [
        (region, f"shop{region}", advert.format(n, place=place, tag=place.replace(" ", "")))
        for region, place in PLACES.items()
        for n in range(100)
    ]
    rank = ranked(rows + adverts).rank
    assert rank[: len(rows)][names_its_place(rows)].max() == 6


def test_adverts_and_bare_check_ins_stay_below_though_each_has_its_own_account():
    forms = (
        "Want to work in {place}? See our latest opening and apply today: https://example.org/{n}",
        "I'm at Diner{n} in {place} https://example.org/{n}",
        "We are hiring in {place}! Click to apply for this opening now, number {n} #Job #Hiring",
        "Just posted a photo @ {place} https://example.org/{n}",
    )
    routine = [
        (region, f"{region}-{kind}-{n}", form.format(place=place, n=n))
        for region, place in PLACES.items()
        for kind, form in enumerate(forms)
        for n in range(20)
    ]
    rows = towns()
    assert ranked(rows + routine).rank[: len(rows)][names_its_place(rows)].max() == 6


def located(extra):
    """The result for `towns` and some more rows, with North in Detroit and the others in Ohio and Oregon."""
    tweets, regions = as_tweets(towns() + extra)
    lon, lat = np.array([(-83.1, 42.4), (-83.0, 40.0), (-122.7, 45.5)])[regions.of_tweet].T
    return find_local_tweets(replace(tweets, lon=lon, lat=lat), regions)


def test_the_gazetteer_knows_one_authors_town_and_that_a_city_is_far():
    names = ("southfield", "ann arbor", "Inkster's", "Zorblat", "Las Vegas")
    extra = [("North", f"one{n}", f"lunch in {name} today") for n, name in enumerate(names)]
    result = located([*extra, ("North", "other", "lunch in Las Vegas today")])
    factor = {name: row["gazetteer"] for name, row in phrase_rows(result, "North").items()}
    assert min(factor[name] for name in names[:3]) > 100
    assert factor["Zorblat"] == factor["Wexcombe"] == 1
    assert factor["Las Vegas"] < 0.3
    *towns_here, unknown, far, _ = result.rank[-6:]
    assert max(towns_here) < min(unknown, far)


def test_a_region_without_positions_is_far_from_nothing():
    extents = RegionExtents.of(
        np.array([-83.1, np.nan]), np.array([42.4, np.nan]), np.array([0, 1]), regions_from_names(["a", "b"])
    )
    assert place_odds(["Las Vegas", "Detroit"], np.array([1, 1]), extents).tolist() == pytest.approx([1, 1])


def test_an_outline_holds_towns_that_are_far_from_every_tweet():
    pin, regions = (np.array([-99.3]), np.array([31.5]), np.array([1])), regions_from_names(["Ohio", "Texas"])
    outlined = replace(regions, outlines={"Texas": shapely.box(-104, 26, -94, 36)})
    by_pin, by_outline = (
        place_odds(["Houston"], np.array([1]), RegionExtents.of(*pin, known))[0]
        for known in (regions, outlined)
    )
    assert by_pin < 1 < 40 < by_outline


def test_a_name_is_discounted_outside_the_region_with_the_best_claim():
    everyone = [(f"R{region}", f"u{region}_{n}", "so tired") for region in range(20) for n in range(20)]
    home = [("R0", f"u0_{n}", "in Wexcombe") for n in range(15)]
    visitors = [("R1", f"u1_{n}", "in Wexcombe") for n in range(5)]
    result = ranked(everyone + home + visitors)

    def ratio(here):
        """Of the name's 20 authors, one is expected in each region."""
        return here * np.log(here) + (20 - here) * np.log((20 - here) / 19)

    lean = (5 - 1) / (23 * 0.95)
    assert phrase_rows(result, "R1")["Wexcombe"]["concentration"] == pytest.approx(
        lean**2 * ratio(5) / (ratio(15) + 20)
    )


def test_the_best_phrases_are_listed_whatever_the_chunks(monkeypatch):
    monkeypatch.setattr(ranking, "LISTED_PHRASES", 30)
    settings = {"scheme": Scheme.FREQUENCY, "language": Language.NONE}
    whole = phrase_rows(ranked(towns(), **settings), "South")
    monkeypatch.setattr(ranking, "_CHUNK_ENTRIES", 7)
    assert len(whole) >= 30
    assert phrase_rows(ranked(towns(), **settings), "South") == whole


def test_a_name_is_found_in_lower_case_and_in_a_hashtag():
    extra = [
        ("South", "new", "oh port alder"),
        ("South", "newer", "#ilovePortAlder"),
        ("North", "x", "Port Alder"),
    ]
    assert list(ranked(towns() + extra).evidence[-3:]) == ["Port Alder", "Port Alder", None]


def test_scripts_without_spaces_or_capitals():
    rows = [
        (region, f"{region}{n}", f"今日は{place}に行く" if n < 8 else "今日は学校に行く")
        for region, place in (("Tokyo", "渋谷"), ("Osaka", "難波"))
        for n in range(30)
    ]
    assert sorted(ranked(rows).rank[:8]) == list(range(1, 9))


def test_without_authors_copies_and_one_spot_count_once():
    rows = (
        towns()
        + [("North", "", "Sale at Megastore")] * 3
        + [("North", "", f"{n} at Bazaar") for n in range(4)]
    )
    _, regions = as_tweets(rows)
    lon = np.minimum(np.arange(len(rows)), len(rows) - 4) / 100
    result = find_local_tweets(Tweets(lon, lon, text=[text for _, _, text in rows]), regions)
    phrases = phrase_rows(result, "North")
    assert (phrases["Megastore"]["authors"], phrases["Bazaar"]["authors"]) == (1, 1)
    assert result.evidence[result.rank == 1][0] == "Wexcombe"


def test_one_region_is_ranked_as_among_all():
    rows = towns()
    every, one = ranked(rows), ranked(rows, primary_region="  sOUTH ")
    south = every.regions.name_of_tweet == "South"
    assert (one.rank == np.where(south, every.rank, 0)).all()
    assert np.isnan(one.specificity[~south]).all()
    assert set(one.phrases.region) == {"South"}


def test_ties_fall_alike_on_every_processor(monkeypatch):
    """numpy's quick sort leaves equal keys in an order that depends on the processor."""
    rows = towns() + [("South", "echo", "back in Port Alder")] * 3
    rows += [("North", f"guest{n}", f"we all go out in Upper{gap}Mill") for n, gap in enumerate("- ")]
    argsort = np.argsort

    def outcome(step):
        def with_ties_in_this_direction(keys, kind=None):
            places = np.arange(len(keys))[:: 1 if kind == "stable" else step]
            return places[argsort(keys[places], kind="stable")]

        monkeypatch.setattr(np, "argsort", with_ties_in_this_direction)
        result = ranked(rows)
        return list(result.rank), list(result.evidence), list(result.phrases.phrase)

    assert outcome(1) == outcome(-1)


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [
        (towns(["North"]), {}, r"one region \(North\).*grid"),
        ([(" ", "u", "text")], {}, "No tweet is in any region"),
        (towns(), {"primary_region": "Nort"}, 'PRIMARY_REGION is "Nort".*such as North'),
    ],
)
def test_refusals_name_the_remedy(rows, settings, message):
    with pytest.raises(TweetAtlasError, match=message):
        ranked(rows, **settings)


def test_cancel_stops_the_run():
    with pytest.raises(Cancelled):
        find_local_tweets(*as_tweets(towns()), progress=Progress(is_cancelled=lambda: True))


PIECES = [
    "in",
    "Port",
    "Alder",
    "port",
    "#portalder",
    "#Port",
    "@p",
    "@Q",
    ",",
    "7",
    "渋谷駅",
    "😀",
    "É",
    "\n",
]
ROWS = st.lists(
    st.tuples(
        st.sampled_from(["X", "x ", "Y", "Z", ""]),
        st.sampled_from(["p", "q", "R", "@r", ""]),
        st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=7).map(" ".join),
    ),
    max_size=25,
)


@pytest.mark.parametrize("scheme", Scheme)
@given(ROWS, st.randoms())
def test_any_text_is_ranked_and_row_order_is_irrelevant(scheme, rows, random):
    rows = [("X", "p", ""), ("Y", "q", ""), *rows]
    outcomes = []
    for _ in range(2):
        result = ranked(rows, Network(friends=(["p"], ["q"])), scheme=scheme, language=Language.NONE)
        listed = set(zip(result.phrases.region, result.phrases.phrase, strict=True))
        names = result.regions.name_of_tweet
        assert {
            (name, phrase) for name, phrase in zip(names, result.evidence, strict=True) if phrase
        } <= listed
        for name in result.regions.names:
            rank, score = result.rank[names == name], result.specificity[names == name]
            assert sorted(rank) == list(range(1, len(rank) + 1))
            assert (np.diff(score[np.argsort(rank)]) <= 0).all()
        texts = [text for _, _, text in rows]
        tweets = zip(names, texts, result.rank, result.specificity, result.evidence, strict=True)
        outcomes.append((sorted(map(str, tweets)), list(result.phrases.phrase)))
        random.shuffle(rows)
    assert outcomes[0] == outcomes[1]


@given(st.lists(st.integers(0, 2**63 - 1) | st.integers(0, 3)))
def test_sort_with_order_is_a_stable_sort(keys):
    ordered, order = sort_with_order(np.array(keys, np.int64))
    assert list(ordered) == sorted(keys)
    assert list(order) == sorted(range(len(keys)), key=keys.__getitem__)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@given(st.lists(st.tuples(st.integers(0, 2), st.floats(allow_nan=False, width=32)), min_size=1))
def test_rank_within_equals_scipy(kind, pairs):
    group, score = np.array([group for group, _ in pairs]), np.array([score for _, score in pairs], kind)
    rank = rank_within(group, score)
    for number in set(group):
        assert list(rank[group == number]) == list(rankdata(-score[group == number], "ordinal"))


def test_quality_on_real_tweets():
    columns = read_columns(real_data("regions/us_tweets.csv"))
    rank = find_local_tweets(tweets_of(columns), regions_from_names(columns["region"])).rank
    states = [np.flatnonzero(columns["region"] == state) for state in ("Michigan", "Ohio")]
    scores = [measure(columns["is_local"][rows[np.argsort(rank[rows])]] == "1") for rows in states]
    *_, at_60, average = np.mean(scores, axis=0)
    assert at_60 >= 0.92
    assert average >= 0.6


def test_scores_are_the_same_whatever_the_chunks_of_uses(monkeypatch):
    whole = ranked(towns())
    for module in ("phrases", "context"):
        monkeypatch.setattr(f"tweet_atlas.core.local.{module}.CHUNK_USES", 7)
    chunked = ranked(towns())
    assert np.array_equal(chunked.specificity, whole.specificity)
    assert chunked.evidence.tolist() == whole.evidence.tolist()
