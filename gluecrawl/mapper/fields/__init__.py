"""Proposes the fields of a record set, and gathers the evidence on each."""
