"""Folders, archives and encodings, and files that are broken or too large."""

import gzip
import io
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tweet_atlas.core.errors import Cancelled, TweetAtlasError
from tweet_atlas.core.importing.containers import encoding_of
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.progress import Progress
from tweet_files import CLEAN, HEADER, TABLE, as_csv, as_lines, load, rows, v1


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@given(
    st.binary(max_size=200) | st.text(',;\t"\n\r{}[]:\\ 1.a\0', max_size=60).map(str.encode),
    st.integers(0, 3),
)
def test_no_bytes_give_anything_but_tweets_or_a_message(tmp_path, noise, place):
    sound = [b"", CLEAN.encode(), as_lines([v1(1), v1(2)]).encode(), b"text,lon,lat\n"][place]
    try:
        loaded, _ = load(tmp_path, sound + noise)
    except TweetAtlasError as error:
        assert place in (0, 3) and "No tweets" in str(error)
    else:
        assert loaded.counts.read == len(loaded.tweets) + len(loaded.skipped) + loaded.counts.merged


def test_a_folder_may_mix_kinds_and_hold_other_files(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    (tmp_path / "deep" / "b.zip").write_bytes(
        zipped({"c.jsonl.gz": gzip.compress(as_lines([v1(50)]).encode()), "__MACOSX/._c": "x"})
    )
    (tmp_path / "empty.json").touch()
    (tmp_path / "README.txt").write_text(
        "These tweets were collected in July.\nAsk before you share them around.\n"
    )
    (tmp_path / "picture.png").write_bytes(bytes(range(256)) * 9)
    loaded = load_tweets(tmp_path)
    assert len(loaded.tweets) == 13
    assert sorted(item.file for item in loaded.skipped) == ["README.txt", "picture.png"]


def test_a_cut_archive_gives_what_it_holds(tmp_path):
    packed = gzip.compress(as_csv([HEADER, *rows(9000)]).encode())
    loaded, _ = load(tmp_path, packed[:-2000], "tweets.csv.gz")
    assert 7000 < len(loaded.tweets) < 9000
    assert "cut off" in loaded.skipped[-1].reason
    assert loaded.columns["text"].tolist() == [row[5] for row in rows(len(loaded.tweets))]


def test_an_account_archive_gives_its_tweets_and_no_private_messages(tmp_path):
    tweet = {key: value for key, value in v1().items() if key != "user"}
    members = {
        "data/account.js": 'window.YTD.account.part0 = [{"account": {"username": "Ann"}}]',
        "data/direct-messages.js": 'window.YTD.direct_messages.part0 = [{"text": "a secret"}]',
        "data/tweets.js": f"window.YTD.tweets.part0 = [{as_lines([{'tweet': tweet}])}]",
    }
    loaded, _ = load(tmp_path, zipped(members), "archive.zip")
    assert (loaded.columns["user"].tolist(), loaded.counts.read) == (["Ann"], 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("id,text\n", "only a header"),
        ("624000000000000101\n624000000000000102\n", "only tweet ids"),
        ("tweet_id,label\n624000000000000101,flood\n", "only tweet ids"),
        ("town,people\nA,3\nB,4\n", "town, people.*TEXT_COLUMN"),
        ('{"delete": {"status": {}}}\n', "notice"),
    ],
)
def test_a_file_without_tweets_says_so(tmp_path, content, message):
    with pytest.raises(TweetAtlasError, match=message):
        load(tmp_path, content)


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.csv", lambda: "id,text\n1," + "a" * 33_000_000, "Line 2 .*32,000,000 characters"),
        ("a.json", lambda: '{"text": "' + "a" * 33_000_000, "Line 1 .*32,000,000 characters"),
        ("a.json", lambda: "[" * 200_000, "100 levels"),
        ("a.json", lambda: '{"a":' * 200_000, "100 levels"),
        ("a.json", lambda: '{"text": "x", "a":' + "[" * 101 + "]" * 101 + "}", "100 levels"),
        ("a.csv.gz", lambda: gzip.compress(b"\n" * 70_000_000), "500 times"),
        ("a.zip", lambda: zipped({"a.csv": b"\n" * 70_000_000}), "500 times"),
        ("a.csv", lambda: "a," * 2000 + "\n", "1,500 columns"),
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, name, make, message):
    with pytest.raises(TweetAtlasError, match=message):
        load(tmp_path, make(), name)


def test_reading_can_be_cancelled(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    with pytest.raises(Cancelled):
        load_tweets(tmp_path / "a.csv", progress=Progress(is_cancelled=lambda: True))


@given(st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=40))
def test_valid_utf_8_is_never_taken_for_another_encoding(text):
    assert encoding_of(f'"text"\n{text * 30}'.encode()) == "utf_8"


def test_utf_8_that_is_cut_inside_a_character_stays_utf_8(tmp_path):
    for cut in (CLEAN.encode() + b"6240,caf\xc3", CLEAN.encode() + "😍".encode() + b"\xe2\x80\n"):
        assert load(tmp_path, cut)[0].columns["text"][0] == TABLE[1][5]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "сегодня в городе очень хорошая погода и праздник"),
        ("cp932", "花火がきれい、です。"),
        ("gbk", "江边的灯笼都亮起来了"),
        ("cp1252", "Grüße aus Köln"),
    ],
)
def test_usual_code_pages_are_read_and_named(tmp_path, encoding, text):
    loaded, log = load(tmp_path, as_csv([HEADER, *rows(text=lambda n: text)]).encode(encoding))
    assert set(loaded.columns["text"]) == {text} and re.search("not in UTF-8.*set ENCODING", log)


def test_cyrillic_in_utf_16_is_not_taken_for_ascii(tmp_path):
    content = as_csv([HEADER, *rows(text=lambda n: "сегодня праздник")]).encode("utf-16-le")
    assert set(load(tmp_path, content)[0].columns["text"]) == {"сегодня праздник"}


def test_any_other_code_page_is_read_once_named(tmp_path):
    content = as_csv([HEADER, *rows(text=lambda n: "žluťoučký kůň")]).encode("cp1250")
    assert load(tmp_path, content, encoding="cp1250")[0].columns["text"][0] == "žluťoučký kůň"


def test_an_older_account_archive_gives_its_monthly_files(tmp_path):
    members = {
        "data/js/tweets/2015_07.js": f"Grailbird.data.tweets_2015_07 =\n[{as_lines([v1()])}]",
        "data/js/user_details.js": 'var user_details = {"screen_name": "Ann", "bio": "a few words on me"}',
    }
    assert load(tmp_path, zipped(members), "archive.zip")[0].counts.read == 1


@pytest.mark.parametrize(("encoding", "text"), [("latin-1", "café olé"), ("euc_kr", "안녕 하세요")])
def test_a_shapefile_takes_the_same_names_of_code_pages_as_text(tmp_path, encoding, text):
    gdal = pytest.importorskip("osgeo.gdal")
    blank = "_" * len(text.encode(encoding))
    (tmp_path / "a.csv").write_text(as_csv([HEADER, *rows(text=lambda n: blank)]))
    with gdal.ExceptionMgr(useExceptions=True):
        gdal.VectorTranslate(str(tmp_path / "a.shp"), str(tmp_path / "a.csv"), options="-nlt POINT")
    table = (tmp_path / "a.dbf").read_bytes().replace(blank.encode(), text.encode(encoding))
    assert set(load(tmp_path, table, "b.dbf", encoding=encoding)[0].columns["text"]) == {text}
    with pytest.raises(TweetAtlasError, match="which is unknown"):
        load(tmp_path, table, "b.dbf", encoding="western")
