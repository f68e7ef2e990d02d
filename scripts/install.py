"""Unpack the zip into a QGIS profile and enable the plugin: install.py ZIP PROFILE."""

import os
import shutil
import sys
from pathlib import Path

from qgis.core import Qgis
from qgis.PyQt.QtCore import QSettings, QStandardPaths


def install(archive: Path, profile_name: str, options: dict[str, bool] | None = None) -> Path:
    product = f"QGIS{Qgis.versionInt() // 10000}"
    data = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation))
    profile = Path(
        os.environ.get("QGIS_CUSTOM_CONFIG_PATH", data / "QGIS" / product), "profiles", profile_name
    )
    folder = profile / "python" / "plugins" / "tweet_atlas"
    if folder.is_symlink() or (folder / ".git").exists():
        sys.exit(f"{folder} is a checkout or a link. Update it there, or remove it first.")
    shutil.rmtree(folder, ignore_errors=True)
    shutil.unpack_archive(archive, folder.parent)
    settings = QSettings(str(profile / "QGIS" / f"{product}.ini"), QSettings.Format.IniFormat)
    for key, value in {"PythonPlugins/tweet_atlas": True, **(options or {})}.items():
        settings.setValue(key, value)
    settings.sync()
    return folder


if __name__ == "__main__":
    print(f"Installed in {install(Path(sys.argv[1]), sys.argv[2])}. Restart QGIS to load it.")
