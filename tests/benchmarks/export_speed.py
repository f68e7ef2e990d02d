"""CPU time and file size of each export format. Usage: export_speed.py TWEETS.csv"""

import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from headless import run, start_qgis


def main(tweets, folder):
    start_qgis()
    imported = run("importtweets", INPUT=tweets, OUTPUT=folder / "imported.gpkg")
    layers = {"OUTPUT": folder / "tweets.gpkg", "EVENTS": folder / "events.gpkg"}
    found = run("findevents", INPUT=imported["OUTPUT"], **layers)
    print(f"{found.layer().featureCount():,} tweets, {found['EVENT_COUNT']:,} events")
    for suffix in ("png", "pdf", "svg", "html"):
        path, start = folder / f"map.{suffix}", time.process_time()
        run("exportmap", INPUT=found["OUTPUT"], EVENTS=found["EVENTS"], OUTPUT=path, TITLE=suffix)
        print(f"{suffix}: {time.process_time() - start:.1f} s, {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
