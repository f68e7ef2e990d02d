"""What goes on a printed map, worked out without QGIS. Lengths on paper are millimetres."""

from __future__ import annotations

from dataclasses import dataclass
from hashlib import sha256

import numpy as np
import shapely

from ..phrasing import counted
from .basemap import Basemap, make_basemap
from .content import MapContent
from .entries import Entry, Subject, relayed_note, tweets_of_largest_circle
from .labels import Label, place_badges
from .plane import (
    COARSE_CELL,
    FEWEST_AUTHORS,
    Cells,
    Plane,
    distance_text,
    finest_cells,
    is_inside,
    publishable_cells,
)
from .themes import PIXELS_PER_MM

MAP_SIZE = np.array([188.0, 146.0])
BADGE_RADIUS = 2.6
LOCATOR_SIDE = 30

_LARGEST_RADIUS, _SMALLEST_RADIUS = 5.0, 0.8
_SMALLEST_CELL_ON_PAPER = 1.3
_SMALLEST_AREA_RADIUS = 3.0
# Metres: the widest map that gets a locator, the locator's own width, and a millimetre of the whole world.
_WIDEST_WITH_LOCATOR, _LOCATOR_WIDTH, _WHOLE_WORLD = 150_000, 800_000, 186_000
_POLE = 8_400_000  # from the equator, in Equal Earth


@dataclass(frozen=True)
class Mark:
    """A circle whose area shows the entry's tweets, or with no radius the spot on an outline for its number.

    `position` is in the plane. The badge lies at `offset` from it, with y upwards.
    """

    entry: Entry
    position: np.ndarray
    radius: float
    offset: tuple[float, float]


@dataclass(frozen=True)
class KeyRow:
    """`lines` go under the label. Each has a remark at its right, in a full and a brief form."""

    number: int
    colour: str
    label: str
    lines: tuple[str, str]
    remarks: tuple[tuple[str, str], tuple[str, str]] = (("", ""), ("", ""))


@dataclass(frozen=True)
class Locator:
    """A small map of the wider area. `corner` is its lower left, from that of the map."""

    basemap: Basemap
    corner: np.ndarray


@dataclass(frozen=True)
class Sheet:
    """`areas` are the outlines of the numbered wide events, the largest first."""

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
    areas: list[tuple[Entry, shapely.Geometry]]
    unnumbered: np.ndarray
    density: Cells
    density_title: str
    local: Cells | None
    regions: np.ndarray
    basemap: Basemap
    labels: list[Label]
    locator: Locator | None

    @property
    def width(self) -> float:
        return float(self.frame[1, 0] - self.frame[0, 0])

    def fingerprint(self) -> str:
        """Equal for sheets that look alike."""
        words = (self.title, self.subtitle, self.credits, self.notes, self.key_heading, self.key, self.plane)
        digest = sha256(repr(words).encode())
        cells = [part for cells in (self.density, self.local) if cells for part in (cells.index, cells.count)]
        for array in (self.frame, self.unnumbered, *cells, *(mark.position for mark in self.marks)):
            digest.update(array.tobytes())
        digest.update(b"".join(shapely.to_wkb([*(area for _, area in self.areas), *self.regions])))
        return digest.hexdigest()


def make_sheet(content: MapContent, top_n: int) -> Sheet:
    subject, plane = content.subjects[0], content.plane
    middle, metres_per_mm = content.frame.mean(axis=0), (np.ptp(content.frame, axis=0) / MAP_SIZE).max()
    if metres_per_mm > _WHOLE_WORLD:
        middle, metres_per_mm = np.zeros(2), _WHOLE_WORLD
    if plane.is_world:
        leeway = max(_POLE - MAP_SIZE[1] / 2 * metres_per_mm, 0)
        middle[1] = np.clip(middle[1], -leeway, leeway)
    frame = middle + np.outer([-0.5, 0.5], MAP_SIZE) * metres_per_mm
    numbered = subject.entries[:top_n]
    venues = [entry for entry in subject.entries[top_n:] if entry.scale == "venue"]
    others = np.array([entry.position for entry in venues]).reshape(-1, 2)
    areas = _areas(numbered, frame, metres_per_mm)
    marks = _marks(numbered, areas, frame, metres_per_mm)
    density, local = _cells(content, frame, metres_per_mm)
    basemap = make_basemap(plane, frame, MAP_SIZE[0] * PIXELS_PER_MM)
    obstacles = _obstacles(marks, metres_per_mm)
    locator = _locator(plane, frame, obstacles, metres_per_mm)
    if locator is not None:
        inset = frame[0] + (locator.corner + LOCATOR_SIDE / 2) * metres_per_mm
        obstacles = np.vstack([obstacles, [*inset, 0.7 * LOCATOR_SIDE * metres_per_mm]])
    unit = "Tweets" if content.author is None else "Authors"
    if local is not None:
        unit = "Local tweets" if content.author is None else "Authors of local tweets"
    regions = np.empty(0, object) if content.regions is None or local is None else content.regions.shapes
    marked = {mark.entry.number for mark in marks}
    notes = [
        f"Times are in {content.clock.name}." * any(entry.when for entry in numbered),
        content.caveats,
        relayed_note(numbered),
        f"Cells with under {FEWEST_AUTHORS} authors are left out." * (density.size < COARSE_CELL),
        "Outlines are simplified." * ("land" in basemap.shapes and "urban" not in basemap.shapes),
    ]
    return Sheet(
        title=content.title,
        subtitle=content.subtitle,
        credits=content.credits,
        notes=" ".join(filter(None, notes)),
        noun=subject.noun,
        key_heading=_key_heading(subject, len(numbered)),
        key=[_key_row(entry, entry.number in marked) for entry in numbered],
        plane=plane,
        frame=frame,
        marks=marks,
        areas=areas,
        unnumbered=others[is_inside(others, frame)],
        density=density,
        density_title=f"{unit} per {distance_text(density.size)} cell",
        local=local,
        regions=plane.draw(regions, frame, metres_per_mm / 10)[0],
        basemap=basemap,
        labels=basemap.labels(obstacles),
        locator=locator,
    )


def hexagons(cells: Cells, frame: np.ndarray) -> np.ndarray:
    """Polygons a little smaller than their cells. They are cut to the frame, as Qt's SVG does no clipping."""
    return shapely.clip_by_rect(shapely.polygons(cells.corners(0.94)), *frame.ravel())


def _cells(content: MapContent, frame: np.ndarray, metres_per_mm: float) -> tuple[Cells, Cells | None]:
    """Those of all tweets and, of the same size, those of the local tweets if the map is about them."""
    subject, points, author = content.subjects[0], content.points, content.author
    smallest = max(_SMALLEST_CELL_ON_PAPER * metres_per_mm, content.smallest_cell)
    shown = is_inside(points, frame + np.array([[-2], [2]]) * max(smallest, COARSE_CELL))
    rows = np.flatnonzero(shown) if subject.noun == "event" else subject.rows[shown[subject.rows]]
    cells = finest_cells(points[rows], None if author is None else author[rows], smallest)
    if subject.noun == "event":
        return cells, None
    return publishable_cells(points[shown], cells.size, None if author is None else author[shown]), cells


def _areas(
    entries: list[Entry], frame: np.ndarray, metres_per_mm: float
) -> list[tuple[Entry, shapely.Geometry]]:
    """Outlines cut to the frame. One that would shrink to a dot is widened until it reads as an area."""
    areas = []
    for entry in entries:
        if entry.area is not None:
            lacking = _SMALLEST_AREA_RADIUS * metres_per_mm - np.sqrt(entry.area.area / np.pi)
            area = shapely.clip_by_rect(entry.area.buffer(max(lacking, 0)), *frame.ravel())
            if not area.is_empty:
                areas.append((entry, area))
    return sorted(areas, key=lambda pair: -pair[1].area)


def _marks(
    entries: list[Entry], areas: list[tuple[Entry, shapely.Geometry]], frame: np.ndarray, metres_per_mm: float
) -> list[Mark]:
    dots = [entry for entry in entries if entry.area is None and is_inside(entry.position, frame)]
    tweets = np.array([max(entry.tweets, 1) for entry in dots])
    radii = np.maximum(
        _LARGEST_RADIUS * np.sqrt(tweets / tweets_of_largest_circle(entries)), _SMALLEST_RADIUS
    )
    centres = (np.array([entry.position for entry in dots]).reshape(-1, 2) - frame[0]) / metres_per_mm
    for _, area in areas:
        outline = (shapely.get_coordinates(area.segmentize(metres_per_mm)) - frame[0]) / metres_per_mm
        centres = np.vstack([centres, _clearest(outline, centres)])
    entries, radii = [*dots, *(entry for entry, _ in areas)], np.append(radii, np.zeros(len(areas)))
    offsets = place_badges(centres, radii, BADGE_RADIUS, MAP_SIZE)
    return [
        Mark(entry, frame[0] + centre * metres_per_mm if entry.area else entry.position, radius, (x, y))
        for entry, centre, radius, (x, y) in zip(
            entries, centres, radii.tolist(), offsets.tolist(), strict=True
        )
    ]


def _clearest(outline: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The point of an outline for its number: clear of other marks and of the map's edge, else north-east."""
    room = np.linalg.norm(outline[:, None] - others, axis=2).min(axis=1, initial=7 * BADGE_RADIUS)
    room = np.minimum(room, 5 * np.minimum(outline, MAP_SIZE - outline).min(axis=1))
    return outline[np.argmax(room + 0.01 * outline.sum(axis=1))]


def _obstacles(marks: list[Mark], metres_per_mm: float) -> np.ndarray:
    """(circles, 3): x, y and radius of each mark and each badge, in the plane."""
    circles = [(*mark.position, mark.radius * metres_per_mm) for mark in marks]
    for mark in marks:
        circles.append(
            (*(mark.position + np.multiply(mark.offset, metres_per_mm)), BADGE_RADIUS * metres_per_mm)
        )
    return np.array(circles).reshape(-1, 3)


def _locator(plane: Plane, frame: np.ndarray, obstacles: np.ndarray, metres_per_mm: float) -> Locator | None:
    """In the corner farthest from every mark and badge; none on a wide map, or where no corner is free."""
    far = MAP_SIZE - 2 - LOCATOR_SIDE
    corners = np.array([(2, far[1]), far, (2, 2), (far[0], 2)])
    apart = np.abs((obstacles[:, :2] - frame[0]) / metres_per_mm - (corners + LOCATOR_SIDE / 2)[:, None])
    clearance = apart.max(axis=2).min(axis=1, initial=LOCATOR_SIDE)
    if (
        MAP_SIZE[0] * metres_per_mm > _WIDEST_WITH_LOCATOR
        or clearance.max() < LOCATOR_SIDE / 2 + BADGE_RADIUS
    ):
        return None
    around = frame.mean(axis=0) + np.outer([-0.5, 0.5], [1, 1]) * _LOCATOR_WIDTH
    return Locator(make_basemap(plane, around, LOCATOR_SIDE * PIXELS_PER_MM), corners[clearance.argmax()])


def _key_heading(subject: Subject, numbered: int) -> str:
    if not numbered:
        return ""
    plural = "local phrases" if subject.noun == "phrase" else f"{subject.noun}s"
    return (
        f"Top {numbered} of {subject.total:,} {plural}" if numbered < subject.total else plural.capitalize()
    )


def _key_row(entry: Entry, is_marked: bool) -> KeyRow:
    notes = entry.notes + ["off the map"] * (not is_marked and entry.scale != "everywhere")
    heading = (entry.number, entry.colour, entry.label)
    if entry.scale:
        sizes = (entry.size, counted(entry.authors, "author") if entry.authors else entry.size)
        return KeyRow(*heading, (entry.place, entry.when), ((", ".join(notes), ", ".join(notes[-2:])), sizes))
    counts = " · ".join(filter(None, [entry.size, *notes, ", ".join(entry.themes)]))
    return KeyRow(*heading, (entry.place or ", ".join(entry.keywords), counts))
