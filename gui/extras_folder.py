"""The folder in the user's profile that holds the optional packages."""

from __future__ import annotations

import importlib
import sys
import sysconfig
from pathlib import Path

from qgis.core import QgsApplication


def extras_folder() -> Path:
    """Profiles outlive upgrades of QGIS, and compiled packages suit one Python only."""
    python = f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}"
    return Path(QgsApplication.qgisSettingsDirPath()).absolute() / "tweet_atlas" / "extras" / python


def activate() -> None:
    """Make the installed extras importable. They come last, so that they hide none of QGIS's packages.

    Each installation has a subfolder, so that one rename completes it and no file in use is replaced.
    """
    installations = list(map(str, sorted(extras_folder().glob("packages-*"))))
    sys.path.extend([path for path in installations if path not in sys.path])
    # This loads importlib.metadata, which would be a third of the plugin's start-up.
    if installations:
        importlib.invalidate_caches()
