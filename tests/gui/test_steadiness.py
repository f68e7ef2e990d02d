"""Another locale, and many tasks in one QGIS."""

import gc
import os
import subprocess
import sys
import time

import psutil
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
)
from qgis.PyQt.QtCore import QEvent

from headless import Log, run
from layers import crowd, point_layer
from support import ROOT


def test_another_locale_and_time_zone_change_nothing(tmp_path):
    # A time without a zone, which Qt would read as local.
    rows = "".join(f"2.17,41.39,2015-07-22 21:{20 + n}:00,u{n}\n" for n in range(12))
    (tmp_path / "naive.csv").write_text("x,y,time,user\n" + rows)
    script = """
import sys
from headless import run, start_qgis
from layers import START, saved, scan
from qgis.core import QgsVectorLayer
start_qgis()
text = QgsVectorLayer(f"file://{sys.argv[1]}/naive.csv?xField=x&yField=y&crs=EPSG:4326", "t", "delimitedtext")
package = run("native:savefeatures", INPUT=text, OUTPUT=f"{sys.argv[1]}/naive.gpkg")["OUTPUT"]
for layer in (text, package):
    print(scan(layer).rows("EVENTS")[0]["start"].toSecsSinceEpoch() - START, flush=True)
"""
    settings = {"TZ": "Asia/Kathmandu", "LC_ALL": "tr_TR.UTF-8"}
    done = subprocess.run(
        [sys.executable, "-c", script, tmp_path],
        cwd=ROOT / "tests",
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert done.stdout.split() == ["0", "0"], done.stderr


def run_tasks(layer, count, folder):
    """Run tasks all at once, half of them to files, and return each one's number of events."""
    counts, kept = [], []
    for number in range(count):
        name = ("tweetscan", "findevents")[number % 2]
        target = str(folder / f"{number}.gpkg") if number % 4 < 2 else "TEMPORARY_OUTPUT"
        parameters = {"INPUT": layer, "EPS_TEXT": 1, "OUTPUT": target, "EVENTS": "TEMPORARY_OUTPUT"}
        context, log = QgsProcessingContext(), Log()
        task = QgsProcessingAlgRunnerTask(
            QgsApplication.processingRegistry().algorithmById(f"tweetatlas:{name}"), parameters, context, log
        )
        task.executed.connect(
            lambda ok, results, log=log: counts.append(results["EVENT_COUNT"] if ok else log.errors)
        )
        kept.append((task, context, log))
        QgsApplication.taskManager().addTask(task)
    deadline = time.monotonic() + 120
    while (len(counts) < count or QgsApplication.taskManager().count()) and time.monotonic() < deadline:
        QgsApplication.processEvents()
        QgsApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.002)
    return counts


def test_two_hundred_tasks_some_at_once_neither_crash_nor_grow(tmp_path):
    to_utm = {"TARGET_CRS": "EPSG:32631", "OUTPUT": tmp_path / "utm.gpkg"}
    layer = run("native:reprojectlayer", INPUT=point_layer(crowd(200)), **to_utm).layer()
    memory = []
    for rounds in (15, 35):
        for _ in range(rounds):
            assert run_tasks(layer, 4, tmp_path) == [1] * 4
        gc.collect()
        memory.append(psutil.Process().memory_info().rss)
    assert memory[1] - memory[0] < 30 * 2**20
