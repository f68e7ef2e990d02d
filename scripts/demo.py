"""Analyse the synthetic sample into a folder, and open the result if there is a display: demo.py FOLDER."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from install import install
from make_zip import make_zip
from qgis.core import QgsCoordinateReferenceSystem, QgsProject, QgsReferencedRectangle, QgsVectorLayer

from headless import run, start_qgis
from tweet_atlas.core.sample import write_sample


def analyse(folder: Path) -> Path:
    """Write the layers, the maps and a project that shows them."""
    write_sample(folder / "synthetic.csv")
    tweets = run("importtweets", INPUT=folder / "synthetic.csv", OUTPUT=folder / "synthetic.gpkg")["OUTPUT"]
    titles = {"OUTPUT": "Tweets by event", "LANDMARKS": "Landmarks", "EVENTS": "Events"}
    files = {name: folder / f"{title.lower().replace(' ', '_')}.gpkg" for name, title in titles.items()}
    found = run("findevents", INPUT=tweets, **files)
    print(found.log)
    for event in found.rows("EVENTS"):
        print(f"{event['event_id']:>3}  {event['label']} ({event['tweets']} tweets)")

    project = QgsProject.instance()
    project.setFileName(str(folder / "demo.qgz"))
    layers = {name: QgsVectorLayer(found[name], title) for name, title in titles.items()}
    for layer in layers.values():
        project.addMapLayer(layer)
    for name in ("map.png", "map.html"):
        run("exportmap", INPUT=layers["OUTPUT"], EVENTS=layers["EVENTS"], OUTPUT=folder / name)
    events = layers["EVENTS"]
    project.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    project.viewSettings().setDefaultViewExtent(
        QgsReferencedRectangle(events.extent().scaled(1.4), events.crs())
    )
    project.write()
    project.clear()
    return folder / "demo.qgz"


def main(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    # A profile of its own leaves the user's untouched.
    os.environ["QGIS_CUSTOM_CONFIG_PATH"] = str(folder / "qgis")
    start_qgis()
    project = analyse(folder)
    print(f"The layers, map.png, map.html and demo.qgz are in {folder}", flush=True)
    if os.environ.get("QT_QPA_PLATFORM") != "offscreen":
        make_zip(folder / "tweet_atlas.zip")
        # Offline, a new profile would greet the user with a failed font download.
        install(folder / "tweet_atlas.zip", "default", {"fonts/downloadMissingFonts": False})
        subprocess.Popen(
            ["qgis", "--noversioncheck", "--profiles-path", folder / "qgis", project],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
