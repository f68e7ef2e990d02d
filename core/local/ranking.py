"""Rank each region's tweets by how specific they are to it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import distinct
from ..errors import TweetAtlasError
from ..hashing import mix_bits
from ..progress import SILENT, Progress
from ..tweets import Tweets
from .corpus import Corpus, build_corpus
from .lcwc import Stems, find_stems, score_frequency, score_lcwc, secondary_documents
from .network import Homes, Network, find_homes, network_scores
from .phrases import Scoring, index_phrases, usual_spellings
from .recommended import score_recommended
from .regions import Regions
from .settings import LocalSettings, Scheme
from .sorting import rank_within

# Besides these, every phrase that is some tweet's evidence is listed.
LISTED_PHRASES = 1_000
_CHUNK_ENTRIES = 1_000_000


@dataclass(frozen=True)
class Phrases:
    """Columns with one row for each phrase of a region, best first within the region.

    `factors` holds what the scheme multiplies to get `score`, by name.
    """

    region: np.ndarray
    rank: np.ndarray
    phrase: np.ndarray
    score: np.ndarray
    tweets: np.ndarray
    authors: np.ndarray
    factors: dict[str, np.ndarray]


@dataclass(frozen=True)
class LocalResult:
    """One value for each tweet. A tweet that was not ranked has specificity NaN and rank 0.

    rank: 1 for the most local tweet of its region.
    evidence: the phrase behind the score as the region most often writes it; None without one.
    """

    regions: Regions
    specificity: np.ndarray
    rank: np.ndarray
    evidence: np.ndarray
    phrases: Phrases


def find_local_tweets(
    tweets: Tweets,
    regions: Regions,
    settings: LocalSettings | None = None,
    network: Network | None = None,
    progress: Progress = SILENT,
) -> LocalResult:
    """Score and rank the tweets of one region or of all, each against the other regions."""
    settings = settings or LocalSettings()
    ranker = Ranker(tweets, regions, settings, network or Network(), progress.part(0, 0.5))
    return ranker.result(settings.scheme, progress.part(0.5, 1))


class Ranker:
    """Ranks one set of tweets by any scheme, and does the work that schemes share only once."""

    def __init__(
        self, tweets: Tweets, regions: Regions, settings: LocalSettings, network: Network, progress: Progress
    ) -> None:
        _check_regions(regions, progress)
        self._tweets, self._settings, self._network = tweets, settings, network
        self._wanted = regions.chosen(settings.primary_region)
        self._corpus = build_corpus(tweets, regions, progress)
        if not self._corpus.accounts:
            progress.warn(
                "No authors are known. Tweets from one spot, and copies of a text, count as one author's."
            )
        self._luck = mix_bits(self._corpus.fingerprint ^ mix_bits(np.array([settings.seed], np.uint64)))
        ranked = np.flatnonzero(self._wanted[self._corpus.region])
        # Tweets with equal scores stay in this order.
        self._ranked = ranked[np.argsort(self._luck[ranked], kind="stable")]
        self._stems: Stems | None = None
        self._homes: Homes | None = None
        self._network_scores: np.ndarray | None = None

    def result(self, scheme: Scheme, progress: Progress = SILENT) -> LocalResult:
        scoring, count = self._score(scheme, progress.part(0, 0.7)), len(self._tweets)
        rows = self._corpus.rows[self._ranked]
        specificity, evidence = np.full(count, np.nan), np.full(count, None)
        specificity[rows] = scoring.of_tweet[self._ranked]
        progress.report(0.7)
        rank = self._ranks(scoring)
        progress.report(0.75)
        phrases, evidence[rows] = self._phrases(
            scoring, scoring.evidence[self._ranked], progress.part(0.8, 1)
        )
        return LocalResult(self._corpus.regions, specificity, rank, evidence, phrases)

    def ranks(self, scheme: Scheme, progress: Progress = SILENT) -> np.ndarray:
        """Just the `rank` of the result, which is quicker."""
        return self._ranks(self._score(scheme, progress))

    def _ranks(self, scoring: Scoring) -> np.ndarray:
        corpus, rank = self._corpus, np.zeros(len(self._tweets), np.int32)
        rank[corpus.rows[self._ranked]] = rank_within(
            corpus.region[self._ranked], scoring.of_tweet[self._ranked]
        )
        return rank

    def _score(self, scheme: Scheme, progress: Progress) -> Scoring:
        corpus, settings = self._corpus, self._settings
        if scheme is Scheme.RECOMMENDED:
            return score_recommended(corpus, progress)
        if scheme is Scheme.GEOLOCATION:
            return _without_phrases(corpus, self._luck / 2.0**64, progress)
        if self._stems is None:
            self._stems = find_stems(corpus, settings.language, progress.part(0, 0.5))
        if scheme is Scheme.FREQUENCY:
            return score_frequency(corpus, self._stems, progress.part(0.5, 1))
        if self._homes is None:
            self._homes = find_homes(corpus, self._network, progress.part(0.5, 0.55))
        if scheme.uses_network and self._network_scores is None:
            self._network_scores = network_scores(
                self._tweets,
                corpus,
                self._network,
                self._homes,
                settings.max_friends,
                progress.part(0.55, 0.7),
            )
        document = secondary_documents(corpus, self._homes.region, settings.compared_regions)
        length = 3 if scheme is Scheme.LCWC_TRIGRAMS else 2
        network = self._network_scores if scheme.uses_network else None
        return score_lcwc(corpus, self._stems, length, document, network, progress.part(0.7, 1))

    def _phrases(
        self, scoring: Scoring, evidence: np.ndarray, progress: Progress
    ) -> tuple[Phrases, np.ndarray]:
        """The table of phrases, and the entries in `evidence` as text: None for -1."""
        counts, score = scoring.index, scoring.of_entry
        best = _best_entries(scoring, self._wanted, progress.part(0, 0.2))
        entries = distinct(np.concatenate([best, evidence[evidence >= 0]]))
        written = usual_spellings(self._corpus, counts, entries, progress.part(0.2, 1))
        as_text = np.array([None, *written], object)[np.searchsorted(entries, evidence, "right")]
        rank = rank_within(counts.region[entries], score[entries])
        order = np.lexsort((rank, counts.region[entries]))
        entries = entries[order]
        phrases = Phrases(
            np.array(self._corpus.regions.names, object)[counts.region[entries]],
            rank[order],
            written[order],
            score[entries],
            counts.tweets[entries],
            counts.authors[entries],
            {name: factor[entries] for name, factor in scoring.factors.items()},
        )
        return phrases, as_text


def _best_entries(scoring: Scoring, wanted: np.ndarray, progress: Progress) -> np.ndarray:
    """The best entries of each wanted region. Chunks bound the memory, as triples are nearly all distinct."""
    region, score = scoring.index.region, scoring.of_entry
    best = np.empty(0, int)
    for rows in progress.chunks(len(region), _CHUNK_ENTRIES):
        more = rows.start + np.flatnonzero(wanted[region[rows]] & (score[rows] >= scoring.least_listed))
        best = np.concatenate([best, more])
        best = best[rank_within(region[best], score[best].astype(np.float32)) <= LISTED_PHRASES]
    return best


def _check_regions(regions: Regions, progress: Progress) -> None:
    if not len(regions):
        raise TweetAtlasError(
            "No tweet is in any region. Check that the tweets have positions which the REGIONS cover, "
            "or choose a REGION_FIELD that holds region names."
        )
    if len(regions) == 1:
        raise TweetAtlasError(
            f"All tweets are in one region ({regions.names[0]}), and what is local shows only beside other "
            "regions. Divide the area: give districts or a grid (Vector > Research Tools > Create Grid) as "
            "REGIONS, or a field that names them as REGION_FIELD. Or add tweets from elsewhere."
        )
    outside = np.count_nonzero(regions.of_tweet < 0)
    progress.info(f"{len(regions.of_tweet) - outside:,} tweets are in {len(regions):,} regions.")
    if outside:
        progress.warn(f"Tweets in no region, kept but not ranked: {outside:,}.")


def _without_phrases(corpus: Corpus, scores: np.ndarray, progress: Progress) -> Scoring:
    none = np.empty(0, np.int32)
    return Scoring(
        scores, np.full(len(corpus), -1), index_phrases(corpus, none, none, none, progress), np.empty(0)
    )
