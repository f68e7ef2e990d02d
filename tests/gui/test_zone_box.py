"""The dock's time zone box, typed into as a user does."""

import pytest
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtTest import QTest

from layers import crowd, point_layer
from tweet_atlas.gui.panels.zone_box import ZoneBox


def type_in(box, text):
    box.lineEdit().clear()
    QTest.keyClicks(box, text)
    box.completer().popup().hide()
    QTest.keyClick(box, Qt.Key.Key_Return)


@pytest.fixture
def box():
    box = ZoneBox()
    box.follow_layer(point_layer(crowd()))
    return box


def test_the_tweets_own_zone_is_shown_until_another_is_chosen(box):
    assert (box.zone, box.chosen) == ("Europe/Madrid", "")
    box.set_zone("UTC")
    box.follow_layer(point_layer([{"point": (-8_238_000, 4_970_000)}, {"point": None}], "EPSG:3857"))
    assert box.zone == "UTC"
    type_in(box, "")
    assert (box.zone, box.chosen) == ("America/New_York", "")
    box.follow_layer(None)
    assert box.zone == "UTC"


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("New York", "America/New_York"),
        ("Beijing", "Asia/Shanghai"),
        ("asia/tokyo", "Asia/Tokyo"),
        ("utc", "UTC"),
    ],
)
def test_a_typed_place_or_zone_is_chosen(box, typed, zone):
    type_in(box, typed)
    assert box.zone == box.chosen == box.currentText() == zone


def test_an_unknown_name_is_refused_in_words(box):
    messages = []
    box.refused.connect(messages.append)
    type_in(box, "xqzzy")
    assert messages == ['"xqzzy" is no known time zone or place, so times stay in Europe/Madrid.']
    assert (box.currentText(), box.chosen) == ("Europe/Madrid", "")
