"""Summaries of reports and topics, and answers to questions."""
