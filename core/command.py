"""The `tweet-atlas` command: a file or an archive in, a folder of results out, without QGIS."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import Any

from . import VERSION
from .archive.folder import PHRASES_FILE, TWEETS_FOLDER, ArchiveSettings
from .errors import TweetAtlasError
from .events.settings import FindSettings, TweetScanSettings
from .importing.settings import ImportSettings
from .local.settings import LocalSettings
from .phrasing import counted
from .progress import Progress
from .settings import Settings

_COMMANDS: dict[str, tuple[str, tuple[type[Settings], ...]]] = {
    "import": ("Write any source of tweets as Parquet.", ()),
    "find-events": ("Find what happened, where and when.", (FindSettings, ArchiveSettings)),
    "tweet-scan": ("Cluster tweets by Tweet-SCAN, as published.", (TweetScanSettings, ArchiveSettings)),
    "find-local-tweets": ("Rank each region's tweets by how much they are about it.", (LocalSettings,)),
}
_COLUMNS = ("text", "time", "user", "id", "lon", "lat")
_EVENTS_LISTED = 10


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status: 0 when done, 1 after an expected failure, 130 when interrupted."""
    parser = _parser()
    options = vars(parser.parse_args(arguments))
    if "memory" in options and "workers" not in options:
        parser.error("--memory limits each of --workers, so give that too")
    try:
        with _progress_bar(options.pop("quiet", False)) as progress:
            lines = _run(options, progress)
    except TweetAtlasError as error:
        print(f"tweet-atlas: {_with_options(str(error))}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"tweet-atlas: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("tweet-atlas: Stopped. The folder is as it was.", file=sys.stderr)
        return 130
    encoding = sys.stdout.encoding or "utf-8"
    print("\n".join(lines).encode(encoding, "replace").decode(encoding))
    return 0


def _run(options: dict[str, Any], progress: Progress) -> list[str]:
    from . import api
    from .archive.workers import dask_client
    from .frames import optional

    optional("pyarrow", "dask")
    command, source, folder = (options.pop(name) for name in ("command", "input", "folder"))
    where = {name: options.pop(name) for name in ("workers", "scheduler", "memory") if name in options}
    options.update({role: False for role in _COLUMNS if options.get(role) == "-"})
    with api.in_callers_terms(progress) as progress:
        for name in options.keys() & {"places", "regions"}:
            if name == "places" or Path(options[name]).exists():
                options[name] = _read_shapes(options[name])
        with dask_client(**where):
            if command == "import":
                from .archive.running import import_archive

                tweets = import_archive(source, options, folder, progress)
                return [f"Wrote {counted(tweets, 'tweet')} to {folder / TWEETS_FOLDER}."]
            if command == "find-local-tweets":
                return _rank(source, folder, options, progress)
            find = api.find_events if command == "find-events" else api.tweet_scan
            found = find(source, folder=folder, progress=progress, **options)
    read = counted(sum(found.roles.values()), "tweet")
    return [
        f"Found {counted(len(found.events), 'event')} in {read}. The results are in {folder}.",
        *(
            _printable(f"{event.event_id:>3}  {event.label} ({event.tweets:,} tweets; {event.place})")
            for event in found.events[:_EVENTS_LISTED]
        ),
    ]


def _rank(source: Path, folder: Path, options: dict[str, Any], progress: Progress) -> list[str]:
    from .archive.running import describe_run, staged_folder
    from .archive.workers import run_jobs

    with staged_folder(folder, source) as (_, results):
        tweets, regions, warnings = run_jobs(_rank_into, [(source.resolve(), options, results)], progress)[0]
        for warning in warnings:
            progress.warn(warning)
        describe_run(results, {"algorithm": "findlocaltweets", "tweets": tweets, "regions": regions})
    return [
        f"Ranked {counted(tweets, 'tweet')} in {counted(regions, 'region')}. The results are in {folder}."
    ]


def _rank_into(
    source: Path, options: dict[str, Any], results: Path, progress: Progress
) -> tuple[int, int, list[str]]:
    """Every region is compared with all others, so this is one job."""
    from .api import find_local_tweets

    warnings: list[str] = []
    ranked = find_local_tweets(source, progress=replace(progress, warn=warnings.append), **options)
    ranked.tweets_frame().to_parquet(results / TWEETS_FOLDER / "part-00000.parquet", index=False)
    ranked.phrases_frame().to_parquet(results / PHRASES_FILE, index=False)
    return len(ranked.tweets), len(ranked.regions), warnings


def _read_shapes(path: str) -> Any:
    from .frames import optional

    geopandas = optional("geopandas", "dask")
    try:
        return geopandas.read_file(Path(path).resolve())
    except RuntimeError as error:
        raise TweetAtlasError(f"{path} cannot be read as a GIS file: {error}") from None


def _printable(text: str) -> str:
    """Tweets may hold codes that would steer a terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def _with_options(message: str) -> str:
    """Such as --eps-space for `eps_space`."""
    return _printable(re.sub(r"`(\w+)`", lambda name: _flag(name[1]), message))


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


@contextmanager
def _progress_bar(quiet: bool) -> Iterator[Progress]:
    from .frames import optional

    layout = "{percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
    # With None, the bar is drawn on a terminal alone.
    with optional("tqdm", "dask").tqdm(
        total=1.0, bar_format=layout, leave=False, disable=quiet or None
    ) as bar:

        def say(message: str) -> None:
            bar.write(_with_options(message), sys.stderr)

        yield Progress(
            on_share=lambda share: bar.update(max(min(share, 0.999) - bar.n, 0)),
            info=(lambda message: None) if quiet else say,
            warn=say,
        )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("tweet-atlas", description="Find events and local topics in tweets.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (purpose, kinds) in _COMMANDS.items():
        command = commands.add_parser(
            name, help=purpose, description=purpose, argument_default=argparse.SUPPRESS
        )
        command.add_argument(
            "input", metavar="INPUT", type=Path, help="A file or folder of tweets, or Parquet."
        )
        command.add_argument("folder", metavar="FOLDER", type=Path, help="A new folder, or earlier results.")
        command.add_argument("--quiet", action="store_true", help="Show no progress bar, and only warnings.")
        where = command.add_mutually_exclusive_group()
        where.add_argument(
            "--workers", type=_positive, metavar="N", help="Start N processes on this machine."
        )
        where.add_argument("--scheduler", metavar="ADDRESS", help="Use a Dask cluster that sees both paths.")
        command.add_argument(
            "--memory", type=_size, metavar="SIZE", help="For each of --workers, such as 4GB."
        )
        analysis = command.add_argument_group("analysis")
        if name == "find-events":
            analysis.add_argument(
                "--places", metavar="FILE", help="Your own districts or venues, to name events."
            )
        if name == "find-local-tweets":
            analysis.add_argument("--regions", help="A file of polygons, or a column. By default, states.")
            analysis.add_argument("--name", metavar="COLUMN", help="The column of the polygons' names.")
        for kind in kinds:
            _add_settings(analysis, kind)
        reading = command.add_argument_group("reading the input")
        for role in _COLUMNS:
            reading.add_argument(_flag(role), metavar="COLUMN", help="Detected when left out; - for none.")
        _add_settings(reading, ImportSettings, [f"{role}_column" for role in _COLUMNS])
    return parser


def _add_settings(group: Any, kind: type[Settings], left_out: Sequence[str] = ()) -> None:
    for name, default, about in kind.described():
        if name in left_out:
            continue
        if isinstance(default, Enum):
            choices = {member.name.lower().replace("_", "-"): member for member in type(default)}
            details = {"type": _one_of(choices), "metavar": f"{{{','.join(choices)}}}"}
            shown = default.name.lower().replace("_", "-")
        else:
            details = {"type": type(default), "metavar": "TEXT" if isinstance(default, str) else "N"}
            shown = f"{default} {about.unit}".strip()
        help = f"{about.help} Default: {shown}." if shown else about.help
        group.add_argument(_flag(name), help=help.replace("%", "%%"), **details)


def _one_of(choices: dict[str, Enum]) -> Any:
    def member(name: str) -> Enum:
        if name.lower() not in choices:
            raise argparse.ArgumentTypeError(f"choose one of {', '.join(choices)}")
        return choices[name.lower()]

    return member


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number of at least 1")
    return int(text)


def _size(text: str) -> str:
    if not re.fullmatch(r"(?i)\d+(\.\d+)? ?[MGT]i?B", text):
        raise argparse.ArgumentTypeError("give a size such as 4GB")
    return text
