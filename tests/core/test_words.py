import re
from itertools import chain, pairwise, product
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tweet_atlas.core.hashing import number_hashes
from tweet_atlas.core.progress import SILENT
from tweet_atlas.core.text.hdp import pool_by_hashtag, pool_by_keyword
from tweet_atlas.core.text.words import CONTENT, Kind, number_pieces, split_words


def words_of(words):
    names = [words.vocabulary[word] for word in words.word_of_spelling[words.tokens]]
    return [names[start:end] for start, end in zip(words.starts, words.starts[1:], strict=False)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#Dîner en BLANC, @bob 2015 http://example.org/x", ["diner", "en", "blanc"]),
        ("it’s U2!!😻😻", ["it's", "u2", "😻", "😻"]),
        ("#one#two", ["one", "two"]),
        ("東京タワーでlive", ["東京", "京タ", "タワ", "ワー", "ーで", "live"]),
        ("สวัสดี", ["สวั", "วัส", "สดี"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("", []),
    ],
)
def test_content_words(text, expected):
    assert words_of(split_words([text]).only(*CONTENT)) == [expected]


def test_each_token_keeps_its_spelling_and_kind():
    words = split_words(["Go #Mets, @fan 7 www.example.org 🎉"])
    assert [(words.spellings[token], Kind(words.kind_of_spelling[token]).name) for token in words.tokens] == [
        ("Go", "WORD"),
        ("#Mets", "HASHTAG"),
        (",", "PUNCTUATION"),
        ("@fan", "MENTION"),
        ("7", "NUMBER"),
        ("www.example.org", "LINK"),
        ("🎉", "EMOJI"),
    ]


@given(st.lists(st.text() | st.text("aB #@'.é東京\n\0 1"), max_size=8))
def test_a_text_splits_the_same_alone_and_among_others(texts):
    assert words_of(split_words(texts)) == [words_of(split_words([text]))[0] for text in texts]


@given(st.lists(st.text("ab é\n", max_size=40) | st.sampled_from(["abcdefgh abcdefghi abcdefgh", "\ud83d"])))
def test_pieces_are_numbered_as_a_plain_split_would(texts):
    expected = [[piece for piece in re.split("[ \n]", text) if piece] for text in texts]
    with mock.patch("tweet_atlas.core.text.words._TEXTS_AT_ONCE", 3):
        chunks = number_pieces(np.array(texts, object), np.arange(len(texts)), SILENT)
    pieces = "".join(chunk.new for chunk in chunks).split()
    assert pieces == list(dict.fromkeys(chain(*expected)))
    assert expected == [
        [pieces[number] for number in chunk.numbers[start:end]]
        for chunk in chunks
        for start, end in pairwise(chunk.starts)
    ]


def test_long_pieces_differ_by_any_letter_and_by_the_order_of_their_parts():
    pieces = ["".join(parts) for parts in product(["aaaaaaaa", "aaaaaaab", "baaaaaaa", "a"], repeat=6)]
    assert split_words(pieces).spellings == list(dict.fromkeys(pieces))


@given(st.lists(st.integers(0, 30) | st.integers(0, 2**64 - 1), max_size=200))
def test_hashes_are_numbered_as_a_dict_would(hashes):
    numbers, is_first = number_hashes(np.array(hashes, np.uint64))
    known = list(dict.fromkeys(hashes))
    assert numbers.tolist() == list(map(known.index, hashes))
    assert np.flatnonzero(is_first).tolist() == list(map(hashes.index, known))


def test_any_kind_of_space_parts_words():
    assert words_of(split_words(["a\u00a0b\u3000c\td\x00e\u2028#f"])) == [list("abcdef")]


def test_numbers_follow_first_appearance_across_chunks():
    words = split_words([f"w{number // 2}, x{number}" for number in range(6000)])
    assert words_of(words) == [[f"w{number // 2}", ",", f"x{number}"] for number in range(6000)]
    assert words.vocabulary == list(dict.fromkeys(word for text in words_of(words) for word in text))


def test_a_tweet_joins_every_pool_it_matches_and_the_rest_form_one_more():
    words = split_words(["#a x", "#a #b y", "x y", "y"])
    assert words.vocabulary == ["a", "x", "b", "y"]
    assert pool_by_hashtag(words, words.counts()).toarray().tolist() == [
        [2, 1, 1, 1],
        [1, 0, 1, 1],
        [0, 1, 0, 2],
    ]


def test_keyword_pools_follow_tf_idf():
    # TF-IDF: "all" 4 ln 1 = 0, "top" 3 ln 2 = 2.08, "rare" ln 4 = 1.39.
    counts = split_words(["all top top", "all top", "all rare", "all"]).counts()
    assert np.array_equal(pool_by_keyword(counts, 1).toarray(), [[2, 3, 0], [2, 0, 1]])


def test_pools_add_up_across_chunks(monkeypatch):
    monkeypatch.setattr("tweet_atlas.core.text.hdp._CHUNK_TWEETS", 1)
    test_a_tweet_joins_every_pool_it_matches_and_the_rest_form_one_more()
