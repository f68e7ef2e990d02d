"""`evaluateevents`: found events against tagged ones."""

from __future__ import annotations

from typing import Any

import numpy as np
from qgis.core import QgsApplication

from ...core.checking.settings import MEASURES, Method
from ...core.errors import TweetAtlasError
from .checking import CheckingAlgorithm, labelled
from .run import Run


class EvaluateEventsAlgorithm(CheckingAlgorithm):
    NAME = "evaluateevents"
    TITLE = "Evaluate events"

    def define(self) -> None:
        self.add_source(label="Tweets by event")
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
        from ..layers.reading import find_fields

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
        scores = truth.evaluate(event_id)
        verdicts = self.read_verdicts(run, rows)
        precision = None if verdicts is None else verdicts.precision(event_id)
        self.write_table(run, "MATCHES", match_table(scores), progress.part(0.85, 0.9))
        if run.outputs.wants("REPORT"):
            report = evaluation_report(scores, truth.intervals(event_id), precision)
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
