"""Files written aside and moved into place at the end, so that a failed run spoils nothing."""

from __future__ import annotations

import os
import shutil
import stat
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from ...core.errors import TweetAtlasError
from ...core.progress import SILENT, Progress
from . import geopackage
from .geopackage import Table
from .table_copying import copy_table

# Indexes, schemas and journals of an earlier file, which readers would apply to the new one.
_COMPANIONS = {
    ".shp": (".qix", ".sbn", ".sbx", ".prj", ".qpj"),
    ".csv": (".csvt",),
    ".gml": (".gfs",),
    ".gpkg": (".gpkg-wal", ".gpkg-shm", ".gpkg-journal"),
}
_TURNS: dict[Path, Lock] = {}


class StagedFile:
    """Write to `draft`, then commit. `table` names a table of a GeoPackage, whose other tables are kept."""

    def __init__(self, path: Path, table: str | None = None) -> None:
        self.path = path
        self.table = (table or path.stem) if path.suffix.lower() == ".gpkg" else None
        self.check_writable()
        with self._naming_failure():
            self._folder = Path(tempfile.mkdtemp(prefix=".tweet-atlas-", dir=path.parent))
        self.draft = self._folder / path.name

    def uri(self) -> str:
        """How QGIS opens the committed file."""
        if self.table is None or geopackage.table_names(self.path) == [self.table]:
            return str(self.path)
        return f"{self.path}|layername={self.table}"

    def joins_package(self) -> bool:
        return self.table is not None and self.path.is_file() and self.path.stat().st_size > 0

    def check_writable(self) -> None:
        with self._naming_failure():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if self.path.is_dir():
                raise IsADirectoryError("it is a folder")
            for path in (self.path, self.path.parent):
                if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
                    raise PermissionError(f"{path.name} is read-only")
        if self.joins_package():
            geopackage.check_unlocked(self.path)

    def finish(self, progress: Progress) -> None:
        """Index a GeoPackage draft, unless it is to be copied into a package and indexed there."""
        if self.table is not None and not self.joins_package():
            with geopackage.opened(self.draft, update=True) as package:
                if geopackage.add_index(package, Table(self.draft, self.table), progress):
                    package.ExecuteSQL(f"RECOMPUTE EXTENT ON {self.table}")

    def commit(self, progress: Progress) -> None:
        # Two tasks that both found no package there would each put their own in its place.
        turn = _TURNS.setdefault(self.path.resolve(), Lock())
        while not turn.acquire(timeout=0.05):
            progress.check()
        try:
            self._put_in_place(progress)
        finally:
            turn.release()

    def _put_in_place(self, progress: Progress) -> None:
        if self.joins_package():
            # Replacing the file would lose its other tables, and corrupt it where QGIS has it open.
            copy_table(Table(self.draft, self.table), Table(self.path, self.table), progress)
            return
        progress.report(1)
        with self._naming_failure():
            for suffix in _COMPANIONS.get(self.path.suffix.lower(), ()):
                self.path.with_suffix(suffix).unlink(missing_ok=True)
            for part in self._folder.iterdir():
                part.replace(self.path.with_name(part.name))

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    @contextmanager
    def _naming_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise TweetAtlasError(
                f"{self.path} cannot be written: {error.strerror or error}. Choose another output."
            ) from None


def commit_together(files: Collection[StagedFile], progress: Progress) -> None:
    """Whatever can be known to stop one file stops all, and so does Cancel until the first is in place."""
    for file in files:
        file.finish(progress)
    if not files:
        progress.report(1)
    # A table is copied into its package, whose journal takes both the old pages and the new.
    needed = 2 * sum(file.draft.stat().st_size for file in files if file.table is not None)
    needed += sum({file.path: file.path.stat().st_size for file in files if file.joins_package()}.values())
    for file in files:
        if file.joins_package() and shutil.disk_usage(file.path).free < needed:
            raise TweetAtlasError(
                f"{file.path.name} could not be written: the disk is too full. "
                f"Replacing its table needs {needed / 1e6 + 1:,.0f} MB free. Make room, or choose a new file."
            )
        file.check_writable()
    done: list[str] = []
    # Copying a table is far likelier to fail than moving a file, so it goes first; the largest, while
    # Cancel can still act.
    for file in sorted(
        files, key=lambda file: (file.joins_package(), file.draft.stat().st_size), reverse=True
    ):
        try:
            file.commit(SILENT if done else progress)
        except TweetAtlasError as error:
            if not done:
                raise
            raise TweetAtlasError(
                f"{error} Only {' and '.join(done)} got the new results. Run it again, so that all agree."
            ) from None
        done.append(file.uri())
