"""Recurring anomalies, accounts of one event, similar reports, and the digest of a batch."""
