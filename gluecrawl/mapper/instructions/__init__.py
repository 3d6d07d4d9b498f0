"""Turns a crawl's instructions into path filters."""
