"""Train a topic model on news articles, or on pooled tweets."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from ..arrays import starts_of
from ..errors import TweetAtlasError
from ..extras import require
from ..progress import SILENT, Progress
from ..settings import Settings, setting
from .articles import Article
from .categories import learn_categories
from .language import Language, is_stop_word
from .lda import ETA, fit_lda
from .pooling import pool_by_hashtag, pool_by_keyword
from .topic_model import LARGEST_VOCABULARY, MOST_TOPICS, TopicModel
from .words import Kind, Words, split_words

KEYWORDS = 30
MOST_ARTICLES = 100_000
MOST_CHARACTERS = 200_000_000

_ARTICLES_PER_TOPIC = 3
_TWEETS_PER_TOPIC = 25
_SMALLEST_POOL = 3
_CHATTER_SHARE = 0.002
_PASSAGES = re.compile(r"(?s).{1,200}\S*").findall


@dataclass(frozen=True)
class TrainSettings(Settings):
    topics: int = setting(
        200,
        "Topics",
        "How many topics to learn, at most. Little text gives fewer.",
        minimum=2,
        maximum=MOST_TOPICS,
    )
    language: Language = setting(Language.EN, "Language", "Its stop words are left out of the topics.")
    seed: int = setting(
        0, "Seed", "The same text and seed give the same topics.", minimum=0, maximum=2**31 - 1, advanced=True
    )

    @property
    def extras(self) -> tuple[str, ...]:
        """The optional packages that training needs."""
        return ("gensim",) if self.language is Language.NONE else ("gensim", "stopwordsiso")

    def require_extras(self) -> None:
        for name in self.extras:
            require(name)


def train_on_articles(
    articles: Iterable[Article], settings: TrainSettings, progress: Progress = SILENT
) -> TopicModel:
    settings.require_extras()
    given = _within_limits(articles)
    distinct = sorted(set(given))
    if len(distinct) < len(given):
        progress.info(f"{len(given) - len(distinct):,} repeated articles count once.")
    # Passages the size of tweets keep each chunk of the splitting short enough to cancel.
    passages = [
        _PASSAGES(article.text)
        for rows in progress.part(0, 0).chunks(len(distinct), 500)
        for article in distinct[rows]
    ]
    words = split_words(list(chain.from_iterable(passages)), progress.part(0, 0.15))
    words = replace(words, starts=words.starts[starts_of(np.array(list(map(len, passages)), int))])
    words, counts, columns = _count(words, settings.language, "articles", progress)
    # An article that repeats a name twenty times is not twenty times as much about it.
    counts.data = 1 + np.log(counts.data)
    useful = np.flatnonzero(np.diff(counts.indptr))
    if len(useful) < len(distinct):
        progress.warn(
            f"{len(distinct) - len(useful):,} articles share no word with the others and are left out."
        )
    counts = counts[useful]
    topics = min(settings.topics, max(len(useful) // _ARTICLES_PER_TOPIC, 2))
    progress.info(f"Learning {topics} topics from {len(useful):,} articles and {len(columns):,} words.")
    model = _fit(counts, words, columns, topics, settings.seed, progress.part(0.2, 1))
    categories, weights = learn_categories(counts, [distinct[row].category for row in useful], progress)
    return replace(model, categories=categories, category_weights=weights)


def train_on_tweets(
    texts: Sequence[str] | np.ndarray,
    settings: TrainSettings,
    progress: Progress = SILENT,
    others: Sequence[str] | np.ndarray = (),
) -> TopicModel:
    """Tweets are pooled by hashtag and by keyword. Such a model has no categories.

    Words that are also common in `others`, a sample of ordinary tweets, are chatter and left out.
    """
    settings.require_extras()
    progress.check()
    distinct, ordinary = sorted(set(texts)), sorted(set(others))
    words = _without_chatter(split_words(distinct + ordinary, progress.part(0, 0.15)), len(distinct))
    words, counts, columns = _count(words, settings.language, "tweets", progress)
    counts = counts.sign()
    topics = min(settings.topics, max(len(words) // _TWEETS_PER_TOPIC, 2))
    by_hashtag = pool_by_hashtag(words, counts)
    # A hashtag that few tweets carry gathers nothing.
    by_hashtag = by_hashtag[by_hashtag.max(axis=1).toarray().ravel() >= _SMALLEST_POOL]
    pools = sparse.vstack([by_hashtag, pool_by_keyword(counts, topics)], format="csr")
    progress.info(f"Learning {topics} topics from {len(words):,} tweets in {pools.shape[0]:,} pools.")
    return _fit(pools, words, columns, topics, settings.seed, progress.part(0.2, 1))


def _within_limits(articles: Iterable[Article]) -> list[Article]:
    taken, characters = [], 0
    for article in articles:
        taken.append(article)
        characters += len(article.text)
        if len(taken) > MOST_ARTICLES or characters > MOST_CHARACTERS:
            raise TweetAtlasError(
                f"Training takes at most {MOST_ARTICLES:,} articles and {MOST_CHARACTERS // 10**6} million "
                "characters. Give a sample of them: a few thousand are enough."
            )
    if not taken:
        raise TweetAtlasError("No articles were found. The log says what became of each source.")
    return taken


def _without_chatter(words: Words, kept: int) -> Words:
    """The first `kept` texts, less the words that the rest use often and at least half as much."""
    counts = words.counts()
    here, elsewhere = (
        np.bincount(part.indices, minlength=counts.shape[1]) for part in (counts[:kept], counts[kept:])
    )
    is_common = elsewhere >= max(_CHATTER_SHARE * (len(words) - kept), _SMALLEST_POOL)
    is_chatter = is_common & (2 * elsewhere * kept >= here * (len(words) - kept))
    words = words.take(np.arange(kept))
    return words.where(~is_chatter[words.word_of_spelling[words.tokens]])


def _count(
    words: Words, language: Language, noun: str, progress: Progress
) -> tuple[Words, sparse.csr_matrix, np.ndarray]:
    """The telling tokens, their counts for each text, and the word that each column stands for."""
    is_noise = is_stop_word(words, language) | [len(word) < 2 for word in words.vocabulary]
    is_telling = (
        np.isin(words.kind_of_spelling, (Kind.WORD, Kind.HASHTAG)) & ~is_noise[words.word_of_spelling]
    )
    words = words.where(is_telling[words.tokens])
    progress.check()
    counts = words.counts()
    texts_with = np.bincount(counts.indices, minlength=counts.shape[1])
    # A word in most of a large collection is boilerplate, or a stop word that no list has.
    candidates = np.flatnonzero((texts_with >= 2) & (texts_with <= max(len(words) / 2, 20)))
    columns = np.sort(candidates[np.argsort(-texts_with[candidates], kind="stable")[:LARGEST_VOCABULARY]])
    if len(columns) < 2:
        raise TweetAtlasError(
            f"There is too little text to learn topics from: the {len(words):,} distinct {noun} have hardly "
            f"a word in common. Give more {noun}."
        )
    return words, counts[:, columns].astype(np.float64), columns


def _fit(
    documents: sparse.csr_matrix,
    words: Words,
    columns: np.ndarray,
    topics: int,
    seed: int,
    progress: Progress,
) -> TopicModel:
    lda = fit_lda(documents, topics, seed, progress)
    progress.check()
    sizes = lda.state.sstats.sum(axis=1)
    largest_first = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes >= 1)]
    word_counts = lda.state.sstats[largest_first].round(3).astype(np.float32)
    vocabulary, spellings = [words.vocabulary[word] for word in columns], _spellings(words, columns)
    keywords = _keywords(word_counts, progress.part(1, 1))
    no_categories = np.empty((0, len(columns)), np.float32)
    return TopicModel(
        vocabulary, spellings, [], word_counts, keywords, no_categories, float(lda.alpha[0]), ETA
    )


def _keywords(word_counts: np.ndarray, progress: Progress) -> np.ndarray:
    """The words that add most to each topic's divergence from the whole text: frequent and distinctive."""
    share = word_counts / word_counts.sum(axis=1, keepdims=True)
    overall = np.maximum(word_counts.sum(axis=0) / word_counts.sum(), 1e-12)
    score = xlogy(share, share / overall)
    best = np.vstack(
        [np.argsort(-score[rows], kind="stable")[:, :KEYWORDS] for rows in progress.chunks(len(score), 50)]
    )
    is_telling = np.take_along_axis(score, best, axis=1) > 0
    is_telling[:, 0] = True
    return np.where(is_telling, best, -1).astype(np.int32)


def _spellings(words: Words, columns: np.ndarray) -> list[str]:
    """How each word is most often written."""
    by_use = np.argsort(-np.bincount(words.tokens, minlength=len(words.spellings)), kind="stable")
    _, first = np.unique(words.word_of_spelling[by_use], return_index=True)
    return [words.spellings[spelling] for spelling in by_use[first[columns]]]
