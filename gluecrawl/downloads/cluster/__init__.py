"""Carrying a run's requests to workers on other machines, through Redis Streams."""
