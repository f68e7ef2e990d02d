"""`evaluatelocal`: every ranking scheme against tweets marked as local."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.local.settings import HEADINGS, MEASURES, LocalSettings, Scheme
from ..layers.writing.columns import INTEGER, REAL, TEXT, Column
from .checking import CheckingAlgorithm
from .local_inputs import LOCAL_GROUP, add_inputs, read_inputs
from .run import Run

if TYPE_CHECKING:
    from ...core.local.evaluation import LocalEvaluation


class EvaluateLocalAlgorithm(CheckingAlgorithm):
    NAME = "evaluatelocal"
    TITLE = "Evaluate local tweets"
    GROUP = LOCAL_GROUP

    def define(self) -> None:
        add_inputs(self)
        self.add_field(
            "TRUTH_FIELD",
            "Field that marks local tweets",
            optional=False,
            help="1 for a local tweet, 0 for any other, empty for one that was not judged.",
        )
        self.add_settings(LocalSettings, leave_out=("scheme",))
        self.add_report()
        self.add_sink("SCORES", "Scores by scheme and region", optional=True)
        self.add_numbers(
            **{name.upper(): f"{label} (Recommended)" for name, label in zip(MEASURES, HEADINGS, strict=True)}
        )

    def check(self, run: Run) -> dict[str, Any]:
        from ...core.local.evaluation import evaluate_local
        from ...core.local.report import local_report

        settings, progress = run.settings(LocalSettings), run.progress
        del run.used["SCHEME"]
        truth = run.used["TRUTH_FIELD"] = run.sources["INPUT"].field(run.text("TRUTH_FIELD"), "TRUTH_FIELD")
        tweets, regions, network, (marks,) = read_inputs(run, Scheme.LCWC, progress.part(0, 0.15), [truth])
        evaluation = evaluate_local(tweets, regions, marks, settings, network, progress.part(0.15, 0.9))
        run.outputs.write("SCORES", _score_columns(evaluation), progress.part(0.9, 0.92))
        if run.outputs.wants("REPORT"):
            self.write_report(run, local_report(evaluation), analysed=[tweets.text, tweets.user, marks])
        return dict(zip(map(str.upper, MEASURES), evaluation.mean(Scheme.RECOMMENDED).tolist(), strict=True))


def _score_columns(evaluation: LocalEvaluation) -> list[Column]:
    schemes, scores = list(evaluation.scores), np.concatenate(list(evaluation.scores.values()))
    return [
        Column("scheme", TEXT, [scheme.value for scheme in schemes for _ in evaluation.regions], "Scheme"),
        Column("region", TEXT, evaluation.regions * len(schemes), "Region"),
        Column("tweets", INTEGER, np.tile(evaluation.judged, len(schemes)), "Tweets scored"),
        Column("local", INTEGER, np.tile(evaluation.local, len(schemes)), "Local tweets"),
        *(
            Column(name, REAL, values, label)
            for name, values, label in zip(MEASURES, scores.T, HEADINGS, strict=True)
        ),
    ]
