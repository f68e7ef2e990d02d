"""How long the real window stalls during each step of a user's job: window_stalls.py TWEETS_FILE."""

import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path


def measure(path):
    """Runs inside the window. A timer that should fire every 10 ms notes how late it ever is."""
    from driving import click, click_row, iface, new_project, open_dock, open_file, pause, run, settle
    from qgis.core import QgsProject
    from qgis.PyQt.QtCore import QTimer

    ticks = []
    timer = QTimer(interval=10, timeout=lambda: ticks.append((time.perf_counter(), time.thread_time())))
    timer.start()

    def step(name, action):
        ticks.clear()
        pause(50)
        action()
        pause(500)
        wall, own = (max(b[n] - a[n] for a, b in pairwise(ticks)) for n in (0, 1))
        print(f"{name:28}{ticks[-1][0] - ticks[0][0]:8.1f}{wall:10.2f}{own:12.2f}", flush=True)

    def cancel():
        click(dock.events.run_button)
        pause(4000)
        step("Cancel", lambda: (dock.workspace.tasks.cancel(), settle(dock)))

    dock = open_dock()
    events, local = dock.events.browser, dock.local.browser
    project = str(Path(tempfile.mkdtemp(), "stalls.qgz"))
    print(f"{'Step':28}{'seconds':>8}{'stall':>10}{'its CPU':>12}")
    step("Open the file", lambda: open_file(dock, path))
    step("Find events", lambda: run(dock, dock.events))
    print(f"({len(events.index):,} events)")
    step("Choose the top event", lambda: click_row(events.events, 0))
    step("Choose the last event", lambda: click_row(events.events, len(events.rows) - 1))
    step("Search", lambda: events.search.setText("e t"))
    step("Show all", lambda: click(events.show_all))
    step("Select every event", events.layer("EVENTS").selectAll)
    step("Select every tweet", events.layer("OUTPUT").selectAll)
    click(events.show_all)
    step("Play back", lambda: (click(events.play), pause(2000), click(events.play)))
    cancel()
    step("Find local tweets", lambda: run(dock, dock.local))
    if local.index is not None:
        step("Choose a phrase", lambda: click_row(local.groups, 1))
        step("Choose a region", lambda: click_row(local.groups, 0))
    QgsProject.instance().write(project)
    step("Close the project", new_project)
    step("Reopen the project", lambda: (iface.addProject(project), settle(dock)))


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
    from real_window import run_in_window

    code = f"from benchmarks.window_stalls import measure; measure({str(Path(sys.argv[1]).resolve())!r})"
    with tempfile.TemporaryDirectory() as folder:
        print(run_in_window(code, folder, timeout=1800)[1])
