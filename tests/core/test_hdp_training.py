import numpy as np
import pytest
from scipy import sparse

from tweet_atlas.core.progress import Progress
from tweet_atlas.core.text.hdp_training import train_hdp


def test_the_model_is_that_of_plain_gensim_to_the_last_bit():
    """Rounding decides when gensim's step on a pool stops, so anything less would give other topics."""
    models = pytest.importorskip("gensim.models")
    pools = sparse.csr_matrix(np.random.default_rng(0).poisson(0.5, (8, 200)).astype(np.float32))
    ours = train_hdp(pools, 3, Progress())
    settings = {"chunksize": ours.chunksize, "kappa": 0.6, "tau": 1.0, "random_state": 3}
    names = {word: str(word) for word in range(200)}
    theirs = models.HdpModel(list(ours.corpus), names, 60, **settings)
    assert np.array_equal(ours.lda_alpha, theirs.lda_alpha)
    assert np.array_equal(ours.lda_beta, theirs.lda_beta)
