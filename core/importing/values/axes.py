"""Which of two coordinates is the latitude."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...progress import Progress
from ..columns.names import pair_order
from ..settings import AxisOrder

# Which points, given as longitudes and latitudes, are on or near land.
LandTest = Callable[[np.ndarray, np.ndarray], np.ndarray]

_ANTARCTIC = -60
_SAMPLE_POINTS = 300


@dataclass(frozen=True)
class PointSource:
    """One column of pairs, or two of numbers.

    `certain`: its order is the format's or the user's word. `named`: a name or label at least suggests it.
    """

    names: tuple[str, ...]
    lat_first: bool = False
    certain: bool = False
    named: bool = False
    of_places: bool = False

    def __str__(self) -> str:
        return " and ".join(f'"{name}"' for name in self.names)


def pair_source(name: str, example: str, order: AxisOrder) -> PointSource:
    lat_first, certain = pair_order(name)
    if order is not AxisOrder.DETECT:
        lat_first, certain = order is AxisOrder.LAT_FIRST, True
    named = lat_first is not None or bool(re.search(r"(?i)lat|point|[NS]\b", example))
    if lat_first is None:
        # Maps print "latitude, longitude"; GeoJSON and WKT have the longitude first.
        lat_first = "," in example and "[" not in example
    return PointSource((name,), lat_first, certain, named)


def are_valid(pairs: np.ndarray) -> np.ndarray:
    """In range, and not the (0, 0) that stands for no position."""
    lon, lat = np.abs(pairs.T)
    return (lon <= 180) & (lat <= 90) & (lon + lat > 0)


def is_swapped(source: PointSource, pairs: np.ndarray, on_land: LandTest | None, progress: Progress) -> bool:
    """Whether all the pairs of a source must be turned round. Reports what it decides."""
    as_given, turned = are_valid(pairs), are_valid(pairs[:, ::-1])
    swapped = False
    if (as_given | turned).any() and not source.certain:
        swapped = _weigh(source, pairs[as_given | turned], on_land, progress)
    if lost := np.count_nonzero(as_given & ~turned if swapped else turned & ~as_given):
        progress.warn(
            f"{lost:,} position(s) in {source} have a latitude beyond 90 degrees. "
            "Those tweets are kept without them."
        )
    return swapped


def _weigh(source: PointSource, pairs: np.ndarray, on_land: LandTest | None, progress: Progress) -> bool:
    # Taken evenly from the sorted points, so that the order of rows does not matter.
    picks = np.linspace(0, len(pairs) - 1, min(len(pairs), _SAMPLE_POINTS)).astype(int)
    sample = pairs[np.argsort(pairs @ [1, np.pi])[picks]]
    as_given, turned = _plausible(sample, on_land), _plausible(sample[:, ::-1], on_land)
    has_headers = len(source.names) == 2 and source.named
    swapped = turned >= 0.7 and turned - as_given > (0.3 if has_headers else 0.1)
    if not source.named:
        _report_guess(source, swapped, abs(turned - as_given) <= 0.1, progress)
    elif swapped:
        progress.warn(
            f"Longitude and latitude are swapped in {source}: as named, {1 - as_given:.0%} of the points "
            "are out of range, at sea or in Antarctica. They were read the other way round."
        )
    return swapped


def _report_guess(source: PointSource, swapped: bool, is_doubtful: bool, progress: Progress) -> None:
    if len(source.names) == 1:
        first = "latitude" if source.lat_first != swapped else "longitude"
        taken, remedy = f"The {first} is taken to come first in {source}.", "AXIS_ORDER"
    else:
        taken, remedy = (
            f'"{source.names[not swapped]}" is taken for the latitude.',
            "LON_COLUMN and LAT_COLUMN",
        )
    if is_doubtful:
        progress.warn(f"{taken} The values allow either order: check the map, and set {remedy} if need be.")
    else:
        progress.info(taken)


def _plausible(pairs: np.ndarray, on_land: LandTest | None) -> float:
    likely = are_valid(pairs) & (pairs[:, 1] > _ANTARCTIC)
    # One or two tweets may well come from a ship.
    if on_land is not None and len(pairs) > 2:
        likely[likely] = on_land(*pairs[likely].T)
    return float(likely.mean())
