"""The recommended ranking: tweets that use a name which belongs to their region, as one uses a place's.

Each author counts once for a term, however often they use it. Nothing here knows any language.
"""

from __future__ import annotations

import numpy as np
from scipy.special import rel_entr

from ..arrays import is_first
from ..progress import Progress
from ..tallies import incidence
from .corpus import Corpus
from .hashtags import names_in_hashtags
from .phrases import PhraseIndex, Scoring, best_uses, index_phrases
from .surroundings import place_cues, wording
from .terms import Terms, find_terms

# Authors from elsewhere that each term is assumed to have, so that one of one is not a perfect score.
DOUBT = 4
# The log-likelihood ratio at which a concentration is half believed.
HALF_BELIEF = 20
# Terms that lean less than this to every region are no evidence. Most tokens go here, which saves time.
LEAST_LEAN = 0.03
# The weight of a tweet's own wording, and of the wording that its term usually has around it.
WORDING_POWER = 2
COMPANY_POWER = 6
# The score that gives a specificity of 0.5. It sets the scale, not the order.
MIDDLE_SCORE = 0.03


def score_recommended(corpus: Corpus, progress: Progress) -> Scoring:
    """Score terms by concentration, capitals, place cues and company, and each tweet by its best term."""
    terms = find_terms(corpus, progress.part(0, 0.2))
    region_share = np.bincount(corpus.region_of_author) / len(corpus.region_of_author)
    uses = _leaning_terms(corpus, terms, region_share, progress.part(0.2, 0.5))
    progress.report(0.5)
    authors = np.bincount(uses.phrase, uses.authors)[uses.phrase]
    concentration = _concentration(uses, authors, region_share[uses.region])
    progress.report(0.55)
    capitals = _capitals(terms, uses)
    cue = place_cues(corpus.words, uses, concentration * capitals, authors, progress.part(0.6, 0.7))
    cues = (uses.everywhere(cue) + 1) / (authors + 1)
    score = concentration * capitals * cues
    progress.report(0.7)
    # A use counts for more after a cue, and for less when its author repeats the term, as adverts do.
    this_use = np.sqrt(cue * uses.share_of_author)
    del cue
    best, evidence = best_uses(uses, score, len(corpus), progress.part(0.7, 0.8), this_use)
    worded = wording(corpus, terms, uses, best, evidence)
    progress.report(0.9)
    usual_wording = uses.total(worded[uses.tweet] * uses.share_of_author) / (uses.authors + DOUBT)
    company = np.exp(COMPANY_POWER * usual_wording)
    score *= company
    best, evidence = best_uses(uses, score, len(corpus), progress.part(0.9, 0.95), this_use)
    tweet, entry, in_tag = names_in_hashtags(corpus, terms, uses, score, progress.part(0.95, 1))
    better = in_tag > best[tweet]
    best[tweet[better]], evidence[tweet[better]] = in_tag[better], entry[better]
    # Scores span many powers of ten, so their fourth root is what spreads them from 0 to 1.
    odds = (best * np.exp(WORDING_POWER * worded) / MIDDLE_SCORE) ** 0.25
    factors = {"concentration": concentration, "capitals": capitals, "cues": cues, "company": company}
    return Scoring(
        odds / (1 + odds), np.where(best > 0, evidence, -1), uses, score, factors, np.finfo(float).tiny
    )


def _leaning_terms(corpus: Corpus, terms: Terms, region_share: np.ndarray, progress: Progress) -> PhraseIndex:
    """All uses of the terms that lean to some region."""
    by_author = terms.counts(
        corpus.words.starts[np.append(np.flatnonzero(is_first(corpus.author)), len(corpus))]
    )
    progress.report(0.1)
    by_author.sum_duplicates()
    by_author.data[:] = 1
    progress.report(0.4)
    here = (incidence(corpus.region_of_author, len(region_share)) @ by_author).tocoo()
    lean = _lean(here.data, np.bincount(here.col, here.data)[here.col], region_share[here.row])
    leaning = np.zeros(terms.none + 1, bool)
    leaning[here.col[lean >= LEAST_LEAN]] = True
    leaning[terms.none] = False
    del by_author, here, lean
    progress.report(0.5)
    first = np.flatnonzero(leaning[terms.term]).astype(np.int32)
    term = terms.term[first]
    return index_phrases(corpus, term, first, first + (term >= terms.first_pair), progress.part(0.6, 1))


def _lean(here: np.ndarray, everywhere: np.ndarray, share: np.ndarray) -> np.ndarray:
    """0 when the region has its usual `share` of a term's authors, and towards 1 when it has them all."""
    return (here - everywhere * share) / ((everywhere + DOUBT) * (1 - share))


def _concentration(uses: PhraseIndex, everywhere: np.ndarray, share: np.ndarray) -> np.ndarray:
    here = uses.authors
    lean = _lean(here, everywhere, share)
    ratio = rel_entr(here, everywhere * share) + rel_entr(everywhere - here, everywhere * (1 - share))
    # Significance alone would put frequent dialect words first, so it only discounts the lean.
    # Neighbours talk of a city too, so each region's claim is held against the strongest.
    strongest = uses.highest(np.where(lean > 0, ratio, 0))
    return np.where(lean >= LEAST_LEAN, lean**2 * ratio / (strongest + HALF_BELIEF), 0)


def _capitals(terms: Terms, uses: PhraseIndex) -> np.ndarray:
    """The share of authors who capitalise a term where that is a choice: mid-sentence, in a calm tweet."""
    choice = terms.inside[uses.first] * terms.calm[uses.tweet] ** 2
    capital = np.minimum(terms.capital[uses.first], terms.capital[uses.last]) * np.float32(0.5)
    # The prior is about the rate of ordinary words, and is all that hashtags and caseless scripts have.
    return (uses.everywhere(choice * capital) + 0.05) / (uses.everywhere(choice) + 0.7)
