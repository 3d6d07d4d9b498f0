"""A language model's review of the built-in choice, where one is configured."""
