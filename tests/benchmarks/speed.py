"""Time the event finders beside their peers: speed.py --help.

Inputs come from make_city.py, which sits beside the real data's folder, and from the real files.
"""

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import dbscan
import numpy as np
from qgis.core import Qgis, QgsFeatureRequest, QgsVectorLayer
from sklearn.cluster import DBSCAN

from headless import run, start_qgis
from support import DATA
from tweet_atlas.core.events.engine.clustering import cluster
from tweet_atlas.core.events.engine.neighbours import Neighbours
from tweet_atlas.core.progress import SILENT
from tweet_atlas.core.projection import to_metres
from tweet_atlas.gui.layers.reading.source import Source
from tweet_atlas.gui.layers.reading.tweets import read_tweets

MAKE_CITY = DATA.parent / "make_city.py"
METRES, SECONDS, MIN_TWEETS = 250, 3600, 10
REAL_FILES = {"nyc_july.csv": "EPSG:32618", "nl_march.csv": "EPSG:3035"}
CITY_CRS = "EPSG:32631"
# QGIS's ST-DBSCAN takes many minutes past this size.
QUICK_PEER_LIMIT = 200_000
# From a memory layer to memory layers, from a GeoPackage to memory layers, and from one to GeoPackages.
LAYERS = {"memory": "memory", "mixed": "GeoPackage to memory", "files": "GeoPackage"}


def best_time(job):
    """The best of three runs, or of fewer once ten seconds have passed."""
    times = []
    while len(times) < 3 and sum(times) < 10:
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
        del result
    return min(times)


def row(name, job, ours, peer, theirs):
    against = f"{theirs:.2f} | {theirs / ours:.1f}x" if theirs else "not run | "
    print(f"| {name} | {job} | {ours:.2f} | {peer} | {against} |", flush=True)


def time_algorithm(name, source, files, folder, **parameters):
    """`files` names the outputs that go to GeoPackages; the others go to memory."""

    def job():
        with tempfile.TemporaryDirectory(dir=folder) as target:
            return run(
                name, INPUT=source, **parameters, **{output: f"{target}/{output}.gpkg" for output in files}
            )

    return best_time(job)


def time_layers(name, layer, folder, kinds, full):
    """The same projected layer in and the same kind of layer out, for us and for QGIS."""
    peer = {"DATETIME_FIELD": "time", "EPS": METRES, "EPS2": SECONDS * 1000, "MIN_SIZE": MIN_TWEETS}
    theirs = None
    for key in kinds:
        kind, source = LAYERS[key], layer.materialize(QgsFeatureRequest()) if key == "memory" else layer
        files = ("OUTPUT", "EVENTS", "LANDMARKS") if key == "files" else ()
        # On a large layer, the peer runs once, on the first kind of layer.
        if layer.featureCount() <= QUICK_PEER_LIMIT or (full and theirs is None):
            theirs = time_algorithm("native:stdbscanclustering", source, files, folder, **peer)
        ours = time_algorithm("tweetscan", source, files, folder, TEXT_MODEL=2)
        row(name, f"`tweetscan` without text, {kind}", ours, "ST-DBSCAN", theirs)
        ours = time_algorithm("findevents", source, files, folder)
        row(name, f"`findevents`, {kind}", ours, "ST-DBSCAN", theirs)
        if files and name in REAL_FILES:
            curves = time_algorithm("kdistance", source, ("CURVES",), folder)
            row(name, f"`findevents`, {kind}", ours, "our `kdistance`", curves)


def time_core(name, layer):
    """Everyone starts from the same unsorted x, y and t."""
    tweets, _ = read_tweets(Source(layer), {"time": "time"}, SILENT)
    tweets = tweets.take(tweets.located)
    points = to_metres(tweets.lon, tweets.lat, layer.crs().authid())

    def job():
        order = np.argsort(tweets.time)
        ordered = points.T.take(order, axis=1).T
        return cluster(Neighbours(ordered, tweets.time[order], METRES, SECONDS), MIN_TWEETS)

    ours = best_time(job)
    scaled = np.column_stack([points / METRES, (tweets.time - tweets.time.min()) / SECONDS])
    peer = DBSCAN(eps=1, min_samples=MIN_TWEETS, metric="chebyshev", n_jobs=-1)
    row(name, "core clustering", ours, "scikit-learn", best_time(lambda: peer.fit(scaled)))
    theirs = best_time(lambda: dbscan.DBSCAN(np.ascontiguousarray(scaled), eps=1, min_samples=MIN_TWEETS))
    row(name, "core clustering", ours, "`dbscan`", theirs)


def prepared(file, crs, folder):
    """A file imported and projected, since ST-DBSCAN measures in the layer's units."""
    imported = run("importtweets", INPUT=file, OUTPUT=folder / f"{file.stem}_imported.gpkg")["OUTPUT"]
    target = folder / f"{file.stem}.gpkg"
    columns, table = "tweet_id,time,user,text", Path(imported).stem
    subprocess.run(["ogr2ogr", "-t_srs", crs, "-select", columns, target, imported, table], check=True)
    return QgsVectorLayer(str(target), file.stem, "ogr")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="run QGIS's ST-DBSCAN on the largest input too")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sizes", type=int, nargs="*", default=[45_000, 200_000, 1_000_000])
    parser.add_argument("--layers", nargs="*", choices=LAYERS, default=list(LAYERS))
    parser.add_argument("--no-real", action="store_true", help="leave out the real files")
    arguments = parser.parse_args()
    if not MAKE_CITY.exists():
        sys.exit(
            f"The benchmark needs {MAKE_CITY} and the real data. Set TWEET_ATLAS_DATA to the data's folder."
        )
    start_qgis()
    print(
        f"QGIS {Qgis.version()}, Python {platform.python_version()}, "
        f"{os.cpu_count()} cores, seed {arguments.seed}\n"
    )
    print("| Input | Job | Ours, s | Peer | Peer, s | Ratio |\n|---|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        inputs = [
            (name, DATA / "events" / name, crs) for name, crs in REAL_FILES.items() if not arguments.no_real
        ]
        for size in arguments.sizes:
            file = folder / f"city{size}.csv"
            subprocess.run([sys.executable, MAKE_CITY, str(size), file, str(arguments.seed)], check=True)
            inputs.append((f"{size:,}", file, CITY_CRS))
        for name, file, crs in inputs:
            layer = prepared(file, crs, folder)
            time_layers(name, layer, folder, arguments.layers, arguments.full)
            time_core(name, layer)


if __name__ == "__main__":
    main()
