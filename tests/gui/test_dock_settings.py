import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tweet_atlas.core.errors import TweetAtlasError
from tweet_atlas.core.events.finder import FindSettings
from tweet_atlas.core.events.tweetscan import TextModel, TweetScanSettings
from tweet_atlas.core.local.settings import LocalSettings
from tweet_atlas.gui.panels.stored_settings import StoredSettings
from tweet_atlas.gui.widgets.messages import in_dock_words
from tweet_atlas.gui.widgets.settings_form import SettingsForm

scan_settings = st.builds(
    TweetScanSettings,
    eps_space=st.integers(1, 10**7).map(lambda tenths: tenths / 10),
    eps_time=st.integers(1, 10**8).map(float),
    eps_text=st.integers(0, 1000).map(lambda thousandths: thousandths / 1000),
    min_tweets=st.integers(1, 10**6),
    text_model=st.sampled_from(TextModel),
    metric_crs=st.sampled_from(["", "EPSG:28992"]),
)


@pytest.mark.parametrize("kind", [FindSettings, TweetScanSettings, LocalSettings])
def test_an_untouched_form_gives_the_defaults(kind):
    assert SettingsForm(kind).settings() == kind()


@given(scan_settings)
def test_settings_survive_json_and_the_form(settings):
    form = SettingsForm(TweetScanSettings)
    form.set_settings(StoredSettings.from_json(StoredSettings(tweetscan=settings).to_json()).tweetscan)
    assert form.settings() == settings


def test_format_one_opens_with_settings_missing_or_unknown():
    text = '{"format": 1, "tweetscan": {"eps_space": 90, "text_model": "NONE", "colour": 3}, "other": []}'
    expected = StoredSettings(tweetscan=TweetScanSettings(eps_space=90, text_model=TextModel.NONE))
    assert StoredSettings.from_json(text) == expected
    assert StoredSettings.from_json(text.encode("utf-8-sig")) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"format": 2}, "later Tweet Atlas"),
        ({"type": "FeatureCollection"}, "not Tweet Atlas settings"),
        ([1], "not Tweet Atlas settings"),
        ({"format": 1, "findevents": {"eps_space": "far"}}, "eps_space"),
        ({"format": 1, "findevents": {"eps_text": 7}}, "EPS_TEXT"),
        ({"format": 1, "tweetscan": {"text_model": "MAGIC"}}, "MAGIC"),
    ],
)
def test_bad_settings_name_their_fault(content, cause):
    with pytest.raises(TweetAtlasError, match=cause):
        StoredSettings.from_json(json.dumps(content))


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "Raise the distance (EPS_SPACE), or lower MIN_TWEETS.",
            "Raise the distance, or lower “Fewest tweets”.",
        ),
        (
            "Set LON_COLUMN and LAT_COLUMN.",
            "Set “Longitude column” and “Latitude column”. See Data > Check the columns.",
        ),
        ('The layer "USERS" of /data/SEED/REGIONS.csv is empty.',) * 2,
    ],
)
def test_messages_name_the_controls_of_the_dock(message, expected):
    assert in_dock_words(message) == expected
