"""Turns what a chooser answers to the views into a config, and tries it on the pages. Nothing is taken on trust."""
