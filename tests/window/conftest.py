"""These tests run inside the QGIS window, which tests/gui/test_window.py starts."""

import sys
import traceback

import pytest
from driving import click, new_project, open_dock, run, settle
from qgis.core import QgsNetworkAccessManager, QgsNetworkRequestParameters


@pytest.fixture
def dock(monkeypatch):
    """The dock over an empty project. An error in a slot, or a request to another host, fails the test."""
    faults = []

    def requested(request):
        if request.request().url().host() != "127.0.0.1":
            faults.append(request.request().url().toString())

    monkeypatch.setattr(
        sys, "excepthook", lambda *error: faults.append("".join(traceback.format_exception(*error)))
    )
    requests = QgsNetworkAccessManager.instance().requestAboutToBeCreated[QgsNetworkRequestParameters]
    requests.connect(requested)
    new_project()
    yield open_dock()
    new_project()
    requests.disconnect(requested)
    assert not faults, "\n".join(faults)


@pytest.fixture
def sample(dock):
    click(dock.data.sample_button)
    settle(dock)
    return dock.workspace.tweets()


@pytest.fixture
def events(dock, sample):
    """The list of the sample's events."""
    run(dock, dock.events)
    return dock.events.browser
