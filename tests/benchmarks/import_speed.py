"""Time `importtweets` beside ogr2ogr on one CSV, both to a GeoPackage, and measure its memory.

Usage: scripts/run python tests/benchmarks/import_speed.py FILE.csv   (with columns lon and lat)
"""

import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from measuring import peak_bytes, timed

from headless import run, start_qgis


def main(source, folder):
    app = start_qgis()
    # A first, tiny import loads the libraries, whose memory does not grow with the rows.
    (folder / "tiny.csv").write_text("text,lon,lat\n" + "some words,2.1,41.4\n" * 3)
    run("importtweets", INPUT=folder / "tiny.csv", OUTPUT=folder / "tiny.gpkg")
    before = peak_bytes()
    results, wall, cpu = timed(lambda: run("importtweets", INPUT=source, OUTPUT=folder / "ours.gpkg"))
    grown = peak_bytes() - before
    axes = ["-oo", "X_POSSIBLE_NAMES=lon", "-oo", "Y_POSSIBLE_NAMES=lat", "-a_srs", "EPSG:4326"]
    command = ["ogr2ogr", *axes, str(folder / "peer.gpkg"), str(source)]
    _, peer_wall, peer_cpu = timed(lambda: subprocess.run(command, check=True))
    print(f"rows          {results['READ']:,}")
    print(f"importtweets  {wall:.1f} s ({cpu:.1f} s of CPU)")
    print(f"ogr2ogr       {peer_wall:.1f} s ({peer_cpu:.1f} s of CPU)")
    print(f"time ratio    {wall / peer_wall:.2f} ({cpu / peer_cpu:.2f} by CPU); target at most 4")
    print(f"memory        {grown / results['READ']:.0f} bytes a row; target at most 200 at a million rows")
    return app


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
