"""Abbreviations and their long forms, from the reports and from users' lists."""
