"""Runs the tests in tests/window inside the real QGIS window."""

import shutil

import pytest
from real_window import TESTS, run_in_window


@pytest.mark.skipif(not (shutil.which("xvfb-run") and shutil.which("qgis")), reason="needs xvfb-run and qgis")
def test_the_real_window(tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    options = [str(TESTS / "window"), "-p", "no:cacheprovider", "-p", "no:faulthandler", "--capture=no"]
    options.append(f"--basetemp={tmp_path / 'work'}")
    passed, output = run_in_window(f"import pytest; raise SystemExit(pytest.main({options!r}))", tmp_path)
    print(output)
    assert passed
