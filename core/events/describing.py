"""Turn clusters into events that can be read: counts, times, footprints and words."""

from __future__ import annotations

import numpy as np

from ..arrays import count_distinct, starts_of
from ..phrasing import counted
from ..progress import SILENT, Progress
from ..text.words import Words
from .footprints import footprints
from .naming import name_clusters
from .result import Event
from .scene import Scene


def describe(
    scene: Scene,
    label: np.ndarray,
    progress: Progress = SILENT,
    score: np.ndarray | None = None,
    words: Words | None = None,
) -> list[Event]:
    """One event for each cluster 0..k-1 of `label` (-1 for none), with the cluster's number plus 1 as its id.

    `score` defaults to the number of distinct authors. `words`, of the whole scene, spares tokenising.
    """
    members = np.flatnonzero(label >= 0)
    if not len(members):
        return []
    members = members[np.argsort(label[members], kind="stable")]
    sizes = np.bincount(label[members])
    bounds = starts_of(sizes)
    start, end = scene.time[members[bounds[:-1]]], scene.time[members[bounds[1:] - 1]]
    voices = count_distinct(label[members], scene.voice[members], len(sizes))
    names = name_clusters(scene, label, len(sizes), words, progress.part(0, 0.8))
    outlines = footprints(scene.lon, scene.lat, label, len(sizes))
    progress.report(1)
    return [
        Event(
            event_id=number + 1,
            label=name.label or _plain_label(sizes[number], start[number]),
            keywords=name.keywords,
            start=float(start[number]),
            end=float(end[number]),
            tweets=int(sizes[number]),
            users=None if scene.author is None else int(voices[number]),
            score=float((voices if score is None else score)[number]),
            example=name.example,
            footprint=outlines[number],
        )
        for number, name in enumerate(names)
    ]


def _plain_label(tweets: int, start: float) -> str:
    moment = str(np.datetime64(int(start // 60), "m")).replace("T", " ")
    return f"{counted(tweets, 'tweet')} from {moment} UTC"
