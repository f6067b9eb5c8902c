"""The service's HTTP side: the API, /health and /metrics, with the web pages beside them."""

from api.access.welcome import first_admin
from api.http.app import create_app

__all__ = ["create_app", "first_admin"]
