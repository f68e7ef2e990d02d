"""The report that compares the schemes, with the LCWC paper's two charts."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..reports.figures import COLOURS, add_axes, add_legend, new_figure
from ..reports.measures import bootstrap_interval
from ..reports.report import Headline, Plot, Report, Section, Table
from .evaluation import LocalEvaluation, measure
from .settings import DEPTHS, HEADINGS, Scheme

_BASELINES = (Scheme.FREQUENCY, Scheme.GEOLOCATION)
_CHARTS = (
    (
        (Scheme.RECOMMENDED, Scheme.LCWC, Scheme.LCWC_WITHOUT_NETWORK, *_BASELINES),
        "LCWC against its baselines (the paper's Figure 1), with the recommended ranking beside them.",
    ),
    (
        (Scheme.LCWC, Scheme.LCWC_TRIGRAMS, *_BASELINES),
        "LCWC on pairs of words against LCWC on triples (the paper's Figure 2), on a scale of its own.",
    ),
)
_COLOUR = dict(zip(Scheme, (*COLOURS[:5], COLOURS[6]), strict=True))
_LISTED_REGIONS = 100
# Drawing more tweets than this a thousand times takes too long to wait for.
_MOST_RESAMPLED = 100_000
_PAPER = (
    "Rakesh, Reddy, Singh and Ramachandran. "
    "Location-Specific Tweet Detection and Topic Summarization in Twitter."
)
_TERMS = {
    "Precision at 20": "The share of a region's top 20 tweets that are local; likewise at 40 and 60.",
    "Average precision": "The mean of the precision at the rank of each local tweet. It is 1 only when they "
    "all come first, and about the share of local tweets for a random order.",
    "Recommended": "Tweet Atlas's own ranking, by the names that belong to a region.",
    "LCWC": "Location Centric Word Co-occurrence: the paper's ranking, by pairs of words that are common in "
    "a region and rare elsewhere, and by the share of an author's friends who live there.",
    "Frequency": "A baseline that ranks a tweet by its most common pair of words.",
    "Geolocation": "A baseline that takes the region's tweets in random order.",
}


def local_report(evaluation: LocalEvaluation) -> Report:
    regions, local, judged = evaluation.regions, int(evaluation.local.sum()), int(evaluation.judged.sum())
    where = regions[0] if len(regions) == 1 else f"mean of {len(regions):,} regions"
    *_, at_depth, average = evaluation.mean(Scheme.RECOMMENDED)
    headlines = [
        Headline(HEADINGS[-2], at_depth, f"Recommended, {where}", interval=_interval(evaluation, -2)),
        Headline(HEADINGS[-1], average, f"Recommended, {where}", interval=_interval(evaluation, -1)),
        Headline("Local tweets", local, f"{local / judged:.1%} of the {judged:,} scored"),
    ]
    means = {scheme: evaluation.mean(scheme).tolist() for scheme in evaluation.scores}
    best = max(means, key=lambda scheme: means[scheme][-1])
    table = Table(
        ["Scheme", *HEADINGS],
        [[scheme.value, *means.get(scheme, [None] * len(HEADINGS))] for scheme in Scheme],
        [list(Scheme).index(best)],
    )
    about = "The scheme with the best average precision stands out."
    charts = [
        _chart(evaluation, schemes, caption)
        for (schemes, caption), needed in zip(
            _CHARTS, (Scheme.RECOMMENDED, Scheme.LCWC_TRIGRAMS), strict=True
        )
        if needed in means
    ]
    missing = [] if len(charts) == len(_CHARTS) else ["The chart of pairs against triples needs LCWC to run."]
    sections = [
        Section("Schemes side by side", [about, table]),
        Section("Precision among the top tweets", [*charts, *missing]),
    ]
    if len(regions) > 1:
        sections.append(_by_region(evaluation))
    return Report(
        "Evaluation of local tweets",
        headlines=headlines,
        sections=sections,
        references=[_PAPER],
        terms=_TERMS,
    )


def _interval(evaluation: LocalEvaluation, column: int) -> tuple[float, float] | None:
    """The bootstrap interval of one measure's mean, over scored tweets drawn anew."""
    marks = evaluation.ranked_marks
    is_local, ends = np.concatenate(marks), np.cumsum(evaluation.judged)

    def mean(rows: np.ndarray) -> float:
        rows = np.sort(rows)
        drawn = np.split(is_local[rows], np.searchsorted(rows, ends[:-1]))
        return float(np.mean([measure(region)[column] if region.any() else 0 for region in drawn]))

    return bootstrap_interval(mean, len(is_local)) if len(is_local) <= _MOST_RESAMPLED else None


def _chart(evaluation: LocalEvaluation, schemes: Sequence[Scheme], caption: str) -> Plot:
    figure = new_figure(height=3.2)
    axes = add_axes(figure, "", "Precision")
    shown = [scheme for scheme in schemes if scheme in evaluation.scores]
    width, places = 0.8 / len(shown), np.arange(len(DEPTHS))
    for number, scheme in enumerate(shown):
        offset = (number - (len(shown) - 1) / 2) * width
        heights = evaluation.mean(scheme)[: len(DEPTHS)]
        axes.bar(places + offset, heights, 0.9 * width, label=scheme.value, color=_COLOUR[scheme])
    axes.set_xticks(places, [f"Top {depth}" for depth in DEPTHS])
    axes.set_ylim(0, min(max(1.1 * axes.get_ylim()[1], 0.1), 1.09))
    axes.xaxis.grid(False)
    add_legend(figure)
    return Plot(figure, caption)


def _by_region(evaluation: LocalEvaluation) -> Section:
    listed = np.argsort(-evaluation.local, kind="stable")[:_LISTED_REGIONS]
    blocks: list[str | Table] = []
    if len(listed) < len(evaluation.regions):
        blocks.append(f"The {len(listed)} regions with most local tweets. The SCORES table has them all.")
    for heading, column in ((HEADINGS[-2], -2), (HEADINGS[-1], -1)):
        rows = [
            [
                evaluation.regions[number],
                f"{evaluation.local[number]:,}\u00a0of\u00a0{evaluation.judged[number]:,}",
                *(scores[number, column] for scores in evaluation.scores.values()),
            ]
            for number in listed
        ]
        blocks += [
            f"{heading}:",
            Table(["Region", "Local", *(scheme.value for scheme in evaluation.scores)], rows),
        ]
    return Section("By region", blocks)
