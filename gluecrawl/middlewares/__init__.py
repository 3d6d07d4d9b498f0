"""Spider middlewares: what surrounds the reading of pages."""
