"""Turning text into words, tags and vectors, once."""
