"""Reads what the user asked for into wanted columns."""
