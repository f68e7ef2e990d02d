"""Every algorithm as the dock's task, through qgis_process and from Python, as one Markdown table.

Each run has a process of its own, and goes from GeoPackage to GeoPackage. qgis_process is timed from
outside, with its start-up; the other two leave QGIS's start-up out.
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from measuring import Watch, as_task, city, timed

from support import DATA, ROOT

MILLION = 1_000_000
SPARSE = DATA / "events" / "nl_march.csv"
INTERFACES = ("task", "qgis_process", "python")

TAGGED = {"TRUTH_FIELD": "event"}
WITHOUT_POSITIONS = "the tweets as a table"
# The algorithm is the first word. Then the job whose result is its INPUT, and its other parameters.
JOBS = {
    "importtweets": (None, {}),
    "findevents": ("importtweets", {}),
    "findevents to memory": (
        "importtweets",
        dict.fromkeys(("OUTPUT", "EVENTS", "LANDMARKS"), "TEMPORARY_OUTPUT"),
    ),
    "tweetscan no text": ("importtweets", {"TEXT_MODEL": 2}),
    "tweetscan hashtags": ("importtweets", {"TEXT_MODEL": 0}),
    "tweetscan keywords": ("importtweets", {"TEXT_MODEL": 1}),
    "kdistance": ("importtweets", {}),
    "evaluateevents": ("findevents", TAGGED),
    "tuneevents": ("importtweets", {**TAGGED, "MAX_TRIALS": 10}),
    "studyevents": ("importtweets", {**TAGGED, "STUDIES": 0}),
    "findlocaltweets": ("importtweets", {"REGION_FIELD": "district"}),
    "findlocaltweets trigrams": ("importtweets", {"REGION_FIELD": "district", "SCHEME": 3}),
    "evaluatelocal": ("importtweets", {"REGION_FIELD": "district", "TRUTH_FIELD": "is_local"}),
    "summarisetopics": ("findlocaltweets", {}),
    "exportmap": ("findevents", {}),
    "followwords": ("importtweets", {"WORDS": "rain, regen, game*"}),
    "locatetweets": (WITHOUT_POSITIONS, {}),
    "traintopics": (None, {"ARTICLES": str(DATA / "news" / "bbc.csv")}),
}
# Slow variants of an algorithm that another job takes through every interface.
TASK_ONLY = ("findevents to memory", "tweetscan hashtags", "tweetscan keywords", "findlocaltweets trigrams")
OUTPUTS = {
    "importtweets": "OUTPUT.gpkg",
    "findevents": "OUTPUT.gpkg EVENTS.gpkg LANDMARKS.gpkg",
    "tweetscan": "OUTPUT.gpkg EVENTS.gpkg",
    "kdistance": "CURVES.gpkg PLOT.html",
    "evaluateevents": "MATCHES.gpkg REPORT.html",
    "tuneevents": "TRIALS.gpkg REPORT.html",
    "studyevents": "TRIALS.gpkg REPORT.html",
    "findlocaltweets": "OUTPUT.gpkg PHRASES.gpkg",
    "evaluatelocal": "SCORES.gpkg REPORT.html",
    "summarisetopics": "OUTPUT.gpkg",
    "exportmap": "OUTPUT.html",
    "followwords": "OUTPUT.gpkg AREAS.gpkg CURVE.gpkg",
    "locatetweets": "OUTPUT.gpkg MENTIONS.gpkg",
    "traintopics": "MODEL.topics",
}


def with_truth(file, folder, cell):
    """A copy with tagged events, local tweets, replies, and districts that are squares of `cell` degrees."""
    copy = Path(folder) / "tagged.csv"
    with Path(file).open(encoding="utf-8", newline="") as source, copy.open("w", encoding="utf-8") as target:
        rows, writer = csv.DictReader(source), csv.writer(target, lineterminator="\n")
        kept = [name for name in rows.fieldnames if name != "event"]
        writer.writerow([*kept, "event", "is_local", "district", "reply_to"])
        answered = ""
        for row in rows:
            event = row.get("event") or "".join(re.findall(r" #(show[a-j]+)$", row["text"]))
            district = f"{float(row['lon']) // cell:.0f} {float(row['lat']) // cell:.0f}"
            writer.writerow([*map(row.get, kept), event, int(bool(event)), district, answered])
            answered = row["user"]
    return str(copy)


class Bench:
    """Runs jobs on one file, and first any job whose result they need."""

    def __init__(self, file, folder):
        self.file, self.folder, self.results = file, folder, {}

    def run(self, job, interface):
        (source, options), algorithm = JOBS[job], job.split()[0]
        if source == WITHOUT_POSITIONS and source not in self.results:
            table = f"{tempfile.mkdtemp(dir=self.folder)}/table.gpkg"
            call("ogr2ogr", "-select", "id,time,user,text", table, self.file)
            self.results[source] = {"OUTPUT": table}
        if source and source not in self.results:
            self.run(source, "python")
        folder = tempfile.mkdtemp(dir=self.folder)
        outputs = {Path(name).stem: f"{folder}/{name}" for name in OUTPUTS[algorithm].split()}
        given = self.results[source]["OUTPUT"] if source else self.file
        parameters = {**({"INPUT": given} if given else {}), **outputs, **options}
        if algorithm == "exportmap":
            parameters["EVENTS"] = self.results[source]["EVENTS"]
        self.results[job] = outputs
        if interface == "qgis_process":
            pairs = [f"{name}={value}" for name, value in parameters.items()]
            return [qgis_process("run", f"tweetatlas:{algorithm}", "--", *pairs)]
        return json.loads(call(sys.executable, __file__, json.dumps([interface, algorithm, parameters])))

    def print_rows(self, title, jobs, interfaces):
        for job in jobs:
            figures = {name: self.run(job, name) for name in (["task"] if job in TASK_ONLY else interfaces)}
            cells = [f"{figures[name][0]:.1f}" if name in figures else "" for name in INTERFACES]
            cells += [f"{figure:.2f}" for figure in figures.get("task", [])[1:]]
            print(f"| {job} | {title} | {' | '.join(cells)} |", flush=True)


def call(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def qgis_process(*arguments):
    return timed(lambda: call("qgis_process", *arguments))[1]


def in_this_process(interface, algorithm, parameters):
    from headless import run, start_qgis

    if interface == "task":
        watch = as_task(algorithm, parameters)
        return [watch.seconds, watch.gigabytes, watch.stall, watch.unchecked]
    start_qgis()
    with Watch() as watch:
        run(algorithm, **parameters)
    return [watch.seconds]


def start_up(folder):
    """Enables the plugin in a profile of its own. Returns qgis_process's seconds without and with it."""
    os.environ.update(QGIS_CUSTOM_CONFIG_PATH=folder, QGIS_PLUGINPATH=str(ROOT / "build" / "plugins"))
    bare = min(qgis_process("help", "native:buffer") for _ in range(2))
    qgis_process("plugins", "enable", "tweet_atlas")
    return bare, qgis_process("help", "native:buffer")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="*", type=int, default=[45_000], help="tweets in the dense city")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--skip", nargs="+", choices=JOBS, default=[], help="jobs to leave out")
    parser.add_argument("--interfaces", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--no-sparse", action="store_true", help=f"leave out {SPARSE.name}")
    parser.add_argument("--full", action="store_true", help="add a million, as tasks")
    options = parser.parse_args()
    jobs = [job for job in options.jobs if job not in options.skip]
    on_tweets = [job for job in jobs if job != "traintopics"]
    cities = [(size, on_tweets, options.interfaces) for size in options.sizes]
    if options.full:
        cities.append((MILLION, on_tweets, ["task"]))

    print("| Job | Input | Task, s | `qgis_process`, s | Python, s | GB | Stall, s | Cancel, s |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        if "qgis_process" in options.interfaces:
            for title, seconds in zip(("without", "with"), start_up(folder), strict=True):
                print(f"| start-up {title} the plugin | | | {seconds:.1f} |", flush=True)
        if "traintopics" in jobs:
            Bench(None, folder).print_rows("bbc.csv", ["traintopics"], options.interfaces)
        if not options.no_sparse:
            Bench(with_truth(SPARSE, folder, 0.5), folder).print_rows(
                SPARSE.name, on_tweets, options.interfaces
            )
        for size, *chosen in cities:
            Bench(with_truth(city(folder, size), folder, 0.03), folder).print_rows(f"{size:,}", *chosen)


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1].startswith("["):
        print(json.dumps(in_this_process(*json.loads(sys.argv[1]))), flush=True)
        os._exit(0)
    main()
