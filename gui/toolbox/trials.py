"""What the studies and tuning share: a method, and the setting to start from."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from qgis.core import Qgis, QgsProcessingParameterEnum

from ...core.checking.settings import VARIED, Method
from ...core.events.settings import ScanSettings
from ...core.progress import Progress
from ...core.tweets import Tweets
from .checking import CheckingAlgorithm
from .run import Run

if TYPE_CHECKING:
    from ...core.reports.measures import Truth, Verdicts


class TrialAlgorithm(CheckingAlgorithm):
    """Runs either finder many times, from a starting setting."""

    def add_start(self) -> None:
        self.add_source()
        self.add_truth()
        self.add_tweet_fields("text", "time", "user")
        self.add(
            QgsProcessingParameterEnum("METHOD", "Method", [method.value for method in Method], False, 0),
            "Find events, or Tweet-SCAN as published.",
        )
        known: tuple[str, ...] = ()
        for method in Method:
            self.add_settings(method.settings, leave_out=known)
            known += tuple(name for name, _, _ in method.settings.described())
        flags = Qgis.ProcessingParameterFlag
        for name in dict.fromkeys(known):
            parameter = self.parameterDefinition(name.upper())
            users = [method for method in Method if hasattr(method.settings, name)]
            if name in VARIED:
                parameter.setDefaultValue(None)
                parameter.setFlags(parameter.flags() | flags.Optional)
                parameter.setHelp(f"{parameter.help()} Left empty, the method's default.")
            elif len(users) == 1:
                parameter.setFlags(parameter.flags() | flags.Advanced)
                parameter.setHelp(f'{parameter.help()} For the method "{users[0].value}" only.')

    def read_start(self, run: Run, progress: Progress) -> tuple[Tweets, Truth, Verdicts | None, ScanSettings]:
        run.used["METHOD"] = self.parameterAsEnum(run.parameters, "METHOD", run.context)
        kind = list(Method)[run.used["METHOD"]].settings
        for name in VARIED:
            if not run.text(name.upper()):
                run.parameters[name.upper()] = getattr(kind(), name)
        start = run.settings(kind)
        tweets, rows = run.tweets(progress.part(0, 0.8), [*self.truth_fields(run), *self.verdict_fields(run)])
        truth, verdicts = self.read_truth(run, rows, progress.part(0.8, 1)), self.read_verdicts(run, rows)
        return tweets, truth, verdicts, start


def analysed(tweets: Tweets, truth: Truth, verdicts: Verdicts | None) -> list[np.ndarray | None]:
    """The columns that trials rest on, for a report's checksum."""
    judged = [] if verdicts is None else [verdicts.given, verdicts.against]
    return [tweets.lon, tweets.lat, tweets.time, tweets.text, tweets.user, truth.rows, truth.tag, *judged]
