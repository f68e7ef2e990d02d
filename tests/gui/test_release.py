"""The main job outside the checkout: from the zip, a clone in the plugins folder, and pip install."""

import configparser
import json
import os
import shutil
import subprocess
import sys

import pytest
from qgis.core import QgsApplication, QgsVectorLayer

from support import ROOT, real_data
from tweet_atlas.core import VERSION
from tweet_atlas.core.events.finder import find_events
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.sample import write_sample

CORE_JOB = """
import sys
from tweet_atlas.core.events.finder import find_events
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.resources import RESOURCES
from tweet_atlas.core.sample import write_sample

write_sample("synthetic.csv")
events = find_events(load_tweets("synthetic.csv").tweets).events
print(len(events), RESOURCES.parent.parent.name, any(RESOURCES.glob("templates/*")), "qgis" in sys.modules)
"""


def call(*command, cwd, **settings):
    """Run a command that cannot import this checkout, and return what it prints."""
    paths = [
        path
        for path in os.environ["PYTHONPATH"].split(os.pathsep)
        if not path.startswith(str(ROOT / "build"))
    ]
    environment = (
        os.environ | {"PYTHONPATH": os.pathsep.join(paths), "QT_QPA_PLATFORM": "offscreen"} | settings
    )
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def qgis_process(folder, *arguments):
    return call("qgis_process", *arguments, cwd=folder, QGIS_CUSTOM_CONFIG_PATH=str(folder / "config"))


def events_through_qgis_process(folder, tweets):
    qgis_process(folder, "run", "tweetatlas:importtweets", "--", f"INPUT={tweets}", "OUTPUT=tweets.gpkg")
    found = qgis_process(
        folder,
        "run",
        "tweetatlas:findevents",
        "--json",
        "--",
        "INPUT=tweets.gpkg",
        "OUTPUT=out.gpkg",
        "EVENTS=events.gpkg",
    )
    events = QgsVectorLayer(json.loads(found)["results"]["EVENTS"])
    assert events.labelsEnabled()
    return events


def install_zip(folder):
    subprocess.run([sys.executable, ROOT / "scripts/make_zip.py", folder / "plugin.zip"], check=True)
    assert (folder / "plugin.zip").stat().st_size < 25e6, "the plugin repository would refuse it"
    call(
        sys.executable,
        ROOT / "scripts/install.py",
        "plugin.zip",
        "default",
        cwd=folder,
        QGIS_CUSTOM_CONFIG_PATH=str(folder / "config"),
    )


@pytest.fixture
def clone(tmp_path):
    """A clone of the last commit, in a profile's plugins folder under a name of its own."""
    if not (ROOT / ".git").exists():
        pytest.skip("this copy of the project is not a git checkout")
    folder = tmp_path / "config/profiles/default/python/plugins/my_atlas"
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    return folder


def test_the_zip_names_new_yorks_events(tmp_path):
    tweets = real_data("events/nyc_july.csv")
    install_zip(tmp_path)
    events = events_through_qgis_process(tmp_path, tweets)
    assert next(events.getFeatures()).geometry().centroid().asPoint().distance(-73.95, 40.72) < 0.3
    labels = " ".join(feature["label"] for feature in events.getFeatures()).lower()
    assert [name for name in ("u2", "nicki", "mets", "nycfc", "dinerenblanc") if name not in labels] == []


@pytest.fixture
def event_count(tmp_path):
    """What the checkout finds in the sample, which is then in `tmp_path`."""
    write_sample(tmp_path / "synthetic.csv")
    count = len(find_events(load_tweets(tmp_path / "synthetic.csv").tweets).events)
    assert count > 5
    return count


def test_a_clone_runs_under_any_folder_name(tmp_path, clone, event_count):
    qgis_process(tmp_path, "plugins", "enable", clone.name)
    assert events_through_qgis_process(tmp_path, "synthetic.csv").featureCount() == event_count


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_core_runs_after_pip_install(tmp_path, clone, source, event_count):
    pip, offline = (
        (sys.executable, "-m", "pip"),
        ("--quiet", "--no-deps", "--no-index", "--no-build-isolation"),
    )
    package = f"git+{clone.as_uri()}"
    if source == "wheel":
        call(*pip, "wheel", *offline, clone, cwd=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    call(*pip, "install", *offline, "--target", "site", package, cwd=tmp_path)
    shutil.rmtree(clone)
    assert call(sys.executable, "-c", CORE_JOB, cwd=tmp_path, PYTHONPATH="site").split() == [
        str(event_count),
        "site",
        "True",
        "False",
    ]
    command = ("site/bin/tweet-atlas", "find-events", "synthetic.csv", "results")
    assert f"Found {event_count} events" in call(sys.executable, *command, cwd=tmp_path, PYTHONPATH="site")


def test_the_metadata_has_the_code_s_version():
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    assert metadata["general"]["version"] == VERSION


def test_every_algorithm_has_help_and_a_place_in_the_docs():
    listed = (ROOT / "docs/algorithms.md").read_text(encoding="utf-8")
    for algorithm in QgsApplication.processingRegistry().providerById("tweetatlas").algorithms():
        assert algorithm.shortHelpString().startswith("<p>")
        assert f"`{algorithm.name()}`" in listed
