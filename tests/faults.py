"""Ways to make a run fail, and to see what it left."""

import resource
import signal
from contextlib import contextmanager

from headless import Log


def contents(folder):
    """What each file in a folder holds, bar SQLite's passing ones."""
    return {
        path.name: path.read_bytes() for path in folder.iterdir() if not path.name.endswith(("-wal", "-shm"))
    }


class CancelAt(Log):
    def __init__(self, percent):
        super().__init__()
        self.progressChanged.connect(lambda done: done >= percent and self.cancel())


class CancelAtCheck(Log):
    def __init__(self, number):
        super().__init__()
        self.left = number

    def isCanceled(self):
        self.left -= 1
        return self.left < 0


@contextmanager
def disk_full_at(size):
    """Writes past this size fail, as they do on a full disk."""
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
