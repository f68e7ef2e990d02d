"""A user's hands, for code that runs inside the QGIS window."""

import time
from unittest.mock import patch

import pyplugin_installer
import qgis.utils
from qgis.core import QgsProject
from qgis.PyQt.QtCore import QEventLoop, Qt, QTimer
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QDialog, QFileDialog, QInputDialog
from qgis.utils import iface


def fit_window(width, height):
    pause(100)
    iface.mainWindow().showNormal()
    iface.mainWindow().setGeometry(0, 0, width, height)
    pause(100)


def install_from_zip(archive):
    """What Plugins > Install from ZIP runs."""
    assert not pyplugin_installer.installer.repositories.checkingOnStart()
    pyplugin_installer.instance().installFromZipFile(archive)
    assert "tweet_atlas" in qgis.utils.active_plugins


def open_dock():
    plugin = qgis.utils.plugins["tweet_atlas"]
    if not plugin.action.isChecked():
        plugin.action.trigger()
    pause()
    return plugin.dock


def pause(milliseconds=20):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def wait_until(condition, seconds=400):
    deadline = time.monotonic() + seconds
    pause()
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        pause()


def settle(dock):
    lists = dock.events.browser, dock.events.browser.curator, dock.words, dock.local.browser
    workers = dock.workspace.tasks, *(one.loader for one in lists)
    wait_until(lambda: not any(worker.busy for worker in workers))


def click(widget):
    assert widget.isVisible() and widget.isEnabled()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def click_row(table, row, keys=Qt.KeyboardModifier.NoModifier):
    index = table.model().index(row, 0)
    table.scrollTo(index)
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, keys, table.visualRect(index).center())


def choosing(path):
    """Answers the file dialogs."""
    answer = staticmethod(lambda *_: (str(path), ""))
    return patch.multiple(QFileDialog, getOpenFileName=answer, getSaveFileName=answer)


def typing(text):
    """Answers the dialogs that ask for a line of text. None takes what they suggest."""
    answer = staticmethod(lambda *_, **given: (given["text"] if text is None else text, True))
    return patch.object(QInputDialog, "getText", answer)


def menu_action(button, text):
    button.menu().aboutToShow.emit()
    next(action for action in button.menu().actions() if action.text().startswith(text)).trigger()


def open_file(dock, path):
    dock.tabs.setCurrentWidget(dock.data)
    with choosing(path):
        click(dock.data.open_button)
    settle(dock)


def run(dock, page):
    dock.tabs.setCurrentWidget(page)
    click(page.run_button)
    settle(dock)


def edit(dock, command, *rows, text=None):
    """Highlight these rows of the list of events, and give a command of its menu."""
    browser = dock.events.browser
    for number, row in enumerate(rows):
        keys = Qt.KeyboardModifier.ControlModifier if number else Qt.KeyboardModifier.NoModifier
        click_row(browser.events, int(row), keys)
    with typing(text):
        menu_action(browser.edit_menu.button, command)
    settle(dock)


def follow(dock, words):
    dock.tabs.setCurrentWidget(dock.words)
    dock.words.words.setText(words)
    QTest.keyClick(dock.words.words, Qt.Key.Key_Return)
    settle(dock)
    return dock.words.answer and dock.words.answer.followed


def open_brief(page):
    pause()
    click(page.brief_button)
    (dialog,) = [dialog for dialog in page.findChildren(QDialog) if dialog.isVisible()]
    wait_until(lambda: not dialog.loader.busy)
    return dialog


def shown(table, column):
    """The texts that a table has fetched."""
    model = table.model()
    return [item.text() for row in range(model.rowCount()) if (item := model.item(row, column))]


def new_project():
    QgsProject.instance().setDirty(False)
    iface.newProject()
    pause()


def screenshot(path, widget=None):
    pause(300)
    wait_until(lambda: not iface.mapCanvas().isDrawing())
    pause(100)
    assert (widget or iface.mainWindow()).grab().save(str(path))
