import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats
from towns import HOUR, MIDNIGHT, Town

from tweet_atlas.core.events.baseline import Baseline, Sites
from tweet_atlas.core.events.cells import CellIndex
from tweet_atlas.core.events.model import llr, p_value
from tweet_atlas.core.events.pattern import make_pattern
from tweet_atlas.core.progress import SILENT

MONDAY = 3


def baseline_and_site(people_by_day, crs="", today=0, elsewhere=None):
    """A place with these people at 20:00 from a Monday on, each posting twice, and a crowd 500 km away."""
    town = Town(days=0)
    for day, people in enumerate(people_by_day, MONDAY):
        town.add("here", people, day, spread=0, hours=0, each=2)
        town.add("", 50 if elsewhere is None else elsewhere[day - MONDAY], day, east=-500_000, hours=0)
        town.add("morning", 1, day, hour=10, spread=0, hours=0)
    pattern = make_pattern(town.tweets, 250, crs)
    moment = np.array([MIDNIGHT + (24.0 * (MONDAY + today) + 20) * HOUR])
    truth = town.truth[pattern.rows]
    site = Sites(pattern.points[truth == "here"][:1], np.zeros(1), moment, moment)
    return Baseline(pattern, CellIndex(pattern.points, 500), 250, 2 * HOUR), site, truth


def usual_of(*arguments, **keywords):
    baseline, site, _ = baseline_and_site(*arguments, **keywords)
    usual = baseline.of_crowds(site, SILENT)
    return pytest.approx((usual.observed[0], usual.expected[0], usual.controls[0]), abs=0.02)


@pytest.mark.parametrize("crs", ["", "EPSG:32631"])
@pytest.mark.parametrize(
    ("people_by_day", "expected", "controls"),
    [([30, 4, 6, 5], 5, 3), ([30, 1, 30, 30, 1, 30, 1], 1, 3), ([30, 0, 0], 0, 2), ([30], 0, 0)],
)
def test_the_usual_is_the_mean_of_the_ordinary_other_days(people_by_day, expected, controls, crs):
    assert usual_of(people_by_day, crs) == (30, expected, controls)


def test_a_working_day_is_compared_with_working_days():
    assert usual_of([30, 30, 30, 30, 30, 0, 0, 30, 30], today=2).expected[1] == pytest.approx(30)


def test_a_weekly_market_is_compared_with_its_own_weekday():
    week = [0, 0, 20, 0, 0, 0, 0]
    assert usual_of(week * 3, today=9).expected[1] == pytest.approx(20)


def test_a_thin_day_counts_for_less_and_a_festival_elsewhere_for_no_more():
    assert usual_of([10, 1, 1], elsewhere=[98, 8, 8]) == (10, 10, 0.2)
    assert usual_of([10, 10, 10], elsewhere=[5, 500, 500]) == (10, 10, 2)


def test_a_word_counts_at_any_hour_but_only_at_that_place():
    baseline, site, truth = baseline_and_site([4, 4, 4, 4])
    uses = sparse.csr_matrix(np.column_stack([truth == "morning", truth == ""]))
    usual = baseline.of_words(site.take(np.zeros(2, int)), np.arange(2), uses, SILENT)
    assert usual.expected == pytest.approx([1, 0], abs=0.05)


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(1, 500), st.integers(1, 500), st.floats(0.1, 50))
def test_the_ratio_is_half_of_the_g_statistic(cases, in_controls, controls):
    shares = np.array([1, controls]) / (1 + controls)
    g = stats.power_divergence([cases, in_controls], shares * (cases + in_controls), lambda_=0).statistic
    expected = in_controls / controls
    assert llr(cases, expected, controls) == pytest.approx(g / 2 * (cases > expected), abs=1e-6)


def test_with_endless_controls_the_ratio_is_poissons():
    assert llr(12, 3.0) == pytest.approx(stats.poisson.logpmf(12, 12) - stats.poisson.logpmf(12, 3))
    assert llr(12, 0.0, controls=0) == pytest.approx(0, abs=1e-6)


def test_one_expected_false_event_has_a_p_value_of_one_less_one_over_e():
    assert p_value(np.log(5000), 5000) == pytest.approx(1 - 1 / np.e)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 2**32 - 1), st.floats(10, 50_000))
def test_the_index_finds_what_brute_force_does(seed, radius):
    points = np.random.default_rng(seed).normal(0, 10_000, (400, 3))
    near = np.flatnonzero(np.linalg.norm(points - points[60], axis=1) <= radius)
    found = CellIndex(points, 500).within(points[60], radius, 50, 300)
    assert found.tolist() == near[(near >= 50) & (near < 300)].tolist()
