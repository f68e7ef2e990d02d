"""A whole GeoPackage table copied in bulk, which is far faster than a loop over features."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from osgeo import gdal, ogr

from ...core.errors import TweetAtlasError
from ...core.progress import Progress
from .columns import Column, attributes
from .geopackage import STYLES, Table, add_field, add_index, create, literal, opened, quoted, writing
from .interrupting import interrupted_by

_BOOKKEEPING = (
    "gpkg_data_column_constraints",
    "gpkg_data_columns",
    "gpkg_extensions",
    "gpkg_geometry_columns",
    "gpkg_spatial_ref_sys",
    "gpkg_tile_matrix",
    "gpkg_tile_matrix_set",
    "sqlite_sequence",
)
_FORGET_COUNTS = "UPDATE gpkg_ogr_contents SET feature_count = NULL"
# What a clone must not inherit: notes and styles can name people and folders, and a count can be stale.
_ABOUT_INPUT = {
    STYLES: "DROP TABLE layer_styles",
    "gpkg_contents": "UPDATE gpkg_contents SET identifier = table_name, description = ''",
    "gpkg_metadata_reference": "DELETE FROM gpkg_metadata_reference",
    "gpkg_metadata": "DELETE FROM gpkg_metadata",
    "gpkg_ogr_contents": _FORGET_COUNTS,
}


def copy_table(source: Table, target: Table, progress: Progress, indexed: bool = True) -> None:
    """Copy a table into a package, over its namesake. Cancel or a failure leaves the package as it was."""
    try:
        _copy_in_transaction(source, target, progress, indexed)
    except TweetAtlasError:
        # On a full disk SQLite ends the transaction itself, and GDAL goes on to store the new table's
        # count and extent with the old one.
        with suppress(TweetAtlasError):
            _recount(target)
        raise


def _recount(table: Table) -> None:
    with opened(table.path, update=True) as package:
        name = table.layer_in(package).GetName()
        package.ExecuteSQL(" ".join([_FORGET_COUNTS, "WHERE lower(table_name) = lower(", literal(name), ")"]))
        package.ExecuteSQL(f"RECOMPUTE EXTENT ON {name}")


def _copy_in_transaction(source: Table, target: Table, progress: Progress, indexed: bool) -> None:
    def report(share: float, *_: object) -> bool:
        progress.on_share(
            progress.start + (share / 2 if indexed else share) * (progress.end - progress.start)
        )
        return not progress.is_cancelled()

    with opened(source.path) as package, opened(target.path, update=True) as copy:
        # Closing takes back what is not committed. After a rollback, GDAL would write a wrong feature count.
        copy.StartTransaction()
        try:
            gdal.VectorTranslate(
                copy,
                package,
                options=["-gt", "0", "-preserve_fid", "-overwrite", "-nomd", "-lco", "SPATIAL_INDEX=NO"],
                layers=[source.layer_in(package).GetName()],
                layerName=target.name,
                callback=report,
            )
        except RuntimeError:
            # GDAL's message is about its tidying up, and no longer has the cause.
            raise RuntimeError("the copying of its table broke off") from None
        finally:
            progress.check()
        if indexed:
            add_index(copy, target, progress)
        progress.report(1)
        copy.CommitTransaction()


def clone_table(source: Table, target: Table, progress: Progress) -> None:
    """Copy a table into a new file. A package of that table alone is copied whole, index and all."""
    progress.report(0)
    with opened(source.path) as package, writing(target.path):
        layer = source.layer_in(package)
        name, contents = layer.GetName(), _contents(package)
        # SQLite cannot rename a table by case alone.
        renamable = name == target.name or name.casefold() != str(target.name).casefold()
        if not (renamable and _is_alone(layer, contents)):
            create(target.path).Close()
            copy_table(source, target, progress, indexed=False)
            return
        with interrupted_by(package.AbortSQL, progress):
            package.ExecuteSQL(f"VACUUM INTO {literal(str(target.path))}")
    progress.report(0.8)
    with opened(target.path, update=True) as package:
        _forget_input(package, contents)
        if name != target.name:
            Table(target.path, name).layer_in(package).Rename(target.name)


def _forget_input(package: gdal.Dataset, contents: Collection[str]) -> None:
    # Otherwise what is deleted stays readable in the file.
    package.ReleaseResultSet(package.ExecuteSQL("PRAGMA secure_delete = ON"))
    for table, statement in _ABOUT_INPUT.items():
        if table in contents:
            package.ExecuteSQL(statement)


def _contents(package: gdal.Dataset) -> dict[str, str]:
    """Each table, view, index and trigger that somebody defined, and the table that it belongs to."""
    with package.ExecuteSQL("SELECT name, tbl_name FROM sqlite_master WHERE sql IS NOT NULL") as rows:
        return {row.GetField(0): row.GetField(1) for row in rows}


def _is_alone(layer: ogr.Layer, contents: dict[str, str]) -> bool:
    """Whether the package has nothing but this table and what GDAL and QGIS keep for it."""
    name = layer.GetName()
    index = f"rtree_{name}_{layer.GetGeometryColumn()}"
    tables = {
        *_BOOKKEEPING,
        *_ABOUT_INPUT,
        index,
        *(f"{index}_{part}" for part in ("node", "parent", "rowid")),
    }
    triggers = (index, "trigger_insert_feature_count_", "trigger_delete_feature_count_")
    return all(
        table in tables or (table == name and (item == name or item.startswith(triggers)))
        for item, table in contents.items()
    )


def change_fields(
    table: Table,
    new_names: dict[str, str | None],
    ids: np.ndarray,
    columns: Sequence[Column],
    progress: Progress,
) -> bool:
    """Rename fields (None removes one), then add columns whose values follow `ids`.

    Returns whether the table had just those ids.
    """
    with opened(table.path, update=True) as package, interrupted_by(package.AbortSQL, progress):
        layer = table.layer_in(package)
        for old, new in new_names.items():
            index = layer.GetLayerDefn().GetFieldIndex(old)
            if new is None:
                layer.DeleteField(index)
            else:
                layer.AlterFieldDefn(index, ogr.FieldDefn(new), ogr.ALTER_NAME_FLAG)
        for column in columns:
            add_field(layer, column)
        name, key, count = layer.GetName(), layer.GetFIDColumn(), layer.GetFeatureCount()
    return count == len(ids) == _fill(table.path, name, key, ids, columns, progress)


def _fill(
    path: Path, name: str, key: str, ids: np.ndarray, columns: Sequence[Column], progress: Progress
) -> int:
    # Only quoted names enter the statement; values are bound.
    settings = ", ".join(f"{quoted(column.name)} = ?" for column in columns)
    statement = " ".join(["UPDATE", quoted(name), "SET", settings, "WHERE", quoted(key), "= ?"])
    with writing(path), closing(sqlite3.connect(path)) as database:
        # The index's triggers name these functions, but fire only when a geometry or an id changes.
        for function in ("ST_IsEmpty", "ST_MinX", "ST_MaxX", "ST_MinY", "ST_MaxY"):
            database.create_function(function, 1, lambda _: None)
        database.execute("PRAGMA journal_mode = OFF")
        for rows in progress.chunks(len(ids)):
            values = [attributes(column.kind, column.values[rows]) for column in columns]
            database.executemany(statement, zip(*values, ids[rows].tolist(), strict=True))
        database.commit()
        return database.total_changes
