"""The Install button, with real pip on a folder of tiny wheels."""

import gc
import os
import sys
import zipfile
from pathlib import Path

import numpy
import pytest
from qgis.PyQt import sip
from qgis.PyQt.QtTest import QTest

from tweet_atlas.core import extras
from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.gui import extras_folder, extras_installer, requirements
from tweet_atlas.gui.widgets.install import InstallBar


def wheel(folder, name, version, needs=(), code=""):
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        archive.writestr(f"{name}.py", f"VERSION = '{version}'\n{code}")
        archive.writestr(
            f"{info}/METADATA",
            f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
            + "".join(f"Requires-Dist: {need}\n" for need in needs),
        )
        archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr(f"{info}/RECORD", "")


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """pip sees this folder and no index. The profile is empty, and tiny_extra is a missing extra."""
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", tmp_path.as_uri())
    monkeypatch.setitem(extras._BY_MODULE, "tiny_extra", extras.Extra("tiny_extra", "tiny_extra", "testing"))
    monkeypatch.setattr(sys, "path", sys.path[:])
    for module in (extras_folder, extras_installer):
        monkeypatch.setattr(module, "extras_folder", lambda: tmp_path / "my prófile")
    yield tmp_path
    for name in ("tiny_extra", "tiny_helper"):
        sys.modules.pop(name, None)


def press_install(cancel=False):
    bar = InstallBar()
    bar.emitted = []
    bar.installed.connect(lambda: bar.emitted.append(True))
    bar.offer("tiny_extra")
    assert not bar.isHidden() and "tiny_extra (testing)" in bar.message.text()
    bar.button.click()
    if cancel:
        bar.button.click()
    while bar._installer.running:
        QTest.qWait(20)
    return bar


def test_an_extra_is_usable_at_once_and_suits_the_numpy_of_qgis(wheels):
    wheel(wheels, "numpy", "99.0")
    wheel(wheels, "tiny_helper", "1.0")
    wheel(wheels, "tiny_extra", "1.0", ["numpy", "tiny_helper"], "import numpy, tiny_helper")
    wheel(wheels, "tiny_extra", "2.0", ["numpy>=99"])
    with pytest.raises(
        TweetAtlasError, match=r'tiny_extra.*Press Install.*pip install --upgrade "tiny_extra"'
    ):
        extras.require("tiny_extra")
    before = sys.path[:]
    bar = press_install()
    assert bar.emitted and bar.isHidden()
    module = extras.require("tiny_extra")
    assert module.VERSION == "1.0" and module.numpy is numpy
    (folder,) = (wheels / "my prófile").iterdir()
    assert sorted(path.name for path in folder.glob("*.py")) == ["tiny_extra.py", "tiny_helper.py"]
    assert sys.path == [*before, str(folder)]
    sys.path[:] = before
    extras_folder.activate()
    extras_folder.activate()
    assert sys.path == [*before, str(folder)]


@pytest.mark.parametrize("fault", ["source only", "does not load", "cancelled"])
def test_a_failure_changes_nothing_and_shows_the_command(wheels, fault):
    if fault == "source only":
        (wheels / "tiny_extra-1.0.tar.gz").touch()
    else:
        wheel(wheels, "tiny_extra", "1.0", code="raise ImportError('built for another machine')")
    before = sys.path[:]
    bar = press_install(cancel=fault == "cancelled")
    reasons = {
        "source only": "Could not find a version",
        "does not load": "another machine",
        "cancelled": "Cancelled",
    }
    assert reasons[fault] in bar.message.text()
    assert not bar.command.isHidden() and bar.command.text().endswith('-m pip install "tiny_extra"')
    assert not bar.emitted and sys.path == before and extras.missing("tiny_extra")
    assert list((wheels / "my prófile").iterdir()) == []


def test_a_python_without_pip_is_told_how_to_get_it(wheels, monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    monkeypatch.setattr(extras_installer, "this_system", lambda: "apt")
    bar = press_install()
    assert "has no pip" in bar.message.text() and "connection" not in bar.message.text()
    assert bar.command.text() == "sudo apt install python3-pip"


def test_closing_the_bar_during_an_installation_leaves_nothing(wheels, monkeypatch):
    errors = []
    monkeypatch.setattr(sys, "excepthook", lambda *error: errors.append(error))
    wheel(wheels, "tiny_extra", "1.0")
    bar = InstallBar()
    bar.offer("tiny_extra")
    bar.button.click()
    sip.delete(bar)
    del bar
    gc.collect()
    assert errors == [] and list((wheels / "my prófile").iterdir()) == []


def test_nothing_is_offered_when_nothing_is_missing(wheels):
    (wheels / "tiny_extra.py").touch()
    sys.path.append(str(wheels))
    bar = InstallBar()
    for modules in (["tiny_extra"], []):
        bar.offer(*modules)
        assert bar.isHidden()


def test_the_folder_belongs_to_one_python():
    assert sys.implementation.cache_tag in extras_folder.extras_folder().name


@pytest.mark.parametrize(
    ("qgis", "prefix", "python"),
    [
        ("OSGeo4W/bin/qgis-bin.exe", "OSGeo4W/apps/Python312", "OSGeo4W/apps/Python312/python.exe"),
        ("QGIS.app/Contents/MacOS/QGIS", "elsewhere", "QGIS.app/Contents/MacOS/bin/python3"),
        ("QGIS.app/Contents/MacOS/QGIS", "elsewhere", "QGIS.app/Contents/MacOS/python"),
        ("usr/bin/qgis", "usr", f"usr/bin/python3.{sys.version_info.minor}"),
        ("usr/bin/qgis", "usr", None),
    ],
)
def test_python_is_found_where_the_executable_is_qgis(tmp_path, qgis, prefix, python):
    for path in (tmp_path / name for name in (qgis, python) if name):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert requirements.find_python(tmp_path / qgis, tmp_path / prefix) == (python and Path(tmp_path, python))
