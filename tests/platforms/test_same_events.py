"""Windows, whose numpy has 32-bit default integers, finds the events that Linux finds."""

import json
import shutil
import subprocess
import sys

import pytest

from support import ROOT, real_data
from tweet_atlas.core.sample import write_sample

pytestmark = pytest.mark.skipif(not shutil.which("wine"), reason="needs wine")


def events_of(python, tweets, answer):
    subprocess.run([python, ROOT / "tests/platforms/events_of.py", tweets, answer], check=True)
    return json.loads(answer.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["the sample", "events/nl_march.csv"])
def test_windows_and_linux_find_the_same_events(tmp_path, name):
    write_sample(tmp_path / "sample.csv")
    tweets = tmp_path / "sample.csv" if name == "the sample" else real_data(name)
    linux = events_of(sys.executable, tweets, tmp_path / "linux.json")
    windows = events_of(ROOT / "scripts/windows_python", tweets, tmp_path / "windows.json")
    assert (linux["integer_bits"], windows["integer_bits"]) == (64, 32)
    assert windows["events"] == linux["events"] != []
    assert windows["landmarks"] == linux["landmarks"]
    assert windows["scores"] == pytest.approx(linux["scores"], rel=1e-4)
    pairs = zip(windows["event_of_tweet"], linux["event_of_tweet"], strict=True)
    assert sum(one != other for one, other in pairs) == 0
