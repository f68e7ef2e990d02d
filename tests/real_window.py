"""The real QGIS window, in a fresh profile that installs the plugin from its zip and contacts no host."""

import os
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parent

_SETTINGS = r"""
[PythonPlugins]
processing=true
db_manager=false
MetaSearch=false
grassprovider=false
[app]
askToSaveMemoryLayers=false
fontPointSize=9
[qgis]
checkVersion=false
[core]
httpsfeedqgisorg\disabled=true
[fonts]
downloadMissingFonts=false
[plugins]
automatically-check-for-updates=false
[plugin-manager]
automatically-check-for-updates=false
[UI]
UITheme={theme}
"""
_START = """
import faulthandler, sys, traceback
from qgis.PyQt.QtCore import QTimer
from qgis.utils import iface

def main():
    sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
    faulthandler.enable()
    faulthandler.dump_traceback_later({timeout}, exit=True)
    sys.path[:0] = [{tests!r}, {tests!r} + "/window"]
    try:
        import driving
        driving.fit_window(*{size})
        driving.install_from_zip({archive!r})
        exec({code!r}, {{"__name__": "in_window"}})
        status = 0
    except SystemExit as end:
        status = int(end.code or 0)
    except BaseException:
        traceback.print_exc()
        status = 1
    print("status", status, flush=True)
    from qgis.core import QgsProject
    QgsProject.instance().setDirty(False)
    iface.actionExit().trigger()

QTimer.singleShot(0, main)
"""


def run_in_window(code, folder, size=(1366, 768), scale=1, theme="default", timeout=600):
    """Run Python in the window and close QGIS. Returns whether both went well, and what was printed."""
    profile = Path(folder, "profiles", "default")
    (profile / "QGIS").mkdir(parents=True)
    for version in (3, 4):
        (profile / "QGIS" / f"QGIS{version}.ini").write_text(_SETTINGS.format(theme=theme))
    archive, script = Path(folder, "tweet_atlas.zip"), Path(folder, "start.py")
    subprocess.run([sys.executable, TESTS.parent / "scripts" / "make_zip.py", archive], check=True)
    script.write_text(
        _START.format(tests=str(TESTS), archive=str(archive), code=code, size=size, timeout=timeout),
        encoding="utf-8",
    )
    command = ["xvfb-run", "-a", "-s", f"-screen 0 {size[0] * scale}x{size[1] * scale}x24 -dpi 96"]
    command += ["qgis", "--noversioncheck", "--nologo", "--profiles-path", folder, "--code", script]
    settings = {"QT_SCALE_FACTOR": str(scale), "QT_QPA_PLATFORM": "xcb"}
    # QGIS marks layers under the temporary folder, where the profile is, as about to be lost.
    settings["TMPDIR"] = str(Path(folder, "temporary"))
    Path(settings["TMPDIR"]).mkdir()
    # The trash is under this one.
    settings["XDG_DATA_HOME"] = str(folder)
    # The checkout must not stand in for the installed plugin.
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    settings["PYTHONPATH"] = os.pathsep.join(path for path in paths if not Path(path, "tweet_atlas").exists())
    inherited = {key: value for key, value in os.environ.items() if key != "QGIS_CUSTOM_CONFIG_PATH"}
    ended = subprocess.run(
        command, env=inherited | settings, capture_output=True, text=True, errors="replace"
    )
    output = f"{ended.stdout}\n{ended.stderr}\nQGIS ended with {ended.returncode}"
    return ended.returncode == 0 and "status 0" in ended.stdout, output
