"""The map as one web page that needs nothing else and asks no host for anything."""

from __future__ import annotations

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..durations import MINUTE
from ..progress import SILENT, Progress
from ..resources import TEMPLATES, templates
from .content import MapContent
from .entries import Entry, Subject
from .plane import CELL_SIZES, Cells, publishable_cells
from .world import NARROWEST_WITH_OUTLINES, Areas, World

_MOST_CELLS = 30_000
_CELLS_OF_EVENT = 60
_WORLD_TOLERANCE = 20_000
_SCRIPTS = ("map_canvas.js", "map_timeline.js", "map_page.js")


def write_page(
    content: MapContent, path: Path | str, world: World | None = None, progress: Progress = SILENT
) -> None:
    pages = templates()
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    style, script = (
        "".join((TEMPLATES / name).read_text(encoding="utf-8") for name in names)
        for names in (["map_page.css"], _SCRIPTS)
    )
    # The browser runs only this script and this style, and may fetch nothing.
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:"
    data = {
        "frame": content.frame.ravel().tolist(),
        "scale": {"unitsPerMetre": content.plane.units_per_metre(), "atEquator": content.plane.is_world},
        "unit": "Tweets" if content.author is None else "Authors",
        "levels": _levels(content, progress.part(0, 0.7)),
        "outlines": _outlines(content, world) if world else None,
        "timeline": _timeline(content),
        "subjects": [_subject(subject, content) for subject in content.subjects],
    }
    page = pages.get_template("map_page.html").render(
        content=content, data=data, style=style, script=script, policy=policy
    )
    Path(path).write_text(page, encoding="utf-8", errors="replace", newline="\n")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _levels(content: MapContent, progress: Progress) -> list[dict[str, Any]]:
    """Activity in ever larger cells, from the smallest of which there are not too many."""
    located = np.isfinite(content.points[:, 0])
    points, author = content.points[located], None if content.author is None else content.author[located]
    rows = next((subject.rows for subject in content.subjects if subject.noun != "event"), np.empty(0, int))
    rows = rows[located[rows]]
    local, local_author = content.points[rows], None if content.author is None else content.author[rows]
    levels: list[dict[str, Any]] = []
    for done, size in enumerate(CELL_SIZES):
        progress.report(done / len(CELL_SIZES))
        if levels and size < 2 * levels[-1]["size"]:
            continue
        cells = publishable_cells(points, size, author)
        if 0 < len(cells.count) <= _MOST_CELLS:
            starts = cells.class_starts()
            shade = np.searchsorted(starts, cells.count, "right") - 1
            levels.append(
                {
                    "size": size,
                    "starts": starts,
                    "shades": [_steps(cells.index[shade == number]) for number in range(len(starts))],
                    "local": _steps(publishable_cells(local, size, local_author).index),
                }
            )
    return levels


def _outlines(content: MapContent, world: World) -> dict[str, Any]:
    """All countries coarsely, and the states and countries around the frame finely."""
    reach = max(np.ptp(content.frame, axis=0).max(), 400_000)
    near = content.frame.mean(axis=0) + np.array([[-reach], [reach]])
    tolerance = round(reach / 2000)
    states, countries = (
        [] if content.plane.is_world else _rings(areas.drawn(content.plane, near, tolerance), tolerance)
        for areas in (world.states, world.countries)
    )
    return {
        "narrowest": NARROWEST_WITH_OUTLINES,
        "world": _rings(world.countries.drawn(content.plane, None, _WORLD_TOLERANCE), _WORLD_TOLERANCE // 2),
        "worldStep": _WORLD_TOLERANCE // 2,
        "near": near.ravel().tolist(),
        "states": states,
        "countries": countries,
        "step": tolerance,
    }


def _rings(areas: Areas, step: int) -> list[list[int]]:
    rings = shapely.get_rings(shapely.get_parts(areas.shapes))
    return [_steps(np.round(shapely.get_coordinates(ring) / step)) for ring in rings]


def _steps(pairs: np.ndarray) -> list[int]:
    """Pairs of whole numbers, each as its difference from the last: far fewer digits."""
    return np.diff(pairs.astype(np.int64), axis=0, prepend=0).ravel().tolist()


def _timeline(content: MapContent) -> dict[str, Any] | None:
    if content.span is None or content.time is None:
        return None
    edges = content.clock.bar_edges(*content.span)
    return {
        "edges": edges.astype(np.int64).tolist(),
        "labels": [content.clock.moment(edge, content.with_years) for edge in edges],
        "all": np.histogram(content.time[np.isfinite(content.time)], edges)[0].tolist(),
    }


def _subject(subject: Subject, content: MapContent) -> dict[str, Any]:
    edges = content.clock.bar_edges(*content.span) if content.span else np.zeros(2)
    return {
        "noun": subject.noun,
        "total": subject.total,
        "entries": [_entry(entry, subject.noun == "event", edges, content) for entry in subject.entries],
    }


def _entry(entry: Entry, is_event: bool, edges: np.ndarray, content: MapContent) -> dict[str, Any]:
    bars = np.histogram(entry.times[np.isfinite(entry.times)], edges)[0]
    return {
        "number": entry.number,
        "label": entry.label,
        "keywords": entry.keywords,
        "when": entry.when,
        "size": entry.size,
        "colour": entry.colour,
        "tweets": entry.tweets,
        "start": _whole(entry.start // MINUTE * MINUTE),
        "end": _whole(entry.end // MINUTE * MINUTE),
        "at": entry.position.round().tolist() if np.isfinite(entry.position).all() else None,
        "cells": {"size": entry.cells.size, "steps": _steps(_busiest(entry.cells)) if is_event else []},
        "bars": _steps(np.column_stack([np.flatnonzero(bars), bars[bars > 0]])),
        "quotes": [
            [
                quote.text,
                _whole(quote.time),
                content.clock.moment(quote.time, content.with_years),
                quote.author,
                quote.evidence,
                quote.topic,
                quote.category,
            ]
            for quote in entry.quotes
        ],
    }


def _busiest(cells: Cells) -> np.ndarray:
    return cells.index[np.sort(np.argsort(-cells.count, kind="stable")[:_CELLS_OF_EVENT])]


def _whole(value: float) -> int | None:
    return int(value) if np.isfinite(value) else None
