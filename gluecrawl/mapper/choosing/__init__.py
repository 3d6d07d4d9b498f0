"""The built-in chooser: which records, and which field for each column."""
