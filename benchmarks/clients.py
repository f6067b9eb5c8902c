"""Talking to a `termtide serve` as its users' programs do."""

import re
import statistics
from collections.abc import Sequence

import httpx

from api.access.tokens import create_token
from api.access.users import add_user
from benchmarks.sitting import PATIENCE_SECONDS, Sitting


def client_of(service: Sitting, email: str) -> httpx.Client:
    database = service.workspace.database
    add_user(database, email, None)
    headers = {"Authorization": f"Bearer {create_token(database, email, 'benchmark')[1]}"}
    url = re.findall(r"Termtide is at (\S+)", service.log.read_text())[-1]
    return httpx.Client(base_url=url, headers=headers, timeout=PATIENCE_SECONDS, trust_env=False)


def spread(seconds: Sequence[float]) -> str:
    cuts = statistics.quantiles(seconds, n=20, method="inclusive")
    return f"median {cuts[9] * 1000:4.0f} ms, p95 {cuts[18] * 1000:4.0f} ms, most {max(seconds) * 1000:5.0f} ms"
