import io
import json
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from news import THEMES, stories
from scipy import sparse

from tweet_atlas.core.errors import Cancelled, TweetAtlasError
from tweet_atlas.core.progress import SILENT, Progress
from tweet_atlas.core.text import topic_model, training
from tweet_atlas.core.text.articles import Article
from tweet_atlas.core.text.categories import learn_categories
from tweet_atlas.core.text.inference import infer_topics
from tweet_atlas.core.text.summary import NO_TOPIC, apply_model
from tweet_atlas.core.text.topic_model import TopicModel, load_model
from tweet_atlas.core.text.training import TrainSettings, bags_of_words, fit_lda, train_on_articles

ARTICLES = [Article(*story) for story in stories()]


@pytest.fixture(scope="module")
def can_train():
    pytest.importorskip("gensim")
    pytest.importorskip("stopwordsiso")


@pytest.fixture(scope="module")
def trained(can_train):
    return train_on_articles(ARTICLES, TrainSettings(topics=3))


@pytest.fixture(scope="module")
def model():
    """Two topics, written out so that no gensim is needed."""
    return TopicModel(
        ["rooney", "goal", "goals", "match", "snow", "ice"],
        ["Rooney", "goal", "goals", "match", "snow", "ice"],
        ["sport", "weather"],
        np.array([[9, 8, 7, 6, 0, 0], [0, 0, 0, 0, 9, 8]], np.float32),
        np.array([[0, 1, 2, 3], [4, 5, -1, -1]], np.int32),
        np.array([[1, 1, 1, 1, -1, -1], [-1, -1, -1, -1, 1, 1]], np.float32),
        alpha=0.5,
        eta=0.05,
    )


def test_inference_equals_gensims(can_train):
    counts = sparse.csr_matrix(np.random.default_rng(0).poisson(0.3, (80, 40)).astype(float))
    lda = fit_lda(counts, 6, 0, SILENT)

    class Ones:
        def gamma(self, shape, scale, size):
            return np.ones(size)

    lda.random_state = Ones()
    expected, _ = lda.inference(list(bags_of_words(counts)))
    saved = TopicModel([], [], [], lda.state.sstats.astype(np.float32), None, None, lda.alpha[0], lda.eta[0])
    np.testing.assert_allclose(infer_topics(counts, saved.alpha, saved.beta), expected, atol=2e-3)


@given(st.lists(st.lists(st.integers(0, 3), min_size=6, max_size=6), min_size=1, max_size=6))
def test_inference_explains_every_word_and_judges_each_text_alone(model, rows):
    counts = sparse.csr_matrix(np.array(rows, float))
    gamma = infer_topics(counts, model.alpha, model.beta)
    np.testing.assert_allclose(gamma.sum(axis=1), np.sum(rows, axis=1) + 2 * model.alpha, rtol=1e-5)
    np.testing.assert_array_equal(gamma[-1:], infer_topics(counts[-1:], model.alpha, model.beta))


def test_training_recovers_planted_topics_and_categories(trained):
    found = {frozenset(trained.vocabulary[word] for word in row[row >= 0]) for row in trained.keywords}
    assert found == {frozenset(theme.split()) for theme in THEMES.values()}
    summary = apply_model(trained, ["What a PENALTY!", "#blizzard and frost", "profits up", "good morning"])
    assert list(summary.category) == ["sport", "weather", "business", None]
    assert sorted(summary.topic) == [0, 1, 2, 3] and summary.label[3] == NO_TOPIC


def test_order_and_repeats_of_articles_change_nothing(trained, tmp_path):
    trained.save(tmp_path / "first")
    train_on_articles(ARTICLES[::-1] + ARTICLES[:5], TrainSettings(topics=3)).save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_category_weights_match_sums_on_paper():
    # Categories of 2, 4 and 1 words are brought to (4 + 16 + 1) / 7 = 3; the average text is 3/7 and 4/7.
    counts = sparse.csr_matrix([[5, 1], [1, 1], [1, 1], [0, 1], [1, 1]])
    categories, weights = learn_categories(counts, ["a", "B", "b ", "c", ""], SILENT)
    expected = np.log1p([[1 + 3 / 7, 1 + 4 / 7], [1.5, 1.5], [6 / 7, 1 + 8 / 7]])
    assert categories == ["a", "B", "c"]
    np.testing.assert_allclose(weights, expected - expected.mean(axis=0), atol=1e-6)
    assert learn_categories(counts, ["a"] * 5, SILENT)[0] == []


@pytest.mark.parametrize(
    ("articles", "message"),
    [
        ([], "No articles"),
        ([Article("blizzard"), Article("...")], "too little text"),
        (ARTICLES, "at most 20 "),
    ],
)
def test_too_little_or_too_much_news_is_refused(can_train, monkeypatch, articles, message):
    monkeypatch.setattr(training, "MOST_ARTICLES", 20)
    with pytest.raises(TweetAtlasError, match=message):
        train_on_articles(articles, TrainSettings())


@pytest.mark.parametrize("share", [0, 0.21, 0.5, 0.8])
def test_training_can_be_cancelled_at_any_stage(can_train, share):
    shares = [0]
    with pytest.raises(Cancelled):
        train_on_articles(ARTICLES, TrainSettings(), Progress(shares.append, lambda: shares[-1] >= share))


def test_a_category_needs_a_clear_lead(model):
    weights = np.array([[2, 0.3, 0.3, 0.3, -2, -1], [-2, -0.3, -0.3, -0.3, 2, 1]], np.float32)
    texts = ["Rooney", "goal", "Rooney in the snow", "snow and ice", "goal goals match", "nothing known"]
    categories = apply_model(replace(model, category_weights=weights), texts).category
    assert list(categories) == ["sport", None, None, "weather", None, None]


def test_labels_name_only_those_whom_the_tweets_name(model):
    assert apply_model(model, ["what a match"]).label[0] == "match, goal, Rooney"
    assert apply_model(model, ["Rooney!", "rooney goals"]).label[0] == "Rooney, goals, match"
    assert apply_model(model, ["match"] * 5 + ["Rooney"]).label[0] == "match"


def test_one_authors_repeats_do_not_name_a_topic(model):
    texts, authors = ["match"] * 5 + ["Rooney match"] * 20, [*"abcde", *"z" * 20]
    assert apply_model(model, texts, authors=authors).label[0] == "match"
    assert apply_model(model, texts, authors=[""] * 25).label[0] == "match, Rooney"


@given(st.lists(st.text(max_size=30), max_size=5))
def test_any_text_gets_a_label(model, texts):
    summary = apply_model(model, texts)
    assert [label == NO_TOPIC for label in summary.label] == list(summary.topic == 0)


def test_a_saved_model_is_applied_without_any_extra(model, tmp_path, monkeypatch):
    for name in ("gensim", "stopwordsiso"):
        monkeypatch.setitem(sys.modules, name, None)
    model.save(tmp_path / "model.topics")
    loaded = load_model(tmp_path / "model.topics")
    for name in (
        "vocabulary",
        "spellings",
        "categories",
        "word_counts",
        "keywords",
        "category_weights",
        "beta",
    ):
        np.testing.assert_array_equal(getattr(loaded, name), getattr(model, name))
    assert list(apply_model(loaded, ["ice", "goal"]).category) == ["weather", "sport"]


def rewritten(path, name, content):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, data in {**members, name: content}.items():
            archive.writestr(member, data)
    return path


def test_unfit_files_are_refused(model, tmp_path, monkeypatch):
    path, objects = tmp_path / "model.topics", io.BytesIO()
    with pytest.raises(TweetAtlasError, match="There is no topic model"):
        load_model(path)
    np.save(objects, np.array([{}], object))
    for name, content, message in [
        ("model.json", json.dumps({"format": 2}), "newer Tweet Atlas"),
        ("model.json", "[]", "damaged"),
        ("word_counts.npy", objects.getvalue(), "damaged"),
        ("word_counts.npy", b"\x93NUMPY\x01\x00\x04\x00{(((", "damaged"),
    ]:
        model.save(path)
        with pytest.raises(TweetAtlasError, match=message):
            load_model(rewritten(path, name, content))
    for fault in (
        {"keywords": model.keywords + 5},
        {"word_counts": model.word_counts * np.nan},
        {"spellings": []},
        {"categories": ["x"] * 101, "category_weights": np.ones((101, 6))},
    ):
        replace(model, **fault).save(path)
        with pytest.raises(TweetAtlasError, match="do not fit together"):
            load_model(path)
    monkeypatch.setattr(topic_model, "LARGEST_MODEL_BYTES", 100)
    with pytest.raises(TweetAtlasError, match="unpacks to over"):
        load_model(path)


@given(st.data())
def test_a_damaged_file_is_refused_or_still_right(model, tmp_path, data):
    model.save(tmp_path / "model.topics")
    content = bytearray((tmp_path / "model.topics").read_bytes())
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    (tmp_path / "model.topics").write_bytes(content[: data.draw(st.sampled_from([None, None, -30, 0]))])
    try:
        loaded = load_model(tmp_path / "model.topics")
    except TweetAtlasError as error:
        assert "Train topics" in str(error)
    else:
        assert loaded.vocabulary == model.vocabulary and (loaded.word_counts == model.word_counts).all()
