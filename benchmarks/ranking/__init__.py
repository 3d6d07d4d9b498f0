"""Fits the mapper's rankers. Start at benchmarks/fit_mapper.py."""
