"""Rendering pages in Chromium, through scrapy-playwright.

The browser has no network of its own. It is handed a page that was fetched over plain HTTP, and each request that
the page makes is relayed through the same download handler. So the network guard, TLS, the proxy, size limits and
secrets are decided in one place, and whatever is not relayed goes nowhere.
"""
