import io

import pytest

from gluecrawl.errors import UsageError
from gluecrawl.jobs.url_list import clean_url, read_urls

A, B = "https://a.test/x", "https://b.test/map/@1,2;z"


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("shop.test/a b", "https://shop.test/a%20b"),
        (" <HTTP://Shop.test:80/a/../b?all> ", "http://shop.test/b?all"),
        ("localhost:8000", "http://localhost:8000/"),
        ("localhost", "http://localhost/"),
        ("192.0.2.1/a", "http://192.0.2.1/a"),
        ("[::1]:81", "http://[::1]:81/"),
        ("shop.test:8080/a", "http://shop.test:8080/a"),
        ("shop.test:443", "https://shop.test/"),
        ("//münchen.test/#/x", "https://xn--mnchen-3ya.test/#/x"),
    ],
)
def test_typed_urls(typed, url):
    assert clean_url(typed) == url


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "not a url",
        "/a",
        "ftp://a.test",
        "javascript:go()",
        "http://",
        "http//a.test",
        "a.test/\nb",
        "me@a.test",
        "a.test:99999",
        "http://[",
        "..",
        "http://http://a.test",
    ],
)
def test_bad_urls(typed):
    with pytest.raises(UsageError):
        clean_url(typed)


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "urls").write_bytes(text.encode(encoding))
        return read_urls(str(tmp_path / "urls"))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"# mine\r\n\r\n  a.test/x  # first\r\n{B}\r\n{A}\r\n",
        f'url\r{A}\r"{B}"\r',
        f'name,link\n"Café, Inc.",{A}\n,\nno site,\nB,"{B}"\n',
        f'Sites for March;\n\nName;URL\nA;{A}\nB;"{B}"\n',
        f"1\t{A}\t2.5\n2\t{B}\t3\n",
        f'sep=,\nimage,url\nhttps://i.test/1.png,{A}\nhttps://i.test/2.png,"{B}"',
        f'{A},\n"{B}",\n',
        f'url,note\n{A},"two\nlines"\nurl,note\n"{B}",\n',
        f"Acme.io|{A}\nB|{B}",
    ],
)
def test_lists_as_people_save_them(read, text, encoding):
    assert read(text, encoding) == [A, B]


def test_a_header_settles_commas(read):
    assert read(f"url\n{A},1\n{A},2") == [f"{A},1", f"{A},2"]
    assert read(f"url,n\n{A},1\n{A},2") == [A]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{A},1\n{A},2", "line 1: ',' could be part"),
        (f"{A}\n\noops", "line 3: 'oops' is not a URL"),
        (f"htp:/a.test\n{A}", "line 1: Cannot fetch"),
        (f"{A}\nftp://a.test", "line 2: Cannot fetch"),
        (f"{A} {A}", "line 1"),
        (f"{A} Shop", "line 1.*space"),
        (f"name,url\nA,{A}\nB,{B}", "line 3.*more columns"),
        (f"old,new\n{A},{A}", "line 2: several columns"),
        (f'url,name\n{A},"A\n{A}2,B\n', "never closed"),
        ("url\n\n", "no URLs"),
        ("PK\3\4\0", "not a text file"),
    ],
)
def test_doubtful_lists_are_refused(read, text, message):
    with pytest.raises(UsageError, match=message):
        read(text)


def test_another_encoding_matters_only_inside_a_url(read):
    assert read(f"name,url\nCafé,{A}", "cp1252") == [A]
    with pytest.raises(UsageError, match=r"line 1.*UTF-8"):
        read(f"{A}/café", "cp1252")


def test_stdin_and_a_missing_file(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(A.encode())))
    assert read_urls("-") == [A]
    with pytest.raises(UsageError, match="No such file"):
        read_urls(str(tmp_path / "none"))
