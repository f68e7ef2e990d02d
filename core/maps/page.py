"""The map as one web page that needs nothing else and asks no host for anything."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..durations import MINUTE
from ..progress import SILENT, Progress
from ..resources import TEMPLATES, templates
from .content import MapContent, Underlay
from .entries import Entry, Subject, relayed_note, tweets_of_largest_circle
from .page_basemap import basemap_data, steps
from .plane import CELL_SIZES, Cells, finest_cells, publishable_cells
from .themes import CREDIT

_MOST_CELLS = 30_000
_CELLS_OF_EVENT = 150
_SCRIPTS = ("map_common.js", "map_basemap.js", "map_canvas.js", "map_timeline.js", "map_page.js")


def write_page(
    content: MapContent, path: Path | str, underlays: Sequence[Underlay] = (), progress: Progress = SILENT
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
        "levels": _levels(content, progress.part(0, 0.5)),
        "basemap": basemap_data(content, underlays, progress.part(0.5, 1)),
        "timeline": _timeline(content),
        "subjects": [_subject(subject, content) for subject in content.subjects],
    }
    credits = dict.fromkeys(filter(None, [*(underlay.credit for underlay in underlays), CREDIT]))
    page = pages.get_template("map_page.html").render(
        content=content, data=data, style=style, script=script, policy=policy, map_credit="; ".join(credits)
    )
    Path(path).write_text(page, encoding="utf-8", errors="replace", newline="\n")


def _hash(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"


def _levels(content: MapContent, progress: Progress) -> list[dict[str, Any]]:
    """Activity in ever larger cells, from the smallest of which there are not too many."""
    located = np.isfinite(content.points[:, 0])
    points, author = content.points[located], None if content.author is None else content.author[located]
    # Finer cells than these would leave most of the tweets out.
    smallest = finest_cells(points, author, content.smallest_cell).size
    levels: list[dict[str, Any]] = []
    for done, size in enumerate(CELL_SIZES):
        progress.report(done / len(CELL_SIZES))
        if size < (2 * levels[-1]["size"] if levels else smallest):
            continue
        cells = publishable_cells(points, size, author)
        if len(cells.count) <= _MOST_CELLS:
            starts = cells.class_starts()
            shade = np.searchsorted(starts, cells.count, "right") - 1
            levels.append(
                {
                    "size": size,
                    "starts": starts,
                    "shades": [steps(cells.index[shade == number]) for number in range(len(starts))],
                }
            )
    return levels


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
        "ranking": f"{subject.ranking} {relayed_note(subject.entries)}".strip(),
        "largest": tweets_of_largest_circle(subject.entries),
        "entries": [_entry(entry, edges, content) for entry in subject.entries],
    }


def _entry(entry: Entry, edges: np.ndarray, content: MapContent) -> dict[str, Any]:
    bars = np.histogram(entry.times[np.isfinite(entry.times)], edges)[0]
    return {
        "number": entry.number,
        "label": entry.label,
        "keywords": entry.keywords,
        "place": entry.place,
        "when": entry.when,
        "peak": entry.peak,
        "scale": entry.scale,
        "partOf": entry.part_of,
        "relayed": entry.relayed,
        "notes": entry.notes,
        "size": entry.size,
        "colour": entry.colour,
        "tweets": entry.tweets,
        "start": _whole(entry.start // MINUTE * MINUTE),
        "end": _whole(entry.end // MINUTE * MINUTE),
        "at": entry.position.round().tolist() if np.isfinite(entry.position).all() else None,
        "area": entry.area and steps(shapely.get_coordinates(entry.area).round()),
        "cells": [
            {
                "topic": part.topic,
                "category": part.category,
                "size": part.cells.size,
                "steps": steps(_busiest(part.cells, entry)),
            }
            for part in entry.cells
        ],
        "bars": steps(np.column_stack([np.flatnonzero(bars), bars[bars > 0]])),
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


def _busiest(cells: Cells, entry: Entry) -> np.ndarray:
    most = _CELLS_OF_EVENT if entry.scale else _MOST_CELLS // len(entry.cells)
    return cells.index[np.sort(np.argsort(-cells.count, kind="stable")[:most])]


def _whole(value: float) -> int | None:
    return int(value) if np.isfinite(value) else None
