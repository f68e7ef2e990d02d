"""Cancel, a full disk and a read-only output, for each algorithm besides the two event finders."""

import csv

import pytest
from faults import CancelAt, contents, disk_full_at
from local_data import towns
from news import stories
from qgis.core import QgsProcessingException, QgsProject

from headless import run
from layers import crowd, point_layer, scan
from tweet_atlas.core.sample import write_sample


def sample(folder):
    write_sample(folder / "synthetic.csv")
    return {"INPUT": folder / "synthetic.csv"}


def tagged(_):
    layer = point_layer([{**row, "event": "show"} for row in crowd()], event="string(0)")
    results = scan(layer)
    return {"INPUT": results.context.takeResultLayer(results["OUTPUT"]), "TRUTH_FIELD": "event"}


def regional(_):
    rows = [
        {"point": (5, 52), "area": area, "user": user, "text": text, "truth": int(" in " in text)}
        for area, user, text in towns(authors=10)
    ]
    return {"INPUT": point_layer(rows, area="string(0)", truth="integer"), "REGION_FIELD": "area"}


def ranked(_):
    pytest.importorskip("gensim")
    rows = [{"point": (5, 52), "text": text, "area": theme} for text, theme in stories(each=40, words=4)]
    results = run("findlocaltweets", INPUT=point_layer(rows, area="string(0)"), REGION_FIELD="area")
    return {"INPUT": results.context.takeResultLayer(results["OUTPUT"])}


def named(_):
    return {"INPUT": point_layer([{"point": None, "text": f"Flooding in Houston {n}"} for n in range(30)])}


def articles(folder):
    pytest.importorskip("gensim")
    with (folder / "news.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "category"), *stories()])
    return {"ARTICLES": folder / "news.csv", "TOPICS": 3}


NO_TEXT = {"METHOD": 1, "TEXT_MODEL": 2}
JOBS = [
    ("importtweets", sample, {}, "OUTPUT", "gpkg"),
    ("importtweets", sample, {}, "OUTPUT", "csv"),
    *(("locatetweets", named, {}, output, "gpkg") for output in ("OUTPUT", "MENTIONS")),
    ("kdistance", tagged, {}, "PLOT", "png"),
    ("evaluateevents", tagged, {}, "REPORT", "html"),
    ("studyevents", tagged, {**NO_TEXT, "STUDIES": [1], "REPORT": None}, "TRIALS", "gpkg"),
    ("tuneevents", tagged, {**NO_TEXT, "REPORT": None}, "TRIALS", "gpkg"),
    ("findlocaltweets", regional, {}, "OUTPUT", "gpkg"),
    ("evaluatelocal", regional, {"TRUTH_FIELD": "truth", "REPORT": None}, "SCORES", "gpkg"),
    ("traintopics", articles, {}, "MODEL", "topics"),
    ("summarisetopics", ranked, {"TOP_N": 5}, "OUTPUT", "gpkg"),
    *(("exportmap", tagged, {}, "OUTPUT", suffix) for suffix in ("html", "png", "pdf", "svg")),
]


@pytest.fixture(autouse=True)
def empty_project():
    yield
    QgsProject.instance().clear()


@pytest.mark.parametrize(
    ("name", "inputs", "options", "output", "suffix"), JOBS, ids=[f"{job[0]}-{job[-1]}" for job in JOBS]
)
def test_no_fault_spoils_an_earlier_output(tmp_path, name, inputs, options, output, suffix):
    target = tmp_path / "résultats d'été" / f"año 1.{suffix}"
    parameters = {**inputs(tmp_path), **options, output: target}
    run(name, **parameters)
    before = contents(target.parent)
    for percent in (1, 50, 95):
        with pytest.raises(QgsProcessingException, match="Cancelled"):
            run(name, CancelAt(percent), **parameters)
    with disk_full_at(500), pytest.raises(QgsProcessingException, match=r"not be (read or )?written"):
        run(name, **parameters)
    target.chmod(0o444)
    with pytest.raises(QgsProcessingException, match="is read-only"):
        run(name, **parameters)
    assert contents(target.parent) == before


def test_an_import_may_not_replace_its_file(tmp_path):
    source, before = sample(tmp_path)["INPUT"], contents(tmp_path)
    with pytest.raises(QgsProcessingException, match="OUTPUT would overwrite the input"):
        run("importtweets", INPUT=source, OUTPUT=source)
    assert contents(tmp_path) == before
