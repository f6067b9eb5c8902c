"""Recurring anomalies, accounts of one event, and the search for similar reports."""
