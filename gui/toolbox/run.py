"""One run of an algorithm: its parameters as core's types, its progress and its outputs."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterFile,
)

from ...core.progress import Progress
from ...core.settings import Settings
from .setting_parameters import setting_from

# What reads and writes layers is imported on use, since QGIS loads this module as it starts.
if TYPE_CHECKING:
    from ...core.tweets import Tweets
    from ..layers.reading.source import Source
    from ..layers.reading.values import Rows

SomeSettings = TypeVar("SomeSettings", bound=Settings)


class Run:
    """`sources` has a snapshot for each layer parameter that was given."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
        sources: dict[str, Source],
    ) -> None:
        from ..layers.writing.outputs import Outputs

        self.algorithm, self.parameters, self.context, self.sources = algorithm, parameters, context, sources
        whole = Progress(
            lambda share: feedback.setProgress(100 * share),
            feedback.isCanceled,
            feedback.pushInfo,
            feedback.pushWarning,
        )
        self.progress, self._committing = whole.part(0, 0.95), whole.part(0.95, 1)
        self.outputs = Outputs(algorithm, parameters, context)
        # Fields and settings are noted as they are read, so the record shows what was really used.
        self.used: dict[str, Any] = {}
        self.outputs.record.update(algorithm=algorithm.name(), run=uuid4().hex, parameters=self.used)

    def __enter__(self) -> Run:
        from ..layers.geopackage import DatabaseTable

        inputs = [table for source in self.sources.values() for table in source.tables]
        for definition in self.algorithm.parameterDefinitions():
            if isinstance(definition, QgsProcessingParameterFile) and self.text(definition.name()):
                inputs.append(DatabaseTable(Path(self.text(definition.name()))))
        try:
            self.outputs.reserve(inputs)
        except BaseException:
            self.outputs.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.outputs.close()

    def commit(self) -> dict[str, str]:
        return self.outputs.commit(self._committing)

    def text(self, name: str) -> str:
        return self.algorithm.parameterAsString(self.parameters, name, self.context)

    def field(self, name: str, of: str = "INPUT") -> str | None:
        """The field that a parameter names, checked against its layer; None if it was left empty."""
        if not self.text(name):
            return None
        self.used[name] = self.sources[of].field(self.text(name), name)
        return self.used[name]

    def settings(self, kind: type[SomeSettings]) -> SomeSettings:
        """Settings from the parameters of their names. Those that the algorithm lacks keep their defaults."""
        settings = kind(
            **{
                name: setting_from(self.algorithm, self.parameters, self.context, name.upper(), default)
                for name, default, _ in kind.described()
                if self.algorithm.parameterDefinition(name.upper()) is not None
            }
        )
        self.used.update(settings.as_parameters())
        return settings

    def tweets(self, progress: Progress, also: Sequence[str] = ()) -> tuple[Tweets, Rows]:
        """INPUT as tweets, with the fields of `add_tweet_fields`; and its rows, with the fields in `also`."""
        from ..layers.reading.tweets import find_fields, read_tweets

        source = self.sources["INPUT"]
        parameters = {role: f"{role.upper()}_FIELD" for role in ("text", "time", "user", "id")}
        chosen = {
            role: self.text(name)
            for role, name in parameters.items()
            if self.algorithm.parameterDefinition(name)
        }
        fields = find_fields(source, chosen)
        self.used.update({parameters[role]: name for role, name in fields.items()})
        progress.info("Fields: " + ", ".join(f"{role} = {fields.get(role, '(none)')}" for role in chosen))
        return read_tweets(source, fields, progress, also)
