import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from browser import Browser

from tweet_atlas.core.errors import Cancelled
from tweet_atlas.core.progress import Progress
from tweet_atlas.core.reports.figures import add_axes, add_legend, as_png, new_figure, plain_ticks
from tweet_atlas.core.reports.report import Headline, Plot, Report, Section, Table

MARKUP = r"<script>$\oops{$ & {{ 7 * 7 }}"


def figure():
    drawn = new_figure(3, 2)
    axes = add_axes(drawn, MARKUP, "y", MARKUP)
    axes.semilogy([1, 1000], label=MARKUP)
    plain_ticks(axes.yaxis)
    add_legend(drawn)
    drawn.set_layout_engine("none")
    return drawn


def test_text_stays_text_and_the_page_needs_nothing_else():
    blocks = [MARKUP, Table([MARKUP, "n"], [[MARKUP, 1234], [None, 0.5]]), Plot(figure(), MARKUP)]
    page = Report(
        MARKUP,
        MARKUP,
        [Headline(MARKUP, MARKUP, MARKUP)],
        [Section(MARKUP, blocks)],
        {MARKUP: MARKUP},
        [MARKUP],
    ).html()
    assert "<script" not in page
    assert page.count("&lt;script&gt;") == page.count("{{ 7 * 7 }}") == 17
    assert [link[:15] for link in re.findall(r'(?:src|href)="(.*?)"', page)] == ["data:image/png;"]
    assert 'class="number">1,234</td>' in page and 'class="number">0.500</td>' in page


def test_on_a_phone_no_column_is_cut_off_and_chart_text_is_readable(tmp_path):
    chart = new_figure()
    for place in (121, 122):
        add_axes(chart, "x", "y", place=place)
    scores = Table(["Name", *["Precision"] * 10], [["long name " * 12, *[0.5] * 10]])
    sections = [Section("", [Plot(chart, ""), scores])]
    Report("", sections=sections, inputs={"SHA-256": "f" * 64}).write(tmp_path / "report.html")
    browser = Browser(tmp_path / "profile")
    try:
        for width in (360, 1280):
            browser.open(tmp_path / "report.html", width)
            edges = "[...document.querySelectorAll('td')].map(cell => cell.getBoundingClientRect().right)"
            assert max(browser.js(edges)) <= width
            pixels_an_inch = 180 * browser.js("document.images[0].width / document.images[0].naturalWidth")
            assert 9 / 72 * pixels_an_inch >= 10
    finally:
        browser.close()


def test_cancel_acts_between_plots(tmp_path):
    first, drawn = figure(), []
    first.canvas.mpl_connect("draw_event", drawn.append)
    report = Report("", sections=[Section("", [Plot(first, ""), Plot(None, "cannot be drawn")])])
    with pytest.raises(Cancelled):
        report.write(tmp_path / "report.html", Progress(is_cancelled=lambda: bool(drawn)))
    assert not (tmp_path / "report.html").exists()


def test_figures_drawn_on_several_threads_are_the_same():
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: as_png(figure()), range(3)))) == 1
