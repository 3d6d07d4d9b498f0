"""Scrapy download handlers, and what decides what they may send where."""
