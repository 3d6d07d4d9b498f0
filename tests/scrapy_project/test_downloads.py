"""A project's downloader middlewares, extensions and logins."""

import ssl

import pytest
import trustme

from tests.support.listings import name_of
from tests.support.proxy import Proxy
from tests.support.site import Reply, html

LOGGING_IN = """
    from gluecrawl.spiders.gluecrawl import GluecrawlSpider

    class Shop(GluecrawlSpider):
        name = job = "shop"

        async def start(self):
            yield scrapy.Request("HOME/login", self.log_in)

        def log_in(self, response):
            token = response.css("input::attr(value)").get()
            yield scrapy.Request(response.url, self.check, method="POST", body=f"{token}:PASSWORD")

        def check(self, response):
            if "Welcome" not in response.text:
                raise CloseSpider("wrong password")
"""


def test_a_middleware_can_select_replace_and_answer(project):
    code = """
        class Part:
            def process_request(self, request):
                if request.url.endswith("page=2"):
                    return scrapy.Request(request.url + "&mirror")
                if request.url.endswith("page=3"):
                    return scrapy.http.HtmlResponse(request.url, body=open("third.html").read(), encoding="utf-8")

            def process_response(self, request, response):
                if response.status == 200 and response.css("li.product"):
                    return response.replace(body=response.text.replace(" model ", " modèle "))
                return response
    """
    project.add("DOWNLOADER_MIDDLEWARES", code)
    pages = project.site.pages
    pages["/?page=2&mirror"] = pages.pop("/?page=2")
    (project.folder / "third.html").write_text(pages.pop("/?page=3"))
    project.run()
    assert [row["name"] for row in project.rows()] == [name_of(n).replace("model", "modèle") for n in range(1, 13)]
    assert project.site.requested == ["/", "/?page=2&mirror"]


def test_a_middleware_that_replaces_a_request_for_ever_is_stopped(project):
    project.add("DOWNLOADER_MIDDLEWARES", "class Part:\n def process_request(self, request): return request.copy()")
    assert "replaced its request" in project.run(code=1).stderr


@pytest.mark.parametrize("scheme", ["http", "https", "no proxy"])
def test_a_proxys_password_goes_to_the_proxy_alone(project, make_site, scheme):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(project.folder / "ca.pem")
    site = make_site({"/": html("<p>Behind a proxy.</p>")}, tls=tls if scheme == "https" else None)
    with Proxy() as proxy:
        code = f"""
            class Part:
                def process_request(self, request):
                    request.meta["proxy"] = {None if scheme == "no proxy" else proxy.url!r}
                    request.headers["Proxy-Authorization"] = "Basic c2VjcmV0"
        """
        project.add("DOWNLOADER_MIDDLEWARES", code)
        (project.folder / "one.toml").write_text(f'url = "{site.url()}"\nkind = "crawl"\nca_bundle = "ca.pem"')
        project.run(job="one.toml")
    assert site.requested == ["/"]
    assert [seen.headers["Proxy-Authorization"] for seen in site.seen] == [None, None]
    assert set(proxy.passwords) == (set() if scheme == "no proxy" else {"Basic c2VjcmV0"})


def test_signals_and_stats(project):
    code = """
        from collections import Counter

        class Part:
            @classmethod
            def from_crawler(cls, crawler):
                self = cls()
                self.counts, self.stats, self.receivers = Counter(), crawler.stats, []
                for name in NAMES:
                    self.receivers.append(lambda name=name, **_: self.counts.update([name]))
                    crawler.signals.connect(self.receivers[-1], getattr(signals, name))
                crawler.signals.connect(self.stopped, signals.engine_stopped)
                return self

            def stopped(self):
                json.dump([self.counts, self.stats.get_stats()], open("noted.json", "w"), default=str)
    """
    requests = ["request_scheduled", "request_reached_downloader", "request_left_downloader", "headers_received"]
    requests += ["bytes_received", "response_downloaded", "response_received"]
    fired = dict.fromkeys(requests, 4) | {"item_scraped": 12, "spider_opened": 1, "spider_idle": 1, "spider_closed": 1}
    for heard in (fired, {"spider_closed": 1}):  # with the second, requests and items go past Scrapy
        project.add("EXTENSIONS", code.replace("NAMES", repr(list(heard))))
        project.run()
        counts, stats = project.noted()
        assert counts == heard
        assert (stats["item_scraped_count"], stats["finish_reason"]) == (12, "finished")
        assert stats["downloader/request_count"] == stats["response_received_count"] == 4
        assert stats["downloader/response_status_count/200"] == 3
        assert stats["downloader/response_bytes"] > 1000


def test_a_component_that_closes_the_spider_fails_the_run(project):
    code = """
        class Part:
            def process_request(self, request):
                if "page=2" in request.url:
                    raise CloseSpider("banned")
    """
    project.add("DOWNLOADER_MIDDLEWARES", code)
    assert "closed the spider (banned)" in project.run(code=1).stderr
    assert not (project.folder / "out.jsonl").exists()


@pytest.mark.parametrize(("password", "said"), [("right", None), ("wrong", "wrong password"), ("locked", "HTTP 403")])
def test_a_subclass_logs_in_first(project, password, said):
    def login(seen):
        if seen.method == "GET":
            return html('<form><input value="t0ken"></form>')
        if seen.body == b"t0ken:right":
            return Reply(status=302, headers={"Location": "/account", "Set-Cookie": "member=1; Path=/"})
        return Reply("Try again", 403 if b"locked" in seen.body else 200)

    def members_only(page):
        return lambda seen: page if seen.headers["Cookie"] == "member=1" else Reply(status=401)

    site = project.site
    site.pages = {path: members_only(page) for path, page in (site.pages | {"/account": "Welcome"}).items()}
    site.pages["/login"] = login
    project.write("spiders", LOGGING_IN.replace("HOME", site.home).replace("PASSWORD", password))
    done = project.run(spider="shop", code=1 if said else 0)
    if said:
        assert said in done.stderr
        assert site.requested == ["/login", "/login"]
    else:
        assert len(project.rows()) == 12
