import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tweet_atlas.core import automation
from tweet_atlas.core.automation import detect_automation
from tweet_atlas.core.text.words import split_words
from tweet_atlas.core.tweets import number_authors

HEADLINE = "Council approves the new harbour bridge after ten years of debate"


def judge(texts, users=None, time=None):
    author = np.arange(len(texts)) if users is None else number_authors(users)
    return detect_automation(split_words(texts), author, None if time is None else np.array(time, float))


def test_a_ring_that_posts_one_headline_has_one_voice():
    found = judge([f"{HEADLINE} https://example.org/{number}" for number in range(5)])
    assert found.templated.all()
    assert found.independent.tolist() == [True, False, False, False, False]


def test_people_who_say_the_same_short_thing_are_independent():
    assert judge(["Did anyone else feel that earthquake?"] * 9).independent.all()


def test_pagers_that_word_one_alarm_differently_are_copies():
    texts = ["PRIO 2 fire in barn Mill Road 67 unit 042341", "Crews to fire in barn: Mill Road 67, urgent"]
    assert judge(texts).copied.tolist() == [False, True]


def test_a_form_makes_an_account_automated_and_a_favourite_tag_does_not():
    forms = [f"New #sitter in {town}: {name} #childcare" for town, name in ("Aa", "Bb", "Cc", "Dd")]
    fans = [f"{remark} #gig" for remark in ("wow", "so loud", "encore", "going home")]
    assert judge(forms + fans, ["feed"] * 4 + ["fan"] * 4).automated.tolist() == [True] * 4 + [False] * 4


def test_check_ins_are_people_who_were_there():
    place = "Grand Central Market Hall for the big spring fair in Old Town https://example.org/a"
    found = judge([f"I'm at {place}", f"So busy (@ {place})", f"Lunch (at {place})", "I am at home"])
    assert found.independent.all()
    assert found.check_in.tolist() == [True, True, True, False]
    assert found.own_words.tolist() == [0, 2, 1, 4]


def test_a_text_is_forgotten_after_some_days():
    assert judge([HEADLINE] * 3, time=[0, 3600, 864_000]).copied.tolist() == [False, True, False]


def test_a_name_without_spaces_is_no_copy_and_a_whole_sentence_is():
    sentence = "本日午後三時ごろ市内の工場で火災が発生し消防が消火にあたっています"
    assert judge(["隅田川花火大会"] * 2 + [sentence] * 2).copied.tolist() == [False, False, False, True]


def test_thai_texts_that_share_only_words_are_no_copies():
    random = np.random.default_rng(0)
    consonants = list("กขคงจชดตทนบปผพมยรลวสหอ")
    words = np.array(["".join(random.choice(consonants, 5)) for _ in range(300)])
    texts = ["".join(random.choice(words, 20)) for _ in range(500)]
    copied = judge(texts + texts).copied
    assert copied[:500].mean() < 0.02
    assert copied[500:].mean() > 0.98


def test_spellings_of_an_account_are_one_author():
    assert number_authors(["ann", "", "Ann", "bob", "@ann", " ANN "]).tolist() == [0, -1, 0, 1, 0, 0]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from("ab"), max_size=12), max_size=8))
def test_copies_by_the_definition_in_any_size_of_batch(texts):
    expected = []
    for number, text in enumerate(texts):
        seen = {tuple(other[at : at + 4]) for other in texts[:number] for at in range(len(other) - 3)}
        first_uses = {tuple(text[at : at + 4]): at for at in reversed(range(len(text) - 3))}
        covered = {at + step for shingle, at in first_uses.items() if shingle in seen for step in range(4)}
        expected.append(len(covered) >= 8)
    usual, automation._TWEETS_AT_ONCE = automation._TWEETS_AT_ONCE, 3
    try:
        assert judge([" ".join(text) for text in texts], time=range(len(texts))).copied.tolist() == expected
    finally:
        automation._TWEETS_AT_ONCE = usual
