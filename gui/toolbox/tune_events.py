"""`tuneevents`: search the parameters, with cross-validation over days."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputString

from ...core.checking.settings import LABELS, VARIED, SearchSettings
from .checking import TrialAlgorithm, analysed
from .run import Run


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
            HELD_OUT_SCORE="Score on held-out days, which weighs false events",
            DEFAULT_SCORE="Score of the defaults",
        )
        self.addOutput(QgsProcessingOutputString("VERDICT", "Whether tuning helps"))

    def check(self, run: Run) -> dict[str, Any]:
        from ...core.checking.reports import tuning_report
        from ...core.checking.tuning import tune

        progress = run.progress
        tweets, truth, verdicts, start = self.read_start(run, progress.part(0, 0.05))
        tuning = tune(tweets, truth, start, run.settings(SearchSettings), progress.part(0.05, 0.95), verdicts)
        self.write_table(run, "TRIALS", tuning.table(), progress.part(0.95, 0.96))
        if run.outputs.wants("REPORT"):
            self.write_report(run, tuning_report(tuning), analysed=analysed(tweets, truth, verdicts))
        (progress.info if tuning.folds else progress.warn)(tuning.verdict())
        return {
            **{name.upper(): getattr(tuning.best_settings, name) for name in VARIED},
            "HELD_OUT_F": tuning.held_out_f if tuning.folds else None,
            "DEFAULT_F": tuning.default_f,
            "BEST_F": tuning.best_f,
            "HELD_OUT_SCORE": tuning.held_out_score if tuning.folds else None,
            "DEFAULT_SCORE": tuning.default_score,
            "VERDICT": tuning.verdict(),
        }
