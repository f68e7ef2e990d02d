"""A folder from the `tweet-atlas` command, opened in the dock."""

import subprocess
from pathlib import Path

import pytest
from driving import click, click_row, edit, follow, open_file

import tweet_atlas
from tweet_atlas.core.sample import write_sample


def test_results_are_listed_and_exported_but_never_recounted_from_a_part_of_the_tweets(dock, tmp_path):
    pytest.importorskip("dask")
    write_sample(tmp_path / "sample.csv")
    main = "import sys; from tweet_atlas.core.command import main; sys.exit(main())"
    arguments = ["find-events", tmp_path / "sample.csv", tmp_path / "found", "--workers", "1"]
    subprocess.run(["python", "-c", main, *arguments], cwd=Path(tweet_atlas.__file__).parents[1], check=True)
    open_file(dock, tmp_path / "found" / "events.gpkg")
    events, messages = dock.events.browser, dock.workspace.tasks.messages
    assert dock.tabs.currentWidget() is dock.events and "From an archive" in events.count.text()
    assert dock.export.export_to(tmp_path / "map.html")

    labels = events.index.label.tolist()
    click_row(events.events, 0)
    for attempt in (
        lambda: edit(dock, "Hide", 0),
        lambda: click(events.brief_button),
        lambda: follow(dock, "the"),
    ):
        dock.workspace.tasks.show_message("")
        attempt()
        assert "needs every tweet" in messages.text()
    assert events.index.label.tolist() == labels and dock.words.answer is None
