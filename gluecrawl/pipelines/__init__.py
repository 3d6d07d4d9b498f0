"""What happens to a run's items after its verdict: the user's pipelines, storage and export."""
