"""Reviewing in Label Studio: screens, the queue, reading decisions, and a local server."""
