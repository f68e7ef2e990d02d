"""What the algorithms that check, study and tune the event finders share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterString,
)

from ...core.errors import TweetAtlasError
from ...core.progress import Progress
from ..layers.writing.columns import INTEGER, REAL, TEXT, Column
from .base import TABLE, Algorithm
from .run import Run

if TYPE_CHECKING:
    from ...core.reports.measures import Truth, Verdicts
    from ...core.reports.report import Report
    from ..layers.reading.values import Rows


from typing import TYPE_CHECKING

from qgis.core import Qgis

from ...core.checking.settings import VARIED, Method
from ...core.events.settings import ScanSettings
from ...core.tweets import Tweets

if TYPE_CHECKING:
    from ...core.reports.measures import Truth, Verdicts

_KINDS = {"f": REAL, "O": TEXT}


class CheckingAlgorithm(Algorithm):
    """A subclass works in `check`. The warnings of its run are repeated in its report."""

    GROUP = "Choosing and checking"

    def check(self, run: Run) -> dict[str, Any]:
        raise NotImplementedError

    def execute(self, run: Run) -> dict[str, Any]:
        warnings: list[str] = []
        log = run.progress.warn

        def warn(text: str) -> None:
            warnings.append(text)
            log(text)

        self._warnings, run.progress = warnings, replace(run.progress, warn=warn)
        # Processing would read a list that a script gives for a text parameter as no text at all.
        run.parameters = {
            name: ", ".join(map(str, value))
            if isinstance(value, list)
            and isinstance(self.parameterDefinition(name), QgsProcessingParameterString)
            else value
            for name, value in run.parameters.items()
        }
        return self.check(run)

    def add_truth(self) -> None:
        self.add_field(
            "TRUTH_FIELD",
            "Field with the tagged event",
            help="An event's name for its tweets, empty for the rest.",
        )
        self.add_source(
            "TRUTH_TABLE",
            "Or a table of tweet ids and events",
            TABLE,
            optional=True,
            help="Tweets that it does not list are untagged.",
        )
        for name, label in (
            ("TRUTH_ID_FIELD", "Its tweet id field"),
            ("TRUTH_EVENT_FIELD", "Its event field"),
        ):
            self.add_field(name, label, of="TRUTH_TABLE", help="Detected when left empty.")
        self.add_tweet_fields("id")
        self.add_field(
            "VERDICT_FIELD",
            "Field with a verdict",
            help='Tells false events: "not_event" for a tweet judged to be in no real event, any other word '
            "for one that is, and empty for one not judged. Left empty, "
            'a field "verdict" is used if it has "not_event".',
        )

    def add_report(self, name: str = "REPORT", label: str = "Report", more_formats: str = "") -> None:
        formats = "HTML files (*.html)" + more_formats
        self.add(
            QgsProcessingParameterFileDestination(name, label, formats, optional=True, createByDefault=True)
        )

    def truth_fields(self, run: Run) -> list[str]:
        """The fields of INPUT that `read_truth` needs besides the id."""
        if "TRUTH_TABLE" in run.sources:
            if (
                run.text("TRUTH_FIELD")
                and run.sources["TRUTH_TABLE"].fields.lookupField(run.text("TRUTH_FIELD")) < 0
            ):
                raise TweetAtlasError(
                    "The tagged events come from TRUTH_FIELD or from TRUTH_TABLE. Give only one."
                )
            return []
        field = run.field("TRUTH_FIELD")
        if field is None:
            raise TweetAtlasError(
                "Say which tweets belong to which event: name a field in TRUTH_FIELD, or give a table of "
                "tweet ids in TRUTH_TABLE."
            )
        return [field]

    def read_truth(self, run: Run, rows: Rows, progress: Progress) -> Truth:
        from ...core.checking.tags import clean_tags, join_tags
        from ...core.reports.measures import Truth

        table = run.sources.get("TRUTH_TABLE")
        if table is None:
            tags = rows.columns[run.used["TRUTH_FIELD"]]
        elif "ID_FIELD" not in run.used:
            raise TweetAtlasError("TRUTH_TABLE is joined by tweet id. Name the tweets' id field in ID_FIELD.")
        else:
            run.used["TRUTH_TABLE"] = table.name
            tags = join_tags(
                rows.columns[run.used["ID_FIELD"]],
                table.read(table.fields.names(), progress.part(0, 0.1)).columns,
                run.field("TRUTH_ID_FIELD", "TRUTH_TABLE"),
                run.field("TRUTH_EVENT_FIELD", "TRUTH_TABLE") or run.field("TRUTH_FIELD", "TRUTH_TABLE"),
                progress.part(0.1, 0.6),
            )
        truth = Truth(clean_tags(tags, progress.part(0.6, 0.9)), progress.part(0.9, 1))
        progress.info(f"Tagged: {len(truth.rows):,} tweets in {len(truth.names):,} events.")
        return truth

    def verdict_fields(self, run: Run) -> list[str]:
        """The field of INPUT that `read_verdicts` needs, if there is one."""
        source = run.sources["INPUT"]
        if field := run.field("VERDICT_FIELD"):
            return [field]
        return [source.field("verdict", "VERDICT_FIELD")] if source.fields.lookupField("verdict") >= 0 else []

    def read_verdicts(self, run: Run, rows: Rows) -> Verdicts | None:
        from ...core.reports.measures import Verdicts

        for field in self.verdict_fields(run):
            verdicts = Verdicts(rows.columns[field])
            # A field of that name may hold something else, and would then call every event real.
            if run.text("VERDICT_FIELD") or verdicts.against.any():
                run.used["VERDICT_FIELD"] = field
                return verdicts
        return None

    def write_table(self, run: Run, name: str, table: Mapping[str, np.ndarray], progress: Progress) -> None:
        from ...core.checking.reports import HEADINGS

        columns = [
            Column(key, _KINDS.get(values.dtype.kind, INTEGER), values, HEADINGS.get(key, ""))
            for key, values in table.items()
        ]
        run.outputs.write(name, columns, progress)

    def write_report(
        self,
        run: Run,
        report: Report,
        name: str = "REPORT",
        made_by: Mapping[str, Any] | None = None,
        analysed: Sequence[np.ndarray | None] = (),
    ) -> None:
        """`made_by` has the labelled parameters behind the input, to list before this run's own.

        `analysed` are the columns that the result rests on. Their checksum, unlike a file's, follows
        filters, selections and unsaved edits.
        """
        from ...core.reports.report import file_checksum, values_checksum

        inputs: dict[str, Any] = {}
        for parameter, source in run.sources.items():
            inputs[f"Layer · {parameter}"] = source.name
            for path in (table.path for table in source.tables if table.path.is_file()):
                inputs[f"SHA-256 of the file {path.name}"] = file_checksum(path, run.progress)
        if columns := [column for column in analysed if column is not None]:
            inputs["Rows analysed"] = len(columns[0])
            inputs["SHA-256 of the values analysed"] = values_checksum(columns, run.progress)
        parameters = {**(made_by or {}), **labelled(self, run.used)}
        subtitle = f"Layer: {run.sources['INPUT'].name}"
        replace(
            report, subtitle=subtitle, inputs=inputs, parameters=parameters, warnings=self._warnings
        ).write(run.outputs.file(name), run.progress)


def labelled(algorithm: QgsProcessingAlgorithm, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters that have a value, under their labels, with enums as words."""
    shown = {}
    for name, value in parameters.items():
        definition = algorithm.parameterDefinition(name)
        if isinstance(definition, QgsProcessingParameterEnum):
            value = dict(enumerate(definition.options())).get(value, value)
        if value != "":
            shown[f"{definition.description()} · {name}" if definition else name] = value
    return shown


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
