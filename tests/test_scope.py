import pytest

from gluecrawl.downloads import network
from gluecrawl.jobs.options import Options
from gluecrawl.jobs.scope import Scope


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://docs.shop.test/", True),
        ("http://shop.test/", True),
        ("https://myshop.test/", False),
        ("https://shop.test.evil.test/", False),
        ("https://shop.test@evil.test/", False),
    ],
)
def test_subdomains(url, allowed):
    assert Scope(Options(subdomains=True), ["www.shop.test"]).allows(url) == allowed


def test_patterns_match_the_path_as_people_read_it():
    assert Scope(Options(include=("^/café/",)), ["a.test"]).allows("http://a.test/caf%C3%A9/menu")


def test_a_pattern_may_be_a_pasted_address():
    scope = Scope(Options(include=("https://a.test/blog/",), exclude=("^https?://a.test/blog/tag/",)), ["a.test"])
    paths = ["/blog/one", "/blog/tag/mugs", "/shop/"]
    assert [path for path in paths if scope.allows(f"https://a.test{path}")] == ["/blog/one"]


@pytest.mark.parametrize(
    "address",
    ["127.0.0.1", "10.1.2.3", "169.254.0.9", "100.64.0.1", "0.0.0.0", "::1", "::ffff:10.0.0.1", "64:ff9b::a00:1"],
)
def test_private_addresses(address):
    assert network.is_private(address)


def test_public_addresses():
    assert not any(map(network.is_private, ["8.8.8.8", "2606:4700::1111", "::ffff:8.8.8.8"]))
