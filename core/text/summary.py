"""Apply a trained model: give each text a topic, a label and a category."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..progress import SILENT, Progress
from ..tallies import incidence
from ..tweets import as_texts, number_names
from .categories import clear_category, likeliest_category
from .inference import infer_topics
from .topic_model import TopicModel
from .words import Kind, split_words

NO_TOPIC = "No clear topic"
# The share of tweets that the LCWC paper's annotators found location-specific.
TOP_SHARE = 0.03

_LEADING_KEYWORDS = 10
_SMALLEST_LEADING_WEIGHT = 0.25
_SMALLEST_LABEL_SHARE = 0.15
_HANDFUL = 3
_SMALLEST_TOPIC_SHARE = 0.25


@dataclass(frozen=True)
class Summary:
    """For each text. `topic` counts from 1; one that fits none has 0 and NO_TOPIC. `category` may be None."""

    topic: np.ndarray
    label: np.ndarray
    category: np.ndarray


def apply_model(
    model: TopicModel,
    texts: Sequence[str] | np.ndarray,
    progress: Progress = SILENT,
    authors: Sequence[str] | np.ndarray | None = None,
) -> Summary:
    """The topic and category of each text, judged alone, and labels that suit them all. Needs no gensim."""
    counts = known_words(model, texts, progress.part(0, 0.1))
    clues, category_of_topic = _clues(model), likeliest_category(model.word_counts, model.category_weights)
    topic, category = np.empty((2, len(texts)), np.int32)
    work = progress.part(0.1, 1)
    for rows in work.chunks(len(texts)):
        chunk = counts[rows]
        share = work.part(rows.start / len(texts), rows.stop / len(texts))
        explained = infer_topics(chunk, model.alpha, model.beta, share) - np.float32(model.alpha)
        category[rows] = clear_category(chunk, model.category_weights)
        # LDA finds a topic for any text. One fits only if a reader could see why.
        fits = (chunk @ clues).toarray() >= 1
        fits &= explained >= _SMALLEST_TOPIC_SHARE * np.diff(chunk.indptr)[:, None]
        fits &= category_of_topic == likeliest_category(chunk, model.category_weights)[:, None]
        topic[rows] = np.where(fits.any(axis=1), (explained * fits).argmax(axis=1) + 1, 0)
    author = np.full(len(texts), -1) if authors is None else number_names(as_texts(authors))[0]
    # Each tweet by an unknown author counts as another's.
    author = np.where(author < 0, -1 - np.arange(len(texts)), author)
    labels = [
        _label(model, keywords, _by_author(counts[topic == number], author[topic == number]))
        for number, keywords in enumerate(model.keywords, 1)
    ]
    return Summary(
        topic,
        np.array([NO_TOPIC, *labels], object)[topic],
        np.array([None, *model.categories], object)[category],
    )


def known_words(
    model: TopicModel, texts: Sequence[str] | np.ndarray, progress: Progress = SILENT
) -> sparse.csr_matrix:
    """Texts x the model's words: 1 where a text uses a word."""
    words = split_words(texts, progress).only(Kind.WORD, Kind.HASHTAG)
    column_of = {word: column for column, word in enumerate(model.vocabulary)}
    columns = np.array([column_of.get(word, -1) for word in words.vocabulary], int)[words.word_of_spelling]
    words = words.where(columns[words.tokens] >= 0)
    uses = np.ones(len(words.tokens), np.float32)
    return sparse.csr_matrix(
        (uses, (words.text_of_token, columns[words.tokens])), (len(texts), len(model.vocabulary))
    ).sign()


def _clues(model: TopicModel) -> sparse.csr_matrix:
    """Words x topics. One of a topic's leading keywords is a whole clue to it, and any other keyword half."""
    topic, place = np.nonzero(model.keywords >= 0)
    weight = model.word_counts[topic, model.keywords[topic, place]] / model.word_counts.max(axis=1)[topic]
    worth = np.where((place < _LEADING_KEYWORDS) & (weight >= _SMALLEST_LEADING_WEIGHT), 1, 0.5)
    return sparse.csr_matrix((worth, (model.keywords[topic, place], topic)), model.word_counts.T.shape)


def _by_author(counts: sparse.csr_matrix, author: np.ndarray) -> sparse.csr_matrix:
    """One row for each author, so that one account's repeated advert does not name a topic."""
    distinct, row = np.unique(author, return_inverse=True)
    return incidence(row, len(distinct)) @ counts


def _label(model: TopicModel, keywords: np.ndarray, by_author: sparse.csr_matrix) -> str:
    """The keywords that most of the topic's authors use. Names from the news that none uses come last."""
    keywords = keywords[keywords >= 0]
    uses = np.bincount(by_author.indices, minlength=by_author.shape[1])[keywords]
    is_name = [model.spellings[word] != model.spellings[word].lower() for word in keywords]
    order = np.lexsort((is_name & (uses == 0), -uses))
    # A word that few of them use would mislabel the rest. A handful cannot tell.
    enough = max(_SMALLEST_LABEL_SHARE * by_author.shape[0], 2) if by_author.shape[0] > _HANDFUL else 0
    return model.label(keywords[order[uses[order] >= min(enough, uses.max(initial=0))]])
