"""The journal of edits. The file in journal_1 is frozen: a new format gets a folder of its own."""

import shutil
from pathlib import Path

import pytest
from faults import disk_full_at
from qgis.core import QgsVectorLayer

from headless import run
from layers import crowd, point_layer
from tweet_atlas.core.briefing.curation import Action, Edit
from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.progress import SILENT
from tweet_atlas.gui.layers.project.curating import plan_rewrite, stored_journal, write_rewrite
from tweet_atlas.gui.layers.project.followed_words import SearchCache
from tweet_atlas.gui.layers.reading.source import Source

FROZEN = Path(__file__).with_name("journal_1") / "edits.json"
EDITS = [Edit(Action.HIDE, (1,)), Edit(Action.RENAME, (2,), "Fête"), Edit(Action.MUTE, text="from:b0")]


@pytest.fixture
def layers(tmp_path):
    tweets = point_layer(crowd(20, 2.17, "a") + crowd(15, 2.3, "b"))
    files = {"OUTPUT": tmp_path / "tweets.gpkg", "EVENTS": tmp_path / "events.gpkg"}
    run("tweetscan", INPUT=tweets, TEXT_MODEL=2, **files)
    return [QgsVectorLayer(str(path), name) for name, path in files.items()]


def plan(layers, edits):
    cache = SearchCache(None)
    search, journal = cache.reader(layers[0], {})(SILENT), stored_journal(layers[1])()
    return plan_rewrite(*map(Source, layers), search, journal, lambda *_: edits, SILENT)


def counts(layers):
    members = [tweet["event_id"] or 0 for tweet in layers[0].getFeatures()]
    return sorted((e["event_id"], e["tweets"], members.count(e["event_id"])) for e in layers[1].getFeatures())


def test_edits_stored_in_format_1_can_be_taken_back(layers, tmp_path):
    write_rewrite(plan(layers, EDITS), *layers)
    assert counts(layers) == [(1, 14, 14)]
    shutil.copy(FROZEN, next(tmp_path.glob("events.edits-*.json")))
    assert stored_journal(layers[1])().edits == EDITS
    write_rewrite(plan(layers, []), *layers)
    assert counts(layers) == [(1, 20, 20), (2, 15, 15)]


def test_a_full_disk_or_a_damaged_journal_changes_nothing(layers, tmp_path):
    rewrite = plan(layers, EDITS)
    with disk_full_at(100), pytest.raises(TweetAtlasError, match="cannot be saved"):
        write_rewrite(rewrite, *layers)
    assert counts(layers) == [(1, 20, 20), (2, 15, 15)] and not list(tmp_path.glob("*edits*"))
    write_rewrite(rewrite, *layers)
    next(tmp_path.glob("events.edits-*.json")).write_text('{"format": 1, "edi')
    with pytest.raises(TweetAtlasError, match="cannot be read"):
        plan(layers, [])
