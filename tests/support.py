"""Helpers that tests and benchmarks share."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("TWEET_ATLAS_DATA", ROOT.parent / "shared" / "data"))


def real_data(name):
    """A file of the real data, which may not be redistributed. Skips the test where it is absent."""
    if not (DATA / name).exists():
        pytest.skip(f"the real data is absent: set TWEET_ATLAS_DATA to a folder that holds {name}")
    return DATA / name
