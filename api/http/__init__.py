"""The routes of the HTTP API, with /health and /metrics."""
