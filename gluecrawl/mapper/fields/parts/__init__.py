"""Values that are only a part of a text."""
