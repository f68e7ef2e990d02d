import numpy as np
import pytest

from tweet_atlas.core.progress import Progress
from tweet_atlas.core.text.hdp import HdpTopics
from tweet_atlas.core.text.words import split_words


def test_long_keyword_pools_that_share_their_everyday_words_get_several_topics():
    pytest.importorskip("gensim")
    rng, warnings = np.random.default_rng(0), []
    zipf = 1 / np.arange(1, 20_001)
    everyday = rng.choice(20_000, (12_000, 8), p=zipf / zipf.sum())
    themes = np.arange(12_000) % 4
    texts = [
        " ".join([*(f"w{word}" for word in words), *(f"t{theme}x{word}" for word in rng.integers(8, size=2))])
        for words, theme in zip(everyday, themes, strict=True)
    ]
    topics = HdpTopics(split_words(texts), 60, 0, Progress(warn=warnings.append))
    distances = topics.distances(np.arange(404), Progress())
    same, other = (distances.distance(np.arange(400), np.arange(400) + step).mean() for step in (4, 1))
    assert same + 0.1 < other and not warnings
