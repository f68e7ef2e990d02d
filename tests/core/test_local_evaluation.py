"""Ranking measures and their report."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from local_data import as_tweets, names_its_place, towns

from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.local.evaluation import evaluate_local, measure
from tweet_atlas.core.local.report import local_report
from tweet_atlas.core.local.settings import LocalSettings, Scheme
from tweet_atlas.core.text.settings import Language

PLAIN = LocalSettings(language=Language.NONE)


def test_measures_worked_on_paper():
    is_local = np.isin(np.arange(1, 101), [1, 3, 30, 80])
    assert measure(is_local) == pytest.approx([2 / 20, 3 / 40, 3 / 60, (1 + 2 / 3 + 3 / 30 + 4 / 80) / 4])


@given(st.lists(st.booleans()))
def test_average_precision_equals_scikit_learn(marks):
    metrics = pytest.importorskip("sklearn.metrics")
    is_local = np.array([*marks, True])
    assert measure(is_local)[-1] == pytest.approx(
        metrics.average_precision_score(is_local, -np.arange(len(is_local)))
    )


def test_only_marked_regions_and_tweets_are_scored():
    rows = towns()
    words = {"North": ("Yes", " no"), "South": (1.0, None), "West": ("", "")}
    truth = [words[row[0]][not local] for row, local in zip(rows, names_its_place(rows), strict=True)]
    truth[0] = None
    evaluation = evaluate_local(*as_tweets(rows), truth, PLAIN)
    assert (evaluation.regions, list(evaluation.judged), list(evaluation.local)) == (
        ["North", "South"],
        [125, 126],
        [6, 6],
    )
    assert list(evaluation.scores) == list(Scheme)
    assert evaluation.mean(Scheme.RECOMMENDED) == pytest.approx([6 / 20, 6 / 40, 6 / 60, 1])


@pytest.mark.parametrize(("mark", "message"), [(0, "marks no tweet as local"), ("maybe", 'holds "maybe"')])
def test_unusable_truth_is_refused(mark, message):
    with pytest.raises(TweetAtlasError, match=message):
        evaluate_local(*as_tweets(towns()), [mark] * len(towns()), PLAIN)


def test_report_has_two_charts_and_keeps_names_as_text():
    rows = [(region.replace("West", "<b>$x^$"), user, text) for region, user, text in towns()]
    page = local_report(evaluate_local(*as_tweets(rows), names_its_place(towns()), PLAIN)).html()
    assert page.count("<figure") == 2
    assert "&lt;b&gt;$x^$" in page
