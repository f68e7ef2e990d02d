"""Below its minimum versions the plugin still loads, and says how to get what is lacking."""

import ast
import os
import subprocess
import sys

import pytest

from support import ROOT
from tweet_atlas.gui.requirements import REQUIREMENTS, Shortfall, explain, shortfalls

NEED = {requirement.name: requirement for requirement in REQUIREMENTS}
LOADING = """
import sys
{before}
from qgis.core import QgsApplication
import tweet_atlas
app = QgsApplication([], False)
QgsApplication.messageLog().messageReceived.connect(lambda text, *_: print(text))
plugin = tweet_atlas.classFactory(None)
plugin.initProcessing()
print("provider:", QgsApplication.processingRegistry().providerById("tweetatlas") is not None)
print("loaded:", *sys.modules, flush=True)
plugin.unload()
"""


def load_plugin(before=""):
    code = LOADING.format(before=before)
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT / "tests", capture_output=True, text=True)
    assert "loaded:" in done.stdout, done.stderr
    return done.stdout


def test_the_plugin_loads_without_a_library_and_with_an_old_one(tmp_path):
    (tmp_path / "scipy").mkdir()
    (tmp_path / "scipy/__init__.py").write_text("__version__ = '1.9.3'")
    printed = load_plugin(f"sys.modules['shapely'] = None; sys.path.insert(0, {os.fspath(tmp_path)!r})")
    assert "shapely 2.0 or later (missing)" in printed
    assert "scipy 1.11 or later (this QGIS has 1.9.3)" in printed
    assert "provider: False" in printed


def test_loading_the_plugin_imports_no_heavy_library():
    printed = load_plugin()
    assert "provider: True" in printed
    assert {"scipy", "pyproj", "matplotlib", "jinja2", "gensim", "dask", "osgeo.gdal"} & set(
        printed.split()
    ) == set()


def test_nothing_is_lacking_here():
    assert shortfalls() == []


@pytest.mark.parametrize(
    ("system", "found", "remedy"),
    [
        (
            "apt",
            {"shapely": None, "python-dateutil": None},
            "sudo apt install python3-shapely python3-dateutil",
        ),
        ("apt", {"shapely": "1.8.5", "scipy": None}, "Ubuntu 24.04"),
        ("dnf", {"scipy": None}, "sudo dnf install python3-scipy"),
        ("pacman", {"jinja2": None, "scipy": None}, "sudo pacman -S python-jinja python-scipy"),
        ("macos", {"Python": "3.9.5", "GDAL": "3.3.2", "shapely": "1.7.1"}, "newest release from qgis.org"),
        (
            "windows",
            {"shapely": None},
            'OSGeo4W Shell, then restart QGIS:\npython -m pip install "shapely>=2.0"',
        ),
        ("conda", {"scipy": None}, '-c conda-forge "scipy>=1.11"'),
    ],
)
def test_each_system_gets_its_own_remedy(system, found, remedy):
    assert remedy in explain([Shortfall(NEED[name], version) for name, version in found.items()], system)


@pytest.mark.parametrize(
    "module",
    ["__init__", "core/__init__", "core/resources", "gui/__init__", "gui/requirements", "gui/stand_in"],
)
def test_what_shows_the_message_is_python_3_9(module):
    assert ast.parse((ROOT / f"{module}.py").read_text(encoding="utf-8"), feature_version=(3, 9)).body


def test_the_minimums_are_stated_and_are_those_that_are_tested():
    about = (ROOT / "metadata.txt").read_text(encoding="utf-8")
    pins = (ROOT / "requirements-oldest.txt").read_text(encoding="utf-8")
    for need in REQUIREMENTS:
        assert f"{need.name} {need.minimum}" in about
        assert need.is_part_of_qgis or f"{need.name}=={need.minimum}." in pins
