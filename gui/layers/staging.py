"""Files written aside and moved into place at the end, so that a failed run spoils nothing."""

from __future__ import annotations

import os
import shutil
import stat
import tempfile
from pathlib import Path

from ...core.errors import TweetAtlasError
from ...core.progress import SILENT
from . import geopackage
from .geopackage import Table


class StagedFile:
    """Write to `draft`, then `commit`. `table` names a table of a GeoPackage, whose other tables are kept."""

    def __init__(self, path: Path, table: str | None = None) -> None:
        self.path = path
        self.table = table or (path.stem if path.suffix.lower() == ".gpkg" else None)
        try:
            self._check_writable()
            self._folder = Path(tempfile.mkdtemp(prefix=".tweet-atlas-", dir=path.parent))
        except OSError as error:
            raise self._failure(error) from None
        self.draft = self._folder / path.name

    def uri(self) -> str:
        """How QGIS opens the committed file."""
        if self.table is None or geopackage.table_names(self.path) == [self.table]:
            return str(self.path)
        return f"{self.path}|layername={self.table}"

    def commit(self) -> None:
        if self._joins_package():
            # Replacing the file would lose its other tables, and corrupt it where QGIS has it open.
            geopackage.copy_table(Table(self.draft, self.table), Table(self.path, self.table), SILENT)
            return
        try:
            for part in self._folder.iterdir():
                part.replace(self.path.with_name(part.name))
        except OSError as error:
            raise self._failure(error) from None

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _joins_package(self) -> bool:
        return self.table is not None and self.path.is_file() and self.path.stat().st_size > 0

    def _check_writable(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.path.is_dir():
            raise IsADirectoryError("it is a folder")
        for path in (self.path, self.path.parent):
            if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
                raise PermissionError(f"{path.name} is read-only")
        if self._joins_package():
            geopackage.check_unlocked(self.path)

    def _failure(self, error: OSError) -> TweetAtlasError:
        return TweetAtlasError(
            f"{self.path} cannot be written: {error.strerror or error}. Choose another output."
        )
