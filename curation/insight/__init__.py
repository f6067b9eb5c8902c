"""Analysing the topics: their trends, quality, keywords, names and possible merges."""
