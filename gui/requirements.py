"""What the plugin needs of QGIS's Python, what is lacking, and how to get it on this system.

This module must load where nothing else does: on Python 3.9, and without any of the libraries.
"""

from __future__ import annotations

import importlib
import importlib.util
import os
import platform
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Requirement(NamedTuple):
    """`name` is pip's and conda's. Without a `module` it is Python itself."""

    name: str
    module: str
    minimum: str

    @property
    def is_part_of_qgis(self) -> bool:
        return self.name in ("Python", "GDAL")


class Shortfall(NamedTuple):
    """`found` is the version that is too old, or None if there is none."""

    requirement: Requirement
    found: str | None


# The libraries are Ubuntu 24.04's, the oldest that are tested. Before 3.8, GDAL cannot close a dataset.
REQUIREMENTS = (
    Requirement("Python", "", "3.10"),
    Requirement("GDAL", "osgeo", "3.8"),
    Requirement("numpy", "numpy", "1.26"),
    Requirement("scipy", "scipy", "1.11"),
    Requirement("shapely", "shapely", "2.0"),
    Requirement("pyproj", "pyproj", "3.6"),
    Requirement("matplotlib", "matplotlib", "3.6"),
    Requirement("jinja2", "jinja2", "3.1"),
    Requirement("python-dateutil", "dateutil", "2.8"),
    Requirement("charset-normalizer", "charset_normalizer", "3.3"),
)
_PACKAGE_MANAGERS = {
    "apt": "sudo apt install python3-{}",
    "dnf": "sudo dnf install python3-{}",
    "zypper": "sudo zypper install python3-{}",
    "pacman": "sudo pacman -S python-{}",
}
_NEWER_QGIS = {
    "windows": "These come with QGIS. Install its newest release from qgis.org.",
    "macos": "These come with QGIS. Install its newest release from qgis.org, or from conda-forge.",
    "conda": "Make a new environment: conda create -n qgis -c conda-forge qgis scipy shapely matplotlib",
    "flatpak": "Update QGIS: flatpak update org.qgis.qgis",
}
_NEWER_LINUX = (
    "This system's packages are too old. Use a newer release of it (Ubuntu 24.04 and Debian 13 will do), "
    "or QGIS from conda-forge."
)


def shortfalls() -> list[Shortfall]:
    found = ((requirement, _version(requirement)) for requirement in REQUIREMENTS)
    return [Shortfall(need, version) for need, version in found if not _is_enough(version, need)]


def explain(lacking: Sequence[Shortfall], system: str) -> str:
    """What is lacking, then the remedy for a `system` as `this_system` names it."""
    lines = [
        f"- {need.name} {need.minimum} or later ({f'this QGIS has {found}' if found else 'missing'})"
        for need, found in lacking
    ]
    return "\n".join(["Tweet Atlas needs:", *lines, "", _remedy(lacking, system)])


def this_system() -> str:
    """Whatever supplies this QGIS with its Python packages."""
    if Path(sys.prefix, "conda-meta").is_dir():
        return "conda"
    if "FLATPAK_ID" in os.environ:
        return "flatpak"
    managers = (name for name in _PACKAGE_MANAGERS if shutil.which(name))
    return {"win32": "windows", "darwin": "macos"}.get(sys.platform) or next(managers, "other")


def system_command(names: Sequence[str], system: str) -> str | None:
    """The command that installs Python packages with a Linux system's own package manager."""
    if system not in _PACKAGE_MANAGERS:
        return None
    command, _, package = _PACKAGE_MANAGERS[system].rpartition(" ")
    names = ["jinja" if (name, system) == ("jinja2", "pacman") else name for name in names]
    return " ".join([command, *(package.format(name.lower().removeprefix("python-")) for name in names)])


def find_python(executable: Path, prefix: Path) -> Path | None:
    """The interpreter of this QGIS. On Windows and macOS `sys.executable` is QGIS itself."""
    versioned = f"python{sys.version_info.major}.{sys.version_info.minor}"
    candidates = [
        prefix / "python.exe",
        prefix / "bin" / versioned,
        executable.parent / "bin" / "python3",
        executable.parent / "python",
        executable.parent / versioned,
        executable,
    ]
    return next((path for path in candidates if path.name.startswith("python") and path.is_file()), None)


def _remedy(lacking: Sequence[Shortfall], system: str) -> str:
    needs = [shortfall.requirement for shortfall in lacking]
    if command := system_command([need.name for need in needs], system):
        # A system has one version of each package, and pip's would hide those that QGIS was built for.
        if any(shortfall.found for shortfall in lacking):
            return _NEWER_LINUX
        return f"Run this in a terminal, then restart QGIS:\n{command}"
    if any(need.is_part_of_qgis for need in needs):
        return _NEWER_QGIS.get(system, _NEWER_LINUX)
    python = find_python(Path(sys.executable), Path(sys.prefix)) or "python3"
    installer = {
        "conda": f'conda install --prefix "{sys.prefix}" -c conda-forge',
        "flatpak": "flatpak run --command=pip3 org.qgis.qgis install --user",
        "windows": "python -m pip install",
    }.get(system, f'"{python}" -m pip install')
    packages = " ".join(f'"{need.name}>={need.minimum}"' for need in needs)
    place = "the OSGeo4W Shell" if system == "windows" else "a terminal"
    return f"Run this in {place}, then restart QGIS:\n{installer} {packages}"


def _version(requirement: Requirement) -> str | None:
    """Importing a library is slow, so the name of the metadata folder beside it answers where it can."""
    if not requirement.module:
        return platform.python_version()
    try:
        if requirement.module not in sys.modules:
            spec = importlib.util.find_spec(requirement.module)
            labels = Path(spec.origin).parents[1].glob("*-info") if spec and spec.origin else ()
            prefix = f"{requirement.name.replace('-', '_').lower()}-"
            stems = (label.stem.lower() for label in labels)
            versions = [stem.removeprefix(prefix) for stem in stems if stem.startswith(prefix)]
            if len(versions) == 1 and _is_enough(versions[0], requirement):
                return versions[0]
        return importlib.import_module(requirement.module).__version__
    except (ImportError, AttributeError, ValueError):  # A package built for another numpy raises ValueError.
        return None


def _is_enough(version: str | None, requirement: Requirement) -> bool:
    def numbers(text: str) -> list[int]:
        return list(map(int, re.findall(r"\d+", text)))

    return version is not None and numbers(version) >= numbers(requirement.minimum)
