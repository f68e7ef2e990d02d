"""The reports of k-distance, evaluation, the studies and tuning."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..reports.figures import new_figure
from ..reports.measures import Evaluation, EventPrecision
from ..reports.report import Headline, Plot, Report, Section, Table
from .k_distance import Curve, curve_table, suggested
from .plots import LABELS, Columns, draw_curves, draw_matches, draw_study, draw_trials
from .studies import Studies, Study
from .trials import VARIED, varied_values
from .tuning import Tuning

HEADINGS = {
    **LABELS,
    "name": "Tagged event",
    "tweets": "Tweets",
    "event_id": "Best match",
    "found_tweets": "Its tweets",
    "shared": "In both",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "pieces": "Pieces",
    "in_noise": "In no event",
    "f_measure": "F-measure",
    "events": "Events",
    "folds_won": "Folds won",
    "note": "Note",
}
MEASURES = {
    "F_MEASURE": "F-measure",
    "PURITY": "Purity",
    "INVERSE_PURITY": "Inverse purity",
    "BCUBED_PRECISION": "BCubed precision",
    "BCUBED_RECALL": "BCubed recall",
    "BCUBED_F": "BCubed F",
}
CAPTIONS = {
    Study.TEXT: "At 1 the text is ignored. A peak below 1 means that the text helps.",
    Study.DIVERSITY: "A good level drops the events of a few busy accounts, and costs little F-measure.",
    Study.GRID: "The starting distance and its double, with the starting time and its half.",
    Study.PAIR: "Text can tell the two apart if the pairs within each lie left of the pairs between them.",
}
CURVES_CAPTION = (
    "How far each tweet must reach to gather enough neighbours. Dots mark the knees. Those are found without "
    "the tweets that an account repeats from one place, so they may lie above a curve's own bend."
)
MATCHES_CAPTION = (
    "A dot is a tagged event; top right is perfect. Dots to the left were split up or missed, and low ones "
    "were merged with other tweets."
)
TRIALS_CAPTION = "Each dot is one setting, scored on all tagged days, and appears once in each panel."

_UNITS = {"eps_space": " m", "eps_time": " s"}
_TRIALS_LISTED = 15


def curves_plot(curves: Sequence[Curve]) -> Plot:
    return _plot(CURVES_CAPTION, draw_curves, curve_table(curves), suggested(curves).reach)


def curves_report(curves: Sequence[Curve]) -> Report:
    best = suggested(curves)
    knees = [[f"{curve.ratio:g}", *map(int, curve.reach), f"{curve.crowded_share:.0%}"] for curve in curves]
    header = ["Ratio (m/s)", LABELS["eps_space"], LABELS["eps_time"], "Tweets with enough neighbours"]
    return Report(
        "k-distance curves",
        headlines=[
            Headline("Suggested distance", f"{best.reach[0]:,.0f} m", "ε1, EPS_SPACE"),
            Headline("Suggested time apart", f"{best.reach[1]:,.0f} s", "ε2, EPS_TIME"),
            Headline("Tweets", best.tweets),
        ],
        sections=[
            Section("Curves", [curves_plot(curves)]),
            Section(
                "Knees",
                [
                    "The suggestion is the knee of the curve nearest to the paper's ratio, 250 m to an hour. "
                    "Take a lower ratio for long events in small places, a higher one for short, wide ones.",
                    Table(header, knees, [[curve.ratio for curve in curves].index(best.ratio)]),
                ],
            ),
        ],
    )


def match_table(scores: Evaluation) -> dict[str, np.ndarray]:
    """A row for each tagged event; its `event_id` is masked where no found event shares a tweet."""
    names = "tweets", "event_id", "found_tweets", "shared", "precision", "recall", "f1", "pieces", "in_noise"
    table = {name: np.array([getattr(match, name) for match in scores.matches]) for name in names}
    table["event_id"] = np.ma.masked_equal(table["event_id"], 0)
    return {"name": np.array([match.name for match in scores.matches], object), **table}


def evaluation_report(scores: Evaluation, precision: EventPrecision | None = None) -> Report:
    matches = match_table(scores)
    headlines = [
        Headline("F-measure", scores.f_measure, "1 is a perfect match"),
        Headline("Purity", scores.purity, "falls when events merge"),
        Headline("Inverse purity", scores.inverse_purity, "falls when events split"),
        Headline(
            "BCubed F",
            scores.bcubed_f,
            f"precision {scores.bcubed_precision:.2f}, recall {scores.bcubed_recall:.2f}",
        ),
    ]
    if precision is not None:
        note = f"{precision.real:,} of {precision.judged:,} judged are real"
        headlines.append(Headline("Event precision", precision.share, note))
    summary = (
        f"Tagged: {matches['tweets'].sum():,} tweets in {len(scores.matches):,} events, of which "
        f"{np.count_nonzero(matches['pieces'] == 0):,} were missed altogether. Found: {scores.events:,} "
        f"events, of which {scores.events - scores.events_judged:,} hold no tagged tweet. Those do not lower "
        "the F-measure, purity or BCubed, since they may be real events that nobody tagged."
    )
    method = (
        "Each tagged event is matched with the found event that gives it the best F1, the harmonic mean of "
        "precision and recall. The F-measure is the mean of those, weighted by tweets. A found event counts "
        "whole, untagged tweets included. Pieces are the found events that share the tagged event's tweets."
    )
    return Report(
        "Found events against tagged events",
        headlines=headlines,
        sections=[
            Section("Overview", [summary, _plot(MATCHES_CAPTION, draw_matches, matches)]),
            Section("Each tagged event", [method, _table(matches)]),
        ],
    )


def studies_report(studies: Studies) -> Report:
    headlines, sections = [], []
    for kind, varied in (
        (Study.TEXT, ["eps_text"]),
        (Study.DIVERSITY, ["user_diversity"]),
        (Study.GRID, VARIED[:3]),
    ):
        rows = np.flatnonzero(studies.trials["study"] == kind.value)
        if not len(rows):
            continue
        # The last of equals is the setting that ignores most text, or asks for most authors.
        best = len(rows) - 1 - int(studies.trials["f_measure"][rows][::-1].argmax())
        trials = {name: studies.trials[name][rows] for name in (*varied, "f_measure", "events")}
        value = ", ".join(f"{trials[name][best]:,g}{_UNITS.get(name, '')}" for name in varied[:2])
        headlines.append(Headline(f"Best {kind.value}", value, f"F-measure {trials['f_measure'][best]:.3f}"))
        blocks = [_plot(CAPTIONS[kind], draw_study, kind, studies.trials)]
        sections.append(Section(kind.value.capitalize(), [*blocks, _sweep_table(kind, trials, best)]))
    if studies.pair is not None:
        names = [f"Within {name}" for name in studies.pair.names] + ["Between the two"]
        summary = [
            [name, len(some), *([float(some.mean()), float(np.median(some))] if len(some) else [None, None])]
            for name, some in zip(names, studies.pair.distances, strict=True)
        ]
        plot = _plot(CAPTIONS[Study.PAIR], draw_study, Study.PAIR, studies.pair.table())
        sections.append(Section("Two events", [plot, Table(["Pairs", "Number", "Mean", "Median"], summary)]))
    about = (
        "Each study changes only what it names; the rest stays as under Parameters used. The best values are "
        "chosen and scored on the same tags. Tuning checks whether such a gain holds on other days."
    )
    return Report(
        "What each parameter does", "", headlines, [Section("How to read this", [about]), *sections]
    )


def tuning_report(tuning: Tuning) -> Report:
    trials = tuning.table()
    listed = (np.arange(len(trials["note"])) < _TRIALS_LISTED) | (trials["note"] != "")
    columns = {"Best": tuning.best, "Defaults": tuning.default}
    if tuning.start != tuning.default:
        columns["Start"] = tuning.start
    compared = tuning.trials.table()
    rows = [
        [HEADINGS[name], *(_cell(name, compared[name][at]) for at in columns.values())] for name in compared
    ]
    caution = (
        "The F-measure does not fall when untagged events are reported. If the best setting finds many more "
        "events than the defaults, read some before you keep it."
    )
    sections = [Section("Best setting", [tuning.verdict(), Table(["", *columns], rows), caution])]
    if tuning.folds:
        sections.append(_folds_section(tuning))
    top = _table({name: column[listed] for name, column in trials.items()}, marked=[0])
    start = "These are the top settings. The search started from those under Parameters used."
    sections.append(
        Section("Settings tried", [_plot(TRIALS_CAPTION, draw_trials, trials, height=4.8), start, top])
    )
    headlines = [
        Headline("Held-out F-measure", tuning.held_out_f, "what to expect on new days"),
        Headline("Defaults", tuning.default_f, "on the same events"),
        Headline("Best, on all days", tuning.best_f, "optimistic: chosen on these tags"),
        Headline("Settings tried", len(trials["note"])),
    ]
    return Report("Tuned event parameters", headlines=headlines, sections=sections)


def _folds_section(tuning: Tuning) -> Section:
    rows = [
        [
            ", ".join(fold.days) if len(fold.days) <= 2 else f"{fold.days[0]} and {len(fold.days) - 1} more",
            fold.events,
            fold.tweets,
            " · ".join(f"{value:,g}" for value in varied_values(tuning.trials.settings[fold.chosen])),
            fold.f_measure,
            fold.default_f_measure,
        ]
        for fold in tuning.folds
    ]
    header = ["Held out", "Events", "Tweets", "Chosen: ε1 · ε2 · ε3 · MinPts · μ", "Its F", "Defaults' F"]
    method = (
        "The days with tagged events are dealt into folds in turn. For each fold, the best setting is chosen "
        "on the other days and scored on that fold's events alone."
    )
    return Section("Cross-validation over days", [method, Table(header, rows)])


def _sweep_table(kind: Study, trials: Columns, best: int) -> Table:
    if kind is not Study.GRID:
        return _table(trials, marked=[best])
    texts = np.unique(trials["eps_text"])
    reaches = zip(trials["eps_space"][:: len(texts)], trials["eps_time"][:: len(texts)], strict=True)
    header = [LABELS["eps_text"], *(f"{metres:,g} m, {seconds:,g} s" for metres, seconds in reaches)]
    scores = trials["f_measure"].reshape(-1, len(texts)).T.tolist()
    return Table(
        header, [[f"{text:g}", *row] for text, row in zip(texts, scores, strict=True)], [best % len(texts)]
    )


def _plot(caption: str, draw: Callable[..., None], *data: Any, height: float = 3.6) -> Plot:
    figure = new_figure(height=height)
    draw(figure, *data)
    return Plot(figure, caption)


def _table(columns: Columns, marked: Sequence[int] = ()) -> Table:
    cells = [[_cell(name, value) for value in column.tolist()] for name, column in columns.items()]
    return Table([HEADINGS[name] for name in columns], list(zip(*cells, strict=True)), marked)


def _cell(name: str, value: Any) -> Any:
    return f"{value:,g}" if name in VARIED else value
