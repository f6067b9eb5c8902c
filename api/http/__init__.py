"""The service's HTTP side: the API, /health and /metrics, with the web pages beside them."""
