"""Fetch optional packages with pip, in the background, without touching QGIS's own."""

from __future__ import annotations

import json
import os
import re
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib import invalidate_caches, metadata
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy
import scipy
from qgis.core import QgsNetworkAccessManager
from qgis.PyQt.QtCore import QObject, QProcess, QProcessEnvironment, QUrl, pyqtSignal
from qgis.PyQt.QtNetwork import QNetworkProxy

from ..core.extras import Extra
from .extras_folder import activate, extras_folder
from .requirements import find_python, system_command, this_system

_NEVER_INSTALLED = {"numpy": numpy.__version__, "scipy": scipy.__version__}
_PIP_INSTALL = ["-m", "pip", "install", "--only-binary=:all:", "--no-input", "--disable-pip-version-check"]
# Linux distributions give some packages versions that pip cannot parse.
_IS_PIN = re.compile(r"[a-z0-9-]+==\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[a-z0-9.]+)?").fullmatch
_TRY_IMPORTS = "import sys; sys.path.append(sys.argv[1]); list(map(__import__, sys.argv[2:]))"


class Installer(QObject):
    """Ends each `start` with `succeeded` or `failed`. Nothing is in place before every step has passed."""

    stepped = pyqtSignal(str)
    succeeded = pyqtSignal()
    failed = pyqtSignal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._python = find_python(Path(sys.executable), Path(sys.prefix))
        self._steps: Iterator[list[str]] = iter(())
        self._cancelled = False
        self._process = QProcess(self)
        self._process.setStandardOutputFile(QProcess.nullDevice())
        self._process.finished.connect(self._step_ended)
        self._process.errorOccurred.connect(self._could_not_run)

    @property
    def running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def advice(self, extras: Sequence[Extra]) -> tuple[str, str]:
        """What to do after a failure, and the command to type for it."""
        python, system = str(self._python or "python"), this_system()
        python = f'"{python}"' if " " in python else python
        place = "the OSGeo4W Shell" if system == "windows" else "a terminal"
        if find_spec("pip") is None:
            command = system_command(["pip"], system) or f"{python} -m ensurepip"
            return f"Run this in {place}, then try again:", command
        command = " ".join([python, "-m pip install", *(f'"{extra.requirement}"' for extra in extras)])
        # Such a system lets pip install nothing beside its own packages.
        if Path(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED").exists():
            command += f' --target "{extras_folder() / "packages-by-hand"}"'
        return f"Check the connection and try again, or run this in {place} and restart QGIS:", command

    def start(self, extras: Sequence[Extra]) -> None:
        if self._python is None:
            self.failed.emit("The Python program of this QGIS was not found.")
            return
        invalidate_caches()
        if find_spec("pip") is None:
            self.failed.emit("The Python of this QGIS has no pip, which fetches the packages.")
            return
        self._cancelled = False
        self._steps = self._plan(extras)
        self._next_step()

    def cancel(self) -> None:
        self._cancelled = True
        self._process.kill()

    def _plan(self, extras: Sequence[Extra]) -> Iterator[list[str]]:
        """The arguments of each run of Python. Dropping the iterator removes the staging folder."""
        extras_folder().mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix="staging-", dir=extras_folder(), ignore_cleanup_errors=True) as name:
            staging = Path(name)
            pins, report, packages = staging / "pins.txt", staging / "report.json", staging / "packages"
            pins.write_text("\n".join(_installed_pins()), encoding="utf-8")
            self._process.setProcessEnvironment(_environment(staging))
            # With --target pip ignores what is installed, so a dry run first settles what is really lacking.
            self.stepped.emit("Choosing versions that suit this QGIS…")
            requirements = [extra.requirement for extra in extras]
            yield [*_PIP_INSTALL, "--dry-run", "--report", str(report), "-c", str(pins), *requirements]
            self.stepped.emit("Downloading and unpacking…")
            yield [*_PIP_INSTALL, "--no-deps", "--no-user", "--target", str(packages), *_lacking(report)]
            self.stepped.emit("Checking that it loads…")
            yield ["-c", _TRY_IMPORTS, str(packages), *(extra.module for extra in extras)]
            packages.rename(extras_folder() / f"packages-{uuid4().hex[:8]}")

    def _next_step(self) -> None:
        try:
            arguments = next(self._steps, None)
        except OSError as error:
            self._fail(f"The profile folder cannot be written: {error}")
            return
        if arguments is None:
            activate()
            self.succeeded.emit()
        else:
            self._process.start(str(self._python), arguments)

    def _step_ended(self, code: int, status: QProcess.ExitStatus) -> None:
        lines = bytes(self._process.readAllStandardError()).decode(errors="replace").strip().splitlines()
        if self._cancelled:
            self._fail("Cancelled.")
        elif code or status != QProcess.ExitStatus.NormalExit:
            errors = [line.removeprefix("ERROR: ") for line in lines if line.startswith("ERROR: ")]
            self._fail((errors or lines[-1:] or ["Python stopped without a message."])[0][:300])
        else:
            self._next_step()

    def _could_not_run(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._fail(f"{self._python} could not be started: {self._process.errorString()}")

    def _fail(self, reason: str) -> None:
        self._steps = iter(())
        self.failed.emit(reason)


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _installed_pins() -> list[str]:
    """QGIS's packages come first on the path, so whatever is added must suit those very versions."""
    versions = dict(_NEVER_INSTALLED)
    for distribution in metadata.distributions():
        about = distribution.metadata
        if about and "Name" in about and "Version" in about:
            versions.setdefault(_canonical(about["Name"]), about["Version"])
    return list(filter(_IS_PIN, (f"{name}=={version}" for name, version in versions.items())))


def _lacking(report: Path) -> list[str]:
    chosen = [item["metadata"] for item in json.loads(report.read_bytes())["install"]]
    return [
        f"{it['name']}=={it['version']}" for it in chosen if _canonical(it["name"]) not in _NEVER_INSTALLED
    ]


def _environment(staging: Path) -> QProcessEnvironment:
    """pip sees the packages that QGIS sees, uses its proxy, and leaves no files behind when killed."""
    environment = QProcessEnvironment.systemEnvironment()
    environment.insert("PYTHONPATH", os.pathsep.join(filter(None, sys.path)))
    environment.insert("TMPDIR", str(staging))
    proxy = QgsNetworkAccessManager.instance().fallbackProxy()
    if proxy.type() in (QNetworkProxy.ProxyType.HttpProxy, QNetworkProxy.ProxyType.HttpCachingProxy):
        address = QUrl(f"http://{proxy.hostName()}:{proxy.port()}")
        if proxy.user():
            address.setUserName(proxy.user())
            address.setPassword(proxy.password())
        environment.insert("PIP_PROXY", bytes(address.toEncoded()).decode())
    return environment
