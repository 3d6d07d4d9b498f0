"""A language model as the chooser, where one is named."""
