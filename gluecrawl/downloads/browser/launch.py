"""How Chromium is started."""

import os
import re
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, BrowserType, Error

from gluecrawl.downloads.browser.finding import INSTALL, find_browser
from gluecrawl.errors import GluecrawlError

NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
)
# Chromium heeds only the last list, so this repeats what matters of Playwright's.
FEATURES_OFF = (
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "LensOverlay", "MediaRouter", "PaintHolding"),
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "AvoidCorsURLLoaderRestartOnRedirect"),
    *("OptimizationHints", "NetworkTimeServiceQuerying", "AimEnabled", "PreconnectToSearch", "Translate"),
    "RenderDocument",  # builds a new frame and compositor for each page
    *("SpareRendererForSitePerProcess", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "InitialWebUI"),  # idle processes
)
THRIFTY = (
    "--disable-features=" + ",".join(FEATURES_OFF),
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    "--disable-gpu",
    "--disable-smooth-scrolling",
)
HEADLESS = {"args": [*NO_NETWORK, *THRIFTY]}


class BrowserError(GluecrawlError):
    """No browser can be started."""


async def launch(chromium: BrowserType, window: bool = False) -> Browser:
    path = find_browser(window)
    if path is None:
        raise BrowserError(f"No browser was found. {INSTALL}")
    # Ctrl-C reaches Playwright's driver too. It must leave the browser to us, or pages in flight would count as lost.
    options: dict[str, Any] = {"executable_path": path, "handle_sigint": False, "timeout": 60_000}
    options |= {"headless": False} if window else HEADLESS
    if os.name != "posix" or os.geteuid():  # root cannot have the sandbox, and nor can many containers
        with suppress(Error):
            return await chromium.launch(**options, chromium_sandbox=True)
    try:
        return await chromium.launch(**options)
    except Error as error:
        said = re.findall(r"\[err\] *(.+)", error.message) or error.message.splitlines()[:1]
        raise BrowserError(f"The browser {path} does not start ({said[-1][:200]}). {INSTALL}") from None
