"""What goes on a printed map, worked out without QGIS. Lengths on paper are millimetres."""

from __future__ import annotations

from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import shapely

from .badges import place_badges
from .content import MapContent
from .entries import Entry, Subject
from .plane import COARSE_CELL, Cells, Plane, finest_cells, is_inside, publishable_cells
from .world import NARROWEST_WITH_OUTLINES, Areas, World

MAP_SIZE = np.array([188.0, 146.0])
BADGE_RADIUS = 2.6

_LARGEST_RADIUS, _SMALLEST_RADIUS = 5.0, 0.8
_SMALLEST_CELL_ON_PAPER = 1.3
_LOCATOR_WIDTH = 700_000
_WHOLE_WORLD = 186_000  # metres to a millimetre


@dataclass(frozen=True)
class Mark:
    """A circle whose area shows the entry's tweets. Its badge lies at `offset`, with y upwards."""

    entry: Entry
    radius: float
    offset: tuple[float, float]


@dataclass(frozen=True)
class KeyRow:
    number: int
    colour: str
    label: str
    lines: tuple[str, str]


@dataclass(frozen=True)
class Sheet:
    """A map too narrow for the world map's coasts shows `states` and `countries` in a locator instead."""

    title: str
    subtitle: str
    credits: str
    notes: str
    noun: str
    key_heading: str
    key: list[KeyRow]
    plane: Plane
    frame: np.ndarray
    marks: list[Mark]
    unnumbered: np.ndarray
    density: Cells
    density_unit: str
    local: Cells | None
    outline_frame: np.ndarray
    states: Areas
    countries: Areas

    @property
    def width(self) -> float:
        return float(self.frame[1, 0] - self.frame[0, 0])

    @property
    def has_locator(self) -> bool:
        return self.width < NARROWEST_WITH_OUTLINES

    def fingerprint(self) -> str:
        """Equal for sheets that look alike."""
        words = (self.title, self.subtitle, self.credits, self.notes, self.key_heading, self.key, self.plane)
        digest = sha256(repr(words).encode())
        cells = [part for cells in (self.density, self.local) if cells for part in (cells.index, cells.count)]
        for array in (self.frame, self.unnumbered, *cells, *(mark.entry.position for mark in self.marks)):
            digest.update(array.tobytes())
        return digest.hexdigest()


def make_sheet(content: MapContent, top_n: int, world: World) -> Sheet:
    subject = content.subjects[0]
    middle, metres_per_mm = content.frame.mean(axis=0), (np.ptp(content.frame, axis=0) / MAP_SIZE).max()
    if metres_per_mm > _WHOLE_WORLD:
        middle, metres_per_mm = np.zeros(2), _WHOLE_WORLD
    frame = middle + np.outer([-0.5, 0.5], MAP_SIZE) * metres_per_mm
    smallest = _SMALLEST_CELL_ON_PAPER * metres_per_mm
    shown = is_inside(content.points, frame + np.array([[-2], [2]]) * max(smallest, COARSE_CELL))
    mapped = np.flatnonzero(shown) if subject.noun == "event" else subject.rows[shown[subject.rows]]
    author = content.author
    cells = finest_cells(content.points[mapped], None if author is None else author[mapped], smallest)
    numbered = subject.entries[:top_n]
    others = np.array([entry.position for entry in subject.entries[top_n:]]).reshape(-1, 2)
    is_events = subject.noun == "event"

    outline_frame = frame
    if metres_per_mm * MAP_SIZE[0] < NARROWEST_WITH_OUTLINES:
        outline_frame = middle + np.outer([-0.5, 0.5], [1, 1]) * _LOCATOR_WIDTH
    span = outline_frame[1, 0] - outline_frame[0, 0]
    states, countries = (
        areas.drawn(content.plane, outline_frame, span / 2500) for areas in (world.states, world.countries)
    )
    timed = is_events and any(entry.when for entry in numbered)
    return Sheet(
        title=content.title,
        subtitle=content.subtitle,
        credits=content.credits,
        notes=f"Times are in {content.clock.name}. " * timed + content.privacy,
        noun=subject.noun,
        key_heading=_key_heading(subject, len(numbered)),
        key=[_key_row(entry, is_inside(entry.position, frame)) for entry in numbered],
        plane=content.plane,
        frame=frame,
        marks=_marks([entry for entry in numbered if is_inside(entry.position, frame)], frame, metres_per_mm),
        unnumbered=others[is_inside(others, frame) & is_events],
        density=publishable_cells(
            content.points[shown], cells.size, None if author is None else author[shown]
        ),
        density_unit=("Tweets" if author is None else "Authors")
        if is_events
        else "Local tweets"
        if author is None
        else "Authors of local tweets",
        local=None if is_events else cells,
        outline_frame=outline_frame,
        states=states,
        countries=countries,
    )


def hexagons(cells: Cells, frame: np.ndarray) -> np.ndarray:
    """Polygons a little smaller than their cells. They are cut to the frame, as Qt's SVG does no clipping."""
    return shapely.clip_by_rect(shapely.polygons(cells.corners(0.94)), *frame.ravel())


def _marks(entries: list[Entry], frame: np.ndarray, metres_per_mm: float) -> list[Mark]:
    if not entries:
        return []
    tweets = np.array([max(entry.tweets, 1) for entry in entries])
    radii = np.maximum(_LARGEST_RADIUS * np.sqrt(tweets / tweets.max()), _SMALLEST_RADIUS)
    centres = (np.array([entry.position for entry in entries]) - frame[0]) / metres_per_mm
    offsets = place_badges(centres, radii, BADGE_RADIUS, MAP_SIZE)
    return [
        Mark(entry, radius, (x, y))
        for entry, radius, (x, y) in zip(entries, radii.tolist(), offsets.tolist(), strict=True)
    ]


def _key_heading(subject: Subject, numbered: int) -> str:
    if not numbered:
        return ""
    plural = "local phrases" if subject.noun == "phrase" else f"{subject.noun}s"
    return (
        f"Top {numbered} of {subject.total:,} {plural}" if numbered < subject.total else plural.capitalize()
    )


def _key_row(entry: Entry, on_map: np.ndarray) -> KeyRow:
    size = entry.size if on_map else f"{entry.size} · off the map"
    if entry.when:
        return KeyRow(entry.number, entry.colour, entry.label, (entry.when, size))
    counts = " · ".join(filter(None, [size, ", ".join(entry.themes)]))
    lines = (", ".join(entry.keywords), counts) if entry.keywords else (counts, "")
    return KeyRow(entry.number, entry.colour, entry.label, lines)
