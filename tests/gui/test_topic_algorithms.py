import csv

import pytest
from news import THEMES, page, rss, serving, stories
from qgis.core import QgsProcessingException, QgsProject
from qgis.PyQt.QtTest import QTest

from headless import run
from layers import point_layer
from tweet_atlas.core.text.summary import NO_TOPIC
from tweet_atlas.core.text.topic_model import load_model
from tweet_atlas.gui.dialogs.train_dialog import TrainTopicsDialog
from tweet_atlas.gui.toolbox.train_topics import TrainTopicsAlgorithm

for name in ("gensim", "stopwordsiso", "feedparser", "trafilatura"):
    pytest.importorskip(name)

RANKED = "text:string region:string local_rank:integer specificity:double"


def layer_of(fields, rows):
    kinds = dict(field.split(":") for field in fields.split())
    return point_layer([{"point": (5, 52), **dict(zip(kinds, row, strict=True))} for row in rows], **kinds)


@pytest.fixture
def table(tmp_path):
    with (tmp_path / "news.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "category"), *stories()])
    return tmp_path / "news.csv"


@pytest.fixture
def site(monkeypatch):
    """A news site on loopback, and the only address that the algorithm may visit."""
    pages = {f"/{number}": page(text) for number, (text, _) in enumerate(stories(each=4))}
    with serving({**pages, "/feed": rss(stories())}) as server:
        rule = staticmethod(lambda url, _: f":{server.server_port}/" in url)
        monkeypatch.setattr(TrainTopicsAlgorithm, "address_rule", rule)
        yield server


def test_news_gives_the_top_tweets_topics_and_categories(table, tmp_path):
    trained = run("traintopics", ARTICLES=table, TOPICS=3, MODEL=tmp_path / "néws.topics")
    assert (trained["ARTICLE_COUNT"], trained["TOPIC_COUNT"]) == (36, 3)
    tweets = [
        ("Penalty for the striker", "north", 1, 0.9),
        ("good morning to you", "north", 2, 0.5),
        ("the referee again", "north", 3, 0.0),
        ("#blizzard on its way", "south", 1, 0.7),
        (None, None, None, None),
    ]
    options = {"MODEL": trained["MODEL"], "TOP_N": 2}
    first = run("summarisetopics", INPUT=layer_of(RANKED, tweets), OUTPUT=tmp_path / "out.gpkg", **options)
    rows = first.rows()
    assert [row["category"] for row in rows] == ["sport", None, None, "weather", None]
    assert [bool(row["topic"]) for row in rows] == [True, False, False, True, False]
    assert rows[3]["topic_label"].endswith("blizzard")
    assert [row["topic_label"] for row in rows[1:3]] == [NO_TOPIC, None]
    assert "Of the top 3 tweets, 2 have a topic." in first.log
    assert run("summarisetopics", INPUT=first["OUTPUT"], **options).rows() == rows


def test_ranked_tweets_are_summarised_without_a_model_and_keep_their_style():
    tweets = [(text, f"author{n}", theme) for n, (text, theme) in enumerate(stories(each=40, words=4))]
    ranked = run(
        "findlocaltweets", INPUT=layer_of("text:string user:string area:string", tweets), REGION_FIELD="area"
    )
    summarised = run("summarisetopics", INPUT=ranked.layer(), TOP_N=5)
    labelled = [row for row in summarised.rows() if row["topic"]]
    assert len(labelled) == 15
    assert all(set(row["topic_label"].split(", ")) <= set(THEMES[row["region"]].split()) for row in labelled)
    assert summarised.layer().renderer().dump() == ranked.layer().renderer().dump()


def test_a_ranking_saved_as_a_shapefile_is_summarised(tmp_path):
    layer = layer_of("text:string area:string", stories(each=40, words=4))
    ranked = run("findlocaltweets", INPUT=layer, REGION_FIELD="area", OUTPUT=tmp_path / "local.shp")
    rows = run("summarisetopics", INPUT=ranked["OUTPUT"], TOP_N=5).rows()
    assert sum(bool(row["topic_label"]) for row in rows) == 15


def test_feeds_come_from_addresses_and_files(site, tmp_path):
    (tmp_path / "more news.rss").write_bytes(rss(stories(each=1, seed=1)))
    feeds = f"{site.url}/feed, {site.url}/gone\n\n{tmp_path / 'more news.rss'}\n{site.url}/1"
    results = run("traintopics", FEEDS=feeds)
    assert (results["ARTICLE_COUNT"], results["FAILED_DOWNLOADS"]) == (39, 2)
    assert "2 of 3 feeds gave no article (HTTP error 404: 1, not an RSS or Atom feed: 1)" in results.log
    assert load_model(results["MODEL"]).categories == sorted(THEMES)


def test_links_are_fetched_only_when_asked_and_the_most_shared_first(site, table):
    shared = [*range(12), "gone"] * 2 + ["rare"]
    tweets = layer_of(
        "text:string links:string", [(f"see {site.url}/short", f"{site.url}/{n}") for n in shared]
    )
    assert "FETCH_LINKS is off" in run("traintopics", INPUT=tweets, ARTICLES=table).log
    assert site.visits == []
    results = run("traintopics", INPUT=tweets, FETCH_LINKS=True, MAX_LINKS=13)
    assert sorted(site.visits) == sorted(f"/{n}" for n in shared[:13])
    assert (results["ARTICLE_COUNT"], results["FAILED_DOWNLOADS"]) == (12, 1)


def test_links_in_the_text_serve_where_there_is_no_links_field(site):
    tweets = layer_of("text:string", [(f"read this: {site.url}/{n}.",) for n in range(12)])
    assert run("traintopics", INPUT=tweets, FETCH_LINKS=True)["ARTICLE_COUNT"] == 12


def test_by_default_a_private_address_is_not_visited(table):
    with serving({"/feed": rss(stories())}) as server:
        results = run("traintopics", ARTICLES=table, FEEDS=f"{server.url}/feed")
    assert "not a public address: 1" in results.log and server.visits == []


def test_mistakes_are_named_and_spoil_nothing(table):
    before = table.read_bytes()
    for algorithm, parameters, message in [
        ("traintopics", {}, "nothing to train on"),
        ("traintopics", {"FETCH_LINKS": True}, "needs a layer"),
        ("traintopics", {"ARTICLES": table, "MODEL": table}, "would overwrite the input"),
        ("traintopics", {"FEEDS": "news.example/rss"}, "neither a file nor an address"),
        ("summarisetopics", {"INPUT": layer_of("text:string", [("hi",)])}, "Run Find local tweets first"),
        ("summarisetopics", {"INPUT": layer_of(RANKED, []), "MODEL": table}, "not a Tweet Atlas topic model"),
    ]:
        with pytest.raises(QgsProcessingException, match=message):
            run(algorithm, **parameters)
    assert table.read_bytes() == before


def test_the_dialog_trains_in_the_background(site, table, tmp_path):
    tweets = QgsProject.instance().addMapLayer(
        layer_of("text:string", [(f"read all of it at {site.url}/1",)])
    )
    dialog, models = TrainTopicsDialog(None, tweets), []
    dialog.modelTrained.connect(models.append)
    dialog.train_button.click()
    assert "Choose a file" in dialog.tasks.messages.text()
    dialog.file.setFilePath(str(table))
    dialog.feeds.setPlainText(f"http://localhost:{site.server_port}/feed")
    dialog.links.setChecked(True)
    dialog.model.setFilePath(str(tmp_path / "my.topics"))
    dialog.train_button.click()
    while dialog.tasks.busy:
        QTest.qWait(20)
    QgsProject.instance().removeMapLayer(tweets)
    assert models == [str(tmp_path / "my.topics")]
    assert "from 73 articles. Categories: business, sport, weather." in dialog.tasks.messages.text()
