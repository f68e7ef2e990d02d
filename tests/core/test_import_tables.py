"""Delimited text as people save it."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tweet_atlas.core.importing.importer import read_batches
from tweet_files import CLEAN, HEADER, TABLE, as_csv, essence, load, rows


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
    "UTF-16 without its mark": CLEAN.encode("utf-16-le"),
    "UTF-16, big-endian": CLEAN.encode("utf-16-be"),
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


@pytest.mark.parametrize("other", ["plain words", 'a 5" nail'])
def test_two_quotes_that_pair_up_are_strays_only_in_a_file_that_is_no_csv(tmp_path, other):
    cells = {3: '"an opening quote', 7: 'a closing quote"', 9: other}
    table = [HEADER, *rows(text=lambda n: cells.get(n, "plain words"))]
    content = "".join(",".join(row) + "\n" for row in table)
    loaded, log = load(tmp_path, content)
    expected = table if '"' in other else list(csv.reader(content.splitlines(keepends=True)))
    assert loaded.columns["text"].tolist() == [row[5] for row in expected[1:]]
    assert ("look like rows" in log) == ('"' not in other)


@given(
    st.dictionaries(st.integers(0, 11), st.lists(st.integers(-1, 11), min_size=1, max_size=40), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.permutations(range(6)),
    st.booleans(),
)
def test_text_that_looks_like_rows_stays_text(tmp_path, pasted, separator, inner, quoting, order, is_quoted):
    lookalikes = [[row[at] for at in order] for row in [*rows(), HEADER]]
    lines = written(lookalikes, inner, csv.QUOTE_ALL if is_quoted else None)
    cells = ["\n".join(lines[at] for at in pasted[n]) if n in pasted else "plain words" for n in range(12)]
    table = [HEADER, *rows(text=cells.__getitem__)]
    content = as_csv(([row[at] for at in order] for row in table), delimiter=separator, quoting=quoting)
    loaded, _ = load(tmp_path, content)
    assert (loaded.columns["text"].tolist(), loaded.counts.exact) == (cells, 12)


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


def test_a_plain_table_keeps_its_long_cells(tmp_path):
    article = ('A paragraph, with "quotes", and commas.' * 4 + "\n\n") * 900 + "End"
    (tmp_path / "news.csv").write_text(
        as_csv([["category", "title", "text"], *[["sport", "A title", article]] * 3])
    )
    assert [text for batch in read_batches(tmp_path / "news.csv") for text in batch.columns["text"]] == [
        article
    ] * 3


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


def written(table, separator, quoting):
    """One line for each row. With no `quoting`, cells stand as they are."""
    if quoting is None:
        return [separator.join(row) for row in table]
    return as_csv(table, delimiter=separator, quoting=quoting).splitlines()


@given(
    st.permutations(range(5)),
    st.sampled_from([0, 0, 2, 5]),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, None]),
    st.dictionaries(st.integers(1, 14), st.integers(2, 70), min_size=1, max_size=2),
)
def test_cut_lines_are_counted_and_spoil_no_other(tmp_path, others, text_at, separator, quoting, cuts):
    cells = ["plain words here", "well, some words; more", 'he said "hi" to me']
    table = [HEADER, *rows(14, text=lambda n: f"{cells[n % 3]} {n}")]
    order = [*others[:text_at], 5, *others[text_at:]]
    lines = written([[row[at] for at in order] for row in table], separator, quoting)
    loaded, _ = load(tmp_path, "".join(line[: cuts.get(n)] + "\n" for n, line in enumerate(lines)))
    found = set(zip(loaded.columns["tweet_id"], loaded.columns["text"], loaded.tweets.lat, strict=True))
    assert loaded.counts.read == 14
    assert found >= {(row[0], row[5], float(row[4])) for n, row in enumerate(table) if n and n not in cuts}


def text_first(text):
    table = [HEADER, *rows(text=text)]
    return "".join(",".join([row[5], *row[:5]]) + "\n" for row in table), [row[5] for row in table[1:]]


def test_a_lone_line_of_text_before_a_row_is_listed(tmp_path):
    loaded, _ = load(tmp_path, text_first(lambda n: "cut or not\n" * (n == 5) + "plain words")[0])
    assert set(loaded.columns["text"]) == {"plain words"}
    assert [(item.line, item.content) for item in loaded.skipped] == [(7, "cut or not")]
    assert "cut off, or the start of the next row" in loaded.skipped[0].reason


def test_leading_texts_are_joined_up_where_a_file_often_breaks_them(tmp_path):
    content, expected = text_first(lambda n: "first line\n" * (n % 3 == 1) + "plain words")
    loaded, log = load(tmp_path, content)
    assert (loaded.columns["text"].tolist(), loaded.counts.read) == (expected, 12)
    assert "4 row(s) start with lines of text alone" in log and "first is on line 3." in log


def test_a_leading_text_is_joined_up_where_its_quote_closes(tmp_path):
    content, _ = text_first(lambda n: '"he said "hi" and\nleft"' if n == 5 else "plain words")
    assert load(tmp_path, content)[0].columns["text"][5] == 'he said "hi" and\nleft'


def test_a_row_that_ends_early_is_kept_and_named(tmp_path):
    table = [[*row[:3], row[5], *row[3:5]] for row in TABLE]
    table[4] = table[4][:4]
    loaded, log = load(tmp_path, as_csv(table))
    assert (loaded.counts.exact, loaded.counts.not_located) == (11, 1)
    assert "fewer cells" in log and "line 5." in log


def test_unescaped_quotes_in_a_text_of_several_lines(tmp_path):
    text = 'he said "hi" and\nthen\nleft'
    content = "".join(",".join([*row[:5], f'"{text}"']) + "\n" for row in rows(1))
    assert load(tmp_path, CLEAN + content + CLEAN.partition("\n")[2])[0].columns["text"][12] == text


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


def test_two_cut_lines_are_not_joined_into_one_row(tmp_path):
    table = [[row[at] for at in (5, 3, 4, 0, 1, 2)] for row in [HEADER, *rows()]]
    lines = as_csv(table, quoting=csv.QUOTE_ALL).split("\n")
    lines[5:7] = lines[5][:32], lines[6].rpartition(",")[0] + ","
    assert load(tmp_path, "\n".join(lines))[0].counts.read == 12


def test_a_cut_first_line_of_a_file_without_a_header_is_counted(tmp_path):
    loaded, _ = load(tmp_path, "6240,2015-07\n" + as_csv(TABLE[1:]))
    assert (loaded.counts.exact, [item.line for item in loaded.skipped]) == (12, [1])
