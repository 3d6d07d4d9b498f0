"""The service: the HTTP API, the dashboard, the run queue and webhooks."""
