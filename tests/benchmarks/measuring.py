"""What the benchmarks measure: time, memory, and how a background task treats the window."""

import resource
import subprocess
import sys
import threading
import time

import psutil


def cpu_seconds():
    """Of all threads, and of the programs that were run and have ended."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def timed(job):
    """The job's answer, its seconds on the clock and its seconds of CPU."""
    wall, cpu = time.perf_counter(), cpu_seconds()
    answer = job()
    return answer, time.perf_counter() - wall, cpu_seconds() - cpu


def city(folder, count):
    """A CSV file of so many dense, synthetic tweets."""
    from support import DATA

    file = f"{folder}/city{count}.csv"
    subprocess.run([sys.executable, DATA.parent / "make_city.py", str(count), file, "2"], check=True)
    return file


class Watch:
    """Seconds and peak memory of a stretch of work, beyond what the process held before it."""

    def __enter__(self):
        self.process, self.done = psutil.Process(), threading.Event()
        self.before = self.peak = self.process.memory_info().rss
        self.start = time.perf_counter()
        threading.Thread(target=self.sample, daemon=True).start()
        return self

    def sample(self):
        while not self.done.wait(0.02):
            self.peak = max(self.peak, self.process.memory_info().rss)

    def __exit__(self, *_):
        self.done.set()
        self.seconds, self.gigabytes = time.perf_counter() - self.start, (self.peak - self.before) / 1e9
        self.figures = f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB more, {self.peak / 1e9:.2f} GB in all"


class Pulse:
    """The longest time between beats, counted from its making."""

    def __init__(self):
        self.last, self.longest = time.perf_counter(), 0

    def beat(self):
        before, self.last = self.last, time.perf_counter()
        self.longest = max(self.longest, self.last - before)


def as_task(name, parameters):
    """Run an algorithm as the dock does. Its `Watch` also has the main thread's longest `stall`, and the
    longest time that Cancel went `unchecked`."""
    from qgis.core import QgsApplication, QgsProcessingAlgRunnerTask, QgsProcessingContext

    from headless import Log, start_qgis

    class CheckedLog(Log):
        def isCanceled(self):
            checks.beat()
            return False

    start_qgis()
    checks, ticks, ended = Pulse(), Pulse(), []
    context, log = QgsProcessingContext(), CheckedLog()
    algorithm = QgsApplication.processingRegistry().algorithmById(f"tweetatlas:{name}")
    with Watch() as watch:
        runner = QgsProcessingAlgRunnerTask(algorithm, parameters, context, log)
        runner.executed.connect(lambda succeeded, _: ended.append(succeeded))
        QgsApplication.taskManager().addTask(runner)
        while not ended:
            time.sleep(0.01)
            QgsApplication.processEvents()
            ticks.beat()
        checks.beat()
    if not ended[0]:
        sys.exit("\n".join(log.errors))
    watch.stall, watch.unchecked = ticks.longest, checks.longest
    return watch
