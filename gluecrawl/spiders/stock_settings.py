"""What becomes of each of Scrapy's settings under the spider: its components, options and limits, or a refusal."""

from typing import Any

from msgspec.structs import replace
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from gluecrawl import settings as own
from gluecrawl.crawling.session import Limits
from gluecrawl.downloads.listeners import BROWSER_SLOT, HTTP_ERRORS, REDIRECTS, REFERERS
from gluecrawl.errors import UsageError
from gluecrawl.jobs.job import Job
from gluecrawl.jobs.options import Options, parse_options

DEFAULTS: dict[str, Any] = {
    "TELNETCONSOLE_ENABLED": own.TELNETCONSOLE_ENABLED,
    "REMOTE_CONTROL_ENABLED": own.REMOTE_CONTROL_ENABLED,
    "ROBOTSTXT_OBEY": own.ROBOTSTXT_OBEY,
    "DOWNLOAD_VERIFY_CERTIFICATES": own.DOWNLOAD_VERIFY_CERTIFICATES,
    "DOWNLOAD_MAXSIZE": own.DOWNLOAD_MAXSIZE,
    "DEFAULT_REQUEST_HEADERS": own.DEFAULT_REQUEST_HEADERS,
    "CONCURRENT_REQUESTS": own.CONCURRENT_REQUESTS,
    # The fetcher and the scheduler keep these two bounds, so Scrapy's downloader must not add its own.
    "CONCURRENT_REQUESTS_PER_DOMAIN": 256,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "DOWNLOAD_SLOTS": {BROWSER_SLOT: {"concurrency": 256, "delay": 0}},
}
# Each is imported only if its setting is on, since start-up time counts in every run.
EXTENSIONS = {
    "AUTOTHROTTLE_ENABLED": "throttle.AutoThrottle",
    "MEMDEBUG_ENABLED": "memdebug.MemoryDebugger",
    "MEMUSAGE_ENABLED": "memusage.MemoryUsage",
    "LOGSTATS_INTERVAL": "logstats.LogStats",
    "TELNETCONSOLE_ENABLED": "telnet.TelnetConsole",
    "REMOTE_CONTROL_ENABLED": "remote_control.RemoteControl",
}
COMPONENTS = ("ADDONS", "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS")
# By what to do instead: the settings that would have no effect, or the beginnings of their names.
REFUSED = {
    "An interrupted run resumes from the database by itself": ("JOBDIR",),
    "The job's frontier orders and filters requests: use --include, --exclude and --query": (
        *("SCHEDULER", "DUPEFILTER_CLASS", "DEPTH_PRIORITY", "URLLENGTH_LIMIT"),
    ),
    "The depth of each page is in the output": ("DEPTH_STATS_VERBOSE",),
    "Use --concurrency, which is for each host": ("CONCURRENT_REQUESTS_PER_IP", "CONCURRENT_CONNECTIONS_PER_HANDLER"),
    "Use RETRY_TIMES, or return a new request from a downloader middleware": (
        *("RETRY_HTTP_CODES", "RETRY_EXCEPTIONS", "RETRY_PRIORITY_ADJUST", "JSONVALIDATION_ENABLED"),
    ),
    "Redirects are followed within the job's scope: narrow that with --exclude": ("REDIRECT_", "METAREFRESH_"),
    "A page with an error gives no rows: change its status in a downloader middleware": ("HTTPERROR_",),
    "A page that is cut short is fetched again: use RETRY_TIMES": ("DOWNLOAD_FAIL_ON_DATALOSS",),
    "Use USER_AGENT, which is also the name that robots.txt is read for": ("ROBOTSTXT_PARSER", "ROBOTSTXT_USER_AGENT"),
    "Use --auth": ("HTTPAUTH_",),
    "Use --proxy, NO_PROXY or a middleware that sets meta['proxy']": ("HTTPPROXY_", "DOWNLOAD_BIND_ADDRESS"),
    "Certificates are always checked, by Python's defaults: to trust another, use --ca-bundle": (
        *("DOWNLOAD_VERIFY_CERTIFICATES", "DOWNLOAD_TLS_", "DOWNLOADER_CLIENT"),
    ),
    "The system looks names up, within DOWNLOAD_TIMEOUT": ("DNS", "TWISTED_DNS_RESOLVER"),
    "Set the header in DEFAULT_REQUEST_HEADERS": ("COMPRESSION_", "REFERRER_"),
    "Set meta in a downloader middleware": ("STICKY_META_KEYS",),
    "Log the headers in a downloader middleware": ("COOKIES_DEBUG",),
    "Pages are fetched over HTTP/1.1, by Gluecrawl's own handler": ("HTTP2_", "HTTPX_", "CONNECTION_KEEPALIVE_TIMEOUT"),
    "Use FEEDS": ("FEED_URI", "FEED_FORMAT"),
}


def install(settings: BaseSettings, subclassed: bool, offsite: bool) -> None:
    """Put the spider's components in the place of the stock ones. A project's own are kept.

    The stock ones decide each request on its own, in memory. Our decisions must hold across a crash and across
    workers, so robots.txt, retries, redirects, depth and limits are left to gluecrawl.crawling.
    """
    settings.setdict(DEFAULTS, "default")
    settings["DOWNLOAD_SLOTS"].update(DEFAULTS["DOWNLOAD_SLOTS"], "default")
    downloader = {"gluecrawl.middlewares.requests.JobRequestMiddleware": -1}
    spider = {"gluecrawl.middlewares.run.RunMiddleware": -1}
    extensions = ["corestats.CoreStats", "logcount.LogCount"]
    extensions += [path for name, path in EXTENSIONS.items() if settings[name] not in (0, "0", "False", "false", None)]
    if subclassed or any(settings.getdict(name) for name in COMPONENTS):
        downloader[REDIRECTS] = 600
        spider |= {HTTP_ERRORS: 50, REFERERS: 700}
        extensions.append("feedexport.FeedExporter")  # for feeds that an add-on brings
    if offsite:
        downloader["scrapy.downloadermiddlewares.offsite.OffsiteMiddleware"] = 50
    if settings.getbool("HTTPCACHE_ENABLED") or settings.getdict("ADDONS"):
        downloader["scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware"] = 900
    if settings.getpriority("EVENT_LOOP_LAG_THRESHOLD"):
        extensions.append("event_loop_lag.EventLoopLagMonitor")
    components = {
        # With no other handler, no link can lead to a file or to any scheme but these.
        "DOWNLOAD_HANDLERS_BASE": dict.fromkeys(("http", "https"), "gluecrawl.downloads.http.HttpHandler"),
        "DOWNLOADER_MIDDLEWARES_BASE": downloader,
        "SPIDER_MIDDLEWARES_BASE": spider,
        "ITEM_PIPELINES_BASE": {"gluecrawl.pipelines.store.StorePipeline": 10**9},
        "EXTENSIONS_BASE": {f"scrapy.extensions.{path}": 0 for path in extensions},
    }
    settings.setdict(components, "spider")
    settings["DOWNLOAD_HANDLERS_BY_NAME"]["browser"] = "gluecrawl.downloads.browser.lazy.LazyBrowserHandler"


def refuse_unsupported(settings: BaseSettings) -> None:
    usual = vars(default_settings) | DEFAULTS | {"CONCURRENT_REQUESTS_PER_IP": 0}
    for name in map(str, settings):
        if settings.getpriority(name) and name in usual and not _is_same(settings, name, usual[name]):
            for advice, beginnings in REFUSED.items():
                if name.startswith(beginnings) and name != "FEED_URI_PARAMS":
                    raise _refusal(name, advice)
    if any(settings.getdict("DOWNLOAD_HANDLERS").get(scheme) for scheme in ("http", "https")):
        raise _refusal("DOWNLOAD_HANDLERS", "Its own handler keeps the cookies and the network guard: use --mode")


def options_under(settings: BaseSettings, options: Options, job: Job) -> Options:
    """A setting stands in for an option that is at its default. Of two limits, the stricter holds."""
    usual, values = Options(), dict[str, Any]()

    def stricter(option: str, name: str, given: int | None, default: int | None) -> None:
        if settings.getpriority(name) and (limit := int(_number(settings, name))):
            values[option] = min(
                values.get(option, limit), limit if given is None or given == default else given, limit
            )

    stricter("concurrency", "CONCURRENT_REQUESTS_PER_DOMAIN", options.concurrency, usual.concurrency)
    stricter("max_depth", "DEPTH_LIMIT", options.max_depth, usual.max_depth)
    stricter("max_pages", "CLOSESPIDER_PAGECOUNT", options.max_pages, None)
    if job.kind == "crawl":
        stricter("max_pages", "CLOSESPIDER_ITEMCOUNT", options.max_pages, None)
    if settings.getpriority("CONCURRENT_REQUESTS") and settings["CONCURRENT_REQUESTS"] != own.CONCURRENT_REQUESTS:
        total = int(_number(settings, "CONCURRENT_REQUESTS")) or 256
        values["concurrency"] = min(values.get("concurrency", options.concurrency), total)
    if settings.getpriority("USER_AGENT") and not options.user_agent:
        values["user_agent"] = settings["USER_AGENT"]
    if settings.getpriority("DOWNLOAD_TIMEOUT") and options.timeout == usual.timeout:
        values["timeout"] = min(_number(settings, "DOWNLOAD_TIMEOUT") or 600, 600)
    if settings.getpriority("RETRY_TIMES") and options.retries == usual.retries:
        values["retries"] = min(int(_number(settings, "RETRY_TIMES")), 10)
    if not _switch(settings, "RETRY_ENABLED") and options.retries == usual.retries:
        values["retries"] = 0
    if not _switch(settings, "ROBOTSTXT_OBEY"):
        values["ignore_robots"] = True
    if values.get("concurrency", 0) > 256:
        values["concurrency"] = 256
    options = parse_options(values, job.kind, options) if values else options
    return replace(options, delay=max(options.delay, _number(settings, "DOWNLOAD_DELAY")))


def is_narrowed(settings: BaseSettings) -> bool:
    """Whether -s limits this one run, which must then spare the job's own file."""
    names = ("DEPTH_LIMIT", "CLOSESPIDER_PAGECOUNT", "CLOSESPIDER_ITEMCOUNT")
    return any(
        _number(settings, name) and settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"] for name in names
    )


def limits_under(settings: BaseSettings) -> Limits:
    return Limits(
        depth=int(_number(settings, "DEPTH_LIMIT")),
        items=int(_number(settings, "CLOSESPIDER_ITEMCOUNT")),
        errors=int(_number(settings, "CLOSESPIDER_ERRORCOUNT")),
        seconds=_number(settings, "CLOSESPIDER_TIMEOUT"),
        pages_without_item=int(_number(settings, "CLOSESPIDER_PAGECOUNT_NO_ITEM")),
        seconds_without_item=_number(settings, "CLOSESPIDER_TIMEOUT_NO_ITEM"),
    )


def _number(settings: BaseSettings, name: str) -> float:
    try:
        if 0 <= (number := float(settings[name] or 0)) < 1e9:
            return number
    except (TypeError, ValueError):
        pass
    raise UsageError(f"The setting {name} is {settings[name]!r:.80}. Make it a number, 0 or more.")


def _switch(settings: BaseSettings, name: str) -> bool:
    try:
        return settings.getbool(name)
    except ValueError:
        raise UsageError(f"The setting {name} is {settings[name]!r:.80}. Make it True or False.") from None


def _is_same(settings: BaseSettings, name: str, usual: Any) -> bool:
    """-s gives every value as text."""
    value = settings[name]
    if isinstance(usual, bool):
        return _switch(settings, name) == usual
    return bool(value == usual or str(value) == str(usual) or not (value or usual))


def _refusal(name: str, advice: str) -> UsageError:
    return UsageError(
        f"The gluecrawl spider cannot honour the setting {name}. {advice}. If other spiders need it, "
        "move it to their custom_settings."
    )
