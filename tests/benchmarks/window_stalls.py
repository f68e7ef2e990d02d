"""How long the real window stalls during each step of a user's job: window_stalls.py TWEETS_FILE.

Steps that QGIS can do alone are repeated with the plugin unloaded, which tells its share from ours.
"""

import sys
import tempfile
import time
from itertools import pairwise, product
from pathlib import Path


class StallTimer:
    """A timer that should fire every 10 ms notes how late it ever is."""

    def __init__(self):
        from qgis.PyQt.QtCore import QTimer

        self.steps, self._ticks = {}, []
        self._timer = QTimer(interval=10, timeout=self._tick)
        self._timer.start()

    def step(self, name, action):
        """Note the action's seconds, its longest stall, and the most processor time in one stall."""
        from driving import pause

        self._ticks.clear()
        pause(50)
        action()
        pause(500)
        stalls = [max(b[n] - a[n] for a, b in pairwise(self._ticks)) for n in (0, 1)]
        self.steps[name] = [self._ticks[-1][0] - self._ticks[0][0], *stalls]

    def _tick(self):
        self._ticks.append((time.perf_counter(), time.thread_time()))


def quarters(tweets):
    """Four regions that meet amid the tweets, since a city alone has no others to be compared with."""
    import numpy as np
    from qgis.core import QgsFeature, QgsFeatureRequest, QgsGeometry, QgsProject, QgsRectangle, QgsVectorLayer

    shapes = [tweet.geometry() for tweet in tweets.getFeatures(QgsFeatureRequest().setLimit(2000))]
    middle = np.median([tuple(shape.asPoint()) for shape in shapes if shape], axis=0)
    layer = QgsVectorLayer("Polygon?crs=EPSG:4326", "Quarters", "memory")
    for corner in product((-180, 180), (-85, 85)):
        quarter = QgsFeature()
        quarter.setGeometry(QgsGeometry.fromRect(QgsRectangle(*middle, *corner)))
        layer.dataProvider().addFeature(quarter)
    return QgsProject.instance().addMapLayer(layer, False)


def use_the_dock(step, dock, path):
    from driving import click, click_row, open_file, pause, run, settle

    events, local = dock.events.browser, dock.local.browser
    step("Open the file", lambda: open_file(dock, path))
    step("Find events", lambda: run(dock, dock.events))
    step("Choose the top event", lambda: click_row(events.events, 0))
    step("Choose the last event", lambda: click_row(events.events, len(events.rows) - 1))
    step("Search", lambda: events.search.setText("e t"))
    step("Show all", lambda: click(events.show_all))
    step("Play back", lambda: (click(events.play), pause(2000), click(events.play)))
    click(dock.events.run_button)
    pause(4000)
    step("Cancel", lambda: (dock.workspace.tasks.cancel(), settle(dock)))
    dock.local.regions.setCurrentText("A polygon layer")
    dock.workspace.inputs.layers["REGIONS"].setLayer(quarters(dock.workspace.tweets()))
    step("Find local tweets", lambda: run(dock, dock.local))
    step("Choose a phrase", lambda: click_row(local.groups, 1))
    step("Choose a region", lambda: click_row(local.groups, 0))


def use_qgis(step, project, settle):
    from driving import iface, new_project
    from qgis.core import QgsProject

    new_project()
    step("Reopen the project", lambda: (iface.addProject(project), settle()))
    for name in ("Events", "Tweets by event", "Local tweets"):
        layer = QgsProject.instance().mapLayersByName(name)[0]
        step(f"Select All: {name}", layer.selectAll)
        step(f"Deselect: {name}", layer.removeSelection)
    step("Close the project", new_project)


def measure(path):
    """Runs inside the window."""
    from driving import open_dock, settle
    from qgis.core import QgsProject
    from qgis.utils import unloadPlugin

    ours, alone = StallTimer(), StallTimer()
    ours.step("Open the dock", open_dock)
    dock = open_dock()
    project = str(Path(tempfile.mkdtemp(), "stalls.qgz"))
    use_the_dock(ours.step, dock, path)
    QgsProject.instance().write(project)
    use_qgis(ours.step, project, lambda: settle(dock))
    unloadPlugin("tweet_atlas")
    use_qgis(alone.step, project, lambda: None)
    headings = ("seconds", "stall", "its CPU", "QGIS alone", "its CPU")
    print(f"{'Step':30}", *(f"{heading:>10}" for heading in headings))
    for name, figures in ours.steps.items():
        print(f"{name:30}", *(f"{figure:10.2f}" for figure in [*figures, *alone.steps.get(name, [])[1:]]))


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
    from real_window import run_in_window

    code = f"from benchmarks.window_stalls import measure; measure({str(Path(sys.argv[1]).resolve())!r})"
    with tempfile.TemporaryDirectory() as folder:
        print(run_in_window(code, folder, timeout=1800)[1])
