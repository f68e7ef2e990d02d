import os
import subprocess
import sys
from pathlib import Path

from driving import choosing, click, click_row, settle, shown

import tweet_atlas
from tweet_atlas.core.sample import write_sample


def test_a_folder_of_results_is_browsed_and_exported(dock, tmp_path):
    write_sample(tmp_path / "synthetic.csv")
    installed = {**os.environ, "PYTHONPATH": str(Path(tweet_atlas.__file__).parent.parent)}
    python = Path(sys.exec_prefix, "bin", "python")
    code = "from tweet_atlas.core.command import main; raise SystemExit(main())"
    command = [python, "-c", code, "find-events", "synthetic.csv", "results"]
    subprocess.run(command, cwd=tmp_path, check=True, env=installed)
    dock.data.open(tmp_path / "results")
    settle(dock)
    events = dock.events.browser
    assert dock.tabs.currentWidget() is dock.events and "#PaperComets" in " ".join(shown(events.events, 1))
    assert events.index.counts_agree and "archive" in events.count.text()
    click_row(events.events, 1)
    assert events.layer("OUTPUT").selectedFeatureCount() == events.index.tweets[1] > 0
    with choosing(tmp_path / "map.png"):
        click(dock.events.export_button)
    settle(dock)
    assert (tmp_path / "map.png").stat().st_size > 50_000
