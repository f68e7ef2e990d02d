import numpy as np
import pytest
from scipy import sparse
from towns import HOUR, MIDNIGHT, Town

from tweet_atlas.core.events.refining.usual import History, Sites
from tweet_atlas.core.events.scene import make_scene
from tweet_atlas.core.progress import SILENT


def history_and_site(people_by_day, crs=""):
    """A place with these people at 20:00, each posting twice, and a steady crowd 5 km away."""
    town = Town(days=0)
    for day, people in enumerate(people_by_day):
        town.add("here", people, day, spread=0, hours=0, each=2)
        town.add("", 50, day, east=5000, hours=0)
        town.add("morning", 1, day, hour=10, spread=0, hours=0)
    scene = make_scene(town.tweets, 250, crs)
    moment = np.array([MIDNIGHT + 20.0 * HOUR])
    truth = town.truth[scene.rows]
    site = Sites(scene.points[truth == "here"][:1], np.zeros(1), moment, moment)
    return History(scene, 250, 2 * HOUR), site, truth


@pytest.mark.parametrize("crs", ["", "EPSG:32631"])
@pytest.mark.parametrize(
    ("people_by_day", "usual"),
    [([30, 4, 6, 5], 5), ([30, 1, 30, 30, 1, 30, 1], 1), ([30, 0, 0], 0), ([30, 5], np.nan)],
)
def test_the_usual_is_the_mean_of_the_ordinary_other_days(people_by_day, usual, crs):
    history, site, _ = history_and_site(people_by_day, crs)
    assert history.at_places(site, SILENT)[0] == pytest.approx(usual, nan_ok=True)


def test_a_word_counts_at_any_hour_but_only_at_that_place():
    history, site, truth = history_and_site([4, 4, 4, 4])
    uses = sparse.csr_matrix(np.column_stack([truth == "morning", truth == ""]))
    usual = history.of_words(site.take(np.zeros(2, int)), np.arange(2), uses, SILENT)
    assert usual == pytest.approx([1, 0], abs=0.05)
