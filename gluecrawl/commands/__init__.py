"""Scrapy commands, as this project has them."""
