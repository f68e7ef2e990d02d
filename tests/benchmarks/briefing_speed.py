"""How long following words, editing and briefing take in the real window: briefing_speed.py FILE WORDS..."""

import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from real_window import run_in_window

STEPS = """
from benchmarks.measuring import Pulse, timed
from driving import *

def measure(name, step):
    pulse = Pulse()
    beats = QTimer(interval=10, timeout=pulse.beat)
    beats.start()
    answer, wall, cpu = timed(step)
    beats.stop()
    print(f"{name}: {wall:.2f} s, {cpu:.2f} s of CPU, longest stall {pulse.longest:.2f} s", flush=True)
    return answer

dock = open_dock()
# QGIS draws in the background, and that is not what is measured.
iface.mapCanvas().freeze()
open_file(dock, file)
run(dock, dock.events)
index = dock.events.browser.index
event_id = index.listed.event_id
print(f"{len(event_id):,} tweets; {(event_id > 0).sum():,} in {len(index):,} events")
measure("First edit, a rename", lambda: edit(dock, "Rename", 0, text="Mine"))
measure("Hide the top event, which renumbers all", lambda: edit(dock, "Hide", 0))
measure("Undo", lambda: edit(dock, "Undo"))
click_row(dock.events.browser.events, 0)
measure("Brief", lambda: open_brief(dock.events.browser)).reject()
measure("Open the Words page", lambda: (dock.tabs.setCurrentWidget(dock.words), settle(dock)))
for words in queries:
    print("   ", measure(f"Follow {words}", lambda: follow(dock, words)).summary())
"""

if __name__ == "__main__":
    given = f"file, queries = {str(Path(sys.argv[1]).resolve())!r}, {sys.argv[2:]!r}"
    with tempfile.TemporaryDirectory() as folder:
        done, output = run_in_window(given + STEPS, folder)
    print(output)
    sys.exit(not done)
