"""`kdistance`: the curves from which the paper reads its distance and time."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingOutputBoolean, QgsProcessingOutputString

from ...core.checking.settings import KDistanceSettings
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
        self.addOutput(
            QgsProcessingOutputBoolean("FROM_KNEE", "Whether those are a knee, and not the defaults")
        )
        self.addOutput(QgsProcessingOutputString("VERDICT", "What the curves show"))

    def check(self, run: Run) -> dict[str, Any]:
        from ...core.checking.k_distance import curve_table, k_distance_curves, suggested
        from ...core.checking.reports import curves_plot, curves_report
        from ...core.reports.figures import as_png

        settings, progress = run.settings(KDistanceSettings), run.progress
        tweets, _ = run.tweets(progress.part(0, 0.05))
        curves = k_distance_curves(tweets, settings, progress.part(0.05, 0.9))
        self.write_table(run, "CURVES", curve_table(curves), progress.part(0.9, 0.97))
        if run.outputs.wants("PLOT"):
            if run.outputs.file("PLOT").suffix.lower() == ".png":
                run.outputs.file("PLOT").write_bytes(as_png(curves_plot(curves).figure))
            else:
                self.write_report(
                    run,
                    curves_report(curves),
                    "PLOT",
                    analysed=[tweets.lon, tweets.lat, tweets.time, tweets.user],
                )
        best = suggested(curves)
        progress.info(best.verdict)
        metres, seconds = best.reach
        return {
            "EPS_SPACE": metres,
            "EPS_TIME": seconds,
            "FROM_KNEE": best.curve is not None,
            "VERDICT": best.verdict,
        }
