import json
import shutil

import pytest
from news import page, rss, stories

from support import real_data
from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.progress import Progress
from tweet_atlas.core.text.articles import Article, from_feed, from_page, read_articles

EXPECTED = [
    Article("Café opens\nTea,\nand cake", "food"),
    Article("Gale\nIt blew hard", ""),
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            'category,title,text\nfood,Café opens,"Tea,\nand cake"\n,Gale,It blew hard',
        ),
        (
            "a.txt",
            'Body;Headline;Section\n"Tea,\nand cake";Café opens;food\n\nIt blew hard;Gale;NA',
        ),
        (
            "a.csv",
            'My news\n\nTitle,Story,Category\nCafé opens,"Tea,\nand cake",food\nGale,It blew hard,',
        ),
        (
            "a.json",
            json.dumps(
                [
                    {"title": "Café opens", "content": "Tea,\nand cake", "label": "food"},
                    {"title": "Gale", "content": "It blew hard"},
                ]
            ),
        ),
    ],
)
def test_tables_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8-sig")
    assert list(read_articles(tmp_path / name)) == EXPECTED


@pytest.mark.parametrize("zipped", [False, True])
def test_subfolders_are_categories_and_odd_files_are_counted(tmp_path, zipped):
    files = {
        "sport/2020/1.txt": "Goal",
        "weather/1.TXT": "Snow",
        "loose.md": "Other",
        "sport/a.png": "",
        "e.txt": "",
    }
    for name, text in files.items():
        (tmp_path / "all/news" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "all/news" / name).write_text(text)
    path = shutil.make_archive(tmp_path / "all", "zip", tmp_path / "all") if zipped else tmp_path / "all"
    warnings = []
    articles = read_articles(path, Progress(warn=warnings.append))
    assert sorted(articles) == [("Goal", "sport"), ("Other", ""), ("Snow", "weather")]
    assert warnings[0].startswith("2 of 5 files gave no article")


def test_sources_without_articles_are_refused(tmp_path):
    with pytest.raises(TweetAtlasError, match="is empty"):
        list(read_articles(tmp_path))
    with pytest.raises(TweetAtlasError, match="does not exist"):
        list(read_articles(tmp_path / "a.csv"))
    (tmp_path / "a.csv").write_text("x,y\n1,2\n3,4\n")
    with pytest.raises(TweetAtlasError, match=r"a\.csv: it has no column of text"):
        list(read_articles(tmp_path / "a.csv"))


def test_feed_entries_lose_their_markup_and_take_a_tag_or_the_title():
    pytest.importorskip("feedparser")
    tags = "</category><category>".join
    entries = [("Goal", tags(["News", "Ajax", "Sport"])), ("Win", tags(["News", "Sport"])), ("Snow", "News")]
    assert from_feed(rss(entries)) == [("Goal", "Sport"), ("Win", "Sport"), ("Snow", "News")]
    assert from_feed(rss([("Tea &amp;amp; cake", "")], "Food")) == [("Tea & cake", "Food")]
    for content in (page("Hello"), b""):
        with pytest.raises(TweetAtlasError, match="not an RSS or Atom feed"):
            from_feed(content)


@pytest.mark.parametrize("characters", ["&#55357;&#56832;", "&#99999999999;"])
def test_a_broken_feed_does_not_stop_the_others(tmp_path, characters):
    pytest.importorskip("feedparser")
    (tmp_path / "broken.rss").write_bytes(rss([(characters, "News")]))
    (tmp_path / "sound.rss").write_bytes(rss([("Snow", "Weather")]))
    assert list(read_articles(tmp_path)) == [("Snow", "Weather")]


def test_a_page_gives_its_article_alone():
    pytest.importorskip("trafilatura")
    text = stories()[0][0]
    assert from_page(page(text)) == [Article(text)]
    for content in (b"", b"<html><body></body></html>", bytes(range(256))):
        with pytest.raises(TweetAtlasError, match="no article text"):
            from_page(content)


@pytest.mark.parametrize(
    ("name", "tag"), [("guardian.rss", b"item"), ("encoding.rss", b"item"), ("heise.atom", b"entry")]
)
def test_real_feeds(name, tag):
    pytest.importorskip("feedparser")
    path = real_data(f"news/{name}")
    articles = list(read_articles(path))
    assert len(articles) == path.read_bytes().count(b"</" + tag + b">")
    assert not any("</" in text or "\ufffd" in text or not category for text, category in articles)


def test_a_real_table():
    articles = list(read_articles(real_data("news/bbc.csv")))
    assert len(articles) == 2127 and len({category for _, category in articles}) == 5
