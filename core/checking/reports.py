"""The reports of k-distance, evaluation, the studies and tuning."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ..events.settings import ScanSettings
from ..phrasing import counted, shortened
from ..reports.figures import new_figure
from ..reports.measures import Evaluation, EventPrecision, bootstrap_interval
from ..reports.report import Headline, Plot, Report, Section, Table
from .k_distance import Curve, curve_table, suggested
from .plots import Columns, draw_curves, draw_matches, draw_study, draw_trials
from .settings import LABELS, VARIED, Study
from .studies import Studies
from .trials import Tally, varied_values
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
    "confirmed": "Confirmed",
    "confirmed_share": "Confirmed share on tagged days",
    "score": "Score",
    "folds_won": "Folds won",
    "note": "Note",
}
CAPTIONS = {
    Study.TEXT: "At 1 the text is ignored. A peak below 1 means that the text helps.",
    Study.DIVERSITY: "A good level drops the events of a few busy accounts, and costs little F-measure.",
    Study.GRID: "The starting distance and its double, with the starting time and its half.",
    Study.PAIR: "Text can tell the two apart if the pairs within each lie left of the pairs between them.",
}
CURVES_CAPTION = (
    "How far each tweet must reach to gather enough neighbours, in metres and in seconds. "
    "A dot marks a knee. "
    "The last panel has the distance and time at which each ratio takes in as many tweets as the dashed line."
)
MATCHES_CAPTION = (
    "A dot is a tagged event; top right is perfect. Dots to the left were split up or missed, and low ones "
    "were merged with other tweets."
)
TRIALS_CAPTION = "Each dot is one setting, scored on all tagged days, and appears once in each panel."

_UNITS = {"eps_space": " m", "eps_time": " s"}
_TRIALS_LISTED = 15
_MISSED_NAMED = 40
_PAPER = (
    "Joan Capdevila, Jesús Cerquides, Jordi Nin and Jordi Torres. Tweet-SCAN: An event discovery technique "
    "for geo-located tweets. Pattern Recognition Letters."
)
_TERMS = {
    "ε1, ε2, ε3": "How far apart two tweets may be in space, time and text, and still be neighbours.",
    "MinPts": "The fewest tweets, itself included, that a tweet needs as neighbours to start an event.",
    "μ": "Author diversity: the least share of distinct authors among an event's tweets.",
    "k-distance": "How far a tweet must reach, in space and time, to take in MinPts tweets.",
    "Ratio": "The metres that count as one second, ε1/ε2.",
    "Knee": "A step in a curve, with few tweets on it, from ordinary tweets down to those in crowds.",
    "Precision": "The share of a found event's tweets that belong to the tagged event. "
    "Untagged tweets count against it.",
    "Recall": "The share of a tagged event's tweets that are in the found event.",
    "F1": "The harmonic mean of precision and recall: high only when both are.",
    "F-measure": "Each tagged event's best F1, averaged with its tweets as weight. "
    "False events do not lower it.",
    "Pieces": "The found events that share a tagged event's tweets.",
    "Purity": "The share of found events' tweets that carry their event's commonest tag.",
    "Inverse purity": "The share of tagged tweets that are in their event's largest piece.",
    "BCubed": "Precision and recall, worked out for each tagged tweet and averaged.",
    "Event precision": "Of the found events in which at least half of the tweets have a verdict, "
    "the real ones.",
    "Confirmed": "A found event that its verdicts call real or, if it has none, that matches a tagged event. "
    "Only days with a tagged event count. An unconfirmed event is false, or real and untagged.",
    "Score": "The F-measure times the confirmed share to a power: the weight of false events, "
    "by default 0.33.",
    "Held out": "Scored on days that had no part in choosing the setting.",
    "95% interval": "Where a figure falls in 95% of 1,000 bootstrap draws of whole events, "
    "or in tuning of whole days.",
}


def curves_plot(curves: Sequence[Curve]) -> Plot:
    return _plot(CURVES_CAPTION, draw_curves, curve_table(curves), suggested(curves).reach, height=4.6)


def curves_report(curves: Sequence[Curve]) -> Report:
    best = suggested(curves)
    knees = [
        [
            f"{curve.ratio:g}",
            curve.finding.value,
            *([*map(int, curve.reach), f"{curve.crowded_share:.0%}"] if curve.reach else [None] * 3),
        ]
        for curve in curves
    ]
    header = ["Ratio (m/s)", "Shows", LABELS["eps_space"], LABELS["eps_time"], "Crowded tweets"]
    method = (
        "A knee is suggested only if the tweets beyond it are mostly of different authors, and mostly vanish "
        "when the times are shuffled. Of such knees, the tightest is taken. Without one, crowds shade into "
        "ordinary tweets, and no point of a curve is better founded than the defaults."
    )
    origin = "Default" if best.curve is None else "Suggested"
    marked = [row for row, curve in enumerate(curves) if curve is best.curve]
    return Report(
        "k-distance curves",
        headlines=[
            Headline(f"{origin} distance", f"{best.reach[0]:,.0f} m", "ε1, EPS_SPACE"),
            Headline(f"{origin} time apart", f"{best.reach[1]:,.0f} s", "ε2, EPS_TIME"),
            Headline("Tweets", curves[0].tweets),
        ],
        sections=[
            Section("Curves", [best.verdict, curves_plot(curves)]),
            Section("Knees", [method, Table(header, knees, marked)]),
        ],
        terms=_terms("k-distance", "MinPts", "Ratio", "Knee"),
        references=[_PAPER],
    )


def match_table(scores: Evaluation) -> dict[str, np.ndarray]:
    """A row for each tagged event; its `event_id` is masked where no found event shares a tweet."""
    names = "tweets", "event_id", "found_tweets", "shared", "precision", "recall", "f1", "pieces", "in_noise"
    table = {name: np.array([getattr(match, name) for match in scores.matches]) for name in names}
    table["event_id"] = np.ma.masked_equal(table["event_id"], 0)
    return {"name": np.array([match.name for match in scores.matches], object), **table}


def evaluation_report(
    scores: Evaluation,
    intervals: Mapping[str, tuple[float, float] | None],
    precision: EventPrecision | None = None,
    joined_parts: int = 0,
) -> Report:
    matches = match_table(scores)
    bcubed = f"precision {scores.bcubed_precision:.2f}, recall {scores.bcubed_recall:.2f}"
    headlines = [
        Headline(label, getattr(scores, name), note, intervals[name])
        for name, label, note in (
            ("f_measure", "F-measure", "1 is a perfect match"),
            ("purity", "Purity", "falls when events take in other tweets"),
            ("inverse_purity", "Inverse purity", "falls when events split"),
            ("bcubed_f", "BCubed F", bcubed),
        )
    ]
    terms = [
        "Precision",
        "Recall",
        "F1",
        "F-measure",
        "Pieces",
        "Purity",
        "Inverse purity",
        "BCubed",
        "95% interval",
    ]
    if precision is not None:
        note = f"{precision.real:,} of {precision.judged:,} judged are real"
        headlines.append(Headline("Event precision", precision.share, note, precision.interval))
        terms.append("Event precision")
    summary = (
        f"Tagged: {counted(matches['tweets'].sum(), 'tweet')} in {counted(len(scores.matches), 'event')}. "
        f"Found: {counted(scores.events, 'event')}, {scores.events - scores.events_judged:,} of them without "
        "a tagged tweet. Those do not lower the F-measure, purity or BCubed, since they may be real events "
        "that nobody tagged."
    )
    if joined_parts:
        summary += f" Counted as one with the wider event that holds them: {counted(joined_parts, 'part')}."
    method = (
        "Each tagged event is matched with the found event that gives it the best F1, "
        "and weighs as its share of "
        "the tagged tweets. As a share of all tweets, which is how the paper words N in its equation 8, the "
        f"F-measure would be {scores.f_measure_of_all:.3g}."
    )
    return Report(
        "Found events against tagged events",
        headlines=headlines,
        sections=[
            Section("Overview", [summary, _plot(MATCHES_CAPTION, draw_matches, matches)]),
            Section("Missed events", _missed(scores)),
            Section("Each tagged event", [method, _table(matches)]),
        ],
        terms=_terms(*terms),
        references=[_PAPER],
    )


def _missed(scores: Evaluation) -> list[str]:
    kinds = {
        "In no found event": [match for match in scores.matches if not match.pieces],
        "Mostly missed, split up or merged (F1 under 0.5)": [
            match for match in scores.matches if match.pieces and match.f1 < 0.5
        ],
    }
    paragraphs = []
    for kind, matches in kinds.items():
        names = [
            f"{shortened(one.name, 60)} ({counted(one.tweets, 'tweet')})" for one in matches[:_MISSED_NAMED]
        ]
        if len(matches) > len(names):
            names.append(f"and {len(matches) - len(names):,} more")
        paragraphs.append(f"{kind}: {', '.join(names) or 'none'}.")
    return paragraphs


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
        # The middle one of equals is furthest from where the score falls.
        equals = np.flatnonzero(studies.trials["score"][rows] == studies.trials["score"][rows].max())
        best = int(equals[len(equals) // 2])
        trials = {
            name: studies.trials[name][rows]
            for name in (*varied, "f_measure", "events", "confirmed", "score")
        }
        value = ", ".join(f"{trials[name][best]:,g}{_UNITS.get(name, '')}" for name in varied[:2])
        headlines.append(
            Headline(
                f"Best {kind.value}",
                value,
                f"F-measure {trials['f_measure'][best]:.3f}, with {counted(trials['events'][best], 'event')}",
            )
        )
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
        "Each study changes only what it names; the rest stays as under Parameters used. "
        "The best values have "
        "the highest score on all the tags. Tuning checks whether such a gain holds on other days."
    )
    return Report(
        "What each parameter does",
        "",
        headlines,
        [Section("How to read this", [about]), *sections],
        terms=_terms("ε1, ε2, ε3", "μ", "F1", "F-measure", "Confirmed", "Score"),
        references=[_PAPER],
    )


def tuning_report(tuning: Tuning) -> Report:
    trials = tuning.table()
    listed = (np.arange(len(trials["note"])) < _TRIALS_LISTED) | (trials["note"] != "")
    columns = {"Best": tuning.best, "Defaults": tuning.default}
    if tuning.start != tuning.default:
        columns["Start"] = tuning.start
    compared = tuning.trials.table(tuning.false_event_weight)
    rows = [
        [HEADINGS[name], *(_cell(name, compared[name][at]) for at in columns.values())] for name in compared
    ]
    caution = (
        "The F-measure does not fall when false events are reported, so settings are ranked by a score that "
        "also falls with each event that no tag or verdict confirms."
    )
    sections = [Section("Best setting", [tuning.verdict(), Table(["", *columns], rows), caution])]
    if tuning.folds:
        sections.append(_folds_section(tuning))
    top = _table(
        {
            name: column[listed]
            for name, column in trials.items()
            if name not in ("confirmed_share", "folds_won")
        },
        marked=[0],
    )
    start = "These are the top settings. The search started from those under Parameters used."
    sections.append(
        Section("Settings tried", [_plot(TRIALS_CAPTION, draw_trials, trials, height=4.8), start, top])
    )
    held_out, default = tuning.held_out, tuning.trials.tally.of(tuning.default)
    headlines = [_f_headline("Defaults' F-measure", default)]
    if held_out is not None:
        gain = tuning.held_out_score - tuning.default_score
        note = f"{tuning.held_out_score:.3f} against {tuning.default_score:.3f}"
        headlines[:0] = [
            Headline("Held-out gain in score", gain, note, tuning.gain_interval),
            _f_headline("Held-out F-measure", held_out),
        ]
    headlines.append(Headline("Settings tried", len(trials["note"])))
    terms = _terms(
        "ε1, ε2, ε3", "MinPts", "μ", "F1", "F-measure", "Confirmed", "Score", "Held out", "95% interval"
    )
    return Report("Tuned event parameters", "", headlines, sections, terms=terms, references=[_PAPER])


def _f_headline(label: str, tally: Tally) -> Headline:
    interval = bootstrap_interval(lambda days: float(tally.on(days).f_measure()), len(tally.events))
    note = f"{tally.confirmed.sum():,.0f} of {tally.events.sum():,.0f} events confirmed"
    return Headline(label, float(tally.f_measure()), note, interval)


def _folds_section(tuning: Tuning) -> Section:
    rows = [
        [
            ", ".join(fold.days) if len(fold.days) <= 2 else f"{fold.days[0]} and {len(fold.days) - 1} more",
            fold.events,
            fold.tweets,
            fold.score,
            fold.default_score,
            _setting_text(tuning.trials.settings[fold.chosen]),
        ]
        for fold in tuning.folds
    ]
    header = ["Held out", "Events", "Tweets", "Score", "Defaults' score", "Chosen on the other days"]
    method = (
        "The days with tagged events are dealt into folds in turn. For each fold, the best setting is chosen "
        "on the other days and scored on that fold's events alone."
    )
    return Section("Cross-validation over days", [method, Table(header, rows)])


def _setting_text(settings: ScanSettings) -> str:
    return "ε1 {:,g} m, ε2 {:,g} s, ε3 {:g}, MinPts {:,g}, μ {:g}".format(*varied_values(settings))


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


def _terms(*names: str) -> dict[str, str]:
    return {name: _TERMS[name] for name in names}


def _plot(caption: str, draw: Callable[..., None], *data: Any, height: float = 3.6) -> Plot:
    figure = new_figure(height=height)
    draw(figure, *data)
    return Plot(figure, caption)


def _table(columns: Columns, marked: Sequence[int] = ()) -> Table:
    cells = [[_cell(name, value) for value in column.tolist()] for name, column in columns.items()]
    return Table([HEADINGS[name] for name in columns], list(zip(*cells, strict=True)), marked)


def _cell(name: str, value: Any) -> Any:
    return f"{value:,g}" if name in VARIED else value
