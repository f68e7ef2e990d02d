"""Take the docs' pictures of the synthetic sample in the real window: screenshot.py FOLDER."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from real_window import run_in_window

POSE = """
from driving import *
from qgis.PyQt.QtWidgets import QDockWidget

window = iface.mainWindow()
window.findChild(QDockWidget, "Browser").hide()
dock = open_dock()
window.resizeDocks([window.findChild(QDockWidget, "Layers")], [230], Qt.Orientation.Horizontal)
click(dock.data.sample_button)
settle(dock)
run(dock, dock.events)
whole_city = iface.mapCanvas().extent()
click_row(dock.events.browser.events, 0)
iface.mapCanvas().setExtent(whole_city)
QgsProject.instance().layerTreeRoot().findLayer(dock.events.browser.layer("OUTPUT")).setExpanded(True)
screenshot(f"{folder}/workbench.png")

click_row(dock.events.browser.events, int(dock.events.browser.index.matching("blackout", None)[0]))
brief = open_brief(dock.events.browser)
brief.page.pixmap().save(f"{folder}/brief.png")
brief.reject()

follow(dock, "power cut, blackout")
screenshot(f"{folder}/words.png")
"""

if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    target.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        done, output = run_in_window(f"folder = {str(target)!r}\n{POSE}", folder)
    sys.exit(0 if done else output)
