import numpy as np
import pytest
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from tweet_atlas.core.maps.basemap import draw_basemap, make_basemap
from tweet_atlas.core.maps.plane import Plane, is_inside
from tweet_atlas.core.maps.themes import LAND, WATER


def basemap(lon, lat, kilometres):
    """And the position, in its plane."""
    plane = Plane(round(lon), round(lat))
    middle = plane.project(np.array([lon]), np.array([lat]))[0]
    return make_basemap(plane, middle + np.array([[-500, -400], [500, 400]]) * kilometres), middle


@pytest.mark.parametrize(
    ("lon", "lat", "themes"),
    [
        (2.35, 48.86, {"land", "urban"}),  # Paris
        (-87.0, 43.5, {"land", "lakes"}),  # Lake Michigan
        (3.0, 54.0, set()),  # the North Sea
        (179.3, -16.6, {"land"}),  # Vanua Levu, which the antimeridian crosses
        (-179.0, 67.0, {"land"}),  # Chukotka
        (0.0, -88.0, {"land"}),
        (0.0, 89.5, set()),
    ],
)
def test_known_places_lie_on_land_or_in_water(lon, lat, themes):
    found, middle = basemap(lon, lat, 600)
    areas = ("land", "urban", "lakes")
    assert {name for name in areas if shapely.contains_xy(found.shapes[name], *middle).any()} == themes


def test_detail_follows_the_scale():
    maps = [basemap(-73.95, 40.8, kilometres)[0] for kilometres in (4, 20, 100, 3000)]
    street, city, region, _ = maps
    assert (street.shapes, set(city.shapes)) == ({}, {"land", "lakes"})
    assert len(region.shapes["roads"])
    names = [{label.text for label in found.labels()} for found in maps]
    assert ["Harlem" in some for some in names] == [True, True, False, False]
    assert {"New York", "Chicago"} <= names[3]


@pytest.mark.parametrize("seed", range(8))
def test_any_frame_on_earth_is_drawn_within_its_edges(seed):
    random = np.random.default_rng(seed)
    found, _ = basemap(random.uniform(-180, 180), random.uniform(-60, 80), 10 ** random.uniform(1.5, 4))
    vertices = shapely.get_coordinates(np.concatenate(list(found.shapes.values())))
    assert is_inside(vertices, found.frame + np.array([[-1], [1]])).all()


def test_a_name_that_makes_way_for_a_mark_stays_in_its_country():
    found, middle = basemap(-83.046, 42.331, 90)
    (detroit,) = (label for label in found.labels(np.array([[*middle, 3500]])) if label.text == "Detroit")
    # Canada lies to the south and east.
    assert detroit.gap > 10 and detroit.side @ [-1, 1] >= 0


def test_matplotlib_draws_it():
    canvas = FigureCanvasAgg(Figure((5, 4), dpi=100))
    axes = canvas.figure.add_axes((0, 0, 1, 1))
    draw_basemap(axes, basemap(-9, 39, 600)[0])
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba()) / 255
    assert to_hex(pixels[200, 30]) == WATER
    assert to_hex(np.median(pixels[150:250, 350:450], axis=(0, 1))) == LAND
    assert "Lisbon" in [text.get_text() for text in axes.texts]
