"""A folder of results from the `tweet-atlas` command, as layers. Its Parquet is never read."""

from __future__ import annotations

from pathlib import Path
from uuid import uuid4

from qgis.core import QgsVectorLayer

from ....core.archive.folder import EVENTS_FILE, RUN_FILE, read_run
from ....core.errors import TweetAtlasError
from ...styles import events as event_styles
from ..record import store_record
from .results import add_group

_LAYERS = {
    "Events": ("EVENTS", "events", event_styles.style_events),
    "Landmarks": ("LANDMARKS", "landmarks", event_styles.style_landmarks),
    "Tweets in events": ("OUTPUT", "tweets", event_styles.style_tweets),
}
_OWN_FIELDS = ("precision", "uncertainty_m", "event_id", "role")


def results_folder_at(path: str | Path) -> Path | None:
    """The folder of results that a chosen path stands for: the folder itself, or one of its main files."""
    folder = Path(path).parent if Path(path).name in (RUN_FILE, EVENTS_FILE) else Path(path)
    return folder if (folder / RUN_FILE).is_file() else None


def add_results_folder(folder: Path) -> list[QgsVectorLayer]:
    """Load the events, the landmarks and the tweets shown of the events as one result.

    Its record has `archive_tweets`, the count of all tweets, which tells that the layer has only some.
    """
    run, package = read_run(folder), folder / EVENTS_FILE
    if "events" not in run:
        raise TweetAtlasError(f"{folder} holds no events. Run tweet-atlas find-events on it first.")
    if not run["events"]:
        raise TweetAtlasError(f"No events were found in the run that wrote {folder}.")
    sources = {name: f"{package}|layername={table}" for name, (_, table, _) in _LAYERS.items()}
    if not QgsVectorLayer(sources["Events"], "", "ogr").isValid():
        raise TweetAtlasError(f"{package} is missing or damaged. Run the command again.")
    record = {
        "algorithm": run["algorithm"],
        "version": run["version"],
        "run": uuid4().hex,
        "parameters": {"TEXT_FIELD": "text", "TIME_FIELD": "time", "USER_FIELD": "user", **run["parameters"]},
        "archive_tweets": run["tweets"],
    }
    layers = add_group(f"Events: {folder.name}", sources)
    for layer in layers:
        output, _, style = _LAYERS[layer.name()]
        fields = _OWN_FIELDS if output == "OUTPUT" else layer.fields().names()[1:]
        store_record(layer, {**record, "output": output, "fields": list(fields)})
        style(layer)
        layer.setReadOnly(True)
    return layers
