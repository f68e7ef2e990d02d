"""The address rule is tried on text alone: nothing here connects or looks a name up."""

import pytest

from tweet_atlas.core.links import is_public, most_linked, refresh_target

URL = "https://news.example/story"
PRIVATE = """127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.7.7 100.64.0.1 224.0.0.1
    255.255.255.255 ::1 :: fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1
    64:ff9b::10.0.0.1 2002:c0a8:101::"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_one_private_address_bars_a_host(address):
    assert not is_public(URL, [address])
    assert not is_public(URL, ["93.184.216.34", address])


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220::1", "64:ff9b::93.184.216.34"])
def test_public_addresses_are_allowed_over_http_only(address):
    assert is_public(URL, [address])
    assert not is_public("ftp://news.example/story", [address])
    assert not is_public(URL, [])


def test_links_come_most_shared_first_without_punctuation():
    texts = [
        "See http://b.example/x. (http://a.example/y) https://twitter.com/someone/status/1",
        "http://b.example/x#top http://c.example/Lake_(town) http://c.example/Lake_(town)",
        "no link",
    ]
    expected = ["http://b.example/x", "http://a.example/y", "http://c.example/Lake_(town)"]
    assert most_linked(texts) == most_linked(texts[::-1]) == expected


@pytest.mark.parametrize(
    ("tag", "target"),
    [
        ('<meta http-equiv="refresh" content="0;URL=/a?b=1&region=2">', "/a?b=1&region=2"),
        ("""<meta content="0.5, url = '/a'" http-equiv=Refresh />""", "/a"),
        ("<meta http-equiv='refresh' content='3; /a'>", "/a"),
        ('<meta http-equiv="refresh" content="300">', ""),
        ('<meta name="description" content="0; url=/a">', ""),
    ],
)
def test_refresh_tags_as_html_allows_them(tag, target):
    assert refresh_target(tag.encode()) == target
