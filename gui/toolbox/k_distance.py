"""`kdistance`: the curves from which the paper reads its distance and time."""

from __future__ import annotations

from typing import Any

from ...core.checking.k_distance import KDistanceSettings, curve_table, k_distance_curves, suggested
from ...core.checking.reports import curves_plot, curves_report
from ...core.reports.figures import as_png
from .checking import CheckingAlgorithm
from .run import Run


class KDistanceAlgorithm(CheckingAlgorithm):
    NAME = "kdistance"
    TITLE = "k-distance curves"

    def define(self) -> None:
        self.add_source()
        self.add_tweet_fields("time", "user")
        self.add_settings(KDistanceSettings)
        self.add_sink("CURVES", "k-distance curves", optional=True)
        self.add_report("PLOT", "Plot", ";;PNG files (*.png)")
        self.add_numbers(EPS_SPACE="Suggested distance (m)", EPS_TIME="Suggested time apart (s)")

    def check(self, run: Run) -> dict[str, Any]:
        settings, progress = run.settings(KDistanceSettings), run.progress
        curves = k_distance_curves(run.tweets(progress.part(0, 0.05))[0], settings, progress.part(0.05, 0.9))
        self.write_table(run, "CURVES", curve_table(curves), progress.part(0.9, 0.97))
        if run.outputs.wants("PLOT"):
            if run.outputs.file("PLOT").suffix.lower() == ".png":
                run.outputs.file("PLOT").write_bytes(as_png(curves_plot(curves).figure))
            else:
                self.write_report(run, curves_report(curves), "PLOT")
        metres, seconds = suggested(curves).reach
        progress.info(
            f"Suggested: {metres:,.0f} m and {seconds:,.0f} s, for MIN_TWEETS {settings.min_tweets}."
        )
        return {"EPS_SPACE": metres, "EPS_TIME": seconds}
