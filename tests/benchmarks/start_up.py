"""The plugin's share of the time that qgis_process takes to start: start_up.py [PLUGIN_FOLDER]."""

import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

REPEATS = 5


def cpu_seconds(environment, *arguments):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(["qgis_process", *arguments], env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(plugin):
    with TemporaryDirectory() as folder:
        Path(folder, "plugins").mkdir()
        Path(folder, "plugins", "atlas").symlink_to(plugin)
        # As on a user's machine, Python keeps what it has compiled.
        shared = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}
        shared["QGIS_PLUGINPATH"] = f"{folder}/plugins"
        without, enabled = (
            shared | {"QGIS_CUSTOM_CONFIG_PATH": f"{folder}/{name}"} for name in ("off", "on")
        )
        cpu_seconds(enabled, "plugins", "enable", "atlas")
        runs = [
            [cpu_seconds(each, "help", "native:buffer") for each in (without, enabled)]
            for _ in range(REPEATS)
        ]
    bare, loaded = map(min, zip(*runs, strict=True))
    print(
        f"Without the plugin {bare:.2f} s of CPU, with it {loaded:.2f} s: a share of {1 - bare / loaded:.0%}"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else Path(__file__).parents[2]).resolve())
