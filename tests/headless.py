"""Real QGIS without a window, for tests and benchmarks."""

from functools import cache
from pathlib import Path

from qgis.analysis import QgsNativeAlgorithms
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProject,
    QgsVariantUtils,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QEventLoop

import tweet_atlas

_alive = []


@cache
def start_qgis():
    app = QgsApplication([], True)
    app.initQgis()
    native, plugin = QgsNativeAlgorithms(), tweet_atlas.classFactory(None)
    QgsApplication.processingRegistry().addProvider(native)
    plugin.initProcessing()
    _alive.extend([native, plugin])
    return app


class Log(QgsProcessingFeedback):
    def __init__(self):
        super().__init__(False)
        self.lines, self.errors = [], []

    def pushInfo(self, text):
        self.lines.append(text)

    def pushWarning(self, text):
        self.lines.append(text)

    def reportError(self, text, fatalError=False):
        self.errors.append(text)


class Results(dict):
    """An algorithm's outputs, with its `log` as text."""

    def layer(self, name="OUTPUT"):
        return self.context.getMapLayer(self[name]) or QgsVectorLayer(self[name], name, "ogr")

    def rows(self, name="OUTPUT"):
        """A layer's features as dicts, with None for NULL."""
        layer = self.layer(name)
        return [
            {
                key: None if QgsVariantUtils.isNull(value) else value
                for key, value in zip(layer.fields().names(), feature.attributes(), strict=True)
            }
            for feature in layer.getFeatures()
        ]


def run(name, feedback=None, **parameters):
    """Run an algorithm as processing.run does. Layer outputs that are not named go to memory."""
    return _run(lambda algorithm, *arguments: algorithm.run(*arguments), name, feedback, parameters)


def run_as_task(name, **parameters):
    """Like `run`, but on one of QGIS's pooled threads, as the toolbox and the dock do it."""

    def on_pooled_thread(*arguments):
        task, loop, outcome = QgsProcessingAlgRunnerTask(*arguments), QEventLoop(), []
        task.executed.connect(lambda succeeded, outputs: outcome.extend([outputs, succeeded]))
        task.executed.connect(loop.quit)
        assert not task.isCanceled(), "the task failed to prepare"
        QgsApplication.taskManager().addTask(task)
        loop.exec()
        return outcome

    return _run(on_pooled_thread, name, None, parameters)


def _run(runner, name, feedback, parameters):
    algorithm = name
    if isinstance(name, str):
        algorithm = QgsApplication.processingRegistry().createAlgorithmById(
            name if ":" in name else f"tweetatlas:{name}"
        )
    parameters = {key: str(value) if isinstance(value, Path) else value for key, value in parameters.items()}
    for output in algorithm.destinationParameterDefinitions():
        parameters.setdefault(output.name(), "TEMPORARY_OUTPUT")
    context, feedback = QgsProcessingContext(), feedback or Log()
    context.setProject(QgsProject.instance())
    valid, message = algorithm.checkParameterValues(parameters, context)
    if not valid:
        raise QgsProcessingException(message)
    outputs, succeeded = runner(algorithm, parameters, context, feedback)
    if not succeeded:
        raise QgsProcessingException("\n".join(feedback.errors))
    results = Results(outputs)
    results.context, results.log = context, "\n".join(feedback.lines)
    return results
