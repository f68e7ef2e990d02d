"""Time `importtweets` to a GeoPackage beside ogr2ogr (CSV) or `json.loads` (JSON lines), and its memory.

A CSV file needs the columns lon and lat.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from measuring import peak_bytes, timed

from headless import run, start_qgis
from tweet_atlas.core.importing.load import load_tweets


def parse_lines(source):
    with source.open(encoding="utf-8") as lines:
        for line in lines:
            json.loads(line)


def convert(source, target):
    axes = ["-oo", "X_POSSIBLE_NAMES=lon", "-oo", "Y_POSSIBLE_NAMES=lat", "-a_srs", "EPSG:4326"]
    subprocess.run(["ogr2ogr", *axes, str(target), str(source)], check=True)


def main(source, folder, rounds):
    app = start_qgis()
    # A first, tiny import loads the libraries, whose memory does not grow with the rows.
    (folder / "tiny.csv").write_text("text,lon,lat\n" + "some words,2.1,41.4\n" * 3)
    run("importtweets", INPUT=folder / "tiny.csv", OUTPUT=folder / "tiny.gpkg")
    before, target = peak_bytes(), folder / "out.gpkg"
    rows = run("importtweets", INPUT=source, OUTPUT=target)["READ"]
    print(f"{rows:,} rows, {(peak_bytes() - before) / rows:.0f} bytes of memory a row")
    peer = (
        {"ogr2ogr": lambda: convert(source, target)}
        if source.suffix == ".csv"
        else {"json.loads": lambda: parse_lines(source)}
    )
    jobs = {
        **peer,
        "importtweets": lambda: run("importtweets", INPUT=source, OUTPUT=target),
        "load_tweets": lambda: load_tweets(source),
    }
    times = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            target.unlink(missing_ok=True)
            times[name].append(timed(job)[1:])
    peer_wall, peer_cpu = map(min, zip(*times[next(iter(peer))], strict=True))
    for name, measured in times.items():
        wall, cpu = map(min, zip(*measured, strict=True))
        ratios = f"{wall / peer_wall:.2f}, {cpu / peer_cpu:.2f} by CPU"
        print(f"{name:13} {wall:.2f} s, {cpu:.2f} s of CPU; ratio {ratios}")
    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.file, Path(scratch), options.repeats)
