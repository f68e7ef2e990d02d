"""What every algorithm shares: help, parameter builders, input snapshots and error reporting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingUtils,
)
from qgis.PyQt.QtGui import QIcon

from ...core.errors import Cancelled, TweetAtlasError
from ...core.resources import ICON, RESOURCES
from ...core.settings import Settings
from ..layers.crs import own_crs_cache
from .run import Run
from .setting_parameters import parameter_for

if TYPE_CHECKING:
    from ..layers.reading.source import Source

POINTS = Qgis.ProcessingSourceType.VectorPoint
POLYGONS = Qgis.ProcessingSourceType.VectorPolygon
TABLE = Qgis.ProcessingSourceType.Vector

_FIELD_LABELS = {"text": "Text field", "time": "Time field", "user": "Author field", "id": "Tweet id field"}


class Algorithm(QgsProcessingAlgorithm):
    """A subclass names itself, adds parameters in `define` and works in `execute`.

    Its help is resources/help/<NAME>.html. QGIS loads every algorithm's module as it starts, so the
    analysis is imported in `execute`.
    """

    NAME: ClassVar[str]
    TITLE: ClassVar[str]
    GROUP: ClassVar[str]
    _files_to_load: Sequence[str] = ()

    def define(self) -> None:
        raise NotImplementedError

    def execute(self, run: Run) -> dict[str, Any]:
        """Do the work on a background thread. Returns the outputs that are neither layers nor files."""
        raise NotImplementedError

    def add(
        self, parameter: QgsProcessingParameterDefinition, help: str = "", advanced: bool = False
    ) -> None:
        parameter.setHelp(help)
        if advanced:
            parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
        self.addParameter(parameter)

    def add_source(
        self,
        name: str = "INPUT",
        label: str = "Tweets",
        kind: Any = POINTS,
        optional: bool = False,
        help: str = "",
    ) -> None:
        self.add(QgsProcessingParameterFeatureSource(name, label, [kind], optional=optional), help)

    def add_field(
        self, name: str, label: str, of: str = "INPUT", optional: bool = True, help: str = ""
    ) -> None:
        self.add(
            QgsProcessingParameterField(name, label, parentLayerParameterName=of, optional=optional), help
        )

    def add_tweet_fields(self, *roles: str) -> None:
        """TEXT_FIELD, TIME_FIELD, USER_FIELD and ID_FIELD, for the roles "text", "time", "user" and "id"."""
        for role in roles:
            self.add_field(f"{role.upper()}_FIELD", _FIELD_LABELS[role], help="Detected when left empty.")

    def add_settings(self, settings: type[Settings], leave_out: tuple[str, ...] = ()) -> None:
        for name, default, about in settings.described():
            if name not in leave_out:
                self.add(parameter_for(name.upper(), default, about), about.help, about.advanced)

    def add_sink(self, name: str, label: str, kind: Any = TABLE, optional: bool = False) -> None:
        self.add(
            QgsProcessingParameterFeatureSink(name, label, kind, optional=optional, createByDefault=True)
        )

    def add_numbers(self, **labels: str) -> None:
        for name, label in labels.items():
            self.addOutput(QgsProcessingOutputNumber(name, label))

    def name(self) -> str:
        return self.NAME

    def displayName(self) -> str:
        return self.TITLE

    def group(self) -> str:
        return self.GROUP

    def groupId(self) -> str:
        return self.GROUP.lower().replace(" ", "")

    def icon(self) -> QIcon:
        return QIcon(str(ICON))

    def shortHelpString(self) -> str:
        return " ".join((RESOURCES / "help" / f"{self.NAME}.html").read_text(encoding="utf-8").split())

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, configuration: dict[str, Any] | None = None) -> None:
        self.define()

    def prepareAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> bool:
        # This runs on the main thread, the only place where layers may be touched.
        self._sources = {
            definition.name(): self._snapshot(parameters, definition.name(), context)
            for definition in self.parameterDefinitions()
            if isinstance(definition, QgsProcessingParameterFeatureSource)
            and parameters.get(definition.name()) not in (None, "")
        }
        return True

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        sources, self._sources = self._sources, {}
        try:
            with (
                own_crs_cache(),
                Run(self, parameters, context, feedback or QgsProcessingFeedback(), sources) as run,
            ):
                results = self.execute(run)
                run.progress.report(1)
                self._files_to_load = run.outputs.files_to_load
                return {**results, **run.commit()}
        except Cancelled:
            message = "Cancelled. Nothing was written."
        except TweetAtlasError as error:
            message = str(error)
        except MemoryError:
            message = "The run is out of memory. Filter the tweets to a shorter time or a smaller area."
        except OSError as error:
            message = f"A file could not be read or written: {error}"
        # Raised out here, the exception holds no frames, and so none of the run's memory.
        raise QgsProcessingException(message)

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        # Processing opens a result file without the style that is stored in it.
        for uri in self._files_to_load:
            if (layer := QgsProcessingUtils.mapLayerFromString(uri, context)) is not None:
                layer.loadDefaultStyle()
        return {}

    def _snapshot(self, parameters: dict[str, Any], name: str, context: QgsProcessingContext) -> Source:
        from ..layers.reading.source import Source

        value = parameters[name]
        choice = value if isinstance(value, QgsProcessingFeatureSourceDefinition) else None
        layer = self.parameterAsVectorLayer({name: choice.source if choice else value}, name, context)
        if layer is None or not layer.isValid():
            raise QgsProcessingException(self.invalidSourceError(parameters, name))
        try:
            return Source(layer, choice, self.createExpressionContext(parameters, context))
        except TweetAtlasError as error:
            raise QgsProcessingException(str(error)) from None
