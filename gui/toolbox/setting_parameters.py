"""A setting as a Processing parameter, and back. The type of its default decides both."""

from __future__ import annotations

from enum import Enum
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterCrs,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)

from ...core.errors import TweetAtlasError
from ...core.settings import Description


def parameter_for(name: str, default: Any, about: Description) -> QgsProcessingParameterDefinition:
    notes = ", ".join(note for note in (about.symbol, about.unit) if note)
    label = f"{about.label} ({notes})" if notes else about.label
    if isinstance(default, Enum):
        choices = list(type(default))
        return QgsProcessingParameterEnum(
            name, label, [c.value for c in choices], False, choices.index(default)
        )
    if isinstance(default, bool):
        return QgsProcessingParameterBoolean(name, label, default)
    if name.endswith("_CRS"):
        return QgsProcessingParameterCrs(name, label, optional=True)
    if isinstance(default, str):
        return QgsProcessingParameterString(name, label, default or None, optional=True)
    kinds = Qgis.ProcessingNumberParameterType
    number = QgsProcessingParameterNumber(
        name, label, kinds.Integer if isinstance(default, int) else kinds.Double, default
    )
    if about.minimum is not None:
        number.setMinimum(about.minimum)
    if about.maximum is not None:
        number.setMaximum(about.maximum)
    return number


def setting_from(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    context: QgsProcessingContext,
    name: str,
    default: Any,
) -> Any:
    arguments = parameters, name, context
    if isinstance(default, Enum):
        return list(type(default))[algorithm.parameterAsEnum(*arguments)]
    if isinstance(default, bool):
        return algorithm.parameterAsBoolean(*arguments)
    if name.endswith("_CRS"):
        from ..layers.reading.source import crs_text

        crs = algorithm.parameterAsCrs(*arguments)
        if not crs.isValid() and isinstance(parameters.get(name), str) and parameters[name]:
            raise TweetAtlasError(f'{name} is "{parameters[name]}", which is not a CRS that QGIS knows.')
        return crs_text(crs) if crs.isValid() else ""
    if isinstance(default, str):
        return algorithm.parameterAsString(*arguments)
    return (
        algorithm.parameterAsInt(*arguments)
        if isinstance(default, int)
        else algorithm.parameterAsDouble(*arguments)
    )
