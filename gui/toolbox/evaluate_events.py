"""`evaluateevents`: found events against tagged ones."""

from __future__ import annotations

from typing import Any

import numpy as np
from qgis.core import QgsApplication

from ...core.checking.settings import MEASURES, Method
from ...core.errors import TweetAtlasError
from .base import TABLE
from .checking import CheckingAlgorithm, labelled
from .run import Run


class EvaluateEventsAlgorithm(CheckingAlgorithm):
    NAME = "evaluateevents"
    TITLE = "Evaluate events"

    def define(self) -> None:
        self.add_source(label="Tweets by event")
        self.add_source(
            "EVENTS",
            "Their events",
            TABLE,
            optional=True,
            help="The Events of the same run. With them, a wide event is scored together with its parts.",
        )
        self.add_truth()
        self.add_field(
            "EVENT_FIELD",
            "Field with the found event",
            help="Left empty, event_id. Name another to score another tool's clusters.",
        )
        self.add_report()
        self.add_sink("MATCHES", "Scores of each tagged event", optional=True)
        self.add_numbers(**MEASURES, EVENT_PRECISION="Event precision")

    def check(self, run: Run) -> dict[str, Any]:
        from ...core.checking.reports import evaluation_report, match_table
        from ...core.checking.tags import found_ids
        from ...core.reports.measures import count_events
        from ..layers.reading.tweets import find_fields

        source, progress = run.sources["INPUT"], run.progress
        found = _found_field(run)
        fields = self.truth_fields(run)
        if found in fields:
            raise TweetAtlasError(
                f'TRUTH_FIELD names "{found}", which holds the found events. If your own field had that '
                f'name, it is now "{found}_input".'
            )
        if not fields and (ids := find_fields(source, {"id": run.text("ID_FIELD")})):
            run.used["ID_FIELD"] = ids["id"]
            fields = [ids["id"]]
        rows = source.read([*fields, found, *self.verdict_fields(run)], progress.part(0, 0.5))
        truth = self.read_truth(run, rows, progress.part(0.5, 0.75))
        event_id = found_ids(rows.columns[found], found, progress.part(0.75, 0.85))
        narrowest, event_id = event_id, truth.with_parts(event_id, _part_of(run, found))
        scores = truth.evaluate(event_id)
        verdicts = self.read_verdicts(run, rows)
        precision = None if verdicts is None else verdicts.precision(narrowest)
        self.write_table(run, "MATCHES", match_table(scores), progress.part(0.85, 0.9))
        if run.outputs.wants("REPORT"):
            joined_parts = count_events(narrowest) - scores.events
            report = evaluation_report(scores, truth.intervals(event_id), precision, joined_parts)
            self.write_report(
                run, report, made_by=_made_by(run, found), analysed=[event_id, truth.rows, truth.tag]
            )
        progress.info(f"F-measure: {scores.f_measure:.3f}")
        share = None if precision is None or np.isnan(precision.share) else precision.share
        return {**{name: getattr(scores, name.lower()) for name in MEASURES}, "EVENT_PRECISION": share}


def _found_field(run: Run) -> str:
    source = run.sources["INPUT"]
    if not run.text("EVENT_FIELD") and source.fields.lookupField("event_id") < 0:
        raise TweetAtlasError(
            f'The layer "{source.name}" has no event_id field. Use the tweets that Find events wrote, or '
            "name the field of cluster numbers in EVENT_FIELD."
        )
    return run.field("EVENT_FIELD") or source.field("event_id", "EVENT_FIELD")


def _part_of(run: Run, found: str) -> dict[int, int]:
    """The wider event of each event that is a part of one."""
    tweets, events = run.sources["INPUT"], run.sources.get("EVENTS")
    if events is None:
        if tweets.record.get("algorithm") == "findevents" and found.casefold() == "event_id":
            run.progress.info("Without EVENTS, a wide event is scored without the tweets of its parts.")
        return {}
    if found.casefold() != "event_id" or events.fields.lookupField("event_id") < 0:
        raise TweetAtlasError("EVENTS needs the Events of Find events, and event_id as the found event.")
    runs = {source.record.get("run") for source in (tweets, events) if source.record.get("output")}
    if len(runs) > 1 and tweets.record.get("algorithm") == events.record.get("algorithm"):
        raise TweetAtlasError(
            f'"{tweets.name}" and "{events.name}" come from different runs, whose event numbers differ. '
            "Give the two layers of one run."
        )
    if "part_of" not in events.fields.names():
        return {}
    rows = events.read(["event_id", "part_of"], run.progress.part(0.85, 0.85))
    parts, wholes = (rows.numbers(name).astype(int).tolist() for name in ("event_id", "part_of"))
    return {part: whole for part, whole in zip(parts, wholes, strict=True) if whole}


def _made_by(run: Run, found: str) -> dict[str, Any]:
    record = run.sources["INPUT"].record
    finders = [method.algorithm for method in Method]
    if record.get("algorithm") not in finders or found.casefold() != "event_id":
        return {"Events found by": "unknown: the layer holds no record of it"}
    maker = QgsApplication.processingRegistry().algorithmById(f"tweetatlas:{record['algorithm']}")
    return {
        "Events found by": f"{maker.displayName()}, version {record['version']}",
        **labelled(maker, record["parameters"]),
    }
