"""The web pages at /."""
