"""`studyevents`: the paper's studies of each parameter."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingParameterEnum, QgsProcessingParameterString

from ...core.checking.settings import Study
from .checking import TrialAlgorithm, analysed
from .run import Run


class StudyEventsAlgorithm(TrialAlgorithm):
    NAME = "studyevents"
    TITLE = "Study event parameters"

    def define(self) -> None:
        self.add_start()
        names = [kind.value for kind in Study]
        self.add(QgsProcessingParameterEnum("STUDIES", "Studies", names, True, list(range(len(names)))))
        for name, label in (("EVENT_A", "First of two events"), ("EVENT_B", "Second of two events")):
            self.add(
                QgsProcessingParameterString(name, label, optional=True),
                "A tagged event's name. Left empty, the nearest in space and time to the other.",
            )
        self.add_report()
        self.add_sink("TRIALS", "Settings studied", optional=True)
        self.add_sink("DISTANCES", "Text distances of two events", optional=True)

    def check(self, run: Run) -> dict[str, Any]:
        from ...core.checking.reports import studies_report
        from ...core.checking.studies import study

        progress = run.progress
        tweets, truth, verdicts, start = self.read_start(run, progress.part(0, 0.05))
        which = [list(Study)[at] for at in self.parameterAsEnums(run.parameters, "STUDIES", run.context)]
        events = run.text("EVENT_A"), run.text("EVENT_B")
        studies = study(tweets, truth, start, which, events, progress.part(0.05, 0.93), verdicts)
        self.write_table(run, "TRIALS", studies.trials, progress.part(0.93, 0.94))
        if studies.pair is not None:
            run.used["EVENT_A"], run.used["EVENT_B"] = studies.pair.names
            self.write_table(run, "DISTANCES", studies.pair.table(), progress.part(0.94, 0.95))
        if run.outputs.wants("REPORT"):
            self.write_report(run, studies_report(studies), analysed=analysed(tweets, truth, verdicts))
        return {}
