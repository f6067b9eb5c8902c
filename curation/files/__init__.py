"""Turning the bytes of a user's file into text or cells, within stated limits, and writing spreadsheets."""
