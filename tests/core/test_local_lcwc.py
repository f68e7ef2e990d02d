"""LCWC against an example worked on paper, and against a plain reading of the paper."""

from collections import Counter
from dataclasses import replace
from math import log, prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from local_data import as_tweets, phrase_rows, ranked

from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.local.network import Network
from tweet_atlas.core.local.ranking import find_local_tweets
from tweet_atlas.core.local.settings import LocalSettings, Scheme
from tweet_atlas.core.text.settings import Language

ROWS = [
    ("North", "ann", "Harbour bridge closed @bob @cat"),
    ("North", "bob", "harbour bridge @Ann"),
    ("North", "bob", "Harbour bridge"),
    ("North", "eve", "strong coffee"),
    ("South", "cat", "strong coffee"),
    ("West", "dan", "desert road"),
]


def lcwc(rows=ROWS, network=None, scheme=Scheme.LCWC, language=Language.NONE, **settings):
    return ranked(rows, network, scheme=scheme, language=language, **settings)


def test_four_factors_worked_on_paper():
    # North has 9 words and 5 pairs. "harbour", "bridge" and their pair each occur 3 times, in North only,
    # which counts as in half of a document among the 2 others.
    # Ann's friends are Bob (North) and Cat (South); Bob's is Ann; Eve has none.
    result = lcwc()
    phrases = phrase_rows(result, "North")
    pmi, tf, idf = log((3 / 5) / (3 / 9 * 3 / 9)), 3 / 5, log(2 / 0.5)
    assert phrases["Harbour bridge"] == pytest.approx(
        {
            "rank": 1,
            "tweets": 3,
            "authors": 2,
            "pmi": pmi,
            "tf": tf,
            "idf": idf,
            "network": 1,
            "score": 1.40270,
        },
        abs=1e-5,
    )
    coffee = phrases["strong coffee"]
    assert (coffee["pmi"], coffee["tf"], coffee["idf"]) == pytest.approx((log(81 / 5), 1 / 5, log(2 / 1)))
    assert result.specificity[:4] == pytest.approx(np.array([1 / 2, 1, 1, 0]) * pmi * tf * idf)
    assert list(result.evidence[:4]) == ["Harbour bridge"] * 3 + ["strong coffee"]
    assert (result.rank[0], result.rank[3]) == (3, 4)


def test_variants_and_baselines_worked_on_paper():
    assert lcwc(scheme=Scheme.LCWC_WITHOUT_NETWORK).specificity[3] == pytest.approx(log(16.2) / 5 * log(2))
    assert lcwc(scheme=Scheme.FREQUENCY).specificity[:4] == pytest.approx([0.6, 0.6, 0.6, 0.2])
    triples = lcwc(scheme=Scheme.LCWC_TRIGRAMS)
    assert triples.specificity[:2] == pytest.approx([log(1 / (3 / 9 * 3 / 9 * 1 / 9)) * log(4) / 2, 0])
    assert list(triples.evidence[:2]) == ["Harbour bridge closed", None]


def test_geolocation_is_a_seeded_shuffle():
    rows = [("AB"[n % 2], f"u{n}", f"tweet {n}") for n in range(60)]
    first, again, other = (lcwc(rows, scheme=Scheme.GEOLOCATION, seed=seed).rank for seed in (1, 1, 2))
    assert list(first) == list(again) != list(other)
    assert sorted(first[::2]) == list(range(1, 31))


def by_definition(rows, length):
    words, phrases = {}, {}
    grams = [list(zip(*(text.split()[n:] for n in range(length)), strict=False)) for _, _, text in rows]
    for (region, _, text), found in zip(rows, grams, strict=True):
        words.setdefault(region, Counter()).update(text.split())
        phrases.setdefault(region, Counter()).update(found)

    def weight(region, phrase):
        tf = phrases[region][phrase] / phrases[region].total()
        chance = prod(words[region][word] / words[region].total() for word in phrase)
        others = [found for name, found in phrases.items() if name != region]
        return log(tf / chance) * tf * log(len(others) / (sum(phrase in found for found in others) or 0.5))

    return [
        max((weight(row[0], g) for g in found), default=0) for row, found in zip(rows, grams, strict=True)
    ]


TEXTS = st.lists(st.sampled_from("abcde"), max_size=6).map(" ".join)


@given(st.lists(st.tuples(st.sampled_from("XYZ"), st.sampled_from("pq"), TEXTS), max_size=20))
def test_weights_equal_the_definition(rows):
    rows = [("X", "p", "a b"), ("Y", "q", ""), *rows]
    homes = {"X": "px", "Y": "py", "Z": "pz"}
    rows = [(region, homes[region], text) for region, _, text in rows]
    assert lcwc(rows, scheme=Scheme.LCWC_WITHOUT_NETWORK).specificity == pytest.approx(by_definition(rows, 2))
    everyone_local = Network(
        users=(["fx", "fy", "fz"], ["X", "Y", "Z"]), friends=(["px", "py", "pz"], ["fx", "fy", "fz"])
    )
    assert lcwc(rows, everyone_local, Scheme.LCWC_TRIGRAMS).specificity == pytest.approx(
        by_definition(rows, 3)
    )


def idf_of_coffee(rows, network=None, **settings):
    result = lcwc(rows, network, Scheme.LCWC_WITHOUT_NETWORK, **settings)
    return phrase_rows(result, "North")["strong coffee"]["idf"]


def test_idf_compares_with_the_top_tweeting_regions_only():
    rows = [*ROWS, ("West", "dan", "desert sun")]
    assert idf_of_coffee(rows) == pytest.approx(log(2 / 1))
    assert idf_of_coffee(rows, compared_regions=2) == pytest.approx(log(1 / 0.5))
    assert idf_of_coffee([*rows, *[("South", "cat", "")] * 2], compared_regions=2) == pytest.approx(
        log(1 / 1)
    )


def test_idf_groups_tweets_by_where_their_authors_live():
    bob_on_a_trip = [*ROWS, ("West", "bob", "strong coffee")]
    assert idf_of_coffee(bob_on_a_trip) == pytest.approx(log(2 / 1))
    assert idf_of_coffee(bob_on_a_trip, Network(users=(["bob"], ["West"]))) == pytest.approx(log(2 / 2))


@pytest.mark.parametrize(("later_tweets", "score"), [(199, 1 / 2), (200, 1)])
def test_friends_come_from_the_last_200_tweets(later_tweets, score):
    tweets, regions = as_tweets([*ROWS, *[("North", "ann", "@bob")] * later_tweets])
    timed = replace(tweets, time=np.arange(len(tweets)))
    plain, with_network = (
        find_local_tweets(timed, regions, LocalSettings(scheme=scheme, language=Language.NONE)).specificity[0]
        for scheme in (Scheme.LCWC_WITHOUT_NETWORK, Scheme.LCWC)
    )
    assert with_network / plain == pytest.approx(score)


def network_score(row, network=None, rows=ROWS, **settings):
    plain = lcwc(rows, network, Scheme.LCWC_WITHOUT_NETWORK).specificity[row]
    return lcwc(rows, network, **settings).specificity[row] / plain


def test_users_table_overrules_tweets_whatever_its_case_and_spaces():
    assert network_score(0, Network(users=(["@CAT "], [" north"]))) == 1
    assert network_score(0, Network(users=(["bob", "cat"], ["Mars", "South"]))) == 0


def test_friends_of_unknown_region_count_and_contacts_come_first():
    friends = Network(friends=(["ann"] * 4, ["bob", "eve", "stranger", "ann"]))
    assert network_score(0, friends) == pytest.approx(2 / 4)
    assert network_score(0, friends, max_friends=2) == pytest.approx(1 / 2)


def test_a_space_after_the_at_sign_makes_no_other_author():
    rows = [("North", "@ bob", "harbour bridge"), *ROWS]
    assert [network_score(row, rows=rows) for row in range(3)] == pytest.approx([1, 1 / 2, 1])


def test_the_most_mentioned_friends_are_kept():
    rows = [*ROWS, ("", "ann", "@cat again")]
    assert network_score(0, rows=rows, max_friends=1) == 0


@pytest.mark.parametrize("listed", ["eve dan stranger", "@Eve|@dan;stranger", "['eve', 'dan', 'stranger']"])
def test_mention_and_reply_fields_replace_the_text(listed):
    network = Network(mentions=[listed, "", "", "", "", ""], reply_to=["bob", "", "", "", "", ""])
    assert network_score(0, network) == pytest.approx(2 / 4)


@pytest.mark.parametrize(
    "rows",
    [
        [(region, user, text.split("@")[0]) for region, user, text in ROWS],
        [(region, "", text) for region, _, text in ROWS],
        [(region, user, text.replace("@", "@x")) for region, user, text in ROWS],
    ],
)
def test_no_network_is_refused_with_the_scheme_to_use(rows):
    with pytest.raises(TweetAtlasError, match="LCWC without network"):
        lcwc(rows)


@pytest.mark.parametrize(
    ("language", "texts", "phrase"),
    [
        (
            Language.EN,
            ["RT The Harbours of Bristol", "Harbours of Bristol!", "#harbour, 12 bristol"],
            "Harbours of Bristol",
        ),
        (
            Language.NL,
            ["de grachten van Delft", "grachten van Delft", "gracht in delft"],
            "grachten van Delft",
        ),
    ],
)
def test_stop_words_go_and_stems_merge(language, texts, phrase):
    pytest.importorskip("snowballstemmer")
    pytest.importorskip("stopwordsiso")
    rows = [*(("A", f"u{n}", text) for n, text in enumerate(texts)), ("B", "v", "desert road")]
    result = lcwc(rows, scheme=Scheme.FREQUENCY, language=language)
    assert list(result.specificity[:3]) == [1, 1, 1]
    assert set(result.evidence[:3]) == {phrase}


def test_every_language_has_stop_words():
    listed = pytest.importorskip("stopwordsiso").langs()
    assert {language.name.lower() for language in Language} - listed == {"none"}


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("in 2 Saint-Denis", "in 2 Saint"),
        ("harbour @ann http://x.test/a bridge", "harbour … … bridge"),
        ("東京駅", "東京駅"),
    ],
)
def test_evidence_is_as_written_but_names_nobody(text, phrase):
    rows = [("A", "u", text), ("B", "v", "desert road")]
    assert lcwc(rows, scheme=Scheme.FREQUENCY).evidence[0] == phrase
