"""Stop words and stemming in a chosen language."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..extras import require
from ..progress import SILENT, Progress
from ..tweets import number_names
from .settings import Language
from .words import Kind, Words, normalise

# The stemmers are pure Python, and take some tens of microseconds for a word.
_CHUNK_WORDS = 2_000


def is_stop_word(words: Words, language: Language, progress: Progress = SILENT) -> np.ndarray:
    """Marks the words of `words.vocabulary` that are on the language's Stopwords ISO list."""
    marks = np.zeros(len(words.vocabulary), bool)
    if language is not Language.NONE:
        listed = set(map(normalise, require("stopwordsiso").stopwords(language.name.lower())))
        for rows in progress.chunks(len(marks)):
            marks[rows] = list(map(listed.__contains__, words.vocabulary[rows]))
    return marks


def stemmed(words: Words, language: Language, progress: Progress = SILENT) -> Words:
    """The same tokens with a vocabulary of Snowball stems; unchanged where the language has no stemmer."""
    if language is Language.NONE:
        return words
    snowball = require("snowballstemmer")
    if language.value.lower() not in snowball.algorithms():
        return words
    stemmer = snowball.stemmer(language.value.lower())
    # Stemmers need the accents that the vocabulary has lost.
    form_of_spelling, forms = number_names(
        [spelling.lower().lstrip("#") or spelling for spelling in words.spellings], progress.part(0, 0.05)
    )
    is_word = np.zeros(len(forms), bool)
    is_word[form_of_spelling[np.isin(words.kind_of_spelling, (Kind.WORD, Kind.HASHTAG))]] = True
    stems: list[str] = []
    for rows in progress.part(0.05, 0.95).chunks(len(forms), _CHUNK_WORDS):
        stems += (
            normalise(stemmer.stemWord(form.replace("’", "'")) or form) if wanted else form
            for form, wanted in zip(forms[rows], is_word[rows], strict=True)
        )
    stem_of_form, vocabulary = number_names(stems, progress.part(0.95, 1))
    return replace(words, word_of_spelling=stem_of_form[form_of_spelling], vocabulary=vocabulary)
