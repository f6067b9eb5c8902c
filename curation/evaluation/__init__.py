"""Measuring the term ranking on a corpus with a gold list, or on a workspace's own decisions."""
