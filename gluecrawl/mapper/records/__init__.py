"""Proposes a page's records, in its HTML or its JSON."""
