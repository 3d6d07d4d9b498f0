"""Scrapy commands, as this project has them."""

from gluecrawl.environment import collect_seldom

collect_seldom()  # before the commands import the rest
