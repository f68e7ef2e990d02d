"""A trained topic model, and its file: a zip of JSON and numpy arrays, so that opening one runs no code."""

from __future__ import annotations

import json
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import digamma

from .. import VERSION
from ..errors import TweetAtlasError
from .categories import MOST_CATEGORIES
from .settings import MOST_TOPICS
from .words import normalise

FORMAT = 1
LARGEST_VOCABULARY = 30_000
LARGEST_MODEL_BYTES = 100_000_000
LABEL_WORDS = 3

_ABOUT = "model.json"
_ARRAYS = {"word_counts": np.float32, "keywords": np.int32, "category_weights": np.float32}
_LISTS = ("vocabulary", "spellings", "categories")


@dataclass(frozen=True)
class TopicModel:
    """spellings: how each word of `vocabulary` was most often written.
    word_counts: topics x words, how often training gave each word to each topic.
    keywords: topics x few, positions in `vocabulary`, the most telling first; -1 where a topic has no more.
    category_weights: categories x words, the log-odds that each word lends to each category.
    alpha, eta: LDA's priors on the topics of a text and on the words of a topic.
    """

    vocabulary: list[str]
    spellings: list[str]
    categories: list[str]
    word_counts: np.ndarray
    keywords: np.ndarray
    category_weights: np.ndarray
    alpha: float
    eta: float

    @cached_property
    def beta(self) -> np.ndarray:
        """The weight of each word in each topic, which gensim calls expElogbeta."""
        posterior = self.word_counts + np.float32(self.eta)
        return np.exp(digamma(posterior) - digamma(posterior.sum(axis=1, keepdims=True)))

    def label(self, words: np.ndarray) -> str:
        """The first of these words, as written."""
        return joined_label(self.spellings[word] for word in words[words >= 0])

    def save(self, path: Path | str) -> None:
        about = {name: getattr(self, name) for name in (*_LISTS, "alpha", "eta")}
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with archive.open(_ABOUT, "w") as member:
                member.write(json.dumps({"format": FORMAT, "version": VERSION, **about}).encode())
            for name, kind in _ARRAYS.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, getattr(self, name).astype(kind), allow_pickle=False)


def joined_label(terms: Iterable[str]) -> str:
    """The first few terms, passing over "films" after "film"."""
    chosen: dict[str, str] = {}
    for term in terms:
        chosen.setdefault(normalise(term).partition("'")[0].removesuffix("s")[:5], term)
    return ", ".join(list(chosen.values())[:LABEL_WORDS])


def load_model(path: Path | str) -> TopicModel:
    if not Path(path).is_file():
        raise TweetAtlasError(f"There is no topic model at {path}. Choose a file made by Train topics.")
    try:
        with zipfile.ZipFile(path) as archive:
            return _checked(_read(archive, Path(path).name))
    except TweetAtlasError:
        raise
    except Exception as error:  # zipfile, json and numpy raise a dozen kinds between them.
        raise TweetAtlasError(
            f"{Path(path).name} is damaged or is not a Tweet Atlas topic model ({error}). "
            "Make one with Train topics."
        ) from error


def _read(archive: zipfile.ZipFile, file_name: str) -> TopicModel:
    if sum(member.file_size for member in archive.infolist()) > LARGEST_MODEL_BYTES:
        raise TweetAtlasError(
            f"{file_name} unpacks to over {LARGEST_MODEL_BYTES // 1_000_000} MB, more than any topic model. "
            "Choose a file made by Train topics."
        )
    with archive.open(_ABOUT) as member:
        about = json.loads(member.read(LARGEST_MODEL_BYTES))
    if about["format"] > FORMAT:
        raise TweetAtlasError(
            f"{file_name} was made by a newer Tweet Atlas (model format {about['format']}). "
            "Update the plugin, or train the model again."
        )
    parts: dict[str, Any] = {name: about[name] for name in _LISTS}
    for name, kind in _ARRAYS.items():
        with archive.open(f"{name}.npy") as member:
            parts[name] = np.lib.format.read_array(member, allow_pickle=False).astype(kind, casting="equiv")
    return TopicModel(**parts, alpha=float(about["alpha"]), eta=float(about["eta"]))


def _checked(model: TopicModel) -> TopicModel:
    names = [model.vocabulary, model.spellings, model.categories]
    topics, words = model.word_counts.shape
    sound = (
        all(isinstance(listed, list) and set(map(type, listed)) <= {str} for listed in names)
        and 0 < topics <= MOST_TOPICS
        and 0 < words <= LARGEST_VOCABULARY
        and len(model.categories) <= MOST_CATEGORIES
        and len(model.vocabulary) == len(model.spellings) == words
        and model.category_weights.shape == (len(model.categories), words)
        and model.keywords.shape[:-1] == (topics,)
        and -1 <= model.keywords.min() <= model.keywords.max() < words
        and 0 <= model.word_counts.min() <= model.word_counts.max() < np.inf
        and np.isfinite(model.category_weights).all()
        and 0 < model.alpha < np.inf
        and 0 < model.eta < np.inf
    )
    if not sound:
        raise ValueError("its parts do not fit together")
    return model
