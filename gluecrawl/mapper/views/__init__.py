"""What a chooser is shown of a page: a map of its lists, the skeleton of a list's records, and a check of a config.

A model, an AI agent and a person all get the same text. The same pages always give the same views.
"""
