"""Carrying a run's tasks to workers on other machines, through Redis Streams."""
