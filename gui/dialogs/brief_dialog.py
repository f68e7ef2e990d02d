"""A brief on screen, just as it is saved as a PDF or a web page."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from qgis.core import QgsSettings
from qgis.PyQt.QtCore import QBuffer, QDir, QIODevice, QMarginsF, QSaveFile, Qt
from qgis.PyQt.QtGui import (
    QAbstractTextDocumentLayout,
    QImage,
    QPageLayout,
    QPageSize,
    QPainter,
    QPdfWriter,
    QPixmap,
    QTextDocument,
)
from qgis.PyQt.QtWidgets import QCheckBox, QDialog, QFileDialog, QLabel, QLineEdit, QWidget

from ...core.briefing.brief import Brief, BriefSettings
from ...core.errors import TweetAtlasError
from ...core.progress import Progress
from ..widgets.loader import Loader, LoaderBar
from ..widgets.messages import Level, Messages
from ..widgets.parts import button, column, label, row, scrolled

_FORMATS = {".pdf": "PDF document (*.pdf)", ".html": "Web page (*.html)"}
_LAST_FILE_KEY = "tweet_atlas/last_brief"
# The template's pixels, at 96 to the inch, fill an A4 page within these margins.
_WIDTH, _DPI, _MARGIN_MM = 720, 96, 10
_PRIVACY = (
    "Positions are in cells; accounts and addresses are masked. Quotes may still name people: read them."
)


class BriefDialog(QDialog):
    """`make` runs in the background, and again when the options change. `brief` is None meanwhile."""

    def __init__(self, make: Callable[[BriefSettings, Progress], Brief], zone: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Brief")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.brief: Brief | None = None
        self._make, self._zone, self.loader, self.messages = make, zone, Loader(self), Messages()
        self.page = QLabel(alignment=Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop, margin=12)
        self.page.setStyleSheet("background: white; color: #4a535c")
        self.credits = QLineEdit(placeholderText="Credits: your name, the data's source")
        self.name_authors = QCheckBox(
            "Name authors", toolTip="Show who wrote each tweet; keep mentions and links"
        )
        self.save_button = button("Save as PDF or HTML…", self._ask_file, main=True)
        self.save_button.setAutoDefault(False)
        progress = LoaderBar(self.loader, "Writing the brief")
        progress.cancel_button.setAutoDefault(False)
        progress.cancel_button.clicked.connect(self.reject)
        options = row(self.credits, self.name_authors, self.save_button, stretch=0)
        layout = column(
            scrolled(self.page), progress, self.messages, label(_PRIVACY, "hint"), options, stretch=0
        )
        layout.setContentsMargins(6, 6, 6, 6)
        self.setLayout(layout)
        self.resize(_WIDTH + 64, min(1100, int(0.88 * parent.screen().availableGeometry().height())))
        self.name_authors.toggled.connect(self._write)
        self.credits.textChanged.connect(self._draw)
        self.loader.loaded.connect(self._show)
        self.loader.failed.connect(self._fail)
        self.finished.connect(self.loader.close)
        self._write()

    def save(self, path: Path) -> bool:
        """In the format that the name gives. A failure is shown, and leaves an earlier file as it was."""
        try:
            if path.suffix.lower() not in _FORMATS:
                raise TweetAtlasError(f'The name is "{path.name}". End it in .pdf or .html.')
            brief = self._credited()
            is_pdf = path.suffix.lower() == ".pdf"
            content = _as_pdf(brief) if is_pdf else brief.html().encode(errors="replace")
            file = QSaveFile(str(path))
            if not (
                file.open(QIODevice.OpenModeFlag.WriteOnly) and file.write(content) >= 0 and file.commit()
            ):
                raise TweetAtlasError(f"{path} could not be written: {file.errorString()}.")
        except TweetAtlasError as error:
            self._fail(str(error))
            return False
        self.messages.show_lines([(Level.INFO, f"Saved {path}")])
        return True

    def _credited(self) -> Brief:
        if self.brief is None:
            raise TweetAtlasError("The brief is not ready yet.")
        return self.brief.with_credits(self.credits.text())

    def _write(self) -> None:
        self.brief = None
        self.save_button.setEnabled(False)
        self.page.setText("Writing the brief…")
        settings = BriefSettings(time_zone=self._zone, name_authors=self.name_authors.isChecked())
        self.loader.load(partial(self._make, settings))

    def _show(self, brief: Brief) -> None:
        self.brief = brief
        self.setWindowTitle(f"Brief: {brief.title}")
        self.save_button.setEnabled(True)
        self._draw()

    def _draw(self) -> None:
        if self.brief is None:
            return
        # Drawn large and then reduced, since Qt would shrink the pictures in it without smoothing them.
        ratio = self.devicePixelRatioF()
        document = _document(self._credited())
        image = QImage((document.size() * 2 * ratio).toSize(), QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        _paint(document, QPainter(image), 2 * ratio)
        smaller = image.scaledToWidth(round(_WIDTH * ratio), Qt.TransformationMode.SmoothTransformation)
        smaller.setDevicePixelRatio(ratio)
        self.page.setPixmap(QPixmap.fromImage(smaller))
        self.page.setAccessibleName(document.toPlainText())

    def _fail(self, message: str) -> None:
        if self.brief is None:
            self.page.clear()
        self.messages.show_lines([(Level.ERROR, message)])

    def _ask_file(self) -> None:
        last = Path(QgsSettings().value(_LAST_FILE_KEY, str(Path(QDir.homePath(), "brief.pdf"))))
        stem = re.sub(r"\W+", "_", self._credited().title).strip("_")[:60] or "brief"
        name, chosen = QFileDialog.getSaveFileName(
            self,
            "Save the brief",
            str(last.with_stem(stem)),
            ";;".join(_FORMATS.values()),
            _FORMATS.get(last.suffix, ""),
        )
        if not name:
            return
        if not Path(name).suffix:
            name += ".html" if chosen == _FORMATS[".html"] else ".pdf"
            if Path(name).exists():
                self._fail(f"{name} exists. Choose it by its full name to replace it.")
                return
        if self.save(Path(name)):
            QgsSettings().setValue(_LAST_FILE_KEY, name)


def _document(brief: Brief) -> QTextDocument:
    document = QTextDocument()
    document.setDocumentMargin(0)
    document.setUseDesignMetrics(True)
    document.setHtml(brief.html(for_qt=True))
    document.setTextWidth(_WIDTH)
    return document


def _paint(document: QTextDocument, painter: QPainter, scale: float) -> None:
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
    painter.scale(scale, scale)
    document.documentLayout().draw(painter, QAbstractTextDocumentLayout.PaintContext())
    painter.end()


def _as_pdf(brief: Brief) -> bytes:
    """Always one A4 page: a long brief is set smaller."""
    buffer, document = QBuffer(), _document(brief)
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(brief.title)
    writer.setCreator("Tweet Atlas")
    writer.setResolution(_DPI)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(*[_MARGIN_MM] * 4), QPageLayout.Unit.Millimeter)
    scale = min(writer.width() / _WIDTH, writer.height() / document.size().height())
    _paint(document, QPainter(writer), scale)
    return bytes(buffer.data())
