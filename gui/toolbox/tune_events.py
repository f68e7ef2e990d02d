"""`tuneevents`: search the parameters, with cross-validation over days."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputString

from ...core.checking.plots import LABELS
from ...core.checking.reports import tuning_report
from ...core.checking.trials import VARIED
from ...core.checking.tuning import SearchSettings, tune
from .run import Run
from .trials import TrialAlgorithm


class TuneEventsAlgorithm(TrialAlgorithm):
    NAME = "tuneevents"
    TITLE = "Tune event parameters"

    def define(self) -> None:
        self.add_start()
        self.add_settings(SearchSettings)
        self.add_report()
        self.add_sink("TRIALS", "Settings tried", optional=True)
        self.add_numbers(
            **{name.upper(): f"Best: {LABELS[name]}" for name in VARIED},
            HELD_OUT_F="F-measure on held-out days",
            DEFAULT_F="F-measure of the defaults",
            BEST_F="F-measure of the best setting on all days",
        )
        self.addOutput(QgsProcessingOutputString("VERDICT", "Whether tuning helps"))

    def check(self, run: Run) -> dict[str, Any]:
        progress = run.progress
        tweets, truth, start = self.read_start(run, progress.part(0, 0.05))
        tuning = tune(tweets, truth, start, run.settings(SearchSettings), progress.part(0.05, 0.95))
        self.write_table(run, "TRIALS", tuning.table(), progress.part(0.95, 0.96))
        if run.outputs.wants("REPORT"):
            self.write_report(run, tuning_report(tuning))
        (progress.info if tuning.folds else progress.warn)(tuning.verdict())
        return {
            **{name.upper(): getattr(tuning.best_settings, name) for name in VARIED},
            "HELD_OUT_F": tuning.held_out_f if tuning.folds else None,
            "DEFAULT_F": tuning.default_f,
            "BEST_F": tuning.best_f,
            "VERDICT": tuning.verdict(),
        }
