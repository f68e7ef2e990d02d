"""The examples in the docs and in docstrings run as shown, and the links between pages lead somewhere."""

import doctest
import importlib
import re
from urllib.parse import unquote

import pytest

from support import ROOT
from tweet_atlas.core.errors import TweetAtlasError

PAGES = {
    path.name: path for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
}
# A block marked "py" needs QGIS or the reader's own files, and is not run.
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\s*```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)


def text_of(path):
    return path.read_text(encoding="utf-8")


def prose_of(path):
    return re.sub(r"(?ms)^```.*?^```", "", text_of(path))


def anchors_of(path):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(path))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def skip_without_extras(code):
    """The runs on Windows and on the oldest libraries have only what a stock QGIS has."""
    for package, sign in (("pandas", r"pandas|_frame\("), ("dask", "dask")):
        if re.search(sign, code):
            pytest.importorskip(package)


EXAMPLES = [
    pytest.param(*example, id=f"{name}-{number}")
    for name, path in PAGES.items()
    for number, example in enumerate(EXAMPLE.findall(text_of(path)), 1)
]
MODULES_WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted(ROOT.glob("core/**/*.py"))
    if ">>> " in text_of(path)
]


@pytest.mark.parametrize(("code", "printed"), EXAMPLES)
def test_example_on_a_page(code, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    skip_without_extras(code)
    if code.startswith(">>>"):
        outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(code, {}, "page", None, 0))
        assert outcome.attempted and not outcome.failed
        return
    try:
        exec(code, {})
    except TweetAtlasError as error:
        if isinstance(error.__cause__, ModuleNotFoundError):
            pytest.skip(str(error))
        raise
    if printed:
        assert capsys.readouterr().out == printed
    else:
        assert capsys.readouterr().out or any(tmp_path.iterdir())


@pytest.mark.parametrize("module", MODULES_WITH_EXAMPLES)
def test_examples_in_docstrings(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = text_of(ROOT / f"{module.replace('.', '/')}.py")
    skip_without_extras("\n".join(re.findall(r">>> .*", source)))
    outcome = doctest.testmod(importlib.import_module(f"tweet_atlas.{module}"))
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_a_file_and_a_heading(name):
    page, broken = PAGES[name], []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", prose_of(page)):
        file, _, anchor = unquote(link).partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []
