"""Experts' changes to topics. Each is stored whole or not at all, and can be undone."""
