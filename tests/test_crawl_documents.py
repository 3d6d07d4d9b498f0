"""What a crawl makes of refreshes, twins, text pages, feeds and Word files."""

import gzip
from io import BytesIO
from zipfile import ZipFile

from gluecrawl.pages.documents import WORD
from tests.support.scripted import crawl
from tests.support.site import Reply, html, links


def refresh(content, body=""):
    return html(body).replace("<title>", f'<meta http-equiv="Refresh" content="{content}"><title>')


def test_a_refresh_is_a_redirect_unless_it_ends_a_session(cli, site):
    site.pages = {
        "/": refresh("0;URL='/v2/'"),
        "/v2/": Reply(html(""), headers={"Refresh": "3; url=start"}),
        "/v2/start": links("/a"),
        "/a": refresh("900; url=/logout", "<p>Stock</p>"),
    }
    assert {path: page["depth"] for path, page in crawl(cli, site, "--max-depth", "1").items()} == {
        "/v2/start": 0,
        "/a": 1,
    }


def test_twins_with_one_canonical_address_are_one_page(cli, site):
    def mug(text):
        return html(f'<a href="#care">Care</a><p>{text}</p>').replace(
            "<title>", '<link rel=canonical href="/mug"><title>'
        )

    site.pages = {
        "/": links("/mug", "/sale/mug", "/new/mug", "/print"),
        "/mug": mug("A mug"),
        "/sale/mug": mug("A mug"),
    }
    site.pages["/new/mug"] = mug("Another mug, on a page that names the wrong address")
    site.pages["/print"] = Reply(
        html('<a href="#care">Care</a><p>A mug</p>'), headers={"Link": "</mug>; rel=canonical"}
    )
    assert list(crawl(cli, site)) == ["/", "/mug", "/new/mug"]


def test_text_pages_lead_on(cli, site):
    site.pages = {
        "/": Reply("# Kilns\n\n- [Firing](docs/firing.md): how to\n", content_type="text/plain"),
        "/docs/firing.md": Reply("See [glazes](../glazes).", content_type="application/octet-stream"),
        "/glazes": html("<p>Ash</p>"),
    }
    assert crawl(cli, site)["/glazes"]["markdown"] == "Ash"


def test_a_feed_and_a_sitemap_of_40_megabytes(cli, site):
    feed = f"<rss><channel><item><link>{site.url('/a')}</link></item></channel></rss>"
    large = f"<urlset>{('<!--' + 'x' * 10**6 + '-->') * 40}<url><loc>{site.url('/b')}</loc></url></urlset>"
    site.pages = {
        "/robots.txt": Reply(f"Sitemap: {site.url('/feed')}\nSitemap: {site.url('/large')}", content_type="text/plain"),
        "/feed": Reply(feed, content_type="application/rss+xml"),
        "/large": Reply(large, content_type="text/xml"),
        "*": html("<p>Ash</p>"),
    }
    assert list(crawl(cli, site, "--sitemap")) == ["/", "/a", "/b"]
    assert [page["url"] for page in cli.json("crawl", site.url("/feed"))["pages"]] == [
        site.url("/feed"),
        site.url("/a"),
    ]


def test_a_crawl_starts_from_any_kind_of_sitemap(cli, site):
    def listing(path, padding=""):
        return f"<urlset>{padding}<url><loc>{site.url(path)}</loc></url></urlset>"

    index = f"<sitemapindex><sitemap><loc>{site.url('/a.xml.gz')}</loc></sitemap></sitemapindex>"
    site.pages = {
        "/index": Reply(index, content_type="application/xml"),
        "/a.xml.gz": Reply(gzip.compress(listing("/a").encode()), content_type="application/gzip"),
        "/b.xml.gz": Reply(gzip.compress(listing("/b").encode()), content_type="application/gzip"),
        "/large.xml": Reply(listing("/c", ("<!--" + "x" * 10**6 + "-->") * 34), content_type="text/xml"),
        "*": html("<p>Ash</p>"),
    }
    (cli.folder / "urls.txt").write_text("\n".join(map(site.url, ("/index", "/b.xml.gz", "/large.xml"))))
    cli("crawl", "--from", "urls.txt", "--max-depth", "1", "--content", "urls", "-o", "pages.jsonl")
    pages = cli.rows("pages.jsonl")
    assert {page["url"] for page in pages if page["depth"]} == set(map(site.url, ("/a", "/b", "/c")))


def test_a_word_file_gives_its_text(cli, site):
    def paragraph(text, style=""):
        return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'

    file, space = BytesIO(), "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with ZipFile(file, "w") as docx:
        body = paragraph("Firing", "Heading1") + paragraph("Go slowly.")
        docx.writestr("word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>')
    site.pages = {
        "/": links("/typed", "/untyped.docx", "/damaged"),
        "/typed": Reply(file.getvalue(), content_type=WORD),
        "/untyped.docx": Reply(file.getvalue(), content_type="application/octet-stream"),
        "/damaged": Reply(file.getvalue()[:60], content_type=WORD),
    }
    pages = crawl(cli, site)
    assert pages["/typed"]["markdown"] == pages["/untyped.docx"]["markdown"] == "# Firing\n\nGo slowly."
    assert "damaged" in pages["/damaged"]["error"]
