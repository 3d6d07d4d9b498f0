"""Turns a choice into a config, and tries it on the sample pages."""
