"""Item pipelines. Items are batches of pages, and at last the ending of the run."""
