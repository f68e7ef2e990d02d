"""The geoparser's features: what the writing, the gazetteer, the post and the collection say of a candidate.

Each function gives named columns of numbers or flags. After a change here, refit the weights with
scripts/fit_geoparser.py.
"""

from __future__ import annotations

from enum import IntFlag
from functools import cache

import numpy as np

from ..arrays import pack_pairs, ranges
from ..progress import Progress
from ..projection import EARTH_RADIUS
from ..tallies import extremes
from .gazetteer import Gazetteer, PlaceKind
from .matching import Matches, Passage, is_any, is_nested, written_as_code
from .name_index import NameForm, NameIndex
from .spelling import Glyph, name_keys
from .word_frequencies import ENGLISH, LEAST_FAME

Cues = dict[str, np.ndarray]

# The cues of the writing that are also averaged over all uses of a name in the collection.
USAGE_CUES = ("lower_case", "proper", "after_locative", "after_title", "after_capital", "before_capital")

_FIRST_NON_LATIN, _ABJADS, _FIRST_IDEOGRAPH = 0x370, range(0x590, 0x700), 0x3000
_SMALL_POPULATION, _COMMON_WORD_ZIPF = 100_000, 4.8
_NEAR_METRES, _WIDEST_REACH, _ANCHORS = 75_000.0, 500_000.0, 300


class Neighbour(IntFlag):
    """What a word says of a name next to it."""

    LOCATIVE = 1
    PREPOSITION = 2
    POSTPOSITION = 4
    ARTICLE = 8
    TITLE = 16
    COMPASS = 32
    AREA = 64
    STREET = 128


_NEIGHBOURS = {
    Neighbour.LOCATIVE: """in near across around outside throughout into en em di bij nabij naar uit te bei
        nach aus près cerca presso nel nella sa w в во около під у في قرب على در στην στη στο 在""",
    Neighbour.PREPOSITION: """at to from of for on off over through van voor von de del da do du na no para
        desde hacia dari ke till från z из до на от من إلى از 到 去 从""",
    Neighbour.POSTPOSITION: "में से میں で に へ 駅 站 에 역 da de ta te",
    Neighbour.ARTICLE: "a an the my your our his her their this that een het mijn ein eine un une una um uma",
    Neighbour.TITLE: """hurricane storm cyclone typhoon tropical huracán ouragan orkaan furacão tormenta
        tempête sturm mr mrs ms dr sir president gov governor senator sen rep mayor minister pm judge by""",
    Neighbour.COMPASS: """north south east west northern southern eastern western central northeast northwest
        southeast southwest downtown coastal rural noord zuid oost nord sud norte sur centrum""",
    Neighbour.AREA: """area region district districts county counties province state city town village
        township coast residents police flood floods flooding earthquake quake fire fires wildfires""",
    Neighbour.STREET: """street st road rd avenue ave blvd drive lane highway hwy square school college
        university hospital church hotel foundation bank times post news""",
}

# Places whose names, standing alone, more often mean a person or a thing. Word frequencies cannot tell.
_MOSTLY_NOT_PLACES = """jordan chad corona brittany ashanti madison jackson tyler taylor hayden kane trent
    lincoln hamilton clinton wilson anderson nelson warren allen irving eugene elizabeth alexandria victoria
    charlotte regina sofia salvador mercedes santos lorain helena augusta aurora savannah troy kent stanley
    bradley brandon bryan clayton carson logan marshall monroe murray lawrence franklin henderson davis
    harrison edison gary garland norman sherman gilbert chandler hudson preston douglas lewis tesla toyota
    nokia zara delta"""


def writing_cues(passage: Passage, matches: Matches) -> Cues:
    """What the writing says of each match, whichever place it may name."""
    segments, frequencies = passage.segments, passage.frequencies
    first, stop, last = matches.first, matches.stop, matches.stop - 1
    before, after = first - 1, np.minimum(stop, len(segments) - 1)
    language, texts = passage.language_of_text[matches.text], len(passage.language_of_text)

    # Capitals tell nothing in a text that has none, or little else.
    is_capital, is_small = segments.first_glyph == Glyph.CAPITAL, segments.first_glyph == Glyph.SMALL
    is_plain = passage.is_prose & ~passage.in_hashtag & ~passage.opens_text[:-1]
    capitals, smalls = (np.bincount(segments.text, kind & is_plain, texts) for kind in (is_capital, is_small))
    is_headline = (capitals > 2 * smalls)[matches.text]
    is_caseless = ~(is_capital | is_small)[first] | (is_small[first] & (capitals == 0)[matches.text])
    in_hashtag = passage.in_hashtag[first]
    is_lower = (is_small[first] | is_small[last]) & ~is_caseless
    is_upper = is_capital[first] & (segments.last_glyph[first] == Glyph.CAPITAL)
    opens_sentence = passage.opens_text[first] | is_any(passage.mark[first], ".!?:\n")
    is_proper = (
        is_capital[first] & is_capital[last] & ~is_upper & ~is_headline & ~opens_sentence & ~in_hashtag
    )

    # A name of several words is as common as its rarest word, and rarer by a tenth for being a phrase.
    word = frequencies.words_of(matches.key)
    zipf = frequencies.zipf(word, language)
    is_phrase = (stop - first > 1) & (segments.first_glyph[first] != Glyph.UNSPACED)
    ends = np.minimum(*(frequencies.zipf(passage.word[end], language) for end in (first, last)))
    zipf = np.where(is_phrase, ends - 1, zipf).clip(2)

    has_before = passage.can_join[first] | (
        in_hashtag & (passage.gap[first] == 2) & ~passage.opens_text[first]
    )
    has_after = (passage.can_join[stop] & ~passage.is_dotted[stop]) | (
        passage.is_dotted[stop] & ~is_capital[after]
    )
    kind_before = np.where(has_before, _neighbour_kinds(passage.key[before]), 0)
    kind_after = np.where(has_after, _neighbour_kinds(passage.key[after]), 0)
    # Keys have no accents, and so take the French "à" for the English article.
    kind_before[has_before & (segments.characters[segments.start[before]] == ord("à"))] = Neighbour.LOCATIVE
    is_postposed = (kind_after & Neighbour.POSTPOSITION > 0) & (is_caseless | ~passage.is_spaced[stop])
    joins_before = passage.can_join[first] & is_capital[before] & (kind_before == 0) & ~is_headline
    joins_after = has_after & is_capital[after] & (kind_after == 0) & ~is_headline
    # Arabic and Hebrew leave out their vowels, and a character of East Asia says as much as three letters.
    initial = segments.characters[matches.start]
    is_abjad = (initial >= _ABJADS.start) & (initial < _ABJADS.stop)
    letters = (matches.end - matches.start) * np.select([initial >= _FIRST_IDEOGRAPH, is_abjad], [3, 1.5], 1)
    return {
        "zipf": zipf,
        "highest_zipf": np.where(is_phrase, 2, frequencies.highest_zipf(word)),
        "phrase": is_phrase,
        "short": letters <= 3,
        "log_letters": np.log(letters.clip(max=12)),
        "proper": is_proper,
        "lower_case": is_lower & ~in_hashtag,
        "upper_case": is_upper & ~is_headline,
        "caseless": is_caseless & ~in_hashtag,
        "headline": is_headline,
        "hashtag": in_hashtag,
        "after_locative": (kind_before & Neighbour.LOCATIVE > 0) | is_postposed,
        "after_preposition": kind_before & Neighbour.PREPOSITION > 0,
        "after_article": kind_before & Neighbour.ARTICLE > 0,
        "after_title": kind_before & Neighbour.TITLE > 0,
        "after_compass": kind_before & Neighbour.COMPASS > 0,
        "after_capital": joins_before & ~passage.opens_text[before],
        "after_rare_capital": joins_before & (frequencies.zipf(passage.word[before], language) < 4.5),
        "after_comma": passage.mark[first] == ord(","),
        "before_area_word": (kind_after & Neighbour.AREA > 0) & ~in_hashtag,
        "before_street_word": (kind_after & Neighbour.STREET > 0) & is_capital[after],
        "before_capital": joins_after & ~in_hashtag,
        "before_rare_capital": joins_after & (frequencies.zipf(passage.word[after], language) < 4),
        "before_comma": passage.mark[stop] == ord(","),
        "before_stop": ~has_after,
        "personal_name": np.isin(matches.key, _keys_of(_MOSTLY_NOT_PLACES))
        & (kind_before & (Neighbour.LOCATIVE | Neighbour.COMPASS) == 0)
        & (kind_after & Neighbour.AREA == 0),
        "nested": is_nested(matches, is_capital[first] & is_capital[last] | is_caseless | matches.is_affix),
    }


def candidate_cues(
    passage: Passage,
    matches: Matches,
    match: np.ndarray,
    entry: np.ndarray,
    index: NameIndex,
    places: Gazetteer,
) -> Cues:
    """The first round's cues for each pair of a match and an entry: its writing, and the place itself."""
    cues = {name: values[match] for name, values in writing_cues(passage, matches).items()}
    place, form = index.place[entry], index.form[entry]
    kind, size = places.kind[place], _log_population(places, place)
    is_code, is_area = form == NameForm.CODE, (kind == PlaceKind.STATE) | (kind == PlaceKind.COUNTRY)
    language = passage.language_of_text[matches.text[match]]

    # A word far commoner than this place would make it means something else, as "Reading" does.
    # An other name far rarer than that is not what people call the place.
    fame = passage.frequencies.fame_of(places.country[place], language)
    highest_fame = passage.frequencies.highest_fame(places.country[place])
    zipf, highest_zipf = cues.pop("zipf"), cues.pop("highest_zipf")
    surplus = (zipf - np.maximum(size + fame, 2)) * ~is_code
    surplus_elsewhere = (highest_zipf - np.maximum(size + highest_fame, 2)) * ~is_code
    # The best-known namesake excuses the word for all: "Plymouth" is no ordinary word in Michigan either.
    excess, excess_elsewhere = (
        extremes(match, values.clip(0), len(matches))[0][match] for values in (surplus, surplus_elsewhere)
    )
    # Main names are English. "München" in German, and any name in another script, is as good as one.
    is_latin = (passage.segments.characters[matches.start] < _FIRST_NON_LATIN)[match]
    is_everyday = (language != ENGLISH) & (zipf > 3) & (np.abs(surplus) < 1)
    is_other = (form == NameForm.OTHER) & is_latin & ~is_everyday
    has_holder, has_part = _listed_together(passage, matches, match, place, places)
    # Without a comma, "West Texas" and a headline's "HOPE IN" are no addresses.
    is_plain = (zipf < 5) & ~cues["headline"] & ~cues["nested"]
    # Nor is the list "Kansas, Oklahoma and Texas", although Oklahoma has a Kansas.
    names_area = (np.bincount(match, is_area & (form == NameForm.MAIN), len(matches)) > 0)[match]
    in_address = has_holder & (cues["before_comma"] | is_plain) & ~names_area
    return cues | {
        "constant": np.ones(len(match), bool),
        "excess_zipf_elsewhere": excess_elsewhere,
        "log_population": size,
        "below_largest_namesake": extremes(match, size, len(matches))[1][match] - size,
        "excess_zipf": excess,
        "excess_zipf_if_city": excess * (size > 5.3),
        "excess_zipf_if_proper": excess * cues["proper"],
        "excess_zipf_if_no_capital": excess * (cues["lower_case"] | cues["caseless"]),
        # Scripts without capitals have only the word before to tell Gaza, which is much in the news, by.
        "excess_zipf_if_in_city": excess * (size > 5.3) * (cues["after_locative"] & ~is_latin),
        "personal_name": cues["personal_name"] & ~has_holder,
        "district": kind == PlaceKind.DISTRICT,
        "county": kind == PlaceKind.COUNTY,
        "state": kind == PlaceKind.STATE,
        "country": kind == PlaceKind.COUNTRY,
        "natural": kind == PlaceKind.NATURAL,
        "names_area": names_area,
        "other_name": is_other,
        "other_name_of_area": is_other & is_area,
        "other_name_in_lower_case": is_other
        & (language == ENGLISH)
        & (cues["lower_case"] | cues["caseless"]),
        "rarity_of_other_name": (-surplus).clip(0) * is_other,
        "short_name": (form == NameForm.SHORT) & is_latin,
        "code": is_code,
        "code_of_country": is_code & (kind == PlaceKind.COUNTRY),
        "code_like_word": is_code
        & (kind != PlaceKind.COUNTRY)
        & (zipf >= _COMMON_WORD_ZIPF)
        & ~has_part
        & ~cues["after_locative"]
        & ~cues["after_comma"],
        "code_in_headline": is_code & cues["headline"],
        "fame_if_code": (fame - LEAST_FAME) * (is_code & (kind != PlaceKind.COUNTRY)),
        "area_before_capital": is_area & cues["before_capital"],
        "spaced_otherwise": ((matches.stop - matches.first)[match] > index.segments[entry]) & ~is_code,
        "followed_by_holder": has_holder,
        "follows_part": has_part,
        "stray_code": is_code & ~written_as_code(passage, matches)[match] & ~has_part,
        "address": in_address,
    }


def post_cues(
    places: Gazetteer, place: np.ndarray, name: np.ndarray, text: np.ndarray, probability: np.ndarray
) -> Cues:
    """For each candidate, how surely the other names of its text lie in its state and country."""
    _, name_in_text = np.unique(pack_pairs(text, name), return_inverse=True)
    kind, cues = places.kind[place], {}
    for level, area in (("state", places.state[place]), ("country", places.country[place])):
        others = _total_of(text, area, probability) - _total_of(name_in_text, area, probability)
        cues[f"post_in_{level}"] = others.clip(0, 1)
    return cues | {
        "constant": np.ones(len(place), bool),
        "state": kind == PlaceKind.STATE,
        "country": kind == PlaceKind.COUNTRY,
        "natural": kind == PlaceKind.NATURAL,
        "log_population": _log_population(places, place),
    }


def focus_cues(
    places: Gazetteer, place: np.ndarray, name: np.ndarray, mentions: np.ndarray, progress: Progress
) -> Cues:
    """For each place under each name, the share of the other names' `mentions` that lie round it."""
    everywhere = np.zeros_like(name)
    # The square root lets many names outweigh one that is repeated.
    weight = mentions / np.sqrt(np.maximum(_total_of(name, everywhere, mentions), 1))
    around = {
        level: _total_of(everywhere, area, weight) - _total_of(name, area, weight)
        for level, area in (("state", places.state[place]), ("country", places.country[place]))
    }
    anchors = np.flatnonzero(places.radius[place] < _NEAR_METRES)
    anchors = anchors[np.argsort(-weight[anchors].round(6), kind="stable")[:_ANCHORS]]
    around["reach"] = np.zeros(len(place))
    reach = _NEAR_METRES + places.radius[place].clip(max=_WIDEST_REACH)
    least_product, anchor_xyz = EARTH_RADIUS**2 * np.cos(reach / EARTH_RADIUS), places.xyz[place[anchors]]
    for rows in progress.chunks(len(place), 200):
        # (places, anchors): the nearer two points are, the greater is their dot product.
        is_near = places.xyz[place[rows]] @ anchor_xyz.T > least_product[rows, None]
        is_near &= name[rows, None] != name[anchors]
        around["reach"][rows] = is_near @ weight[anchors]

    is_small = places.population[place] < _SMALL_POPULATION
    cues: Cues = {}
    for level, others in around.items():
        # A few mentions are added to the total, so that a handful of posts has no sharp focus.
        focus = np.log1p(100 * others.clip(0) / (weight.sum() + 3))
        cues |= {f"focus_on_{level}": focus, f"focus_on_{level}_if_small": focus * is_small}
    return cues


def _listed_together(
    passage: Passage, matches: Matches, match: np.ndarray, place: np.ndarray, places: Gazetteer
) -> tuple[np.ndarray, np.ndarray]:
    """As in "Paris, Texas": the candidates just before an area that holds them, and those areas."""
    first, stop = matches.first[match], matches.stop[match]
    is_city = places.population[place] >= _SMALL_POPULATION
    wide = np.flatnonzero(is_city | (places.kind[place] > PlaceKind.TOWN))
    opens_area = np.bincount(first[wide], minlength=len(passage.gap)) > 0
    parts = np.flatnonzero(opens_area[stop] & (passage.gap[stop] <= 3) & ~passage.opens_text[stop])
    # Each such candidate with each wide one that starts where it stops. Candidates come by their start.
    low, high = np.searchsorted(first[wide], [stop[parts], stop[parts] + 1])
    part, area = np.repeat(parts, high - low), wide[ranges(low, high - low)]
    holders = [column[place[part]] for column in (places.town, places.county, places.state, places.country)]
    is_held = np.equal(holders, place[area]).any(axis=0) & (place[part] != place[area])
    has_holder, has_part = np.zeros((2, len(match)), bool)
    has_holder[part[is_held]], has_part[area[is_held]] = True, True
    return has_holder, has_part


def _log_population(places: Gazetteer, rows: np.ndarray) -> np.ndarray:
    return np.log10(places.population[rows].clip(100, 30_000_000))


def _total_of(group: np.ndarray, area: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """For each item, the weight of all with its group and area; 0 where the area is -1."""
    _, pair = np.unique(pack_pairs(group, area + 1), return_inverse=True)
    return np.bincount(pair, weight)[pair] * (area >= 0)


def _neighbour_kinds(keys: np.ndarray) -> np.ndarray:
    known, kinds = _neighbour_table()
    found = np.searchsorted(known, keys).clip(max=len(known) - 1)
    return np.where(known[found] == keys, kinds[found], 0)


@cache
def _keys_of(words: str) -> np.ndarray:
    return name_keys(words.split())[0]


@cache
def _neighbour_table() -> tuple[np.ndarray, np.ndarray]:
    """Sorted keys, and the `Neighbour` flags of each."""
    flags: dict[int, int] = {}
    for kind, words in _NEIGHBOURS.items():
        for key in _keys_of(words).tolist():
            flags[key] = flags.get(key, 0) | kind
    keys = sorted(flags)
    return np.array(keys, np.int64), np.array([flags[key] for key in keys], np.int64)
