"""Outputs written aside and put in place at the end, so that a failed run spoils nothing."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Lock
from uuid import uuid4

from osgeo import gdal
from qgis.core import QgsDataSourceUri, QgsProviderConnectionException, QgsProviderRegistry

from ....core.errors import TweetAtlasError
from ....core.progress import SILENT, Progress
from .. import geopackage
from ..geopackage import DatabaseTable
from .bulk import replace_table
from .destinations import DATABASE_DRIVERS, FileDestination, ProviderDestination

# Indexes, schemas and journals of an earlier file, which readers would apply to the new one.
_COMPANIONS = {".shp": (".qix", ".sbn", ".sbx", ".prj", ".qpj"), ".csv": (".csvt",), ".gml": (".gfs",)}
_JOURNALS = ("-wal", "-shm", "-journal")
_TURNS: dict[Path, Lock] = {}


class StagedFile:
    """Write to `draft`, then commit. `table` names a table of a database, whose other tables are kept."""

    def __init__(self, target: FileDestination) -> None:
        self.path, self.driver, self._layer = target.path, target.driver, target.layer
        self.table = (target.layer or self.path.stem) if self.driver in DATABASE_DRIVERS else None
        self.check_writable()
        # Not mkdtemp: on Windows its folder is for its owner only, and so stays whatever is moved out of it.
        self._folder = self.path.with_name(f".tweet-atlas-{uuid4().hex[:8]}")
        self._earlier = self._folder.with_name(f"{self._folder.name}-earlier")
        self._moves: list[tuple[Path, Path]] = []
        with self._naming_failure():
            self._folder.mkdir()
        # QGIS's writer gives an SQLite file this ending, whatever it is asked for.
        is_sqlite = self.table is not None and self.driver != "GPKG"
        self.draft = self._folder / (f"{self.path.stem}.sqlite" if is_sqlite else self.path.name)
        self.draft_table = DatabaseTable(self.draft, self.table or target.layer)

    def uri(self) -> str:
        """How QGIS opens the committed file."""
        if self.table is None or geopackage.table_names(self.path) == [self.table]:
            return str(self.path)
        return f"{self.path}|layername={self.table}"

    @property
    def is_moved(self) -> bool:
        return bool(self._moves)

    def joins_database(self) -> bool:
        return self.table is not None and self._has_content()

    def check_writable(self) -> None:
        with self._naming_failure():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            _check_replaceable(self.path)
            _check_not_read_only(self.path.parent)
        if self.joins_database():
            geopackage.check_unlocked(self.path)
        elif self._layer and self._has_content():
            _check_no_other_layers(self.path, self.driver, self._layer)

    def finish(self, progress: Progress) -> None:
        if self.driver == "GPKG":
            with geopackage.opened(self.draft, draft=True) as package:
                geopackage.add_index(package, self.draft_table, progress)

    def move_into_place(self) -> None:
        """The earlier file and its companions are set aside, so that `move_back` can undo this."""
        drafts = {
            self.path.with_name(part.name): part for part in self._folder.iterdir() if part != self.draft
        }
        drafts[self.path] = self.draft
        companions = [self.path.with_suffix(end) for end in _COMPANIONS.get(self.path.suffix.lower(), ())]
        companions += [Path(f"{self.path}{end}") for end in _JOURNALS if self.table is not None]
        with self._naming_failure():
            for earlier in sorted({*companions, *drafts}):
                if os.path.lexists(earlier):
                    _check_replaceable(earlier)
                    if earlier in drafts:
                        _inherit_from(earlier, drafts[earlier])
                    self._earlier.mkdir(exist_ok=True)
                    self._move(earlier, self._earlier / earlier.name)
            for place, draft in drafts.items():
                self._move(draft, place)

    def move_back(self) -> None:
        moves, self._moves = self._moves, []
        try:
            for origin, place in reversed(moves):
                place.replace(origin)
        except OSError as error:
            raise TweetAtlasError(
                f"{self.path} could not be written, nor put back as it was: {error.strerror or error}. "
                f"Its earlier files are in {self._earlier}."
            ) from None

    def copy_into_database(self, progress: Progress) -> None:
        """Replacing the file would lose its other tables, and corrupt it where QGIS has it open."""
        copy = replace_table if self.driver == "GPKG" else _replace_sqlite_table
        copy(self.draft_table, DatabaseTable(self.path, self.table), progress)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        if self.is_moved:
            shutil.rmtree(self._earlier, ignore_errors=True)
        with suppress(OSError):
            # It still holds files only if they could not be put back.
            self._earlier.rmdir()

    def _has_content(self) -> bool:
        return self.path.is_file() and self.path.stat().st_size > 0

    def _move(self, origin: Path, place: Path) -> None:
        origin.replace(place)
        self._moves.append((origin, place))

    @contextmanager
    def _naming_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise TweetAtlasError(
                f"{self.path} cannot be written: {error.strerror or error}. Choose another output."
            ) from None


def commit_together(
    files: Collection[StagedFile], progress: Progress, last_step: Callable[[], object] = lambda: None
) -> None:
    """Put every file in place and take `last_step`, or else none. A copied table cannot be taken back."""
    for file in files:
        file.finish(progress)
    with ExitStack() as turns:
        # Two tasks that both found no database there would each put their own in its place.
        for path in sorted({file.path.resolve() for file in files}):
            turns.enter_context(_turn_at(path, progress))
        _check_room(files)
        for file in files:
            file.check_writable()
        copied: list[str] = []
        try:
            with ExitStack() as undo:
                # Moves go first. Then the largest table, while Cancel can still act.
                for file in sorted(
                    files, key=lambda file: (file.joins_database(), -file.draft.stat().st_size)
                ):
                    if not file.joins_database():
                        progress.check()
                        undo.callback(file.move_back)
                        file.move_into_place()
                        continue
                    file.copy_into_database(SILENT if copied else progress)
                    # A database that this run has just made goes again with its move.
                    if not any(other.path == file.path and other.is_moved for other in files):
                        copied.append(file.uri())
                if not copied:
                    progress.report(1)
                last_step()
                undo.pop_all()
        except TweetAtlasError as error:
            if not copied:
                raise
            raise TweetAtlasError(
                f"{error} Only {' and '.join(copied)} got the new results. Run it again, so that all agree."
            ) from None


@contextmanager
def server_table_set_aside(target: ProviderDestination) -> Iterator[None]:
    """QGIS drops a server's table before it writes the new one. Under another name it outlives a failure."""
    if target.replaced is None:
        yield
        return
    uri, spare_name = QgsDataSourceUri(target.uri), f"tweet_atlas_{uuid4().hex[:8]}"
    schema, name = uri.schema() or ("public" if target.provider == "postgres" else ""), uri.table()
    try:
        server = (
            QgsProviderRegistry.instance().providerMetadata(target.provider).createConnection(target.uri, {})
        )
        if existed := server.tableExists(schema, name):
            server.renameVectorTable(schema, name, spare_name)
        try:
            yield
            if existed:
                server.dropVectorTable(schema, spare_name)
        except BaseException:
            if server.tableExists(schema, name):
                server.dropVectorTable(schema, name)
            if existed:
                server.renameVectorTable(schema, spare_name, name)
            raise
    except QgsProviderConnectionException as error:
        raise TweetAtlasError(f'The table "{name}" could not be written: {error}') from None


@contextmanager
def _turn_at(path: Path, progress: Progress) -> Iterator[None]:
    turn = _TURNS.setdefault(path, Lock())
    while not turn.acquire(timeout=0.05):
        progress.check()
    try:
        yield
    finally:
        turn.release()


def _check_room(files: Collection[StagedFile]) -> None:
    # A table is copied into its database, whose journal takes both the old pages and the new.
    joining = {file.path for file in files if file.joins_database()}
    needed = 2 * sum(file.draft.stat().st_size for file in files if file.table is not None)
    needed += sum(path.stat().st_size for path in joining)
    for path in joining:
        if shutil.disk_usage(path).free < needed:
            raise TweetAtlasError(
                f"{path.name} could not be written: the disk is too full. "
                f"Replacing its table needs {needed / 1e6 + 1:,.0f} MB free. Make room, or choose a new file."
            )


def _check_replaceable(path: Path) -> None:
    if path.is_dir():
        raise IsADirectoryError(f"{path.name} is a folder")
    _check_not_read_only(path)


def _check_not_read_only(path: Path) -> None:
    if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise PermissionError(f"{path.name} is read-only")


def _inherit_from(earlier: Path, draft: Path) -> None:
    """A draft gets the permissions of the file that it replaces, and is on the disk before that one goes."""
    if draft.is_file() and earlier.is_file():
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        # Shared drives may have no permissions to set.
        with suppress(OSError):
            shutil.copymode(earlier, draft)


def _check_no_other_layers(path: Path, driver: str, layer: str) -> None:
    """GDAL could write a workbook's other sheets again, but without their formulas, formats and charts."""
    if not gdal.GetDriverByName(driver).GetMetadataItem("DCAP_MULTIPLE_VECTOR_LAYERS"):
        return
    with (
        geopackage.failing_as(f"{path.name} could not be read"),
        gdal.OpenEx(str(path), gdal.OF_VECTOR) as file,
    ):
        names = [file.GetLayer(index).GetName() for index in range(file.GetLayerCount())]
    if others := [name for name in names if name.casefold() != layer.casefold()]:
        raise TweetAtlasError(
            f'"{layer}" cannot be written to {path.name} without losing what else it holds: '
            f"{', '.join(others)}. Choose a new file, or a GeoPackage, which keeps its other tables."
        )


def _replace_sqlite_table(draft: DatabaseTable, target: DatabaseTable, progress: Progress) -> None:
    """GDAL translates the geometries, which plain SQLite and SpatiaLite store differently."""
    with geopackage.opened(draft.path) as source, geopackage.opened(target.path, update=True) as database:
        is_spatial = geopackage.execute(
            database, "SELECT count(*) FROM sqlite_master WHERE name = 'geometry_columns'"
        )
        # GDAL would drop the geometries. Making the file spatial would hide its other tables from QGIS.
        if source.GetLayer(0).GetGeometryColumn() and not is_spatial:
            raise TweetAtlasError(
                f"{target.path.name} is not a spatial database. Choose a new file, or a GeoPackage."
            )
        # Closing takes back what is not committed.
        database.StartTransaction()
        try:
            gdal.VectorTranslate(
                database,
                source,
                options=["-gt", "0", "-overwrite", "-lco", "LAUNDER=NO"],
                layerName=target.name,
                callback=lambda *_: not progress.is_cancelled(),
            )
        finally:
            progress.check()
        progress.report(1)
        database.CommitTransaction()
