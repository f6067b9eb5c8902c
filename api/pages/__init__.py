"""The web pages, for reading and steering. Reviewing is done in Label Studio."""
