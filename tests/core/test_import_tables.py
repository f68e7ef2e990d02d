"""Delimited text as people save it, and files that are packed, broken or too large."""

import csv
import gzip
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tweet_atlas.core.errors import Cancelled, TweetAtlasError
from tweet_atlas.core.importing.files import encoding_of
from tweet_atlas.core.importing.load import load_tweets
from tweet_atlas.core.importing.tables import read_batches
from tweet_atlas.core.progress import Progress
from tweet_files import HEADER, as_csv, as_lines, essence, load, rows, v1

TABLE = [HEADER, *rows(text=lambda n: f"café words, and thing {n}")]
CLEAN = as_csv(TABLE)


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def with_decimal_commas(row):
    return [*row[:3], *(cell.replace(".", ",") for cell in row[3:5]), row[5]]


SAVED_AS = {
    "semicolons and decimal commas": as_csv(map(with_decimal_commas, TABLE), delimiter=";"),
    "tabs": as_csv(TABLE, delimiter="\t"),
    "pipes": as_csv(TABLE, delimiter="|"),
    "all quoted": as_csv(TABLE, quoting=csv.QUOTE_ALL),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "title": 'sep=,\n"Tweets of July, exported"\n\n' + CLEAN,
    "empty rows": "\n" * 8000 + CLEAN.replace("\n", "\n\n , ,,,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "no line end": CLEAN[:-1],
    "other names": as_csv([["Tweet ID", "Date (UTC)", "Screen Name", "LONG", "Lat.", "Tweet "], *TABLE[1:]]),
    "reversed": as_csv(row[::-1] for row in TABLE),
    "no header": as_csv(TABLE[1:]),
    "unknown names": as_csv([["nr", "wann", "wer", "lon", "lat", "was"], *TABLE[1:]]),
    "row names of R": as_csv([HEADER, *([n, *row] for n, row in enumerate(TABLE[1:], 1))]),
    "nothing quoted": "".join(",".join(row) + "\n" for row in TABLE),
    "accents apart": CLEAN.replace("é", "e\u0301"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_way_of_saving_changes_nothing(tmp_path, way):
    loaded, _ = load(tmp_path, SAVED_AS[way])
    assert essence(loaded) == essence(load(tmp_path, CLEAN)[0])
    assert loaded.counts.read == 12


texts = st.lists(
    st.text("ab ,;\t|\"'\n\\é😂1", max_size=12).map(lambda text: f"x {text} y"), min_size=1, max_size=12
)


@given(
    texts,
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.permutations(range(6)),
)
def test_sound_csv_comes_back_as_written(tmp_path, cells, separator, quoting, order):
    table = [HEADER, *rows(len(cells), text=cells.__getitem__)]
    content = as_csv(([row[at] for at in order] for row in table), delimiter=separator, quoting=quoting)
    assert load(tmp_path, content)[0].columns["text"].tolist() == cells


@given(
    st.lists(st.text('ab ,;\t"', max_size=10), min_size=1, max_size=8),
    st.sampled_from(",;\t"),
    st.permutations(range(6)),
)
def test_stray_quotes_and_bare_separators_swallow_no_row(tmp_path, strays, separator, order):
    table = [
        HEADER,
        *rows(30, text=lambda n: strays[n - 20] if 0 <= n - 20 < len(strays) else "plain words here"),
    ]
    loaded, _ = load(tmp_path, "".join(separator.join(row[at] for at in order) + "\n" for row in table))
    assert loaded.columns["tweet_id"].tolist() == [row[0] for row in table[1:]]
    assert loaded.tweets.lat.tolist() == [float(row[4]) for row in table[1:]]


def test_two_stray_quotes_that_pair_up_stay_in_their_rows(tmp_path):
    cells = {3: '"an opening quote', 7: 'a closing quote"'}
    table = [HEADER, *rows(text=lambda n: cells.get(n, "plain words"))]
    loaded, _ = load(tmp_path, "".join(",".join(row) + "\n" for row in table))
    assert loaded.columns["text"].tolist() == [row[5] for row in table[1:]]


def test_quotes_escaped_with_a_backslash(tmp_path):
    table = [HEADER, *rows(text=lambda n: 'she said "go, now" and\nleft')]
    content = as_csv(table, doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL)
    assert set(load(tmp_path, content)[0].columns["text"]) == {'she said "go, now" and\nleft'}


def test_a_bare_line_break_in_the_text_is_joined_up(tmp_path):
    table = [HEADER, *rows(text=lambda n: "first line\nsecond line" if n == 5 else "plain words")]
    loaded, log = load(tmp_path, "".join(",".join([row[0], row[5], *row[1:5]]) + "\n" for row in table))
    assert "1 row(s)" in log and "line 7" in log
    assert loaded.columns["text"].tolist() == [row[5] for row in table[1:]]


def test_cells_of_many_lines_cross_the_border_of_a_batch(tmp_path):
    table = [HEADER, *rows(4000, text=lambda n: f"one\ntwo, {n}\nthree")]
    loaded, _ = load(tmp_path, as_csv(table) + "broken\n")
    assert loaded.columns["text"].tolist() == [row[5] for row in table[1:]]
    assert [item.line for item in loaded.skipped] == [12_002]


def test_what_is_no_row_is_listed_with_its_line(tmp_path):
    content = (
        CLEAN
        + "Rate limit reached\n"
        + as_csv([HEADER, ["Total", "", "", "-887", "488", ""]])
        + "6240,2015-07"
    )
    loaded, log = load(tmp_path, content)
    assert [(item.file, item.line) for item in loaded.skipped] == [
        ("tweets.csv", n) for n in (14, 15, 16, 17)
    ]
    assert [item.reason for item in loaded.skipped[1:]] == [
        "repeats the header",
        "a row of totals",
        "the last line is cut off",
    ]
    assert (loaded.counts.read, loaded.counts.exact, loaded.counts.skipped) == (16, 12, 4)
    assert "4 skipped" in log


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


def test_a_plain_table_keeps_its_long_cells(tmp_path):
    article = ('A paragraph, with "quotes", and commas.' * 4 + "\n\n") * 900 + "End"
    (tmp_path / "news.csv").write_text(
        as_csv([["category", "title", "text"], *[["sport", "A title", article]] * 3])
    )
    assert [text for batch in read_batches(tmp_path / "news.csv") for text in batch.columns["text"]] == [
        article
    ] * 3


def test_reading_can_be_cancelled(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    with pytest.raises(Cancelled):
        load_tweets(tmp_path / "a.csv", progress=Progress(is_cancelled=lambda: True))


def test_quotes_left_unescaped_inside_a_quoted_text(tmp_path):
    content = "".join(f'{row[1]};"he said "hi"; so";{row[2]};"{row[0]}"\n' for row in rows())
    loaded, _ = load(tmp_path, "date;text;username;id\n" + content)
    assert loaded.columns["text"].tolist() == ['he said "hi"; so'] * 12


def test_numbers_without_a_header_are_told_apart(tmp_path):
    content = "".join(
        f"2207730{n % 3}\t68384844{n:02}\tsome words\t2009-12-19 07:{n:02}:00\n" for n in range(9)
    )
    roles = load(tmp_path, content)[0].roles
    assert [roles[role] for role in ("user", "id", "text", "time")] == [f"column_{n}" for n in range(1, 5)]


def test_rows_that_end_early_are_not_joined_to_each_other(tmp_path):
    table = [[*HEADER, "label", "note"], *(row + ["a", "b"] * (n % 4 == 0) for n, row in enumerate(rows()))]
    assert load(tmp_path, as_csv(table))[0].columns["text"].tolist() == [row[5] for row in rows()]


@pytest.mark.parametrize("order", [range(6), [5, 0, 1, 2, 3, 4]])
def test_a_line_cut_in_the_middle_of_a_file_costs_no_other(tmp_path, order):
    table = [[row[at] for at in order] for row in [HEADER, *rows()]]
    table[6] = table[6][:2]
    loaded, _ = load(tmp_path, as_csv(table, delimiter="\t"))
    assert loaded.counts.exact == 11 and loaded.counts.read == 12


def test_unescaped_quotes_in_a_text_of_several_lines(tmp_path):
    text = 'he said "hi" and\nthen\nleft'
    content = "".join(",".join([*row[:5], f'"{text}"']) + "\n" for row in rows(1))
    assert load(tmp_path, CLEAN + content + CLEAN.partition("\n")[2])[0].columns["text"][12] == text


@given(st.text(st.characters(codec="utf-8"), max_size=40))
def test_valid_utf_8_is_never_taken_for_another_encoding(text):
    assert encoding_of(f'"text"\n{text * 30}'.encode()) == "utf_8"


def test_utf_8_that_is_cut_inside_a_character_stays_utf_8(tmp_path):
    for cut in (CLEAN.encode() + b"6240,caf\xc3", CLEAN.encode() + "😍".encode() + b"\xe2\x80\n"):
        assert load(tmp_path, cut)[0].columns["text"][0] == TABLE[1][5]


@pytest.mark.parametrize(("encoding", "text"), [("cp1251", "привет всем"), ("cp932", "花火 がきれい")])
def test_other_code_pages_are_read_once_named(tmp_path, encoding, text):
    content = as_csv([HEADER, *rows(text=lambda n: text)]).encode(encoding)
    assert "set ENCODING" in load(tmp_path, content[:150])[1]
    assert load(tmp_path, content, encoding=encoding)[0].columns["text"][0] == text


def test_a_quote_that_never_closes_at_the_top_costs_no_row(tmp_path):
    table = [HEADER, *rows(3, text=lambda n: '"an open quote' if n == 0 else "plain, words")]
    loaded, _ = load(tmp_path, "".join(",".join([row[5], *row[:5]]) + "\n" for row in table))
    assert (loaded.columns["text"].tolist(), loaded.counts.exact) == ([row[5] for row in table[1:]], 3)


def test_a_quote_before_a_separator_stays_out_of_the_next_cell(tmp_path):
    table = [HEADER, *rows(text=lambda n: 'so ";' if n == 5 else "plain words")]
    content = "".join(";".join(f'"{row[at]}"' for at in (0, 5, 2, 1, 3, 4)) + "\n" for row in table)
    assert load(tmp_path, content)[0].columns["user"].tolist() == [row[2] for row in table[1:]]


def test_rows_above_the_header_are_not_taken_for_a_title(tmp_path):
    loaded, _ = load(tmp_path, as_csv([*TABLE[1:4], HEADER, *TABLE[4:]]))
    assert essence(loaded) == essence(load(tmp_path, CLEAN)[0])


def test_an_older_account_archive_gives_its_monthly_files(tmp_path):
    members = {
        "data/js/tweets/2015_07.js": f"Grailbird.data.tweets_2015_07 =\n[{as_lines([v1()])}]",
        "data/js/user_details.js": 'var user_details = {"screen_name": "Ann", "bio": "a few words on me"}',
    }
    assert load(tmp_path, zipped(members), "archive.zip")[0].counts.read == 1


def test_two_cut_lines_are_not_joined_into_one_row(tmp_path):
    table = [[row[at] for at in (5, 3, 4, 0, 1, 2)] for row in [HEADER, *rows()]]
    lines = as_csv(table, quoting=csv.QUOTE_ALL).split("\n")
    lines[5:7] = lines[5][:32], lines[6].rpartition(",")[0] + ","
    assert load(tmp_path, "\n".join(lines))[0].counts.read == 12


def test_a_cut_first_line_of_a_file_without_a_header_is_counted(tmp_path):
    loaded, _ = load(tmp_path, "6240,2015-07\n" + as_csv(TABLE[1:]))
    assert (loaded.counts.exact, [item.line for item in loaded.skipped]) == (12, [1])
