"""Ingest, sync, retrain and studies as durable jobs. `Jobs` asks for them and reads their state; a worker runs them."""
