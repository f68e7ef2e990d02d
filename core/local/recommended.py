"""The recommended ranking: tweets that use a name which belongs to their region, as one uses a place's.

Each author counts once for a term, however often they use it. There are no word lists of any language.
"""

from __future__ import annotations

import numpy as np
from scipy.special import rel_entr

from ..arrays import distinct, is_first
from ..automation import detect_automation
from ..phrasing import counted
from ..progress import Progress
from ..tallies import incidence
from ..text.words import Kind
from .context import context_scores, place_cues
from .corpus import Corpus
from .phrases import PhraseIndex, Scoring, best_uses, index_phrases
from .terms import Terms, find_terms, names_in_hashtags, repetition_weight
from .toponyms import RegionExtents, place_odds, town_names

# Authors from elsewhere that each term is assumed to have, so that one of one is not a perfect score.
PRIOR_AUTHORS = 3
# The log-likelihood ratio at which a concentration is half believed.
HALF_BELIEF_LLR = 20
# Terms that lean less than this to every region are no evidence. Most tokens go here, which saves time.
LEAST_LEAN = 0.03
# The weight of a tweet's own context, and of the context that its term usually has around it.
CONTEXT_POWER = 2
COMPANY_POWER = 6
# The weight of the gazetteer against the factors that the tweets give.
GAZETTEER_POWER = 2
# Adverts and check-ins name their town in the clearest way, so only a tiny weight puts them below people.
ROUTINE_WEIGHT = 1e-7
# In other check-ins, it was the app that named the place.
CHECK_IN_WEIGHT = 0.003
# Only tweets with a term of this score are checked for automation, which saves most of its time.
LEAST_CONTENDER = 5e-4
# "Just posted a photo" is what an app writes, and says nothing.
FEWEST_OWN_WORDS = 5
# The score that gives a specificity of 0.5. It sets the scale, not the order.
MIDDLE_SCORE = 0.1


def score_recommended(corpus: Corpus, progress: Progress) -> Scoring:
    """Score each term in each region by five factors, and each tweet by its best term and its other words."""
    extents = RegionExtents.of(corpus.lon, corpus.lat, corpus.region, corpus.regions)
    terms = find_terms(corpus, town_names(extents), progress.part(0, 0.2))
    region_share = np.bincount(corpus.region_of_author) / len(corpus.region_of_author)
    index = _index_leaning_terms(corpus, terms, region_share, progress.part(0.2, 0.45))

    # A first guess from the term alone. These arrays have a value for each entry: one term in one region.
    authors = np.bincount(index.phrase, index.authors)[index.phrase]
    concentration = _concentration(index, authors, region_share[index.region])
    capitals = capitalised_share(terms, index)
    gazetteer = _gazetteer(corpus, terms, index, concentration > 0, extents, progress.part(0.45, 0.55))
    score = concentration * capitals * gazetteer
    contenders = distinct(index.tweet[(score >= LEAST_CONTENDER)[index.entry]])
    tweet_weight = _tweet_weights(corpus, contenders, progress.part(0.55, 0.65))

    # The best guesses teach which words come before a local name.
    cue_of_use = place_cues(corpus.words, index, score, authors, progress.part(0.65, 0.7))
    cues = (index.everywhere(cue_of_use) + 1) / (authors + 1)
    score *= cues
    # A use counts for more after a cue, and for less when its author repeats the term, as adverts do.
    use_weight = (
        np.sqrt(cue_of_use) * repetition_weight(1 / index.share_of_author) * tweet_weight[index.tweet]
    )
    del cue_of_use

    # The best tweets so far teach which other words go with local names.
    best, evidence = best_uses(index, score, len(corpus), progress.part(0.7, 0.8), use_weight)
    context = context_scores(corpus, terms, index, best, evidence)
    progress.report(0.9)
    # Adverts have no say in a name's company, or their town would sink with them.
    say = index.share_of_author * tweet_weight[index.tweet]
    usual_context = index.total(context[index.tweet] * say) / (index.total(say) + PRIOR_AUTHORS)
    company = np.exp(COMPANY_POWER * usual_context)
    score *= company

    best, evidence = best_uses(index, score, len(corpus), progress.part(0.9, 0.95), use_weight)
    tweet, entry, in_tag = names_in_hashtags(corpus, terms, index, score, progress.part(0.95, 1))
    in_tag *= tweet_weight[tweet]
    better = in_tag > best[tweet]
    best[tweet[better]], evidence[tweet[better]] = in_tag[better], entry[better]
    # Scores span many powers of ten, so a root is what spreads them from 0 to 1.
    odds = (best * np.exp(CONTEXT_POWER * context) / MIDDLE_SCORE) ** 0.25
    factors = {
        "concentration": concentration,
        "capitals": capitals,
        "cues": cues,
        "company": company,
        "gazetteer": gazetteer,
    }
    return Scoring(
        odds / (1 + odds), np.where(best > 0, evidence, -1), index, score, factors, np.finfo(float).tiny
    )


def _tweet_weights(corpus: Corpus, contenders: np.ndarray, progress: Progress) -> np.ndarray:
    """A weight for each tweet: low for the feeds and check-ins among the contenders, and else 1."""
    words, account = corpus.words.take(contenders), corpus.account[contenders]
    # Given one time for all, it compares tweets with those near them in the corpus, in bounded memory.
    found = detect_automation(words, account if corpus.accounts else None, np.zeros(len(words)), progress)
    links, hashtags = (np.diff(words.only(kind).starts) for kind in (Kind.LINK, Kind.HASHTAG))
    # Without a link or a row of hashtags, shared wording is mostly people quoting each other.
    is_feed = found.automated | (found.templated & ((links > 0) | (hashtags > 1)))
    # Without a link, "we @ the mall" is a person's own way of writing.
    is_check_in = found.check_in & ((links > 0) | (found.own_words == 0))
    is_bare = is_check_in & (found.own_words < FEWEST_OWN_WORDS)
    if is_feed.any() or is_bare.any():
        progress.info(
            f"Ranked below people's own words: {counted(int(is_feed.sum()), 'tweet')} from feeds and "
            f"templates, and {counted(int((is_bare & ~is_feed).sum()), 'bare check-in')}."
        )
    weight = np.ones(len(corpus), np.float32)
    weight[contenders[is_check_in]] = CHECK_IN_WEIGHT
    weight[contenders[is_feed | is_bare]] = ROUTINE_WEIGHT
    return weight


def _gazetteer(
    corpus: Corpus,
    terms: Terms,
    index: PhraseIndex,
    wanted: np.ndarray,
    extents: RegionExtents,
    progress: Progress,
) -> np.ndarray:
    """The gazetteer's factor for the `wanted` entries, and 1 for the rest."""
    factor, entries = np.ones(len(index)), np.flatnonzero(wanted)
    if len(extents.region):
        for rows in progress.chunks(len(entries)):
            some = entries[rows]
            names = terms.spelled(corpus.words.vocabulary, terms.term[index.first[index.starts[some]]])
            factor[some] = place_odds(names, index.region[some], extents) ** GAZETTEER_POWER
    return factor


def _index_leaning_terms(
    corpus: Corpus, terms: Terms, region_share: np.ndarray, progress: Progress
) -> PhraseIndex:
    """All uses of the terms that lean to some region."""
    author_starts = corpus.words.starts[np.append(np.flatnonzero(is_first(corpus.author)), len(corpus))]
    # Authors x terms. Laid out by term, an author's repeats are side by side, and merge without a sort.
    by_author = terms.counts(author_starts).tocsc()
    progress.report(0.1)
    by_author.sum_duplicates()
    by_author.data[:] = 1
    progress.report(0.4)
    here = (incidence(corpus.region_of_author, len(region_share)).tocsc() @ by_author).tocoo()
    lean = lean_to_region(here.data, np.bincount(here.col, here.data)[here.col], region_share[here.row])
    leaning = np.zeros(terms.none + 1, bool)
    leaning[here.col[lean >= LEAST_LEAN]] = True
    leaning[terms.none] = False
    del by_author, here, lean
    progress.report(0.5)
    first = np.flatnonzero(leaning[terms.term]).astype(np.int32)
    term = terms.term[first]
    return index_phrases(corpus, term, first, first + (term >= terms.first_pair), progress.part(0.6, 1))


def lean_to_region(here: np.ndarray, everywhere: np.ndarray, share: np.ndarray) -> np.ndarray:
    """0 when the region has its usual `share` of a term's authors, and towards 1 when it has them all."""
    return (here - everywhere * share) / ((everywhere + PRIOR_AUTHORS) * (1 - share))


def _concentration(index: PhraseIndex, everywhere: np.ndarray, share: np.ndarray) -> np.ndarray:
    here = index.authors
    lean = lean_to_region(here, everywhere, share)
    llr = rel_entr(here, everywhere * share) + rel_entr(everywhere - here, everywhere * (1 - share))
    # Significance alone would put frequent dialect words first, so it only discounts the lean.
    # Neighbours talk of a city too, so each region's claim is held against the strongest.
    strongest = index.highest(np.where(lean > 0, llr, 0))
    return np.where(lean >= LEAST_LEAN, lean**2 * llr / (strongest + HALF_BELIEF_LLR), 0)


def capitalised_share(terms: Terms, index: PhraseIndex) -> np.ndarray:
    """The share of authors who capitalise a term where that is a choice: mid-sentence, in a calm tweet."""
    choice = terms.inside[index.first] * terms.calm[index.tweet] ** 2
    capital = np.minimum(terms.capital[index.first], terms.capital[index.last]) * np.float32(0.5)
    # The prior is about the rate of ordinary words, and is all that hashtags and caseless scripts have.
    return (index.everywhere(choice * capital) + 0.05) / (index.everywhere(choice) + 0.7)
